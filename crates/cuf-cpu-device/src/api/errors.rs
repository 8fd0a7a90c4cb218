//! The last error of each host thread, and the words for each code.

use std::cell::Cell;
use std::ffi::{CStr, c_char};

use cuf_runtime::cuda::Status;

thread_local! {
    static LAST_ERROR: Cell<Status> = const { Cell::new(Status::SUCCESS) };
}

/// Runs the body of an exported function. A failure stays as the last error until it is collected.
pub(super) fn call(body: impl FnOnce() -> Result<(), Status>) -> Status {
    Status::of(body().inspect_err(|&status| LAST_ERROR.set(status)))
}

/// The same, for a function whose result goes through a pointer.
pub(super) fn answer<T>(place: Option<&mut T>, body: impl FnOnce() -> Result<T, Status>) -> Status {
    call(|| {
        let place = place.ok_or(Status::INVALID_VALUE)?;
        body().map(|value| *place = value)
    })
}

pub(super) fn require(condition: bool, otherwise: Status) -> Result<(), Status> {
    if condition { Ok(()) } else { Err(otherwise) }
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetLastError() -> Status {
    LAST_ERROR.replace(Status::SUCCESS)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaPeekAtLastError() -> Status {
    LAST_ERROR.get()
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetErrorName(status: Status) -> *const c_char {
    words(status).0.as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetErrorString(status: Status) -> *const c_char {
    words(status).1.as_ptr()
}

/// Covers every code that this device gives or that `cudafor` names.
#[rustfmt::skip]
fn words(status: Status) -> (&'static CStr, &'static CStr) {
    match status.0 {
        0 => (c"cudaSuccess", c"no error"),
        1 => (c"cudaErrorInvalidValue", c"invalid argument"),
        2 => (c"cudaErrorMemoryAllocation", c"out of memory"),
        3 => (c"cudaErrorInitializationError", c"initialization error"),
        4 => (c"cudaErrorCudartUnloading", c"driver shutting down"),
        9 => (c"cudaErrorInvalidConfiguration", c"invalid configuration argument"),
        12 => (c"cudaErrorInvalidPitchValue", c"invalid pitch argument"),
        13 => (c"cudaErrorInvalidSymbol", c"invalid device symbol"),
        17 => (c"cudaErrorInvalidDevicePointer", c"invalid device pointer"),
        21 => (c"cudaErrorInvalidMemcpyDirection", c"invalid copy direction for memcpy"),
        35 => (c"cudaErrorInsufficientDriver", c"CUDA driver version is insufficient for CUDA runtime version"),
        52 => (c"cudaErrorMissingConfiguration", c"__global__ function call is not configured"),
        98 => (c"cudaErrorInvalidDeviceFunction", c"invalid device function"),
        100 => (c"cudaErrorNoDevice", c"no CUDA-capable device is detected"),
        101 => (c"cudaErrorInvalidDevice", c"invalid device ordinal"),
        200 => (c"cudaErrorInvalidKernelImage", c"device kernel image is invalid"),
        209 => (c"cudaErrorNoKernelImageForDevice", c"no kernel image is available for execution on the device"),
        215 => (c"cudaErrorUnsupportedLimit", c"limit is not supported on this architecture"),
        302 => (c"cudaErrorSharedObjectSymbolNotFound", c"shared object symbol not found"),
        303 => (c"cudaErrorSharedObjectInitFailed", c"shared object initialization failed"),
        400 => (c"cudaErrorInvalidResourceHandle", c"invalid resource handle"),
        600 => (c"cudaErrorNotReady", c"device not ready"),
        700 => (c"cudaErrorIllegalAddress", c"an illegal memory access was encountered"),
        701 => (c"cudaErrorLaunchOutOfResources", c"too many resources requested for launch"),
        702 => (c"cudaErrorLaunchTimeout", c"the launch timed out and was terminated"),
        710 => (c"cudaErrorAssert", c"device-side assert triggered"),
        719 => (c"cudaErrorLaunchFailure", c"unspecified launch failure"),
        720 => (c"cudaErrorCooperativeLaunchTooLarge", c"too many blocks in cooperative launch"),
        801 => (c"cudaErrorNotSupported", c"operation not supported"),
        912 => (c"cudaErrorInvalidClusterSize", c"a kernel launch error has occurred due to cluster misconfiguration"),
        999 => (c"cudaErrorUnknown", c"unknown error"),
        _ => (c"unrecognized error code", c"unrecognized error code"),
    }
}
