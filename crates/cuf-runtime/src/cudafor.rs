//! What `fortran/cudafor.cuf` binds to. The module names no vendor's function, so one build of it
//! serves every device.

mod copies;
mod devices;
mod events;

use std::ffi::c_char;

use crate::cuda::{self, Status, Stream};
use crate::refusals;

#[unsafe(no_mangle)]
extern "C" fn cufkitGetLastError() -> Status {
    refusals::mark_collected();
    cuda::cudaGetLastError()
}

#[unsafe(no_mangle)]
extern "C" fn cufkitPeekAtLastError() -> Status {
    refusals::mark_collected();
    cuda::cudaPeekAtLastError()
}

#[unsafe(no_mangle)]
extern "C" fn cufkitGetErrorString(status: Status) -> *const c_char {
    cuda::cudaGetErrorString(status)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitGetErrorName(status: Status) -> *const c_char {
    cuda::cudaGetErrorName(status)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitDeviceSynchronize() -> Status {
    cuda::cudaDeviceSynchronize()
}

#[unsafe(no_mangle)]
extern "C" fn cufkitStreamCreate(stream: Option<&mut Stream>) -> Status {
    cuda::cudaStreamCreate(stream)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitStreamCreateWithFlags(stream: Option<&mut Stream>, flags: u32) -> Status {
    cuda::cudaStreamCreateWithFlags(stream, flags)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitStreamSynchronize(stream: Stream) -> Status {
    // SAFETY: the program answers for its handle, as it would in C.
    unsafe { cuda::cudaStreamSynchronize(stream) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitStreamDestroy(stream: Stream) -> Status {
    // SAFETY: the program answers for its handle, as it would in C.
    unsafe { cuda::cudaStreamDestroy(stream) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitStreamQuery(stream: Stream) -> Status {
    // SAFETY: the program answers for its handle, as it would in C.
    unsafe { cuda::cudaStreamQuery(stream) }
}

/// Flang would reject a program whose own interface to `strlen` differed from the module's.
#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitStringLength(string: *const c_char) -> usize {
    // SAFETY: the module passes only CUDA's strings.
    unsafe { libc::strlen(string) }
}
