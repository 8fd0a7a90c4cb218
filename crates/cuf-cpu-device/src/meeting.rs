//! Where blocks that run side by side wait for one another.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
