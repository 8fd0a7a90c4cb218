//! The functions as NVIDIA's `libcudart` and the CPU device provide them.

use std::ffi::{c_char, c_void};

use super::{
    CopyKind, DeviceProperties, Dim3, Event, LaunchConfig, PointerAttributes, Status, Stream,
};

pub const ATTRIBUTE_MULTIPROCESSOR_COUNT: i32 = 16;

/// For the last fields of `fortran/properties.inc`.
pub const DROPPED_ATTRIBUTES: [i32; 6] = [13, 36, 15, 17, 20, 87];

pub(super) const NO_GPU: &[Status] = &[
    Status::STUB_LIBRARY,
    Status::INSUFFICIENT_DRIVER,
    Status::NO_DEVICE,
    Status::SYSTEM_DRIVER_MISMATCH,
];

unsafe extern "C" {
    pub safe fn cudaGetLastError() -> Status;
    pub safe fn cudaPeekAtLastError() -> Status;
    pub safe fn cudaGetErrorString(status: Status) -> *const c_char;
    pub safe fn cudaGetErrorName(status: Status) -> *const c_char;

    pub safe fn cudaGetDevice(device: Option<&mut i32>) -> Status;
    pub safe fn cudaGetDeviceCount(count: Option<&mut i32>) -> Status;
    pub safe fn cudaSetDevice(device: i32) -> Status;
    pub safe fn cudaMemGetInfo(free: Option<&mut usize>, total: Option<&mut usize>) -> Status;
    pub safe fn cudaDriverGetVersion(version: Option<&mut i32>) -> Status;
    pub safe fn cudaRuntimeGetVersion(version: Option<&mut i32>) -> Status;
    pub safe fn cudaGetDeviceProperties(
        properties: Option<&mut DeviceProperties>,
        device: i32,
    ) -> Status;
    pub safe fn cudaDeviceGetAttribute(value: Option<&mut i32>, which: i32, device: i32) -> Status;
    pub safe fn cudaDeviceSetLimit(which: i32, value: usize) -> Status;
    pub safe fn cudaDeviceSynchronize() -> Status;

    pub safe fn cudaStreamCreate(stream: Option<&mut Stream>) -> Status;
    pub safe fn cudaStreamCreateWithFlags(stream: Option<&mut Stream>, flags: u32) -> Status;
    pub fn cudaStreamSynchronize(stream: Stream) -> Status;
    pub fn cudaStreamDestroy(stream: Stream) -> Status;
    pub fn cudaStreamQuery(stream: Stream) -> Status;
    pub fn cudaStreamWaitEvent(stream: Stream, event: Event, flags: u32) -> Status;

    pub safe fn cudaEventCreateWithFlags(event: Option<&mut Event>, flags: u32) -> Status;
    pub fn cudaEventRecord(event: Event, stream: Stream) -> Status;
    pub fn cudaEventQuery(event: Event) -> Status;
    pub fn cudaEventSynchronize(event: Event) -> Status;
    pub fn cudaEventElapsedTime(time: Option<&mut f32>, start: Event, end: Event) -> Status;
    pub fn cudaEventDestroy(event: Event) -> Status;

    pub safe fn cudaMalloc(address: Option<&mut *mut c_void>, bytes: usize) -> Status;
    pub safe fn cudaMallocHost(address: Option<&mut *mut c_void>, bytes: usize) -> Status;
    pub safe fn cudaMallocManaged(
        address: Option<&mut *mut c_void>,
        bytes: usize,
        flags: u32,
    ) -> Status;
    pub fn cudaFree(address: *mut c_void) -> Status;
    pub fn cudaFreeHost(address: *mut c_void) -> Status;
    pub safe fn cudaPointerGetAttributes(
        attributes: Option<&mut PointerAttributes>,
        address: *const c_void,
    ) -> Status;
    pub safe fn cudaGetSymbolAddress(
        address: Option<&mut *mut c_void>,
        symbol: *const c_void,
    ) -> Status;

    pub fn cudaMemcpy(to: *mut c_void, from: *const c_void, bytes: usize, kind: CopyKind)
    -> Status;
    pub fn cudaMemcpy2D(
        to: *mut c_void,
        to_pitch: usize,
        from: *const c_void,
        from_pitch: usize,
        width: usize,
        height: usize,
        kind: CopyKind,
    ) -> Status;
    pub fn cudaMemcpyAsync(
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
        kind: CopyKind,
        stream: Stream,
    ) -> Status;
    pub fn cudaMemcpy2DAsync(
        to: *mut c_void,
        to_pitch: usize,
        from: *const c_void,
        from_pitch: usize,
        width: usize,
        height: usize,
        kind: CopyKind,
        stream: Stream,
    ) -> Status;
    pub fn cudaMemset(to: *mut c_void, byte: i32, bytes: usize) -> Status;

    pub fn cudaLaunchKernel(
        kernel: *const c_void,
        grid: Dim3,
        block: Dim3,
        arguments: *mut *mut c_void,
        shared_bytes: usize,
        stream: Stream,
    ) -> Status;
    pub fn cudaLaunchCooperativeKernel(
        kernel: *const c_void,
        grid: Dim3,
        block: Dim3,
        arguments: *mut *mut c_void,
        shared_bytes: usize,
        stream: Stream,
    ) -> Status;
    pub fn cudaLaunchKernelExC(
        config: &LaunchConfig,
        kernel: *const c_void,
        arguments: *mut *mut c_void,
    ) -> Status;
    pub safe fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: Option<&mut i32>,
        kernel: *const c_void,
        block_threads: i32,
        shared_bytes: usize,
    ) -> Status;
}

/// An attribute that fills a field of the device's properties.
pub fn property(which: i32, device: i32) -> Result<i32, Status> {
    let mut value = 0;
    cudaDeviceGetAttribute(Some(&mut value), which, device).result().map(|()| value)
}
