//! Choosing a device, and asking about it and its kernels.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use cuf_abi::DROPPED_ATTRIBUTES;

use crate::cuda::{self, DeviceProperties, Kernel, KernelAttributes, MAX_DEVICES, Out, Status};
use crate::{chosen_streams, descriptor_pool, holdings, staging, symbols, used_devices};

/// The module's `type(cudaDeviceProp)`.
#[repr(C)]
struct Properties {
    current: DeviceProperties,
    dropped: [i32; DROPPED_ATTRIBUTES.len()],
}

#[unsafe(no_mangle)]
extern "C" fn cufkitGetDeviceProperties(properties: &mut Properties, device: i32) -> Status {
    Status::of(describe(properties, device))
}

fn describe(Properties { current, dropped }: &mut Properties, device: i32) -> Result<(), Status> {
    cuda::cudaGetDeviceProperties(Some(current), device).result()?;
    current.name.iter_mut().skip_while(|letter| **letter != 0).for_each(|letter| *letter = b' ');
    for (field, (_, which)) in dropped.iter_mut().zip(DROPPED_ATTRIBUTES) {
        *field = cuda::attribute(which, device)?;
    }
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn cufkitDeviceGetAttribute(value: &mut i32, which: i32, device: i32) -> Status {
    Status::of(cuda::attribute(which, device).map(|found| *value = found))
}

#[unsafe(no_mangle)]
extern "C" fn cufkitSetDevice(device: i32) -> Status {
    cuda::cudaSetDevice(device)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitDeviceReset() -> Status {
    Status::of(reset())
}

/// For a library's glue, whose handles a reset ends.
#[unsafe(no_mangle)]
extern "C" fn cufkitResetsOf(device: i32) -> u32 {
    RESETS[device as usize].load(Relaxed)
}

static RESETS: [AtomicU32; MAX_DEVICES] = [const { AtomicU32::new(0) }; MAX_DEVICES];

fn reset() -> Result<(), Status> {
    let device = cuda::current_device()?;
    // Work that is still queued would be lost. A fault is among what a reset is meant to clear.
    let waited = cuda::cudaDeviceSynchronize().result();
    if descriptor_pool::is_used() {
        return waited;
    }
    RESETS[device as usize].fetch_add(1, Relaxed);
    // SAFETY: the program has done with all that is on the device, as it would have in C.
    unsafe { cuda::cudaDeviceReset() }.result()?;
    chosen_streams::forget_all();
    let keepers = [
        crate::anchors::forget_device,
        crate::device_limits::forget_device,
        crate::graph_arguments::forget_device,
        holdings::forget_device,
        crate::host_memory::forget_device,
        staging::forget_device,
        symbols::forget_device,
        used_devices::forget_device,
    ];
    keepers.into_iter().for_each(|forget| forget(device));
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn cufkitDeviceSetLimit(which: i32, value: usize) -> Status {
    crate::device_limits::choose(which, value)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitFuncGetAttributes(attributes: Out<KernelAttributes>, kernel: Kernel) -> Status {
    cuda::cudaFuncGetAttributes(attributes, kernel)
}
