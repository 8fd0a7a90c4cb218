//! Copies and fills.

use std::ffi::c_void;
use std::ptr;

use cuf_runtime::cuda::{CopyKind, MAX_PITCH, MemoryType, Status, Stream};

use super::errors::{call, require};
use super::streams::check_stream;
use crate::checks::{self, DeviceWork};
use crate::memory;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemset(to: *mut c_void, byte: i32, bytes: usize) -> Status {
    call(|| {
        let _work = DeviceWork::begin();
        if bytes > 0 {
            check_side(to, bytes, Side::Device)?;
            // SAFETY: the bytes lie inside an allocation.
            unsafe { to.cast::<u8>().write_bytes(byte as u8, bytes) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemsetAsync(
    to: *mut c_void,
    byte: i32,
    bytes: usize,
    stream: Stream,
) -> Status {
    call(|| {
        check_stream(stream)?;
        // SAFETY: the same contract.
        unsafe { cudaMemset(to, byte, bytes) }.result()
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy(
    to: *mut c_void,
    from: *const c_void,
    bytes: usize,
    kind: CopyKind,
) -> Status {
    call(|| {
        let (_work, (to_side, from_side)) = (DeviceWork::begin(), sides(kind)?);
        if bytes > 0 {
            check_side(to, bytes, to_side)?;
            check_side(from, bytes, from_side)?;
            // SAFETY: device memory has been checked, and the caller answers for the host's.
            unsafe { ptr::copy(from.cast::<u8>(), to.cast(), bytes) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy2D(
    to: *mut c_void,
    to_pitch: usize,
    from: *const c_void,
    from_pitch: usize,
    width: usize,
    height: usize,
    kind: CopyKind,
) -> Status {
    call(|| {
        let (_work, (to_side, from_side)) = (DeviceWork::begin(), sides(kind)?);
        if width == 0 || height == 0 {
            return Ok(());
        }
        for (start, pitch, side) in
            [(to.cast_const(), to_pitch, to_side), (from, from_pitch, from_side)]
        {
            require((width..=MAX_PITCH).contains(&pitch), Status::INVALID_PITCH_VALUE)?;
            check_side(start, pitch.saturating_mul(height - 1).saturating_add(width), side)?;
        }
        let rows = Rows { to: to.cast(), to_pitch, from: from.cast(), from_pitch, height };
        // SAFETY: device memory has been checked, and the caller answers for the host's.
        unsafe {
            // A constant width makes each row one move rather than a call.
            match width {
                4 => rows.copy(4),
                8 => rows.copy(8),
                16 => rows.copy(16),
                _ => rows.copy(width),
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyAsync(
    to: *mut c_void,
    from: *const c_void,
    bytes: usize,
    kind: CopyKind,
    stream: Stream,
) -> Status {
    call(|| {
        check_stream(stream)?;
        // SAFETY: the same contract.
        unsafe { cudaMemcpy(to, from, bytes, kind) }.result()
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy2DAsync(
    to: *mut c_void,
    to_pitch: usize,
    from: *const c_void,
    from_pitch: usize,
    width: usize,
    height: usize,
    kind: CopyKind,
    stream: Stream,
) -> Status {
    call(|| {
        check_stream(stream)?;
        // SAFETY: the same contract.
        unsafe { cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind) }.result()
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyPeer(
    to: *mut c_void,
    to_device: i32,
    from: *const c_void,
    from_device: i32,
    bytes: usize,
) -> Status {
    // SAFETY: the same contract.
    unsafe { cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, Stream::default()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyPeerAsync(
    to: *mut c_void,
    to_device: i32,
    from: *const c_void,
    from_device: i32,
    bytes: usize,
    stream: Stream,
) -> Status {
    call(|| {
        require(to_device == 0 && from_device == 0, Status::INVALID_DEVICE)?;
        // SAFETY: the same contract.
        unsafe { cudaMemcpyAsync(to, from, bytes, CopyKind::DEVICE_TO_DEVICE, stream) }.result()
    })
}

struct Rows {
    to: *mut u8,
    to_pitch: usize,
    from: *const u8,
    from_pitch: usize,
    height: usize,
}

impl Rows {
    #[inline(always)]
    unsafe fn copy(&self, width: usize) {
        for row in 0..self.height {
            // SAFETY: the caller has checked every row.
            unsafe {
                ptr::copy(
                    self.from.add(row * self.from_pitch),
                    self.to.add(row * self.to_pitch),
                    width,
                )
            };
        }
    }
}

/// Where a caller says that one side of a copy is.
#[derive(Clone, Copy)]
enum Side {
    Host,
    Device,
    Either,
}

/// The target's, then the source's.
fn sides(kind: CopyKind) -> Result<(Side, Side), Status> {
    match kind {
        CopyKind::HOST_TO_HOST => Ok((Side::Host, Side::Host)),
        CopyKind::HOST_TO_DEVICE => Ok((Side::Device, Side::Host)),
        CopyKind::DEVICE_TO_HOST => Ok((Side::Host, Side::Device)),
        CopyKind::DEVICE_TO_DEVICE => Ok((Side::Device, Side::Device)),
        CopyKind::DEFAULT => Ok((Side::Either, Side::Either)),
        _ => Err(Status::INVALID_MEMCPY_DIRECTION),
    }
}

fn check_side(address: *const c_void, bytes: usize, side: Side) -> Result<(), Status> {
    match (side, memory::locate(address, bytes)?) {
        (Side::Host, MemoryType::DEVICE) | (Side::Device, MemoryType::UNREGISTERED) => {
            Err(Status::INVALID_VALUE)
        }
        _ => {
            checks::admit_copy(address.addr(), bytes);
            Ok(())
        }
    }
}
