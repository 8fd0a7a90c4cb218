//! Checks a launch against CUDA's limits, and runs its blocks.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use cuf_abi::cpu::{Arguments, Block, Kernel};
use cuf_runtime::cuda::Status;

use crate::fibers::Fibers;
use crate::pool;
use crate::settings::THREADS;

pub const MAX_BLOCK_THREADS: u32 = 1024;
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub const MAX_SHARED_BYTES: usize = 48 << 10;

/// Enough to even out blocks of unequal cost, and few enough that claiming them is free.
const CHUNKS_PER_THREAD: u64 = 8;

pub struct Launch {
    pub kernel: &'static Kernel,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: usize,
    pub arguments: Arguments,
}

// SAFETY: the kernel's record and the arguments are only read while the launch runs.
unsafe impl Sync for Launch {}

impl Launch {
    /// # Safety
    /// The arguments are those that the kernel takes.
    pub unsafe fn run(&self) -> Result<(), Status> {
        self.check_limits()?;
        let blocks: u64 = self.grid.into_iter().map(u64::from).product();
        let chunk = blocks.div_ceil(*THREADS as u64 * CHUNKS_PER_THREAD);
        let next = AtomicU64::new(0);
        let claim = || {
            let start = next.fetch_add(chunk, Relaxed);
            (start < blocks).then(|| start..blocks.min(start + chunk))
        };
        let job = || {
            Workspace::with(|workspace| {
                // SAFETY: the caller's promise.
                std::iter::from_fn(claim)
                    .for_each(|blocks| unsafe { self.run_blocks(blocks, workspace) });
            });
        };
        if blocks == 1 {
            job()
        } else {
            pool::share(&job)
        }
        Ok(())
    }

    fn check_limits(&self) -> Result<(), Status> {
        let within = |sizes: [u32; 3], limits: [u32; 3]| {
            sizes.into_iter().zip(limits).all(|(size, limit)| (1..=limit).contains(&size))
        };
        let threads = self.block.into_iter().fold(1, u32::saturating_mul);
        if !within(self.grid, MAX_GRID)
            || !within(self.block, MAX_BLOCK)
            || threads > MAX_BLOCK_THREADS
        {
            Err(Status::INVALID_CONFIGURATION)
        } else if !has_room(self.kernel, threads, self.shared_bytes) {
            Err(Status::INVALID_VALUE)
        } else {
            Ok(())
        }
    }

    unsafe fn run_blocks(&self, numbers: Range<u64>, workspace: &mut Workspace) {
        let ([width, height, _], first) = (self.grid.map(u64::from), numbers.start);
        let mut block = Block {
            index: [first % width, first / width % height, first / width / height]
                .map(|it| it as u32),
            size: self.block,
            grid: self.grid,
            dynamic_shared: workspace.shared.as_mut_ptr().cast(),
        };
        for _ in numbers {
            // SAFETY: the caller of `run` answers for the arguments.
            unsafe {
                match self.kernel.run_block {
                    Some(run_block) => run_block(&block, self.arguments),
                    None => workspace.fibers.run_block(self.kernel, &block, self.arguments),
                }
            }
            block.index = next_index(block.index, self.grid);
        }
    }
}

/// Whether a block is within the kernel's launch bounds and the limit on shared memory.
pub fn has_room(kernel: &Kernel, threads: u32, dynamic_shared_bytes: usize) -> bool {
    (kernel.max_threads == 0 || u64::from(threads) <= kernel.max_threads)
        && dynamic_shared_bytes.saturating_add(kernel.static_shared_bytes as usize)
            <= MAX_SHARED_BYTES
}

/// `x` varies fastest.
pub fn next_index([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> [u32; 3] {
    if x + 1 < width {
        [x + 1, y, z]
    } else if y + 1 < height {
        [0, y + 1, z]
    } else {
        [0, 0, z + 1]
    }
}

/// What a system thread needs to run blocks.
struct Workspace {
    shared: Vec<CacheLine>,
    fibers: Fibers,
}

#[repr(C, align(64))]
#[derive(Clone)]
struct CacheLine([u8; 64]);

impl Workspace {
    /// The workspace leaves its slot while in use. If device code calls `exit`, the thread's
    /// destructors then find nothing to free, and a launch from an exit handler makes a new one.
    fn with(action: impl FnOnce(&mut Self)) {
        thread_local! {
            static IDLE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
        }
        let mut workspace = IDLE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| {
            let shared = vec![CacheLine([0; 64]); MAX_SHARED_BYTES / size_of::<CacheLine>()];
            Box::new(Self { shared, fibers: Fibers::default() })
        });
        action(&mut workspace);
        _ = IDLE.try_with(|idle| idle.set(Some(workspace)));
    }
}
