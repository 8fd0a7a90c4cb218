//! Device, managed and pinned storage, for our entry points and for Flang's `allocate`.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use cuf_abi::{Allocator, MemoryKind};

use crate::cuda::{self, MemoryType, Status, Stream};
use crate::descriptor::Descriptor;
use crate::failure::Source;
use crate::flang::{self, AllocatorSlot};
use crate::holdings::{self, Provider};
use crate::{anchors, chosen_streams, section};

/// Even an empty variable gets an address, since null means "not allocated".
pub fn allocate(kind: MemoryKind, bytes: usize) -> Result<*mut c_void, Status> {
    let (mut address, bytes) = (null_mut(), bytes.max(1));
    let status = match kind {
        MemoryKind::Device => cuda::cudaMalloc(Some(&mut address), bytes),
        MemoryKind::Managed => {
            cuda::cudaMallocManaged(Some(&mut address), bytes, cuda::MEM_ATTACH_GLOBAL)
        }
        MemoryKind::Pinned | MemoryKind::Unified => {
            let flags = cuda::HOST_ALLOC_PORTABLE_AND_MAPPED;
            if cuda::quietly(|| cuda::cudaHostAlloc(Some(&mut address), bytes, flags)).is_err() {
                // The Programming Guide gives ordinary memory where pages cannot be locked.
                return from_malloc(bytes)
                    .inspect(|&address| holdings::add(address, Provider::Malloc));
            }
            Status::SUCCESS
        }
    };
    status.result()?;
    let is_locked = matches!(kind, MemoryKind::Pinned | MemoryKind::Unified);
    let provider = if is_locked { Provider::Locked } else { Provider::Device };
    let device = cuda::current_device()?;
    adopt(address, provider(device));
    if kind == MemoryKind::Device {
        anchors::note_allocation(device, bytes);
    }
    Ok(address)
}

/// Notes that a variable holds this storage of CUDA's.
pub fn adopt(address: *mut c_void, provider: Provider) {
    holdings::add(address, provider);
    HAS_ALLOCATED.store(true, Relaxed);
}

pub fn allocate_by(allocator: Allocator, bytes: usize) -> Result<*mut c_void, Status> {
    allocator.memory().map_or_else(|| from_malloc(bytes), |kind| allocate(kind, bytes))
}

fn from_malloc(bytes: usize) -> Result<*mut c_void, Status> {
    // SAFETY: this call has no preconditions.
    let address = unsafe { libc::malloc(bytes.max(1)) };
    if address.is_null() { Err(Status::MEMORY_ALLOCATION) } else { Ok(address) }
}

/// Whether an allocated variable is in the host's memory, and so can be used with no GPU.
pub fn is_ordinary(variable: &Descriptor) -> bool {
    !matches!(variable.allocator(), Allocator::Device | Allocator::Managed)
}

static HAS_ALLOCATED: AtomicBool = AtomicBool::new(false);

/// For a part of a variable. Until one has storage from CUDA, this does not start CUDA to ask.
pub fn may_be_in_use_by_device(address: *const u8) -> bool {
    HAS_ALLOCATED.load(Relaxed)
        && matches!(section::memory_type(address), MemoryType::DEVICE | MemoryType::MANAGED)
}

/// CUDA waits for running kernels before it frees anything.
///
/// # Safety
/// Nothing uses the storage afterwards.
pub unsafe fn free(kind: MemoryKind, address: *mut c_void, source: Source) {
    // SAFETY: the caller's promise.
    match unsafe { try_free(kind, address) } {
        // A finaliser may run after CUDA has shut down, and freed everything.
        Status::UNLOADING => {}
        status => source.require("free memory", status.result()),
    }
}

/// # Safety
/// As for [`free`].
pub unsafe fn try_free(kind: MemoryKind, address: *mut c_void) -> Status {
    let provider = holdings::provider(address);
    if address.is_null() || !holdings::release(address) {
        return Status::SUCCESS;
    }
    chosen_streams::forget_variable(address);
    // SAFETY: the caller's promise; CUDA checks the address.
    unsafe {
        match (provider, kind) {
            (Some(Provider::Malloc), _) => {
                libc::free(address);
                Status::SUCCESS
            }
            (Some(Provider::Locked(_)), _) | (_, MemoryKind::Pinned | MemoryKind::Unified) => {
                cuda::cudaFreeHost(address)
            }
            (_, MemoryKind::Device | MemoryKind::Managed) => cuda::cudaFree(address),
        }
    }
}

