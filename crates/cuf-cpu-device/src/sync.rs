//! Locks that ignore poisoning, and a wait that spins before it sleeps.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Condvar, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::settings::IS_CROWDED;

/// Together some hundreds of microseconds: more than the gap between launches in a loop.
const SPINS: u32 = 1000;
const YIELDS: u32 = 500;

/// A panic here aborts the program, so no one ever sees a poisoned lock.
pub struct Shared<T>(RwLock<T>);

impl<T> Shared<T> {
    pub const fn new(value: T) -> Self {
        Self(RwLock::new(value))
    }

    pub fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The condition must be read and changed with `SeqCst`, or a wake-up can be lost.
pub struct Signal {
    sleepers: AtomicUsize,
    lock: Mutex<()>,
    changed: Condvar,
}

impl Signal {
    pub const fn new() -> Self {
        Self { sleepers: AtomicUsize::new(0), lock: Mutex::new(()), changed: Condvar::new() }
    }

    pub fn wait_until(&self, mut condition: impl FnMut() -> bool) {
        for attempt in 0..if *IS_CROWDED { 1 } else { SPINS + YIELDS } {
            if condition() {
                return;
            }
            if attempt < SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
        let guard = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        self.sleepers.fetch_add(1, SeqCst);
        drop(self.changed.wait_while(guard, |()| !condition()));
        self.sleepers.fetch_sub(1, SeqCst);
    }

    /// Costs one load while no one sleeps.
    pub fn notify(&self) {
        if self.sleepers.load(SeqCst) > 0 {
            drop(self.lock.lock());
            self.changed.notify_all();
        }
    }
}

pub fn this_thread() -> libc::pthread_t {
    // SAFETY: this call has no preconditions.
    unsafe { libc::pthread_self() }
}
