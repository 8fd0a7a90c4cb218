//! Launches in which all the blocks wait for one another.

use std::cell::OnceCell;
use std::sync::Arc;

use cuf_runtime::cuda::Status;

use crate::launch::Launch;
use crate::limits;
use crate::meeting::Meeting;
use crate::settings::THREADS;
use crate::workspace::side_by_side;
use crate::{checks, ending};

/// Programs choose such a grid with a GPU in mind, so a machine with few cores allows more than
/// it reports.
const LEAST_MULTIPROCESSORS: u64 = 32;

/// Blocks that never meet could run here in any number, but no GPU has room for more than so many.
const MOST_MULTIPROCESSORS: u64 = 256;

thread_local! {
    static GRID: OnceCell<Arc<Meeting>> = const { OnceCell::new() };
}

pub fn check(launch: &Launch) -> Result<(), Status> {
    limits::check(launch)?;
    let each =
        limits::resident_blocks(launch.kernel, launch.block.iter().product(), launch.shared_bytes);
    let allowed =
        if launch.kernel.waits_for_grid { LEAST_MULTIPROCESSORS } else { MOST_MULTIPROCESSORS };
    let fits = launch.blocks() <= u64::from(each) * allowed.max(*THREADS as u64);
    if fits { Ok(()) } else { Err(Status::COOPERATIVE_LAUNCH_TOO_LARGE) }
}

/// # Safety
/// The arguments are those that the kernel takes, and the launch has passed [`check`].
pub unsafe fn run(launch: &Launch) {
    if !launch.kernel.waits_for_grid {
        // SAFETY: the caller's promise.
        return unsafe { launch.run() };
    }
    let meeting = Arc::new(Meeting::of(launch.blocks()));
    side_by_side(launch.blocks(), |number, workspace| {
        GRID.with(|grid| _ = grid.set(meeting.clone()));
        // SAFETY: the caller's promise.
        unsafe { launch.run_blocks(number..number + 1, workspace) };
        meeting.leave();
    });
}

#[unsafe(no_mangle)]
extern "C" fn cufkitCpuGridBarrier() {
    match GRID.with(|grid| grid.get().cloned()) {
        Some(barrier) => checks::while_waiting_for_blocks(|| barrier.wait()),
        None => {
            ending::give_up("a kernel that synchronises its grid must be attributes(grid_global)")
        }
    }
}
