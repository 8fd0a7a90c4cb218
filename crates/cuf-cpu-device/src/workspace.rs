//! What a system thread needs to run blocks.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use cuf_abi::cpu::MARGIN_BYTES;

use crate::ending;
use crate::fibers::Fibers;
use crate::limits::OPT_IN_SHARED_BYTES;

pub struct Workspace {
    /// With a margin on each side, by which the checks know an overrun.
    shared: Vec<u8>,
    pub fibers: Fibers,
}

// SAFETY: between blocks a workspace holds no fiber, only memory.
unsafe impl Send for Workspace {}

impl Workspace {
    pub fn new() -> Self {
        Self { shared: vec![0; OPT_IN_SHARED_BYTES + 3 * MARGIN_BYTES], fibers: Fibers::default() }
    }

    /// The workspace leaves its slot while in use. If device code calls `exit`, the thread's
    /// destructors then find nothing to free, and a launch from an exit handler makes a new one.
    pub fn with(action: impl FnOnce(&mut Self)) {
        thread_local! {
            static IDLE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
        }
        let idle = IDLE.try_with(Cell::take).ok().flatten();
        let mut workspace = idle.unwrap_or_else(|| Box::new(Self::new()));
        action(&mut workspace);
        _ = IDLE.try_with(|idle| idle.set(Some(workspace)));
    }

    pub fn dynamic_shared(&mut self) -> *mut c_void {
        let start = self.shared.as_mut_ptr();
        start.map_addr(|start| start.next_multiple_of(MARGIN_BYTES) + MARGIN_BYTES).cast()
    }
}

/// Gives `run` each number below `threads`, on a new thread, since shared variables are thread-local.
pub fn side_by_side(threads: u64, run: impl Fn(u64, &mut Workspace) + Sync) {
    // Making the stacks anew would take longer than most kernels do.
    static IDLE: Mutex<Vec<Workspace>> = Mutex::new(Vec::new());
    let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |number| {
        let spare = idle().pop();
        let mut workspace = spare.unwrap_or_else(Workspace::new);
        run(number, &mut workspace);
        idle().push(workspace);
    };
    std::thread::scope(|scope| {
        for number in 0..threads {
            if let Err(error) =
                std::thread::Builder::new().spawn_scoped(scope, move || work(number))
            {
                ending::give_up(format_args!("cannot run {threads} blocks at once: {error}"));
            }
        }
    });
}
