//! Which addresses belong to which device.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

use cuf_runtime::cuda::{MemoryType, Status};

use crate::devices::{self, Device};
use crate::pages;
use crate::settings::{self, CAPACITY};
use crate::sync::Shared;

/// What `cudaMalloc` promises.
const ALIGNMENT: usize = 256;

#[derive(Clone, Copy)]
struct Region {
    bytes: usize,
    memory_type: MemoryType,
    origin: Origin,
    /// The one that was current when it was made.
    device: &'static Device,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Allocated,
    Variable,
    /// The program's own memory, which it has pinned.
    Registered,
    /// Freed by a reset. Variables may still hold its address, so that is never used again.
    Reset,
}

/// By their starts. All devices have one space of addresses.
static MAP: Shared<BTreeMap<usize, Region>> = Shared::new(BTreeMap::new());

impl Region {
    /// Pinned memory is the host's.
    fn cost(self) -> usize {
        if self.memory_type == MemoryType::PINNED { 0 } else { self.bytes }
    }
}

/// As in CUDA, no bytes give a null address.
pub fn allocate(memory_type: MemoryType, bytes: usize) -> Result<*mut c_void, Status> {
    if bytes == 0 {
        return Ok(null_mut());
    }
    let (region, capacity) = (
        Region { bytes, memory_type, origin: Origin::Allocated, device: devices::current() },
        *CAPACITY,
    );
    let mut map = MAP.write();
    // With overcommit, `malloc` may grant what could never be pinned.
    let limit = if memory_type == MemoryType::PINNED {
        settings::physical_memory()
    } else {
        capacity - region.device.used.load(Relaxed)
    };
    let address = (bytes <= limit).then(|| obtain(memory_type, bytes)).flatten();
    let address = address.ok_or(Status::MEMORY_ALLOCATION)?;
    region.device.used.fetch_add(region.cost(), Relaxed);
    map.insert(address.addr(), region);
    Ok(address)
}

fn obtain(memory_type: MemoryType, bytes: usize) -> Option<*mut c_void> {
    if pages::are_guarded() {
        return pages::allocate(memory_type, bytes);
    }
    let mut address = null_mut();
    // SAFETY: the alignment is a power of two, and a multiple of a pointer's size.
    (unsafe { libc::posix_memalign(&mut address, ALIGNMENT, bytes) } == 0).then(|| {
        pages::prefer_huge(address.addr()..address.addr() + bytes);
        address
    })
}

/// # Safety
/// Nothing uses the allocation afterwards.
pub unsafe fn free(address: *mut c_void, accepted: &[MemoryType]) -> Result<(), Status> {
    if address.is_null() {
        return Ok(());
    }
    let mut map = MAP.write();
    let region = map.get(&address.addr()).copied();
    let region = region
        .filter(|region| {
            region.origin == Origin::Allocated && accepted.contains(&region.memory_type)
        })
        .ok_or(Status::INVALID_VALUE)?;
    map.remove(&address.addr());
    region.device.used.fetch_sub(region.cost(), Relaxed);
    drop(map);
    if !pages::retire(address.addr()) {
        // SAFETY: `obtain` had this from the C library, and it has just left the map.
        unsafe { libc::free(address) };
    }
    Ok(())
}

pub fn free_all(device: &Device) {
    let map = &mut *MAP.write();
    device.used.store(0, Relaxed);
    map.retain(|&start, region| match region.origin {
        _ if region.device.number != device.number => true,
        Origin::Allocated if !pages::retire(start) => {
            let page = settings::page_bytes();
            let (first, end) = (start.next_multiple_of(page), (start + region.bytes) / page * page);
            // SAFETY: these pages hold nothing but the allocation.
            unsafe {
                libc::madvise(first as *mut c_void, end.saturating_sub(first), libc::MADV_DONTNEED)
            };
            region.origin = Origin::Reset;
            true
        }
        Origin::Allocated | Origin::Registered => false,
        Origin::Variable | Origin::Reset => true,
    });
}

pub fn pin(address: *mut c_void, bytes: usize) -> Result<(), Status> {
    let (mut map, end) = (MAP.write(), address.addr().saturating_add(bytes));
    match map.range(..end).next_back() {
        Some((&start, region)) if start + region.bytes > address.addr() => {
            Err(match region.origin {
                Origin::Registered => Status::HOST_MEMORY_ALREADY_REGISTERED,
                _ => Status::INVALID_VALUE,
            })
        }
        _ => {
            let region = Region {
                bytes,
                memory_type: MemoryType::PINNED,
                origin: Origin::Registered,
                device: devices::current(),
            };
            map.insert(address.addr(), region);
            Ok(())
        }
    }
}

pub fn unpin(address: *mut c_void) -> Result<(), Status> {
    match MAP.write().entry(address.addr()) {
        Entry::Occupied(entry) if entry.get().origin == Origin::Registered => {
            entry.remove();
            Ok(())
        }
        Entry::Occupied(_) => Err(Status::INVALID_VALUE),
        Entry::Vacant(_) => Err(Status::HOST_MEMORY_NOT_REGISTERED),
    }
}

/// The allocation, variable or pinned memory that holds `address`.
pub fn extent(address: usize) -> Option<Range<usize>> {
    let map = MAP.read();
    let (&start, region) = map.range(..=address).next_back()?;
    Some(start..start + region.bytes).filter(|extent| extent.contains(&address))
}

/// The addresses between two such, for one that is in none.
pub fn gap_around(address: usize) -> Range<usize> {
    let map = MAP.read();
    let below = map.range(..=address).next_back().map(|(start, region)| start + region.bytes);
    let above = map.range(address + 1..).next().map(|(&start, _)| start);
    below.filter(|&end| end <= address).unwrap_or(0)..above.unwrap_or(usize::MAX)
}

/// The number of its device.
pub fn owner(address: usize) -> Option<i32> {
    let map = MAP.read();
    let (&start, region) = map.range(..=address).next_back()?;
    (address < start + region.bytes).then_some(region.device.number)
}

pub fn add_variable(address: *mut c_void, bytes: usize, memory_type: MemoryType) {
    // An empty variable may share its address with the next one.
    if bytes > 0 {
        MAP.write().insert(
            address.addr(),
            Region { bytes, memory_type, origin: Origin::Variable, device: devices::current() },
        );
        pages::set_type(address.addr(), memory_type);
    }
}

/// Where `bytes` at `address` lie. It is an error for them to run past the end of an allocation.
pub fn locate(address: *const c_void, bytes: usize) -> Result<MemoryType, Status> {
    let end = address.addr().checked_add(bytes).filter(|_| !address.is_null());
    let end = end.ok_or(Status::INVALID_VALUE)?;
    match MAP.read().range(..=address.addr()).next_back() {
        Some((&start, region)) if address.addr() < start + region.bytes => {
            (end <= start + region.bytes && region.origin != Origin::Reset)
                .then_some(region.memory_type)
                .ok_or(Status::INVALID_VALUE)
        }
        _ => Ok(MemoryType::UNREGISTERED),
    }
}

pub fn free_bytes() -> usize {
    *CAPACITY - devices::current().used.load(Relaxed)
}
