//! Choosing a device, and what it says about itself.

use cuf_abi::DROPPED_ATTRIBUTES;
use cuf_abi::cpu::{MAX_BLOCK_THREADS, WARP_SIZE};
use cuf_runtime::cuda::{DeviceProperties, LIMIT_HEAP_SIZE, LIMIT_STACK_SIZE, MAX_PITCH, Status};

use super::errors::{answer, call, require};
use crate::limits::{
    MAX_BLOCK, MAX_GRID, MAX_SHARED_BYTES, OPT_IN_SHARED_BYTES, RESIDENT_BLOCKS, RESIDENT_THREADS,
};
use crate::settings::{CAPACITY, CHECKS, DEVICES, THREADS};
use crate::stack::STACK_BYTES;
use crate::work::Mark;
use crate::{capture, checks, devices, memory, registry};

const NAME: &[u8] = b"cufkit CPU device";
const CUDA_VERSION: i32 = 13_000;
const LAST_LIMIT: i32 = 6;

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDeviceCount(count: Option<&mut i32>) -> Status {
    answer(count, || Ok(*DEVICES as i32))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDevice(device: Option<&mut i32>) -> Status {
    answer(device, || Ok(devices::current().number))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaSetDevice(device: i32) -> Status {
    call(|| devices::get(device).map(devices::choose))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSynchronize() -> Status {
    call(|| {
        capture::forbid_waiting_for_all()
            .map(|()| Mark::of_device(devices::current().number).finish())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaDeviceReset() -> Status {
    let device = devices::current();
    Mark::of_everything().finish();
    checks::forget(|start| memory::owner(start) == Some(device.number));
    memory::free_all(device);
    super::streams::destroy_streams(device.number);
    super::events::destroy_events(device.number);
    *device.choices.write() = Default::default();
    call(|| {
        registry::restore_variables(super::copies::cudaMemcpy)
            .map(|()| Mark::of_device(device.number).finish())
    })
}

/// `which` is a `cudaDeviceAttr`.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetAttribute(
    value: Option<&mut i32>,
    which: i32,
    device: i32,
) -> Status {
    answer(value, || {
        devices::get(device)?;
        // No clocks to report, no overlap of copies, no time limit, and the default mode.
        let dropped = || DROPPED_ATTRIBUTES.iter().any(|it| it.1 == which).then_some(0);
        describe(device).attribute(which).or_else(dropped).ok_or(Status::INVALID_VALUE)
    })
}

/// Limits only tune: stacks have one size, and printing and the heap are limited only by memory.
fn highest(which: i32) -> Result<usize, Status> {
    match which {
        LIMIT_STACK_SIZE => Ok(STACK_BYTES),
        1 | LIMIT_HEAP_SIZE => Ok(*CAPACITY),
        3..=LAST_LIMIT => Err(Status::UNSUPPORTED_LIMIT),
        _ => Err(Status::INVALID_VALUE),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetLimit(value: Option<&mut usize>, which: i32) -> Status {
    answer(value, || {
        devices::current()
            .choices
            .read()
            .limits
            .get(&which)
            .copied()
            .map_or_else(|| highest(which), Ok)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetLimit(which: i32, value: usize) -> Status {
    call(|| {
        require(value <= highest(which)?, Status::INVALID_VALUE)
            .map(|()| _ = devices::current().choices.write().limits.insert(which, value))
    })
}

/// They only tune, so they are kept and have no effect.
#[unsafe(no_mangle)]
pub extern "C" fn cudaSetDeviceFlags(flags: u32) -> Status {
    // The lowest three bits choose one way to wait.
    let is_valid = flags <= 0xff && (flags & 7).count_ones() <= 1;
    call(|| {
        require(is_valid, Status::INVALID_VALUE)
            .map(|()| devices::current().choices.write().flags = flags)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDeviceFlags(flags: Option<&mut u32>) -> Status {
    answer(flags, || Ok(devices::current().choices.read().flags))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetCacheConfig(preference: i32) -> Status {
    call(|| {
        check_cache_preference(preference)
            .map(|()| devices::current().choices.write().cache_preference = preference)
    })
}

pub(super) fn check_cache_preference(preference: i32) -> Result<(), Status> {
    require((0..=3).contains(&preference), Status::INVALID_VALUE)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetCacheConfig(preference: Option<&mut i32>) -> Status {
    answer(preference, || Ok(devices::current().choices.read().cache_preference))
}

/// Banks have four bytes on every GPU that is supported.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetSharedMemConfig(bank_size: Option<&mut i32>) -> Status {
    answer(bank_size, || Ok(1))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetSharedMemConfig(bank_size: i32) -> Status {
    call(|| require((0..=2).contains(&bank_size), Status::INVALID_VALUE))
}

/// A device is not its own peer.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceCanAccessPeer(can: Option<&mut i32>, device: i32, peer: i32) -> Status {
    answer(can, || devices::get(device).and(devices::get(peer)).map(|_| (device != peer).into()))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceEnablePeerAccess(peer: i32, flags: u32) -> Status {
    call(|| {
        let device = devices::current();
        require(devices::get(peer)?.number != device.number, Status::INVALID_DEVICE)?;
        require(flags == 0, Status::INVALID_VALUE)?;
        require(device.choices.write().peers.insert(peer), Status::PEER_ACCESS_ALREADY_ENABLED)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceDisablePeerAccess(peer: i32) -> Status {
    call(|| {
        devices::get(peer)?;
        require(
            devices::current().choices.write().peers.remove(&peer),
            Status::PEER_ACCESS_NOT_ENABLED,
        )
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

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDeviceProperties(
    properties: Option<&mut DeviceProperties>,
    device: i32,
) -> Status {
    answer(properties, || devices::get(device).map(|it| describe(it.number)))
}

/// What only hardware has is zero.
fn describe(number: i32) -> DeviceProperties {
    let mut name = [0; 256];
    name[..NAME.len()].copy_from_slice(NAME);
    DeviceProperties {
        name,
        // Launches are held to the limits of this compute capability.
        major: 9,
        minor: 0,
        totalGlobalMem: *CAPACITY,
        totalConstMem: 64 << 10,
        sharedMemPerBlock: MAX_SHARED_BYTES,
        sharedMemPerBlockOptin: OPT_IN_SHARED_BYTES,
        sharedMemPerMultiprocessor: OPT_IN_SHARED_BYTES,
        warpSize: WARP_SIZE as i32,
        memPitch: MAX_PITCH,
        maxThreadsPerBlock: MAX_BLOCK_THREADS as i32,
        maxThreadsDim: MAX_BLOCK.map(|size| size as i32),
        maxGridSize: MAX_GRID.map(|size| size as i32),
        multiProcessorCount: *THREADS as i32,
        maxThreadsPerMultiProcessor: RESIDENT_THREADS as i32,
        maxBlocksPerMultiProcessor: RESIDENT_BLOCKS as i32,
        pciBusID: number,
        integrated: 1,
        canMapHostMemory: 1,
        hostRegisterSupported: 1,
        cooperativeLaunch: 1,
        clusterLaunch: 1,
        unifiedAddressing: 1,
        managedMemory: 1,
        memoryPoolsSupported: 1,
        pageableMemoryAccess: cuf_runtime::host_memory::is_shared().into(),
        concurrentManagedAccess: (!(checks::are_on() && CHECKS.keeps_host_from_managed)).into(),
        ..DeviceProperties::default()
    }
}
