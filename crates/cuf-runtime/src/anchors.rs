//! Keeps a byte allocated on each device that has small variables.
//!
//! CUDA cuts those from a page, which it unmaps when the last is freed. Each reduction's results would
//! then map it again, which takes an H100 70 µs.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::cuda::{self, MAX_DEVICES};

/// Larger allocations get pages of their own.
const SMALL_BYTES: usize = 1 << 20;

static IS_ANCHORED: [AtomicBool; MAX_DEVICES] = [const { AtomicBool::new(false) }; MAX_DEVICES];

/// The current device has just given so many bytes.
pub fn note_allocation(device: i32, bytes: usize) {
    if bytes <= SMALL_BYTES && !IS_ANCHORED[device as usize].swap(true, Relaxed) {
        _ = cuda::quietly(|| cuda::cudaMalloc(Some(&mut std::ptr::null_mut()), 1));
    }
}

pub fn forget_device(device: i32) {
    IS_ANCHORED[device as usize].store(false, Relaxed);
}
