//! Which pieces of work come before which, by CUDA's rules for streams, events and the host.
//!
//! All of the host's threads count as one, since their own waits for one another are not seen.

use std::collections::VecDeque;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::shadow::Time;
use crate::queue::Lane;
use crate::trace::Activity;

/// For each stream, by its position, how many of its operations come before.
#[derive(Clone, Default)]
pub struct Clock(Vec<u64>);

impl Clock {
    fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, &other)| *own = other.max(*own));
    }

    pub fn has(&self, operation: &Operation) -> bool {
        self.0.get(operation.stream).is_some_and(|&count| count >= operation.number)
    }
}

pub struct Operation {
    pub lane: Lane,
    pub activity: Activity,
    pub stream: usize,
    number: u64,
    /// It has the operation itself.
    pub clock: Clock,
}

// SAFETY: the kernel that it may name is a constant of an image's, which is never unloaded.
unsafe impl Send for Operation {}
// SAFETY: the same.
unsafe impl Sync for Operation {}

impl Operation {
    /// For later work that does not wait for it.
    pub fn remedy(&self, usual: &'static str) -> &'static str {
        if self.lane.is_request() { "end the request first, as mpi_wait does" } else { usual }
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let article = if matches!(self.activity, Activity::Copy(..)) { "a " } else { "" };
        write!(f, "{article}{}, in {}", self.activity.name(), self.lane)
    }
}

/// An operation that has started.
#[derive(Clone)]
pub struct Started {
    pub operation: Arc<Operation>,
    pub time: Time,
    /// For a kernel.
    pub block: Option<[u32; 3]>,
}

struct Stream {
    lane: Lane,
    clock: Clock,
    /// Those that the host has not waited for, in order.
    open: VecDeque<Started>,
}

pub struct StreamOrder {
    streams: Vec<Stream>,
    pub host: Clock,
    /// When each operation started, with its stream, from the first that is open.
    starts: VecDeque<(Time, usize)>,
}

impl StreamOrder {
    pub const fn new() -> Self {
        Self { streams: Vec::new(), host: Clock(Vec::new()), starts: VecDeque::new() }
    }

    pub fn clock_of(&self, is_wanted: impl Fn(Lane) -> bool) -> Clock {
        let mut clock = Clock::default();
        self.streams.iter().filter(|it| is_wanted(it.lane)).for_each(|it| clock.join(&it.clock));
        clock
    }

    /// A stream that has nothing open hands its position on, so that clocks stay short.
    fn position(&mut self, lane: Lane) -> usize {
        let is_idle = |(position, stream): &(usize, &Stream)| {
            stream.clock.0.iter().zip(0..).all(|(&count, other)| {
                self.host.0.get(other).copied().unwrap_or(0) >= count
                    && (other != *position || stream.open.is_empty())
            })
        };
        let own = self.streams.iter().position(|it| it.lane == lane);
        let position = own.or_else(|| Some(self.streams.iter().enumerate().find(is_idle)?.0));
        let position = position.unwrap_or_else(|| {
            self.streams.push(Stream { lane, clock: Clock::default(), open: VecDeque::new() });
            self.streams.len() - 1
        });
        self.streams[position].lane = lane;
        position
    }

    pub fn wait(&mut self, lane: Lane, clock: &Clock) -> usize {
        let (mut ahead, position) =
            (self.clock_of(|other| lane.waits_for(other)), self.position(lane));
        [clock, &self.host].into_iter().for_each(|it| ahead.join(it));
        self.streams[position].clock.join(&ahead);
        position
    }

    pub fn issue(&mut self, lane: Lane, activity: Activity) -> Operation {
        let stream = self.wait(lane, &Clock::default());
        let clock = &mut self.streams[stream].clock;
        clock.0.resize(clock.0.len().max(stream + 1), 0);
        clock.0[stream] += 1;
        Operation { lane, activity, stream, number: clock.0[stream], clock: clock.clone() }
    }

    pub fn start(&mut self, operation: Arc<Operation>, time: Time) {
        self.starts.push_back((time, operation.stream));
        self.streams[operation.stream].open.push_back(Started { operation, time, block: None });
    }

    pub fn note_block(&mut self, operation: &Operation, block: [u32; 3]) {
        self.streams[operation.stream]
            .open
            .back_mut()
            .into_iter()
            .for_each(|it| it.block = Some(block));
    }

    pub fn host_waits(&mut self, clock: &Clock) {
        self.host.join(clock);
        for Stream { open, .. } in &mut self.streams {
            open.drain(..open.partition_point(|it| self.host.has(&it.operation)));
        }
        let first = self.first_unordered(&self.host).unwrap_or(Time::MAX);
        self.starts.drain(..self.starts.partition_point(|&(time, _)| time < first));
    }

    /// When the first operation started that does not come before.
    pub fn first_unordered(&self, clock: &Clock) -> Option<Time> {
        let first = |Stream { open, .. }: &Stream| {
            Some(open.get(open.partition_point(|it| clock.has(&it.operation)))?.time)
        };
        self.streams.iter().filter_map(first).min()
    }

    /// The operation that was running at that time, unless it comes before.
    pub fn unordered_at(&self, time: Time, clock: &Clock) -> Option<&Started> {
        let (start, stream) =
            self.starts[self.starts.partition_point(|it| it.0 <= time).checked_sub(1)?];
        let open = &self.streams[stream].open;
        open.get(open.binary_search_by_key(&start, |it| it.time).ok()?)
            .filter(|it| !clock.has(&it.operation))
    }
}
