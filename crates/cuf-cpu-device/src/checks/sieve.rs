//! Which of its accesses checked host code asks about.

use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

/// See [`cuf_abi::cpu::HOST_HOOK`].
#[unsafe(export_name = "cufkitCpuHostHook")]
static HOOK: AtomicPtr<()> = AtomicPtr::new(null_mut());

/// What the hook is while it is set.
pub static ASKER: AtomicPtr<()> = AtomicPtr::new(null_mut());

/// Which addresses may be awaited, so that the host's work on others takes no lock.
static SIEVE: [AtomicBool; 4096] = [const { AtomicBool::new(false) }; _];
const GRAIN_SHIFT: u32 = 16;

fn marks(bytes: &Range<usize>) -> impl Iterator<Item = &'static AtomicBool> {
    let grains = bytes.start >> GRAIN_SHIFT..=bytes.end >> GRAIN_SHIFT;
    grains.take(SIEVE.len()).map(|grain| &SIEVE[grain % SIEVE.len()])
}

pub fn ask_about(bytes: &Range<usize>) {
    marks(bytes).for_each(|mark| mark.store(true, Relaxed));
    HOOK.store(ASKER.load(Relaxed), Relaxed);
}

pub fn ask_about_nothing() {
    HOOK.store(null_mut(), Relaxed);
    SIEVE.iter().for_each(|mark| mark.store(false, Relaxed));
}

pub fn may_be_awaited(bytes: &Range<usize>) -> bool {
    marks(bytes).any(|mark| mark.load(Relaxed))
}
