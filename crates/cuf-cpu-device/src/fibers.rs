//! Runs the threads of a block as fibers, so that they can wait for one another anywhere.
//!
//! Each warp runs until all its lanes have finished or reached a barrier, and then the barrier
//! opens. No wait depends on a thread that cannot come, so nothing hangs.

use std::cell::Cell;
use std::ops::Range;

use corosensei::{Coroutine, CoroutineResult, Yielder};
use cuf_abi::cpu::{Arguments, Block, Kernel, Thread, Votes, WARP_SIZE};
use fastrand::Rng;

use crate::checks::{self, shuffle::shuffled};
use crate::launch::index_of;
use crate::stack::FiberStack;

/// What is kept from one block to the next, so that running one allocates nothing.
#[derive(Default)]
pub struct Fibers {
    lanes: Vec<Lane>,
    /// Last in, first out: threads that never wait all use one warm stack.
    stacks: Vec<FiberStack>,
    order: Vec<usize>,
    /// Of each thread of the last block, by its number.
    indices: Vec<[u32; 3]>,
}

/// A thread that has finished has no fiber.
struct Lane {
    fiber: Option<Coroutine<Reply, (), (), FiberStack>>,
    /// The fiber stores it. Handing it over with the switch would cost more than the switch.
    wait: Cell<Wait>,
}

#[derive(Clone, Copy)]
enum Wait {
    Barrier { vote: bool },
    Step { rank: u32 },
    Exchange { mask: u32, value: u64, values: *mut [u64; WARP_SIZE] },
}

/// What a waiting thread is told, in one register: a barrier's [`Votes`], or an exchange's lanes.
type Reply = u64;

/// Lives on the fiber's stack. The image hands back the address of its first field.
#[repr(C)]
struct Running<'a> {
    thread: Thread,
    yielder: &'a Yielder<Reply, ()>,
    wait: *const Cell<Wait>,
}

/// One that is as large as a GPU thread's.
fn on_stack(stacks: &mut Vec<FiberStack>, run: impl FnOnce()) {
    let mut stack = stacks.pop().unwrap_or_else(FiberStack::new);
    corosensei::on_stack(&mut stack, run);
    stacks.push(stack);
}

impl Fibers {
    pub fn on_thread_stack(&mut self, run: impl FnOnce()) {
        on_stack(&mut self.stacks, run);
    }

    /// Without `shuffle`, threads run in the order of their indices.
    ///
    /// # Safety
    /// The arguments are those that the kernel takes.
    pub unsafe fn run_block(
        &mut self,
        kernel: &Kernel,
        block: &Block,
        arguments: Arguments,
        mut shuffle: Option<&mut Rng>,
    ) {
        let Self { lanes, stacks, order, indices } = self;
        let (run_thread, threads) =
            (kernel.run_thread, block.size.iter().product::<u32>() as usize);
        if indices.last() != Some(&block.size.map(|size| size - 1)) {
            *indices = (0..threads as u64).map(|number| index_of(number, block.size)).collect();
        }
        if !kernel.waits {
            let order = arrange(order, 0..threads, &mut shuffle);
            // SAFETY: the caller's promise.
            let run = |&it: &usize| unsafe {
                run_thread(&Thread { block, index: indices[it] }, arguments)
            };
            return on_stack(stacks, || order.iter().for_each(run));
        }
        lanes.clear();
        lanes.resize_with(threads, || Lane {
            fiber: None,
            wait: Cell::new(Wait::Barrier { vote: false }),
        });
        // A whole warp goes before the next starts, unless all the threads are shuffled together.
        let together = if shuffle.is_some() { threads } else { WARP_SIZE };
        let mut opened: Option<Votes> = None;
        while opened.is_none_or(|votes| votes.arrived > 0) {
            let reply =
                opened.map_or(0, |it| u64::from(it.in_favour) << 32 | u64::from(it.arrived));
            let mut votes = Votes::default();
            for first in (0..threads).step_by(together) {
                let group = first..threads.min(first + together);
                for &number in arrange(order, group.clone(), &mut shuffle) {
                    if opened.is_none() {
                        let thread = Thread { block, index: indices[number] };
                        let (stack, wait) = (
                            stacks.pop().unwrap_or_else(FiberStack::new),
                            &raw const lanes[number].wait,
                        );
                        lanes[number].fiber =
                            Some(Coroutine::with_stack(stack, move |yielder, _| {
                                let running = Running { thread, yielder, wait };
                                // SAFETY: the caller's promise; every fiber finishes before the block is gone.
                                unsafe { run_thread((&raw const running).cast(), arguments) }
                            }));
                    }
                    lanes[number].resume(reply, stacks);
                }
                for &warp in
                    arrange(order, first / WARP_SIZE..group.end.div_ceil(WARP_SIZE), &mut shuffle)
                {
                    let start = warp * WARP_SIZE;
                    settle_warp(
                        start,
                        &mut lanes[start..threads.min(start + WARP_SIZE)],
                        stacks,
                        &mut votes,
                    );
                }
            }
            checks::note_barrier_opens();
            opened = Some(votes);
        }
    }
}

