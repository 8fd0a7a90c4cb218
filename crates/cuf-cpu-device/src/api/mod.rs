//! The exported functions. Each has the contract of its namesake in CUDA 13.

#![allow(clippy::missing_safety_doc, reason = "CUDA documents these functions")]

mod device;
mod errors;
mod events;
mod launch;
mod memory;
mod registration;
mod streams;

pub use device::*;
pub use errors::*;
pub use events::*;
pub use launch::*;
pub use memory::*;
pub use registration::*;
pub use streams::*;

pub use crate::fibers::{cufkitCpuBarrier, cufkitCpuExchange};

/// Two functions fit in one array only if they have one signature.
macro_rules! check_against_runtime {
    ($($name:ident),* $(,)?) => {
        $(const _: () = _ = [$name, cuf_runtime::cuda::$name];)*
    };
}

check_against_runtime! {
    cudaGetLastError, cudaPeekAtLastError, cudaGetErrorString, cudaGetErrorName,
    cudaGetDevice, cudaDeviceGetAttribute, cudaDeviceSetLimit, cudaDeviceSynchronize,
    cudaStreamCreate, cudaStreamCreateWithFlags, cudaStreamSynchronize, cudaStreamDestroy,
    cudaMalloc, cudaMallocHost, cudaMallocManaged, cudaFree, cudaFreeHost,
    cudaPointerGetAttributes, cudaGetSymbolAddress, cudaMemcpy, cudaMemcpy2D, cudaMemset,
    cudaLaunchKernel, cudaLaunchCooperativeKernel, cudaLaunchKernelExC,
    cudaGetDeviceCount, cudaSetDevice, cudaGetDeviceProperties, cudaMemGetInfo,
    cudaDriverGetVersion, cudaRuntimeGetVersion, cudaStreamQuery, cudaStreamWaitEvent,
    cudaEventCreateWithFlags, cudaEventRecord, cudaEventQuery, cudaEventSynchronize,
    cudaEventElapsedTime, cudaEventDestroy, cudaMemcpyAsync, cudaMemcpy2DAsync,
    cudaOccupancyMaxActiveBlocksPerMultiprocessor,
}
