//! Follows the threads of the running block: where each is, and where it waits.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{NonNull, null, null_mut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use cuf_abi::cpu::{AccessSite, Block, Memo, Site, Thread, WARP_SIZE};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::block_order::BlockOrder;
use super::neighbours::Neighbours;
use super::places::{Index, Line};
use super::races::{Conflict, Races, Verdict};
use super::shadow::Time;
use super::shortcuts::Shortcuts;
use super::sweeps::Lattice;
use super::tracked::{SharedMemory, Tracked};
use super::tracker::{self, Tracker};
use super::{findings, report};
use crate::launch::Launch;
use crate::settings::Fault;
use crate::{image, team};

/// As a real it is a NaN, so a value that no thread has written yet shows in the result.
const UNWRITTEN: u8 = 0xff;

/// What a launch's blocks share, and the start of that launch. A block holds it while it runs.
static TURN: Mutex<Option<(Time, Turn)>> = Mutex::new(None);

#[derive(Default)]
pub struct Turn {
    pub races: Races,
    pub blocks_left: u64,
    pub neighbours: Neighbours,
}

// SAFETY: it holds the addresses of an image's sites, which last.
unsafe impl Send for Turn {}

/// A conflict whose access has yet to be made.
pub struct Suspect {
    pub conflict: Conflict,
    pub verdict: Verdict,
    pub address: usize,
    /// What was there.
    pub before: Vec<u8>,
}

/// What a tile of threads is about to do at one site.
pub struct Visit {
    pub lattice: Lattice,
    /// None for a read that can have no rival.
    pub recorded: Option<(&'static AccessSite, &'static Memo)>,
}

/// For one system thread's blocks of a launch.
pub struct Watch {
    pub(super) tracker: NonNull<Tracker>,
    turn: Option<MutexGuard<'static, Option<(Time, Turn)>>>,
    pub(super) order: BlockOrder,
    pub(super) block: Block,
    pub(super) directions: Rng,
    /// Whatever was done before this comes before every thread.
    pub(super) settled: Time,
    /// Or when the blocks last waited for one another.
    pub(super) launched: Time,
    /// Whether any thread of these blocks has made a fence.
    pub(super) has_fenced: bool,
    /// What a site remembers is good only under the stamp that it was found with.
    pub(super) stamp: Time,
    /// What each site remembered before. One in a procedure may take turns between several arrays.
    pub(super) earlier_memos: FxHashMap<*const AccessSite, Vec<Memo>>,
    pub(super) shared: Box<SharedMemory>,
    pub(super) shortcuts: Shortcuts,
    /// Room for a rehearsal's.
    pub(super) visits: Vec<Visit>,
    pub(super) suspect: Option<Suspect>,
    pub(super) running: Position,
    /// A thread that waits at a barrier, and one that has reached the end of the kernel.
    waiting: Option<Position>,
    ended: Option<Position>,
}

#[derive(Clone, Copy)]
pub struct Position {
    pub thread: [u32; 3],
    pub site: *const Site,
}

thread_local! {
    static WATCH: Cell<*mut Watch> = const { Cell::new(null_mut()) };
}

#[inline]
pub fn with_watch<R>(action: impl FnOnce(&mut Watch) -> R) -> Option<R> {
    // SAFETY: it is set only while `Watch::run` has lent the watch, and no action waits for another thread of the block.
    unsafe { WATCH.get().as_mut() }.map(action)
}

impl Watch {
    /// `None` for a launch from an exit handler, while other work is cut short.
    pub fn new(launch: &Launch, block: Block, directions: Rng) -> Option<Self> {
        let tracked = |start: *mut c_void, bytes| Tracked::new(start.addr()..start.addr() + bytes);
        // SAFETY: the table and the labels are an image's.
        let variables =
            unsafe { image::entries(&launch.kernel.checked_shared) }.iter().map(|it| unsafe {
                (tracked((it.locate)(), it.size as usize), Some(image::label(it.label)))
            });
        let mut watch = Self {
            tracker: tracker::lent().filter(|_| !is_in_kernel())?,
            turn: None,
            order: BlockOrder::default(),
            block,
            directions,
            settled: 0,
            launched: 0,
            has_fenced: false,
            stamp: 0,
            earlier_memos: FxHashMap::default(),
            shared: variables
                .chain([(tracked(block.dynamic_shared, launch.shared_bytes), None)])
                .collect(),
            shortcuts: Shortcuts::default(),
            visits: Vec::new(),
            suspect: None,
            running: Position { thread: [0; 3], site: null() },
            waiting: None,
            ended: None,
        };
        watch.take_turn();
        let tracker = watch.tracker();
        let (operation, start) = (tracker.running().operation.clone(), tracker.running().start);
        watch.launched = start;
        tracker.order.note_block(&operation, block.size);
        if let Some(turn) =
            watch.turn.as_mut().filter(|turn| turn.as_ref().is_none_or(|it| it.0 != start))
        {
            let races = Races { block_size: block.size, ..Races::default() };
            **turn = Some((
                start,
                Turn { races, blocks_left: launch.blocks(), neighbours: Neighbours::default() },
            ));
        }
        Some(watch)
    }

    fn take_turn(&mut self) {
        self.turn = Some(TURN.lock().unwrap_or_else(PoisonError::into_inner));
        self.earlier_memos.clear();
        (self.stamp, self.settled) = (self.tracker().tick(), self.tracker().running().settled);
    }

    #[inline]
    pub(super) fn tracker<'t>(&self) -> &'t mut Tracker {
        // SAFETY: the launch has been lent it, and this block has its turn.
        unsafe { &mut *self.tracker.as_ptr() }
    }

    /// At a point that orders the block's accesses.
    pub(super) fn tick(&mut self) -> Time {
        self.shortcuts.close();
        self.tracker().tick()
    }