fn arrange<'a>(
    order: &'a mut Vec<usize>,
    numbers: Range<usize>,
    shuffle: &mut Option<&mut Rng>,
) -> &'a [usize] {
    order.clear();
    match shuffle {
        Some(random) => {
            shuffled(numbers.start as u64..numbers.end as u64, WARP_SIZE as u64, random)
                .for_each(|number| order.push(number as usize))
        }
        None => order.extend(numbers),
    }
    order
}

impl Lane {
    fn resume(&mut self, reply: Reply, stacks: &mut Vec<FiberStack>) {
        if self.fiber.as_mut().map(|fiber| fiber.resume(reply)) == Some(CoroutineResult::Return(()))
        {
            stacks.extend(self.fiber.take().map(Coroutine::into_stack));
        }
    }

    fn waiting(&self) -> Option<Wait> {
        self.fiber.is_some().then_some(self.wait.get())
    }

    fn rank(&self) -> Option<u32> {
        match self.waiting()? {
            Wait::Step { rank } => Some(rank),
            Wait::Barrier { .. } | Wait::Exchange { .. } => None,
        }
    }

    fn exchange_mask(&self) -> Option<u32> {
        match self.waiting()? {
            Wait::Exchange { mask, .. } => Some(mask),
            Wait::Barrier { .. } | Wait::Step { .. } => None,
        }
    }
}

/// Serves the warp's exchanges until it has none left, then counts its lanes in at the barrier.
fn settle_warp(start: usize, warp: &mut [Lane], stacks: &mut Vec<FiberStack>, votes: &mut Votes) {
    let is_unsettled = |lane: &Lane| !matches!(lane.waiting(), None | Some(Wait::Barrier { .. }));
    while warp.iter().any(is_unsettled) {
        take_steps(warp, stacks);
        let Some(group) = next_exchange(warp) else { break };
        // A lane that has finished counts as having come, if the mask names it.
        let mask = members(group).find_map(|lane| warp[lane].exchange_mask()).filter(|&it| it != 0);
        let finished = lanes_where(warp, |lane| lane.fiber.is_none()) & mask.unwrap_or(u32::MAX);
        let met = group | finished;
        checks::note_exchange(start, met, met == lanes_where(warp, |_| true));
        let mut brought = [0; WARP_SIZE];
        for lane in members(group) {
            if let Wait::Exchange { value, .. } = warp[lane].wait.get() {
                brought[lane] = value;
            }
        }
        for lane in members(group) {
            if let Wait::Exchange { values, .. } = warp[lane].wait.get() {
                // SAFETY: the lane is suspended in the call that lent this array.
                unsafe { values.write(brought) };
            }
            warp[lane].resume(group.into(), stacks);
        }
    }
    for lane in warp {
        if let Some(Wait::Barrier { vote }) = lane.waiting() {
            votes.arrived += 1;
            votes.in_favour += u32::from(vote);
        }
    }
}

