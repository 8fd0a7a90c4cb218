//! Which accesses of one launch come before which: by barriers, by a warp's meetings, and by fences.
//!
//! A fence releases what its thread has done or has come after. A later atomic or volatile access
//! acquires all that has been released, whatever it is of; so no correct use of a fence is reported.

use cuf_abi::cpu::{AccessSite, WARP_SIZE};
use rustc_hash::FxHashMap;

use super::shadow::{Record, Time};

/// Whose accesses a fence has released.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Party {
    Thread(usize),
    Warp(usize),
    Block,
}

/// What the blocks of a launch share.
#[derive(Default)]
pub struct GridOrder {
    /// When each block started, or went on from the grid's barrier.
    runs: Vec<(Time, [u32; 3])>,
    /// Those at which blocks wait for one another, in the whole grid or in the running cluster.
    barriers: u64,
    pub last_barrier: Time,
    /// That cluster's place, and when it started.
    cluster: Option<([u32; 3], Time)>,
    /// By the start of a run, and whether the fence was for the whole device: up to when.
    released: FxHashMap<(Time, Party, bool), Time>,
}

impl GridOrder {
    fn run_at(&self, time: Time) -> (Time, [u32; 3]) {
        self.runs[self.runs.partition_point(|run| run.0 <= time) - 1]
    }

    /// Clusters run one after another.
    pub fn enter_cluster(&mut self, index: [u32; 3], now: Time) {
        if self.cluster.is_none_or(|it| it.0 != index) {
            (self.cluster, self.barriers) = (Some((index, now)), 0);
        }
    }

    fn has_fences(&self) -> bool {
        !self.released.is_empty()
    }

    pub fn block_at(&self, time: Time) -> [u32; 3] {
        self.run_at(time).1
    }
}

#[derive(Default)]
pub struct BlockOrder {
    pub start: Time,
    pub last_barrier: Time,
    pub grid_barriers: u64,
    /// For each warp, when all its lanes last met.
    whole_meetings: [Time; WARP_SIZE],
    /// For a thread that has met only some lanes, up to when it comes after each.
    part_meetings: FxHashMap<usize, [Time; WARP_SIZE]>,
    acquired: FxHashMap<usize, Time>,
    acquired_by_all: Time,
}

impl BlockOrder {
    pub fn begin(&mut self, grid: &mut GridOrder, index: [u32; 3], now: Time) {
        grid.runs.push((now, index));
        (self.start, self.last_barrier, self.acquired_by_all) = (now, now, 0);
        self.part_meetings.clear();
        self.acquired.clear();
    }

    pub fn pass_barrier(&mut self, now: Time) {
        self.last_barrier = now;
        self.acquired_by_all =
            self.acquired.drain().map(|(_, time)| time).fold(self.acquired_by_all, Time::max);
    }

    /// Blocks take turns, so the first to go on does so before any other access.
    pub fn pass_grid_barrier(&mut self, grid: &mut GridOrder, index: [u32; 3], now: Time) {
        self.grid_barriers += 1;
        if self.grid_barriers > grid.barriers {
            (grid.barriers, grid.last_barrier) = (self.grid_barriers, now);
        }
        self.begin(grid, index, now);
    }

    pub fn meet(&mut self, warp: usize, lanes: u32, is_whole: bool, now: Time) {
        let threads = || {
            (0..WARP_SIZE)
                .filter(move |lane| lanes >> lane & 1 != 0)
                .map(move |lane| warp * WARP_SIZE + lane)
        };
        if !self.acquired.is_empty()
            && let Some(latest) =
                threads().filter_map(|thread| self.acquired.get(&thread).copied()).max()
        {
            self.acquired.extend(threads().map(|thread| (thread, latest)));
        }
        if is_whole {
            self.whole_meetings[warp] = now;
            return;
        }
        let mut known = [0; WARP_SIZE];
        for earlier in threads().filter_map(|thread| self.part_meetings.get(&thread)) {
            known.iter_mut().zip(earlier).for_each(|(known, &time)| *known = time.max(*known));
        }
        threads().for_each(|thread| known[thread % WARP_SIZE] = now);
        self.part_meetings.extend(threads().map(|thread| (thread, known)));
    }

    pub fn fence(&self, grid: &mut GridOrder, thread: usize, is_for_device: bool, now: Time) {
        let warp = thread / WARP_SIZE;
        let parties = [
            (Party::Thread(thread), now),
            (Party::Warp(warp), self.whole_meetings[warp]),
            (Party::Block, self.last_barrier),
        ];
        grid.released
            .extend(parties.map(|(party, time)| ((self.start, party, is_for_device), time)));
    }

    pub fn has_fenced(&self, grid: &GridOrder, thread: usize) -> bool {
        grid.has_fences()
            && [false, true]
                .iter()
                .any(|&it| grid.released.contains_key(&(self.start, Party::Thread(thread), it)))
    }

    /// `now` is asked for only if anything has been released.
    pub fn acquire(&mut self, grid: &GridOrder, thread: usize, now: impl FnOnce() -> Time) {
        if grid.has_fences() {
            self.acquired.insert(thread, now());
        }
    }

    /// The usual cases of [`Self::is_before`].
    #[inline]
    pub fn is_plainly_before(&self, earlier: Record, thread: usize) -> bool {
        earlier.time() >= self.start
            && (earlier.time() < self.last_barrier || earlier.thread() == thread)
    }

    /// Whether a site's last read was this thread's, at this address, with no barrier since.
    pub fn was_last_to_visit(&self, site: &AccessSite, address: usize, thread: usize) -> bool {
        let [visited, bits] = site.shortcut.last;
        let record = Record::from_bits(bits);
        visited == address as u64 && record.thread() == thread && record.time() >= self.last_barrier
    }

    pub fn is_of_same_warp(&self, earlier: Record, thread: usize) -> bool {
        earlier.time() >= self.start && earlier.thread() / WARP_SIZE == thread / WARP_SIZE
    }

    /// Whether an access of this launch comes before what the thread does now.
    pub fn is_before(&self, grid: &GridOrder, earlier: Record, thread: usize) -> bool {
        let (time, other) = (earlier.time(), earlier.thread());
        let has_met = || {
            let in_part =
                self.part_meetings.get(&thread).map_or(0, |known| known[other % WARP_SIZE]);
            self.is_of_same_warp(earlier, thread)
                && time < self.whole_meetings[thread / WARP_SIZE].max(in_part)
        };
        let is_released = || {
            let (run, scopes) = (
                grid.run_at(time).0,
                if time >= self.start { &[true, false][..] } else { &[true] },
            );
            let parties = [Party::Thread(other), Party::Warp(other / WARP_SIZE), Party::Block];
            scopes.iter().any(|&scope| {
                parties.iter().any(|&it| {
                    grid.released.get(&(run, it, scope)).is_some_and(|&until| time < until)
                })
            })
        };
        let acquired =
            || self.acquired.get(&thread).copied().unwrap_or(0).max(self.acquired_by_all);
        (grid.cluster.map_or(0, |it| it.1)..grid.last_barrier).contains(&time)
            || self.is_plainly_before(earlier, thread)
            || has_met()
            || time < acquired() && is_released()
    }
}
