//! The one device, and what it says about itself.

use cuf_abi::cpu::WARP_SIZE;
use cuf_runtime::cuda::{
    ATTRIBUTE_MULTIPROCESSOR_COUNT, DROPPED_ATTRIBUTES, DeviceProperties, LIMIT_STACK_SIZE,
    MAX_PITCH, Status,
};

use super::errors::{answer, call, require};
use super::launch::{RESIDENT_BLOCKS, RESIDENT_THREADS};
use crate::grid::{MAX_BLOCK, MAX_BLOCK_THREADS, MAX_GRID, MAX_SHARED_BYTES};
use crate::settings::{CAPACITY, THREADS};
use crate::stack::STACK_BYTES;

const NAME: &[u8] = b"cufkit CPU device";
const CUDA_VERSION: i32 = 13_000;

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDeviceCount(count: Option<&mut i32>) -> Status {
    answer(count, || Ok(1))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDevice(device: Option<&mut i32>) -> Status {
    answer(device, || Ok(0))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaSetDevice(device: i32) -> Status {
    call(|| require(device == 0, Status::INVALID_DEVICE))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSynchronize() -> Status {
    Status::SUCCESS
}

/// `which` is a `cudaDeviceAttr`.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetAttribute(
    value: Option<&mut i32>,
    which: i32,
    device: i32,
) -> Status {
    answer(value, || {
        require(device == 0, Status::INVALID_DEVICE)?;
        Ok(match which {
            1 => MAX_BLOCK_THREADS as i32,
            2..=4 => MAX_BLOCK[which as usize - 2] as i32,
            5..=7 => MAX_GRID[which as usize - 5] as i32,
            8 => MAX_SHARED_BYTES as i32,
            10 => WARP_SIZE as i32,
            ATTRIBUTE_MULTIPROCESSOR_COUNT => *THREADS as i32,
            // No clocks to report, no overlap of copies, no time limit, and the default mode.
            _ if DROPPED_ATTRIBUTES.contains(&which) => 0,
            _ => return Err(Status::INVALID_VALUE),
        })
    })
}

/// Stacks have one size, so any limit up to that is already met.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetLimit(which: i32, value: usize) -> Status {
    call(|| {
        require(which == LIMIT_STACK_SIZE, Status::UNSUPPORTED_LIMIT)?;
        require(value <= STACK_BYTES, Status::INVALID_VALUE)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDriverGetVersion(version: Option<&mut i32>) -> Status {
    answer(version, || Ok(CUDA_VERSION))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaRuntimeGetVersion(version: Option<&mut i32>) -> Status {
    answer(version, || Ok(CUDA_VERSION))
}

/// What only hardware has is zero.
#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDeviceProperties(
    properties: Option<&mut DeviceProperties>,
    device: i32,
) -> Status {
    answer(properties, || {
        require(device == 0, Status::INVALID_DEVICE)?;
        let mut name = [0; 256];
        name[..NAME.len()].copy_from_slice(NAME);
        Ok(DeviceProperties {
            name,
            // Launches are held to the limits of this compute capability.
            major: 9,
            minor: 0,
            totalGlobalMem: *CAPACITY,
            totalConstMem: 64 << 10,
            sharedMemPerBlock: MAX_SHARED_BYTES,
            sharedMemPerBlockOptin: MAX_SHARED_BYTES,
            sharedMemPerMultiprocessor: MAX_SHARED_BYTES,
            warpSize: WARP_SIZE as i32,
            memPitch: MAX_PITCH,
            maxThreadsPerBlock: MAX_BLOCK_THREADS as i32,
            maxThreadsDim: MAX_BLOCK.map(|size| size as i32),
            maxGridSize: MAX_GRID.map(|size| size as i32),
            multiProcessorCount: *THREADS as i32,
            maxThreadsPerMultiProcessor: RESIDENT_THREADS as i32,
            maxBlocksPerMultiProcessor: RESIDENT_BLOCKS as i32,
            integrated: 1,
            unifiedAddressing: 1,
            managedMemory: 1,
            concurrentManagedAccess: 1,
            ..DeviceProperties::default()
        })
    })
}