    pub(super) fn parts(&mut self) -> (&mut BlockOrder, &mut Turn) {
        let turn =
            self.turn.as_mut().and_then(|turn| turn.as_mut()).expect("the block has its turn");
        (&mut self.order, &mut turn.1)
    }

    pub fn run(&mut self, index: [u32; 3], run: impl FnOnce()) {
        for (Tracked { shadow, .. }, _) in &self.shared {
            // SAFETY: this is shared memory of this system thread's, which runs no other block.
            unsafe { (shadow.extent.start as *mut u8).write_bytes(UNWRITTEN, shadow.extent.len()) };
        }
        (self.block.index, self.waiting, self.ended) = (index, None, None);
        let (tracker, size, (order, turn)) = (self.tracker(), self.block.cluster, self.parts());
        let (now, rank) = (tracker.tick(), team::own_rank());
        order.begin(&mut turn.races.order, index, now);
        if let Some(rank) = rank {
            let cluster = [0, 1, 2].map(|axis| index[axis] / size[axis]);
            turn.races.order.enter_cluster(cluster, now);
            let memory = &raw mut *self.shared;
            self.parts().1.neighbours.join(rank, memory);
        }
        WATCH.set(self);
        run();
        WATCH.set(null_mut());
        self.shortcuts.close();
        self.judge_suspect();
        let (order, turn) = self.parts();
        rank.into_iter().for_each(|rank| turn.neighbours.leave(rank, order.grid_barriers));
        turn.blocks_left -= 1;
        (turn.blocks_left == 0).then(|| turn.races.report_doubts(tracker));
    }

    #[inline]
    pub(super) fn number_of(&self, index: [u32; 3]) -> usize {
        crate::launch::number_of(index, self.block.size) as usize
    }

    /// Its access has been made by now.
    #[inline]
    pub(super) fn judge_suspect(&mut self) {
        if self.suspect.is_some() {
            self.convict();
        }
    }

    #[cold]
    fn convict(&mut self) {
        let Some(Suspect { conflict, verdict, address, before }) = self.suspect.take() else {
            return;
        };
        // SAFETY: these bytes were admitted, and read before.
        let is_unchanged =
            || before == unsafe { std::slice::from_raw_parts(address as *const u8, before.len()) };
        let (tracker, (_, Turn { races, .. })) = (self.tracker(), self.parts());
        match verdict {
            Verdict::FaultUnlessPeek(site) => _ = races.doubts.entry(site).or_insert(conflict),
            Verdict::FaultIfChanged if is_unchanged() => {}
            _ => races.report(tracker, &conflict),
        }
    }

    pub(super) fn place(&self, Position { thread, site }: Position) -> String {
        let kernel = self.tracker().running().operation.activity.name();
        format!(
            "in {kernel}, block {}, thread {}\n  at {}",
            Index(self.block.index),
            Index(thread),
            Line(site)
        )
    }

    /// A fault of the running thread that the program can go on after.
    pub(super) fn report(&self, kind: Fault, remedy: &str, fault: impl FnOnce() -> String) {
        findings::report(kind, Line(self.running.site).to_string(), remedy, || {
            format!("{}\n  {}", fault(), self.place(self.running))
        });
    }

    fn check_for_stranded(&self) {
        if let (Some(waiting), Some(ended)) = (self.waiting, self.ended) {
            let thread = Index(ended.thread);
            report::stop(
                format!(
                    "divergent barrier: thread {thread} reaches the end of the kernel without it"
                ),
                self.place(waiting),
            );
        }
    }
}

pub fn is_in_kernel() -> bool {
    !WATCH.get().is_null()
}

/// Stops the program at the running thread, if there is one.
pub fn stop(fault: String) {
    with_watch(|watch| report::stop(fault, watch.place(watch.running)));
}

/// The running thread comes to a barrier.
pub fn note_barrier() {
    with_watch(|watch| {
        let arriving = watch.running;
        if let Some(other) = watch.waiting.filter(|other| other.site != arriving.site) {
            let (thread, line) = (Index(other.thread), Line(other.site));
            report::stop(
                format!("divergent barrier: thread {thread} waits at another barrier, at {line}"),
                watch.place(arriving),
            );
        }
        watch.waiting = Some(arriving);
        watch.check_for_stranded();
    });
}

pub fn note_barrier_opens() {
    with_watch(|watch| {
        watch.judge_suspect();
        watch.waiting = None;
        let now = watch.tick();
        watch.order.pass_barrier(now);
    });
}

/// These lanes of the warp that starts at this thread have met.
pub fn note_exchange(first_thread: usize, lanes: u32, is_whole: bool) {
    with_watch(|watch| {
        let now = watch.tick();
        watch.order.meet(first_thread / WARP_SIZE, lanes, is_whole, now)
    });
}

/// The other blocks have their turns meanwhile.
pub fn while_waiting_for_blocks(wait: impl FnOnce()) {
    with_watch(|watch| {
        watch.judge_suspect();
        watch.shortcuts.close();
        watch.turn = None;
    });
    wait();
    with_watch(|watch| {
        watch.take_turn();
        let (now, index, (order, turn)) =
            (watch.tracker().tick(), watch.block.index, watch.parts());
        order.pass_grid_barrier(&mut turn.races.order, index, now);
        // A read from before the barrier is no rival for a write after it.
        watch.launched = turn.races.order.last_barrier;
    });
}

/// Called at a kernel's `end`, but not at a `return`, by which a thread withdraws on purpose.
#[unsafe(no_mangle)]
extern "C" fn cufkitCpuCheckEnd(thread: &Thread) {
    with_watch(|watch| {
        watch.ended = Some(Position { thread: thread.index, site: null() });
        watch.check_for_stranded();
    });
}
