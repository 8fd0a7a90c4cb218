//! The devices that have run a kernel. No other is touched, since that would claim its memory.

use std::sync::Once;

use crate::cuda::{self, Status};

/// More than any machine has.
const MAX_DEVICES: usize = 256;

static USED: [Once; MAX_DEVICES] = [const { Once::new() }; MAX_DEVICES];

/// Runs `prepare` before the first launch on the current device.
pub fn note_launch(prepare: impl FnOnce()) {
    // If CUDA cannot say, it will refuse the launch too, and give the reason then.
    let device = cuda::current_device().unwrap_or(0);
    USED[device as usize].call_once(prepare);
}

/// Waits for the current device and for every other that has run a kernel.
pub fn synchronize() -> Result<(), Status> {
    let current = cuda::current_device()?;
    for (device, used) in (0..).zip(&USED) {
        if device != current && used.is_completed() {
            cuda::cudaSetDevice(device).result()?;
            let waited = cuda::cudaDeviceSynchronize().result();
            cuda::cudaSetDevice(current).result().and(waited)?;
        }
    }
    cuda::cudaDeviceSynchronize().result()
}
