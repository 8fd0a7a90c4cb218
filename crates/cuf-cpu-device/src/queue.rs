//! The work that streams hold. By default there is none, since all is done at once. In the late
//! mode each piece waits until CUDA's rules say that it must be done, so that a program, or a
//! compiler, that has left out a wait gets the wrong answer here too.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::pages;
use crate::settings::{CHECKS, DEVICES, Fault, WANTS_LATE};
use crate::sync::Shared;

/// The checks find a missing wait from what work has touched, so they must have it done at once.
pub static IS_LATE: LazyLock<bool> = LazyLock::new(|| {
    *WANTS_LATE && (!pages::are_guarded() || CHECKS.skipped.contains(&Fault::Waits))
});

/// CUDA's queues have a limit too, at which a launch waits.
const MAX_PENDING: usize = 1024;

/// Names a piece of work. Later pieces have higher numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

/// A stream of a device.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane {
    pub device: i32,
    pub kind: LaneKind,
}

/// How a stream is ordered against its device's default one. Those that a program makes have numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LaneKind {
    Default,
    Blocking(i64),
    NonBlocking(i64),
    OfThread(libc::pthread_t),
    /// To the checks these are streams too: a branch of a graph, and a request of MPI's.
    Branch(usize),
    Request(i32),
}

struct Work {
    lane: Lane,
    after: Vec<Ticket>,
    run: Box<dyn FnOnce()>,
}

// SAFETY: work holds the addresses of device memory and of its own copies, as a GPU's queue does.
unsafe impl Send for Work {}
// SAFETY: `run` is reached only by taking the work out.
unsafe impl Sync for Work {}

struct Queue {
    pending: BTreeMap<Ticket, Work>,
    issued: u64,
}

impl Queue {
    fn last_of(&self, is_wanted: impl Fn(Lane) -> bool) -> Vec<Ticket> {
        let earlier = self.pending.iter().filter(|(_, work)| is_wanted(work.lane));
        let last = BTreeMap::from_iter(earlier.map(|(&ticket, work)| (work.lane, ticket)));
        last.into_values().collect()
    }
}

static QUEUE: Shared<Queue> = Shared::new(Queue { pending: BTreeMap::new(), issued: 0 });

thread_local! {
    static IS_IN_KERNEL: Cell<bool> = const { Cell::new(false) };
}

impl Lane {
    pub fn default_of(device: i32) -> Self {
        Self { device, kind: LaneKind::Default }
    }

    pub fn is_default(self) -> bool {
        self.kind == LaneKind::Default
    }

    pub fn is_blocking(self) -> bool {
        matches!(self.kind, LaneKind::Default | LaneKind::Blocking(_) | LaneKind::OfThread(_))
    }

    pub fn is_request(self) -> bool {
        matches!(self.kind, LaneKind::Request(_))
    }

    pub fn waits_for(self, other: Self) -> bool {
        let are_tied =
            self.is_blocking() && other.is_blocking() && (self.is_default() || other.is_default());
        self == other || self.device == other.device && are_tied
    }
}

impl Display for Lane {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind {
            LaneKind::Default => f.write_str("the default stream"),
            LaneKind::Blocking(number) | LaneKind::NonBlocking(number) => {
                write!(f, "stream {number}")
            }
            LaneKind::OfThread(_) => f.write_str("a thread's own stream"),
            LaneKind::Branch(_) => f.write_str("a branch of a graph"),
            LaneKind::Request(_) => return f.write_str("a request that has not ended"),
        }?;
        if *DEVICES > 1 { write!(f, " of device {}", self.device) } else { Ok(()) }
    }
}

/// Has `run` done after what is in the stream, and after the work that `also_after` names.
pub fn submit(lane: Lane, also_after: &[Ticket], run: impl FnOnce() + 'static) {
    // The runtime copies for a kernel that allocates, and that is the kernel's own work.
    if !*IS_LATE || IS_IN_KERNEL.get() {
        return run();
    }
    // Under one lock, or another host thread's work could come between, and follow neither.
    let mut queue = QUEUE.write();
    let mut after = queue.last_of(|other| lane.waits_for(other));
    after.extend(also_after);
    queue.issued += 1;
    let ticket = Ticket(queue.issued);
    queue.pending.insert(ticket, Work { lane, after, run: Box::new(run) });
    let oldest = queue.pending.keys().next().copied().filter(|_| queue.pending.len() > MAX_PENDING);
    drop(queue);
    finish(oldest);
}

/// The last work of each stream that new work in this one would wait for.
pub fn ahead_of(lane: Lane) -> Vec<Ticket> {
    last_of(|other| lane.waits_for(other))
}

pub fn last_of(is_wanted: impl Fn(Lane) -> bool) -> Vec<Ticket> {
    if *IS_LATE { QUEUE.read().last_of(is_wanted) } else { Vec::new() }
}

pub fn is_pending(ticket: Ticket) -> bool {
    QUEUE.read().pending.contains_key(&ticket)
}

/// Does this work and what it waits for, and no other. Where there is a choice, the latest goes first.
pub fn finish(tickets: impl IntoIterator<Item = Ticket>) {
    static TURN: Mutex<()> = Mutex::new(());

    let mut wanted = Vec::from_iter(tickets);
    // A kernel that stops the program comes here from the exit handlers.
    if wanted.is_empty() || IS_IN_KERNEL.get() {
        return;
    }
    wanted.sort();
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    while let Some(&ticket) = wanted.last() {
        let mut queue = QUEUE.write();
        let after = queue.pending.get(&ticket).map_or(&[][..], |work| &work.after);
        if let Some(&earlier) = after.iter().filter(|it| queue.pending.contains_key(it)).max() {
            wanted.push(earlier);
            continue;
        }
        wanted.pop();
        // It stays pending while it runs, so that another thread that waits for it does wait.
        let work = queue.pending.get_mut(&ticket);
        let run = work.map(|work| std::mem::replace(&mut work.run, Box::new(|| ())));
        drop(queue);
        run.into_iter().for_each(|run| run());
        QUEUE.write().pending.remove(&ticket);
    }
}

pub fn is_in_kernel() -> bool {
    IS_IN_KERNEL.get()
}

pub fn as_kernel(run: impl FnOnce()) {
    IS_IN_KERNEL.set(true);
    run();
    IS_IN_KERNEL.set(false);
}
