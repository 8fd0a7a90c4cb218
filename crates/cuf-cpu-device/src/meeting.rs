//! Where blocks that run side by side wait for one another, each on a system thread of its own, since its
//! shared variables are thread-local.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::ending;
use crate::workspace::Workspace;

/// A barrier that does not wait for the blocks that have finished.
pub struct Meeting {
    state: Mutex<State>,
    opened: Condvar,
}

struct State {
    running: u64,
    waiting: u64,
    openings: u64,
}

impl Meeting {
    pub fn of(blocks: u64) -> Self {
        let state = Mutex::new(State { running: blocks, waiting: 0, openings: 0 });
        Self { state, opened: Condvar::new() }
    }

    pub fn wait(&self) {
        let mut state = lock(&self.state);
        let openings = state.openings;
        state.waiting += 1;
        self.open_if_full(&mut state);
        drop(self.opened.wait_while(state, |state| state.openings == openings));
    }

    /// For a block that has finished.
    pub fn leave(&self) {
        let mut state = lock(&self.state);
        state.running -= 1;
        self.open_if_full(&mut state);
    }

    /// For a new block, while none waits.
    pub fn join(&self) {
        lock(&self.state).running += 1;
    }

    fn open_if_full(&self, state: &mut State) {
        if state.waiting == state.running {
            (state.waiting, state.openings) = (0, state.openings + 1);
            self.opened.notify_all();
        }
    }
}

/// Gives `run` each number below `threads`, on a new thread.
pub fn side_by_side(threads: u64, run: impl Fn(u64, &mut Workspace) + Sync) {
    // Making the stacks anew would take longer than most kernels do.
    static IDLE: Mutex<Vec<Workspace>> = Mutex::new(Vec::new());
    let work = |number| {
        let idle = lock(&IDLE).pop();
        let mut workspace = idle.unwrap_or_else(Workspace::new);
        run(number, &mut workspace);
        lock(&IDLE).push(workspace);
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
