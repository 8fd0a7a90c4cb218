//! Runs the threads of a block as fibers, so that they can wait for one another anywhere.
//!
//! Each warp runs until all its lanes have finished or reached a barrier, and then the barrier
//! opens. No wait depends on a thread that cannot come, so nothing hangs.

use corosensei::{Coroutine, CoroutineResult, Yielder};
use cuf_abi::cpu::{Arguments, Block, Kernel, Thread, Votes, WARP_SIZE};

use crate::stack::FiberStack;

/// What is kept from one block to the next, so that running one allocates nothing.
#[derive(Default)]
pub struct Fibers {
    lanes: Vec<Lane>,
    /// Last in, first out: threads that never wait all use one warm stack.
    stacks: Vec<FiberStack>,
}

/// A thread that has finished has no fiber.
struct Lane {
    fiber: Option<Coroutine<Reply, Wait, (), FiberStack>>,
    wait: Wait,
}

#[derive(Clone, Copy)]
enum Wait {
    Barrier { vote: bool },
    Exchange { mask: u32, value: u64, values: *mut [u64; WARP_SIZE] },
}

/// What a waiting thread is told; it reads the part that it asked for.
#[derive(Clone, Copy, Default)]
struct Reply {
    votes: Votes,
    lanes: u32,
}

/// Lives on the fiber's stack. The image hands back the address of its first field.
#[repr(C)]
struct Running<'a> {
    thread: Thread,
    yielder: &'a Yielder<Reply, Wait>,
}

impl Fibers {
    /// # Safety
    /// The arguments are those that the kernel takes.
    pub unsafe fn run_block(&mut self, kernel: &Kernel, block: &Block, arguments: Arguments) {
        let Self { lanes, stacks } = self;
        let (run_thread, [width, height, depth]) = (kernel.run_thread, block.size);
        let mut votes = Votes::default();
        let mut index = [0; 3];
        let mut unstarted = (width * height * depth) as usize;
        lanes.clear();
        while unstarted > 0 {
            let first = lanes.len();
            for _ in 0..unstarted.min(WARP_SIZE) {
                let thread = Thread { block, index };
                let stack = stacks.pop().unwrap_or_else(FiberStack::new);
                let fiber = Coroutine::with_stack(stack, move |yielder, _| {
                    let running = Running { thread, yielder };
                    // SAFETY: the caller's promise; every fiber finishes before the block is gone.
                    unsafe { run_thread((&raw const running).cast(), arguments) }
                });
                lanes.push(Lane { fiber: Some(fiber), wait: Wait::Barrier { vote: false } });
                lanes.last_mut().expect("one was just added").resume(Reply::default(), stacks);
                index = crate::grid::next_index(index, block.size);
                unstarted -= 1;
            }
            settle_warp(&mut lanes[first..], stacks, &mut votes);
        }
        while votes.arrived > 0 {
            let reply = Reply { votes: std::mem::take(&mut votes), lanes: 0 };
            for warp in lanes.chunks_mut(WARP_SIZE) {
                warp.iter_mut().for_each(|lane| lane.resume(reply, stacks));
                settle_warp(warp, stacks, &mut votes);
            }
        }
    }
}

impl Lane {
    fn resume(&mut self, reply: Reply, stacks: &mut Vec<FiberStack>) {
        match self.fiber.as_mut().map(|fiber| fiber.resume(reply)) {
            Some(CoroutineResult::Yield(wait)) => self.wait = wait,
            Some(CoroutineResult::Return(())) => {
                stacks.extend(self.fiber.take().map(Coroutine::into_stack));
            }
            None => {}
        }
    }

    fn waiting(&self) -> Option<Wait> {
        self.fiber.is_some().then_some(self.wait)
    }

    fn exchange_mask(&self) -> Option<u32> {
        match self.waiting()? {
            Wait::Exchange { mask, .. } => Some(mask),
            Wait::Barrier { .. } => None,
        }
    }
}

/// Serves the warp's exchanges until it has none left, then counts its lanes in at the barrier.
fn settle_warp(warp: &mut [Lane], stacks: &mut Vec<FiberStack>, votes: &mut Votes) {
    while let Some(group) = next_exchange(warp) {
        let mut brought = [0; WARP_SIZE];
        for lane in members(group) {
            if let Wait::Exchange { value, .. } = warp[lane].wait {
                brought[lane] = value;
            }
        }
        for lane in members(group) {
            if let Wait::Exchange { values, .. } = warp[lane].wait {
                // SAFETY: the lane is suspended in the call that lent this array.
                unsafe { values.write(brought) };
            }
            warp[lane].resume(Reply { lanes: group, ..Reply::default() }, stacks);
        }
    }
    for lane in warp {
        if let Some(Wait::Barrier { vote }) = lane.waiting() {
            votes.arrived += 1;
            votes.in_favour += u32::from(vote);
        }
    }
}

/// The lanes of an exchange that all have come to. Failing that, of one whose other lanes wait
/// elsewhere, and so never will.
fn next_exchange(warp: &[Lane]) -> Option<u32> {
    let mut unexamined = lanes_where(warp, |lane| lane.exchange_mask().is_some());
    let mut incomplete = None;
    while let Some(first) = members(unexamined).next() {
        let mask = warp[first].exchange_mask()?;
        let expected = mask & lanes_where(warp, |lane| lane.fiber.is_some()) | 1 << first;
        let group = expected & lanes_where(warp, |lane| lane.exchange_mask() == Some(mask));
        if group == expected {
            return Some(group);
        }
        incomplete.get_or_insert(group);
        unexamined &= !group;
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
    // SAFETY: that address is of a `Running`, which outlives the call of `run_thread`.
    unsafe { &*thread.cast::<Running<'_>>() }.yielder.suspend(wait)
}

/// See [`Votes`].
///
/// # Safety
/// `thread` is the address that the calling thread's `run_thread` was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cufkitCpuBarrier(thread: *const Thread, vote: bool) -> Votes {
    // SAFETY: the caller's promise.
    unsafe { suspend(thread, Wait::Barrier { vote }) }.votes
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
    unsafe { suspend(thread, Wait::Exchange { mask, value, values }) }.lanes
}
