//! Streams whose work goes into a graph and is not done, and what is forbidden meanwhile.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use cuf_runtime::cuda::{CaptureMode, CaptureState, Status};

use crate::queue::{self, Lane};
use crate::sync::{Shared, this_thread};
use crate::trace::Activity;

/// The order of capture suits every dependency, so a graph is a list.
pub type Graph = Arc<Vec<Step>>;

pub struct Step {
    pub activity: Activity,
    pub run: Box<dyn Fn()>,
    /// The stream that it was captured in, and what comes before it, itself included.
    pub lane: Lane,
    pub clock: Clock,
}

// SAFETY: a step holds the addresses of device memory and its own copies, which it only reads.
unsafe impl Send for Step {}
// SAFETY: the same.
unsafe impl Sync for Step {}

/// How many steps of each stream come before.
pub type Clock = BTreeMap<Lane, usize>;

/// What an event holds that was recorded in a capture.
#[derive(Clone)]
pub struct Point {
    capture: u64,
    clock: Clock,
}

struct Capture {
    number: u64,
    origin: Lane,
    thread: libc::pthread_t,
    mode: CaptureMode,
    members: BTreeMap<Lane, Clock>,
    steps: Vec<Step>,
    is_spoilt: bool,
}

static OPEN: Shared<Vec<Capture>> = Shared::new(Vec::new());

/// Their count, so that a program with no graphs takes no lock.
static COUNT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static MODE: Cell<CaptureMode> = const { Cell::new(CaptureMode::GLOBAL) };
}

fn with_capture<R>(lane: Lane, action: impl FnOnce(&mut Capture) -> R) -> Option<R> {
    (COUNT.load(Relaxed) > 0)
        .then(|| OPEN.write().iter_mut().find(|it| it.members.contains_key(&lane)).map(action))?
}

/// A call that is forbidden also spoils the captures that forbid it.
fn forbid(status: Status, forbids: impl Fn(&Capture) -> bool) -> Result<(), Status> {
    // What the runtime does for a kernel is that kernel's own work.
    if COUNT.load(Relaxed) == 0 || queue::is_in_kernel() {
        return Ok(());
    }
    let spoilt =
        OPEN.write().iter_mut().filter(|it| forbids(it)).map(|it| it.is_spoilt = true).count();
    if spoilt == 0 { Ok(()) } else { Err(status) }
}

/// The default stream would wait for those that block.
fn forbid_default(lane: Lane) -> Result<(), Status> {
    forbid(Status::CAPTURE_IMPLICIT, |it| {
        lane.is_default() && it.members.keys().any(|&member| lane.waits_for(member))
    })
}

pub fn forbid_waiting(lane: Lane) -> Result<(), Status> {
    forbid_default(lane)
        .and(forbid(Status::CAPTURE_UNSUPPORTED, |it| it.members.contains_key(&lane)))
}

pub fn forbid_waiting_for_all() -> Result<(), Status> {
    forbid(Status::CAPTURE_UNSUPPORTED, |_| true)
}

/// Of allocating and freeing, which a graph would not repeat.
pub fn forbid_unless_relaxed() -> Result<(), Status> {
    forbid(Status::CAPTURE_UNSUPPORTED, |it| match (MODE.get(), it.mode) {
        (CaptureMode::RELAXED, _) | (_, CaptureMode::RELAXED) => false,
        modes => it.thread == this_thread() || modes == (CaptureMode::GLOBAL, CaptureMode::GLOBAL),
    })
}

pub fn exchange_mode(mode: CaptureMode) -> CaptureMode {
    MODE.replace(mode)
}

pub fn state(lane: Lane) -> CaptureState {
    let state =
        |it: &mut Capture| if it.is_spoilt { CaptureState::SPOILT } else { CaptureState::ACTIVE };
    with_capture(lane, state).unwrap_or(CaptureState::NONE)
}

/// For work that is about to go into the stream.
pub fn is_capturing(lane: Lane) -> Result<bool, Status> {
    forbid_default(lane)?;
    match state(lane) {
        CaptureState::SPOILT => Err(Status::CAPTURE_INVALIDATED),
        state => Ok(state == CaptureState::ACTIVE),
    }
}

pub fn begin(origin: Lane, mode: CaptureMode) -> Result<(), Status> {
    static NEXT: AtomicU64 = AtomicU64::new(0);

    if origin.is_default() {
        return Err(Status::CAPTURE_UNSUPPORTED);
    } else if state(origin) != CaptureState::NONE {
        return Err(Status::ILLEGAL_STATE);
    }
    let (number, members) = (NEXT.fetch_add(1, Relaxed), [(origin, Clock::new())].into());
    OPEN.write().push(Capture {
        number,
        origin,
        thread: this_thread(),
        mode,
        members,
        steps: Vec::new(),
        is_spoilt: false,
    });
    COUNT.fetch_add(1, Relaxed);
    Ok(())
}

pub fn add(lane: Lane, activity: Activity, run: impl Fn() + 'static) {
    with_capture(lane, |capture| {
        let clock = capture.members.entry(lane).or_default();
        *clock.entry(lane).or_default() += 1;
        capture.steps.push(Step { activity, run: Box::new(run), lane, clock: clock.clone() });
    });
}

pub fn point(lane: Lane) -> Option<Point> {
    with_capture(lane, |it| Point { capture: it.number, clock: it.members[&lane].clone() })
}

/// Has the stream wait for that point, and so join its capture.
pub fn join(lane: Lane, point: &Point) -> Result<(), Status> {
    forbid(Status::CAPTURE_IMPLICIT, |it| it.number == point.capture && lane.is_default())?;
    forbid(Status::CAPTURE_MERGE, |it| {
        it.number != point.capture && it.members.contains_key(&lane)
    })?;
    let mut open = OPEN.write();
    let capture =
        open.iter_mut().find(|it| it.number == point.capture).ok_or(Status::INVALID_VALUE)?;
    let clock = capture.members.entry(lane).or_default();
    for (&other, &count) in &point.clock {
        let known = clock.entry(other).or_default();
        *known = count.max(*known);
    }
    Ok(())
}

/// Of the host's waiting for that point, or asking about it.
pub fn forbid_asking(point: &Point) -> Status {
    _ = forbid(Status::CAPTURED_EVENT, |it| it.number == point.capture);
    Status::CAPTURED_EVENT
}

/// Of waiting for an event that was recorded outside the capture.
pub fn forbid_crossing(lane: Lane) -> Result<(), Status> {
    forbid(Status::CAPTURE_ISOLATION, |it| it.members.contains_key(&lane))
}

pub fn end(lane: Lane) -> Result<Graph, Status> {
    let (origin, number) =
        with_capture(lane, |it| (it.origin, it.number)).ok_or(Status::ILLEGAL_STATE)?;
    forbid(Status::CAPTURE_UNMATCHED, |it| it.number == number && origin != lane)?;
    let capture = OPEN
        .write()
        .extract_if(.., |it| it.number == number)
        .next()
        .ok_or(Status::ILLEGAL_STATE)?;
    COUNT.fetch_sub(1, Relaxed);
    let is_joined = |(member, clock): (&Lane, &Clock)| {
        clock.get(member) == capture.members[&origin].get(member)
    };
    match (capture.is_spoilt, capture.members.iter().all(is_joined)) {
        (true, _) => Err(Status::CAPTURE_INVALIDATED),
        (_, false) => Err(Status::CAPTURE_UNJOINED),
        _ => Ok(Arc::new(capture.steps)),
    }
}
