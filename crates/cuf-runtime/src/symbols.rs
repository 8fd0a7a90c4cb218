//! The device's copies of module variables.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::null_mut;

use cuf_abi::runtime::types::ConstDescriptor;

use crate::cuda::{self, Status};
use crate::descriptor::Descriptor;
use crate::failure::Source;
use crate::lock::Lock;
use crate::{chosen_streams, section};

/// What each device has of a descriptor, by the host's address and the device.
static UPLOADED: Lock<BTreeMap<(usize, i32), Descriptor>> = Lock::new(BTreeMap::new());

/// The address is not kept: any call, of C too, may choose another device or reset this one.
pub fn device_address(host: *mut c_void, at: Source) -> *mut c_void {
    let mut device = null_mut();
    let status = cuda::cudaGetSymbolAddress(Some(&mut device), host);
    at.require("find a module variable on the device", status.result());
    device
}

/// See [`cuf_abi::runtime::RESTORE_ADDRESS`].
#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitRestoreAddress(
    storage: *mut usize,
    first_value: *const usize,
    bytes: usize,
    address: usize,
) {
    // SAFETY: both have so many bytes, and hold descriptors, which are aligned. No kernel has run yet.
    unsafe {
        let words = (0..bytes / size_of::<usize>()).filter(|&it| *first_value.add(it) == address);
        words.for_each(|word| *storage.add(word) = address);
    }
}

pub fn forget_device(device: i32) {
    UPLOADED.lock().retain(|key, _| key.1 != device);
}

/// Brings the device's copy of a module variable's descriptor up to date. Its addendum is kept,
/// since that points at the device's own description of the type.
///
/// # Safety
/// `host` is the host's copy.
pub unsafe fn sync_descriptor(host: ConstDescriptor, at: Source) {
    // SAFETY: the caller's promise.
    let new = unsafe { Descriptor::read(host) };
    let on_any_device = (host.addr(), 0)..=(host.addr(), i32::MAX);
    let was_uploaded = UPLOADED.lock().range(on_any_device).next().is_some();
    if !was_uploaded && new.is_allocatable() && !new.is_allocated() {
        return;
    }
    let action = "copy a descriptor to the device";
    let key = (host.addr(), at.require(action, cuda::current_device()));
    let old = UPLOADED.lock().get(&key).cloned();
    if old.as_ref().is_none_or(|old| old.before_addendum() != new.before_addendum()) {
        let device = device_address(host.cast_mut().cast(), at);
        // SAFETY: both copies have one size.
        at.require(action, unsafe { upload(device, old, &new) });
        UPLOADED.lock().insert(key, new);
    }
}

/// # Safety
/// `device` has room for the descriptor.
unsafe fn upload(
    device: *mut c_void,
    old: Option<Descriptor>,
    new: &Descriptor,
) -> Result<(), Status> {
    // A kernel in any stream may still be following the old association.
    if old.is_some_and(|old| old.is_pointer() && old.is_allocated()) {
        cuda::cudaDeviceSynchronize().result()?;
    }
    let bytes = new.before_addendum();
    // SAFETY: the caller's promise.
    chosen_streams::in_order(|| unsafe {
        section::move_bytes(device.cast(), bytes.as_ptr(), bytes.len())
    })
}
