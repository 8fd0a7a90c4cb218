//! Streams.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use cuf_runtime::cuda::{STREAM_NON_BLOCKING, Status, Stream};

use super::errors::{answer, call, require};
use crate::queue::{Lane, LaneKind};
use crate::sync::Shared;
use crate::work::Mark;
use crate::{capture, devices};

const LEGACY: Stream = Stream(1);
const PER_THREAD: Stream = Stream(2);

static LIVE: Shared<BTreeMap<Stream, Lane>> = Shared::new(BTreeMap::new());

pub(super) fn lane(stream: Stream) -> Result<Lane, Status> {
    match stream {
        Stream(0) | LEGACY => Ok(default_lane()),
        PER_THREAD => {
            Ok(Lane { kind: LaneKind::OfThread(crate::sync::this_thread()), ..default_lane() })
        }
        _ => LIVE.read().get(&stream).copied().ok_or(Status::INVALID_RESOURCE_HANDLE),
    }
}

pub(super) fn default_lane() -> Lane {
    Lane::default_of(devices::current().number)
}

/// Only its own device can run kernels in a stream.
pub(super) fn lane_for_kernels(stream: Stream) -> Result<Lane, Status> {
    lane(stream).and_then(|lane| {
        require(lane.device == devices::current().number, Status::INVALID_RESOURCE_HANDLE)
            .map(|()| lane)
    })
}

pub(super) fn destroy_streams(device: i32) {
    LIVE.write().retain(|_, lane| lane.device != device);
}

/// Work that is asked about is not ready, but is the next time, or a loop that asks would not end.
/// That is no error, and so not the last one.
pub(super) fn query(work: Result<Mark, Status>) -> Status {
    match work {
        Ok(work) if work.is_pending() => {
            work.finish();
            Status::NOT_READY
        }
        work => call(|| work.map(|work| work.finish())),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamCreate(stream: Option<&mut Stream>) -> Status {
    cudaStreamCreateWithFlags(stream, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamCreateWithFlags(stream: Option<&mut Stream>, flags: u32) -> Status {
    // Handles need 64 bits, as on a GPU, and are never reused.
    const BASE: i64 = 0x1_0000_0100;
    static NEXT: AtomicI64 = AtomicI64::new(1);

    answer(stream, || {
        require(flags & !STREAM_NON_BLOCKING == 0, Status::INVALID_VALUE)?;
        let number = NEXT.fetch_add(1, Relaxed);
        let kind =
            if flags == STREAM_NON_BLOCKING { LaneKind::NonBlocking } else { LaneKind::Blocking };
        LIVE.write().insert(Stream(BASE + number), Lane { kind: kind(number), ..default_lane() });
        Ok(Stream(BASE + number))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamCreateWithPriority(
    stream: Option<&mut Stream>,
    flags: u32,
    _priority: i32,
) -> Status {
    cudaStreamCreateWithFlags(stream, flags)
}

/// As on any device that has no priorities.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetStreamPriorityRange(
    least: Option<&mut i32>,
    greatest: Option<&mut i32>,
) -> Status {
    least.into_iter().chain(greatest).for_each(|priority| *priority = 0);
    Status::SUCCESS
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamSynchronize(stream: Stream) -> Status {
    call(|| awaited(stream).map(|work| work.finish()))
}

/// What is in the stream is still done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamDestroy(stream: Stream) -> Status {
    call(|| require(LIVE.write().remove(&stream).is_some(), Status::INVALID_RESOURCE_HANDLE))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamQuery(stream: Stream) -> Status {
    query(awaited(stream))
}

fn awaited(stream: Stream) -> Result<Mark, Status> {
    let lane = lane(stream)?;
    capture::forbid_waiting(lane).map(|()| Mark::of(lane))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamGetFlags(stream: Stream, flags: Option<&mut u32>) -> Status {
    answer(flags, || {
        lane(stream).map(|lane| if lane.is_blocking() { 0 } else { STREAM_NON_BLOCKING })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamGetPriority(
    stream: Stream,
    priority: Option<&mut i32>,
) -> Status {
    answer(priority, || lane(stream).map(|_| 0))
}
