//! Events. Each record is a piece of work that notes the time.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use cuf_runtime::cuda::{Event, Status, Stream};

use super::errors::{answer, call, require};
use super::streams::{lane, query};
use crate::capture::{self, Point};
use crate::sync::Shared;
use crate::work::Mark;
use crate::{devices, queue};

const BLOCKING_SYNC: u32 = 1;
const DISABLE_TIMING: u32 = 2;
const INTERPROCESS: u32 = 4;

#[derive(Clone)]
struct State {
    device: i32,
    is_timed: bool,
    /// Of the latest record, if it is timed.
    time: Option<Arc<OnceLock<Instant>>>,
    work: Mark,
    /// If the latest record was in a capture.
    point: Option<Point>,
}

static LIVE: Shared<BTreeMap<Event, State>> = Shared::new(BTreeMap::new());

fn state(event: Event) -> Result<State, Status> {
    LIVE.read().get(&event).cloned().ok_or(Status::INVALID_RESOURCE_HANDLE)
}

fn awaited(event: Event) -> Result<Mark, Status> {
    let State { work, point, .. } = state(event)?;
    point.map_or(Ok(work), |point| Err(capture::forbid_asking(&point)))
}

pub(super) fn destroy_events(device: i32) {
    LIVE.write().retain(|_, state| state.device != device);
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventCreate(event: Option<&mut Event>) -> Status {
    cudaEventCreateWithFlags(event, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventCreateWithFlags(event: Option<&mut Event>, flags: u32) -> Status {
    // Apart from the streams' handles, and never reused.
    static NEXT: AtomicI64 = AtomicI64::new(0x100_0000_0000);
    answer(event, || {
        let is_timed = flags & DISABLE_TIMING == 0;
        let allowed = BLOCKING_SYNC | if is_timed { 0 } else { DISABLE_TIMING | INTERPROCESS };
        require(flags & !allowed == 0, Status::INVALID_VALUE)?;
        let event = Event(NEXT.fetch_add(1, Relaxed));
        LIVE.write().insert(
            event,
            State {
                device: devices::current().number,
                is_timed,
                time: None,
                work: Mark::default(),
                point: None,
            },
        );
        Ok(event)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaEventRecord(event: Event, stream: Stream) -> Status {
    call(|| {
        let (lane, old, time) = (lane(stream)?, state(event)?, Arc::new(OnceLock::new()));
        require(lane.device == old.device, Status::INVALID_RESOURCE_HANDLE)?;
        let new = if capture::is_capturing(lane)? {
            State { time: None, work: Mark::default(), point: capture::point(lane), ..old }
        } else {
            let noted = Arc::clone(&time);
            queue::submit(lane, &[], move || _ = noted.set(Instant::now()));
            // The record is work of the stream's, which the default stream orders as it does any.
            Mark::default().precede(lane);
            State { time: old.is_timed.then_some(time), work: Mark::of(lane), point: None, ..old }
        };
        LIVE.write().insert(event, new);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaEventQuery(event: Event) -> Status {
    query(awaited(event))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaEventSynchronize(event: Event) -> Status {
    call(|| awaited(event).map(|work| work.finish()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamWaitEvent(stream: Stream, event: Event, flags: u32) -> Status {
    call(|| {
        // The only flag would tie a graph to an event outside it.
        require(flags == 0, Status::INVALID_VALUE)?;
        let (lane, State { work, point, .. }) = (lane(stream)?, state(event)?);
        if let Some(point) = point {
            return capture::join(lane, &point);
        }
        capture::forbid_crossing(lane)?;
        work.precede(lane);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaEventElapsedTime(
    milliseconds: Option<&mut f32>,
    start: Event,
    end: Event,
) -> Status {
    let is_pending =
        |event| state(event).is_ok_and(|state| query(Ok(state.work)) == Status::NOT_READY);
    if [start, end].map(is_pending).contains(&true) {
        return Status::NOT_READY;
    }
    answer(milliseconds, || {
        let time = |event| {
            state(event)?
                .time
                .and_then(|it| it.get().copied())
                .ok_or(Status::INVALID_RESOURCE_HANDLE)
        };
        let (start, end) = (time(start)?, time(end)?);
        // A difference of instants stops at zero, and the events may be in either order.
        Ok(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaEventDestroy(event: Event) -> Status {
    call(|| require(LIVE.write().remove(&event).is_some(), Status::INVALID_RESOURCE_HANDLE))
}