pub fn register_with_flang() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        let slots: [(_, flang::Allocate, flang::Free); 4] = [
            (Allocator::Pinned, allocate_pinned, free_pinned),
            (Allocator::Device, allocate_device, free_device),
            (Allocator::Managed, allocate_managed, free_device),
            (Allocator::Unified, allocate_pinned, free_pinned),
        ];
        // SAFETY: `Once` keeps other threads out.
        slots
            .into_iter()
            .for_each(|(index, allocate, free)| unsafe { install(index, allocate, free) });
    });
}

/// Has Flang's runtime use these functions for the descriptors that name `allocator`.
///
/// # Safety
/// No other thread is using that allocator, and `free` accepts whatever it has given so far.
pub unsafe fn install(allocator: Allocator, allocate: flang::Allocate, free: flang::Free) {
    // SAFETY: the caller's promise.
    unsafe { flang::ALLOCATOR_REGISTRY[allocator as usize] = AllocatorSlot { allocate, free } };
}

/// Pinned storage that was given out in place of device memory.
pub type StandIns = BTreeSet<*mut c_void>;

thread_local! {
    static LAST_FAILURE: Cell<Option<Status>> = const { Cell::new(None) };
    /// With no destructor, it is still there for an exit handler. It is empty between assignments.
    static STAND_INS: ManuallyDrop<RefCell<Option<StandIns>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// If they are wanted, `action` gets stand-ins from Flang's allocator of device memory. Kernels can
/// reach those too, so the program's own procedures may run meanwhile, and keep what they allocate.
pub fn with_stand_ins(are_wanted: bool, action: impl FnOnce()) -> StandIns {
    let outer = STAND_INS.with(|current| current.replace(are_wanted.then(StandIns::new)));
    action();
    STAND_INS.with(|current| current.replace(outer)).unwrap_or_default()
}

/// Why an allocator last gave Flang a null address on this thread.
pub fn take_failure() -> Status {
    LAST_FAILURE.take().unwrap_or(Status::MEMORY_ALLOCATION)
}

fn allocate_or_null(kind: MemoryKind, bytes: usize) -> *mut c_void {
    allocate(kind, bytes).unwrap_or_else(|status| {
        if status.means_no_gpu() {
            Source::UNKNOWN.fail_in_cuda("allocate", status);
        }
        LAST_FAILURE.set(Some(status));
        null_mut()
    })
}

extern "C" fn allocate_pinned(bytes: usize, _: *const i64) -> *mut c_void {
    allocate_or_null(MemoryKind::Pinned, bytes)
}

extern "C" fn allocate_managed(bytes: usize, _: *const i64) -> *mut c_void {
    allocate_or_null(MemoryKind::Managed, bytes)
}

/// Allocates at once even when given a stream, so that the storage may outlive the stream.
unsafe extern "C" fn allocate_device(bytes: usize, stream: *const i64) -> *mut c_void {
    let address = STAND_INS.with(|current| match &mut *current.borrow_mut() {
        Some(stand_ins) => {
            let address = allocate_or_null(MemoryKind::Pinned, bytes);
            stand_ins.extend((!address.is_null()).then_some(address));
            address
        }
        None => allocate_or_null(MemoryKind::Device, bytes),
    });
    // SAFETY: Flang passes on the statement's stream, or null.
    let stream = unsafe { Stream::at(stream) };
    if !address.is_null() && stream != Stream::default() {
        chosen_streams::choose_for_variable(address, stream);
    }
    address
}

unsafe extern "C" fn free_pinned(address: *mut c_void) {
    // SAFETY: the program is deallocating the variable.
    unsafe { free(MemoryKind::Pinned, address, Source::UNKNOWN) }
}

unsafe extern "C" fn free_device(address: *mut c_void) {
    // SAFETY: the program is deallocating the variable.
    unsafe { free(MemoryKind::Device, address, Source::UNKNOWN) }
}
