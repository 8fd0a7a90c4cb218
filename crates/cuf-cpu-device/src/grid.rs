//! Runs the blocks of a launch.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use cuf_abi::cpu::{Block, MAX_BLOCKS_AT_ONCE, Thread};

use crate::checks::{self, DeviceWork, Watch};
use crate::ending;
use crate::launch::{Launch, index_of};
use crate::settings::{ENGINE, Engine, THREADS};
use crate::workspace::Workspace;
use crate::{devices, image, pool, queue, signals};

/// Enough to even out blocks of unequal cost, and few enough that claiming them is free.
const CHUNKS_PER_THREAD: u64 = 8;

/// Under the checks.
const BLOCKS_MIXED: u64 = 4;

impl Launch {
    /// # Safety
    /// The arguments are those that the kernel takes, and the launch is within the limits.
    pub unsafe fn run(&self) {
        let blocks = self.blocks();
        if blocks == 1 || checks::are_on() {
            // SAFETY: the caller's promise.
            return Workspace::with(|workspace| unsafe { self.run_blocks(0..blocks, workspace) });
        }
        let chunk = blocks.div_ceil(*THREADS as u64 * CHUNKS_PER_THREAD);
        let next = AtomicU64::new(0);
        let claim = || {
            let start = next.fetch_add(chunk, Relaxed);
            (start < blocks).then(|| start..blocks.min(start + chunk))
        };
        pool::share(&|| {
            Workspace::with(|workspace| {
                // SAFETY: the caller's promise.
                std::iter::from_fn(claim)
                    .for_each(|blocks| unsafe { self.run_blocks(blocks, workspace) });
            });
        });
    }

    /// # Safety
    /// As for [`Self::run`].
    pub unsafe fn run_blocks(&self, numbers: Range<u64>, workspace: &mut Workspace) {
        // SAFETY: the caller's promise.
        let run = || signals::during(self.kernel, || unsafe { self.run_each(numbers, workspace) });
        devices::as_current(self.device, || queue::as_kernel(run));
    }

    /// # Safety
    /// As for [`Self::run`].
    unsafe fn run_each(&self, numbers: Range<u64>, workspace: &mut Workspace) {
        let &Self { kernel, grid, arguments, .. } = self;
        let mut block = Block {
            index: index_of(numbers.start, grid),
            size: self.block,
            grid,
            dynamic_shared: workspace.dynamic_shared(),
            cluster: self.cluster,
        };
        let run_block = kernel.run_block.filter(|_| *ENGINE != Engine::Reference);
        // SAFETY: the caller's promise.
        if checks::are_on() && unsafe { self.run_checked(numbers.clone(), block, workspace) } {
            return;
        }
        let mut left = numbers.end - numbers.start;
        while left > 0 {
            let offered =
                left.min((grid[0] - block.index[0]).min(MAX_BLOCKS_AT_ONCE).into()) as u32;
            // SAFETY: the caller's promise.
            unsafe {
                match run_block.map_or(0, |run_block| run_block(&block, arguments, offered)) {
                    0 if *ENGINE == Engine::LoopsOnly => self.stop_for_want_of_loops(),
                    0 if kernel.waits => {
                        workspace.fibers.run_block(kernel, &block, arguments, None)
                    }
                    0 => self.run_threads_in_turn(&block),
                    ran => {
                        (block.index[0], left) =
                            (block.index[0] + ran - 1, left - u64::from(ran - 1));
                    }
                }
            }
            (block.index, left) = (next_index(block.index, grid), left - 1);
        }
    }

    /// Answers false, and does nothing, if the checks cannot follow the launch.
    ///
    /// # Safety
    /// As for [`Self::run`].
    unsafe fn run_checked(
        &self,
        numbers: Range<u64>,
        mut block: Block,
        workspace: &mut Workspace,
    ) -> bool {
        let (&Self { kernel, grid, arguments, .. }, fibers) = (self, &mut workspace.fibers);
        let mut random = checks::shuffle::generator(numbers.start);
        let Some(mut watch) = Watch::new(self, block, random.fork()) else { return false };
        let loops =
            kernel.run_block.filter(|_| kernel.has_checked_loops && *ENGINE != Engine::Reference);
        let _work = DeviceWork::begin();
        for number in checks::shuffle::shuffled(numbers, BLOCKS_MIXED, &mut random) {
            block.index = index_of(number, grid);
            // SAFETY: the caller's promise. The copy of the block marks the end of the threads' stack.
            watch.run(block.index, || unsafe {
                match loops {
                    Some(run) => fibers.on_thread_stack(|| _ = run(&{ block }, arguments, 1)),
                    None if *ENGINE == Engine::LoopsOnly => self.stop_for_want_of_loops(),
                    None => fibers.run_block(kernel, &block, arguments, Some(&mut random)),
                }
            });
        }
        true
    }

    fn stop_for_want_of_loops(&self) -> ! {
        // SAFETY: the label is an image's.
        let kernel = unsafe { image::label(self.kernel.label) };
        ending::stop_from_signal(format_args!("{kernel} did not run as thread loops"))
    }

    /// # Safety
    /// As for [`Self::run_blocks`], and the kernel's threads never wait.
    unsafe fn run_threads_in_turn(&self, block: &Block) {
        let mut thread = Thread { block, index: [0; 3] };
        while thread.index[2] < block.size[2] {
            // SAFETY: the caller's promise.
            unsafe { (self.kernel.run_thread)(&thread, self.arguments) };
            thread.index = next_index(thread.index, block.size);
        }
    }
}

fn next_index([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> [u32; 3] {
    if x + 1 < width {
        [x + 1, y, z]
    } else if y + 1 < height {
        [0, y + 1, z]
    } else {
        [0, 0, z + 1]
    }
}
