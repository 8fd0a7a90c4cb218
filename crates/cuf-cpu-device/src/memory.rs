//! Which addresses belong to the device.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::null_mut;

use cuf_runtime::cuda::{MemoryType, Status};

use crate::settings::{self, CAPACITY};
use crate::sync::Shared;

/// What `cudaMalloc` promises.
const ALIGNMENT: usize = 256;

#[derive(Clone, Copy)]
struct Region {
    bytes: usize,
    memory_type: MemoryType,
    /// A variable of an image cannot be freed.
    is_variable: bool,
}

struct Map {
    regions: BTreeMap<usize, Region>,
    used: usize,
}

static MAP: Shared<Map> = Shared::new(Map { regions: BTreeMap::new(), used: 0 });

impl Region {
    /// Pinned memory is the host's.
    fn cost(self) -> usize {
        if self.memory_type == MemoryType::PINNED { 0 } else { self.bytes }
    }
}

/// As in CUDA, no bytes give a null address.
pub fn allocate(memory_type: MemoryType, bytes: usize) -> Result<*mut c_void, Status> {
    let mut address = null_mut();
    if bytes == 0 {
        return Ok(address);
    }
    let (region, capacity) = (Region { bytes, memory_type, is_variable: false }, *CAPACITY);
    let mut map = MAP.write();
    // With overcommit, `malloc` may grant what could never be pinned.
    let limit = if memory_type == MemoryType::PINNED {
        settings::physical_memory()
    } else {
        capacity - map.used
    };
    // SAFETY: the alignment is a power of two, and a multiple of a pointer's size.
    if bytes > limit || unsafe { libc::posix_memalign(&mut address, ALIGNMENT, bytes) } != 0 {
        return Err(Status::MEMORY_ALLOCATION);
    }
    map.used += region.cost();
    map.regions.insert(address.addr(), region);
    Ok(address)
}

/// # Safety
/// Nothing uses the allocation afterwards.
pub unsafe fn free(address: *mut c_void, accepted: &[MemoryType]) -> Result<(), Status> {
    if address.is_null() {
        return Ok(());
    }
    let mut map = MAP.write();
    let region = map.regions.get(&address.addr()).copied();
    let region = region
        .filter(|region| !region.is_variable && accepted.contains(&region.memory_type))
        .ok_or(Status::INVALID_VALUE)?;
    map.regions.remove(&address.addr());
    map.used -= region.cost();
    drop(map);
    // SAFETY: `allocate` made this, and it has just left the map.
    unsafe { libc::free(address) };
    Ok(())
}

pub fn add_variable(address: *mut c_void, bytes: usize, memory_type: MemoryType) {
    // An empty variable may share its address with the next one.
    if bytes > 0 {
        MAP.write()
            .regions
            .insert(address.addr(), Region { bytes, memory_type, is_variable: true });
    }
}

/// Where `bytes` at `address` lie. It is an error for them to run past the end of an allocation.
pub fn locate(address: *const c_void, bytes: usize) -> Result<MemoryType, Status> {
    let end = address.addr().checked_add(bytes).filter(|_| !address.is_null());
    let end = end.ok_or(Status::INVALID_VALUE)?;
    match MAP.read().regions.range(..=address.addr()).next_back() {
        Some((&start, region)) if address.addr() < start + region.bytes => {
            (end <= start + region.bytes).then_some(region.memory_type).ok_or(Status::INVALID_VALUE)
        }
        _ => Ok(MemoryType::UNREGISTERED),
    }
}

pub fn free_bytes() -> usize {
    let capacity = *CAPACITY;
    capacity - MAP.read().used
}
