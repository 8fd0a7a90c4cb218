//! The one device, and what it says about itself.

use cuf_abi::cpu::WARP_SIZE;
use cuf_runtime::cuda::{ATTRIBUTE_MULTIPROCESSOR_COUNT, LIMIT_STACK_SIZE, Status};

use super::errors::{answer, call, require};
use crate::grid::{MAX_BLOCK, MAX_BLOCK_THREADS, MAX_GRID, MAX_SHARED_BYTES};
use crate::settings::THREADS;
use crate::stack::STACK_BYTES;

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
