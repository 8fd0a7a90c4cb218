//! Choosing a device, and asking about it.

use crate::cuda::{self, DROPPED_ATTRIBUTES, DeviceProperties, Status};
use crate::symbols;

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
    for (field, which) in dropped.iter_mut().zip(DROPPED_ATTRIBUTES) {
        *field = cuda::property(which, device)?;
    }
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn cufkitSetDevice(device: i32) -> Status {
    symbols::forget_addresses();
    cuda::cudaSetDevice(device)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitGetDevice(device: Option<&mut i32>) -> Status {
    cuda::cudaGetDevice(device)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitGetDeviceCount(count: Option<&mut i32>) -> Status {
    cuda::cudaGetDeviceCount(count)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitMemGetInfo(free: Option<&mut usize>, total: Option<&mut usize>) -> Status {
    cuda::cudaMemGetInfo(free, total)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitDriverGetVersion(version: Option<&mut i32>) -> Status {
    cuda::cudaDriverGetVersion(version)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitRuntimeGetVersion(version: Option<&mut i32>) -> Status {
    cuda::cudaRuntimeGetVersion(version)
}
