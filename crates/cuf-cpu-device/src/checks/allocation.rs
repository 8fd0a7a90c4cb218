//! `malloc` and `free` for checked code, and for Flang's runtime beside it.

use std::ffi::c_void;

use cuf_abi::Allocator;
use cuf_runtime::cuda::LIMIT_HEAP_SIZE;

use super::{heap, threads};
use crate::devices;
use crate::settings::Fault;

/// About what the runtime gives a large GPU.
const USUAL_HEAP_BYTES: usize = 1 << 30;

/// # Safety
/// No other thread is running Fortran yet.
pub unsafe fn watch_flang() {
    extern "C" fn allocate(bytes: usize, _stream: *const i64) -> *mut c_void {
        cufkitCpuCheckedMalloc(bytes)
    }
    // SAFETY: the caller's promise; these are `malloc` and `free`, as Flang's own are.
    unsafe { cuf_runtime::install_allocator(Allocator::Malloc, allocate, cufkitCpuCheckedFree) };
}

#[unsafe(no_mangle)]
extern "C" fn cufkitCpuCheckedMalloc(bytes: usize) -> *mut c_void {
    // SAFETY: this call has no preconditions.
    let address = unsafe { libc::malloc(bytes) };
    threads::with_watch(|watch| {
        let chosen = devices::current().choices.read().limits.get(&LIMIT_HEAP_SIZE).copied();
        let (used, limit) = (
            if address.is_null() { 0 } else { heap::note(address.addr(), bytes) },
            chosen.unwrap_or(USUAL_HEAP_BYTES),
        );
        if used > limit {
            watch.report(Fault::Limits, "allocate on the host, or raise cudaLimitMallocHeapSize", || {
                format!("past a GPU's limit: device code has allocated {used} bytes, and its heap has {limit}")
            });
        }
    });
    address
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitCpuCheckedFree(address: *mut c_void) {
    threads::with_watch(|watch| {
        let bytes = heap::forget(address.addr());
        watch.tracker().memory.forget_accesses(&(address.addr()..address.addr() + bytes));
        watch.stamp = watch.tracker().tick();
    });
    // SAFETY: the caller had it from `malloc`, and has done with it.
    unsafe { libc::free(address) };
}
