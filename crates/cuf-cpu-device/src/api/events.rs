//! Events. All work is done at once, so an event is complete as soon as it is recorded.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use cuf_runtime::cuda::{Event, Status, Stream};

use super::errors::{answer, call, require};
use super::streams::check_stream;
use crate::sync::Shared;

const BLOCKING_SYNC: u32 = 1;
const DISABLE_TIMING: u32 = 2;
const INTERPROCESS: u32 = 4;

#[derive(Clone, Copy)]
struct State {
    is_timed: bool,
    recorded: Option<Instant>,
}

static LIVE: Shared<BTreeMap<Event, State>> = Shared::new(BTreeMap::new());

fn state(event: Event) -> Result<State, Status> {
    LIVE.read().get(&event).copied().ok_or(Status::INVALID_RESOURCE_HANDLE)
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
        LIVE.write().insert(event, State { is_timed, recorded: None });
        Ok(event)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaEventRecord(event: Event, stream: Stream) -> Status {
    call(|| {
        check_stream(stream)?;
        let mut live = LIVE.write();
        let state = live.get_mut(&event).ok_or(Status::INVALID_RESOURCE_HANDLE)?;
        state.recorded = state.is_timed.then(Instant::now);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaEventQuery(event: Event) -> Status {
    call(|| state(event).map(drop))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaEventSynchronize(event: Event) -> Status {
    call(|| state(event).map(drop))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamWaitEvent(stream: Stream, event: Event, flags: u32) -> Status {
    call(|| {
        // The only flag is for graphs.
        require(flags == 0, Status::INVALID_VALUE)?;
        check_stream(stream).and(state(event).map(drop))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaEventElapsedTime(
    milliseconds: Option<&mut f32>,
    start: Event,
    end: Event,
) -> Status {
    answer(milliseconds, || {
        let time = |event| state(event)?.recorded.ok_or(Status::INVALID_RESOURCE_HANDLE);
        let (start, end) = (time(start)?, time(end)?);
        // A difference of instants stops at zero, and the events may be in either order.
        Ok(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaEventDestroy(event: Event) -> Status {
    call(|| require(LIVE.write().remove(&event).is_some(), Status::INVALID_RESOURCE_HANDLE))
}
