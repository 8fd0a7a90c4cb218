//! The device's copies of module variables.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use cuf_abi::runtime::types::ConstDescriptor;

use crate::descriptor::Descriptor;
use crate::failure::Source;
use crate::{cuda, section};

const CACHE_BITS: u32 = 8;

thread_local! {
    /// Host and device addresses, direct-mapped. Each entry to a procedure looks its variables up.
    static CACHE: [Cell<(*mut c_void, *mut c_void)>; 1 << CACHE_BITS] =
        const { [const { Cell::new((null_mut(), null_mut())) }; 1 << CACHE_BITS] };
}

pub fn device_address(host: *mut c_void, at: Source) -> *mut c_void {
    // Fibonacci hashing spreads variables whatever their alignment.
    let hash = (host.addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - CACHE_BITS);
    CACHE.with(|cache| {
        let entry = &cache[hash as usize];
        let (key, mut device) = entry.get();
        if key != host {
            let status = cuda::cudaGetSymbolAddress(Some(&mut device), host);
            at.require("find a module variable on the device", status.result());
            entry.set((host, device));
        }
        device
    })
}

/// Each device has its own copies, and each thread its own current device.
pub fn forget_addresses() {
    CACHE.with(|cache| cache.iter().for_each(|entry| entry.set((null_mut(), null_mut()))));
}

/// Brings the device's copy of a module variable's descriptor up to date. Its addendum is kept,
/// since that points at the device's own description of the type.
///
/// # Safety
/// `host` is the host's copy.
pub unsafe fn sync_descriptor(host: ConstDescriptor, at: Source) {
    let device = device_address(host.cast_mut().cast(), at);
    // SAFETY: the caller's promise; both copies have one size.
    let copied = unsafe {
        let bytes = Descriptor::read(host).bytes_before_addendum();
        section::move_bytes(device.cast(), host.cast(), bytes)
    };
    at.require("copy a descriptor to the device", copied);
}