/// The lanes that are furthest behind take a step, until none is stepping.
fn take_steps(warp: &mut [Lane], stacks: &mut Vec<FiberStack>) {
    // Lanes that are behind for so long may be polling for what one of the others is to do.
    const PATIENCE: u32 = 20_000;
    for turn in (1..=PATIENCE).cycle() {
        let Some(lowest) = warp.iter().filter_map(Lane::rank).min() else { return };
        let is_due = |rank| rank == lowest || turn == PATIENCE;
        let stepping = lanes_where(warp, |lane| lane.rank().is_some_and(is_due));
        members(stepping).for_each(|lane| warp[lane].resume(0, stacks));
    }
}

/// The lanes of an exchange that all have come to. Failing that, of one whose other lanes wait
/// elsewhere, and so never will.
fn next_exchange(warp: &[Lane]) -> Option<u32> {
    let mut unexamined = lanes_where(warp, |lane| lane.exchange_mask().is_some());
    let mut incomplete = None;
    while let Some(first) = members(unexamined).next() {
        let mask = warp[first].exchange_mask()?;
        let alike = lanes_where(warp, |lane| lane.exchange_mask() == Some(mask));
        // Lanes outside the mask may make the call too, and go on with those in it.
        if mask & lanes_where(warp, |lane| lane.fiber.is_some()) & !alike == 0 {
            return Some(alike);
        }
        incomplete.get_or_insert(alike);
        unexamined &= !alike;
    }
    incomplete
}

fn lanes_where(warp: &[Lane], test: impl Fn(&Lane) -> bool) -> u32 {
    warp.iter().enumerate().fold(0, |mask, (index, lane)| mask | u32::from(test(lane)) << index)
}

fn members(mask: u32) -> impl Iterator<Item = usize> {
    (0..WARP_SIZE).filter(move |lane| mask >> lane & 1 != 0)
}

/// # Safety
/// `thread` is the address that the running fiber's `run_thread` was given.
unsafe fn suspend(thread: *const Thread, wait: Wait) -> Reply {
    // SAFETY: that address is of a `Running`, which outlives the call of `run_thread`, as its lane does.
    unsafe {
        let running = &*thread.cast::<Running<'_>>();
        (*running.wait).set(wait);
        running.yielder.suspend(())
    }
}

/// See [`Votes`].
///
/// # Safety
/// `thread` is the address that the calling thread's `run_thread` was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cufkitCpuBarrier(thread: *const Thread, vote: bool) -> Votes {
    checks::note_barrier();
    // SAFETY: the caller's promise.
    let reply = unsafe { suspend(thread, Wait::Barrier { vote }) };
    Votes { arrived: reply as u32, in_favour: (reply >> 32) as u32 }
}

/// See [`WARP_SIZE`]. The value of a lane that did not come is zero.
///
/// # Safety
/// As for [`cufkitCpuBarrier`], and `values` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cufkitCpuExchange(
    thread: *const Thread,
    mask: u32,
    value: u64,
    values: *mut [u64; WARP_SIZE],
) -> u32 {
    // SAFETY: the caller's promise.
    unsafe { suspend(thread, Wait::Exchange { mask, value, values }) as u32 }
}

/// # Safety
/// As for [`cufkitCpuBarrier`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cufkitCpuStepAt(thread: *const Thread, rank: u32) {
    // SAFETY: the caller's promise.
    unsafe { suspend(thread, Wait::Step { rank }) };
}

/// What an image of version 2 calls.
///
/// # Safety
/// As for [`cufkitCpuBarrier`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cufkitCpuStep(thread: *const Thread) {
    // SAFETY: the caller's promise.
    unsafe { cufkitCpuStepAt(thread, 0) }
}
