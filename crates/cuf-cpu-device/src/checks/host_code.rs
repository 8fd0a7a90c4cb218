//! What checked host code calls before an access, while there is memory that it must wait for.

use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use cuf_abi::cpu::HostUse;
use cuf_runtime::section::Section;

use super::host::check_wait;
use super::tracker::with_tracker;

/// See [`cuf_abi::cpu::HOST_HOOK`].
#[unsafe(export_name = "cufkitCpuHostHook")]
static HOOK: AtomicPtr<()> = AtomicPtr::new(null_mut());

/// Which addresses may be awaited, so that the host's work on others takes no lock.
static SIEVE: [AtomicBool; 4096] = [const { AtomicBool::new(false) }; _];
const GRAIN_SHIFT: u32 = 16;

fn marks(bytes: &Range<usize>) -> impl Iterator<Item = &'static AtomicBool> {
    let grains = bytes.start >> GRAIN_SHIFT..=bytes.end >> GRAIN_SHIFT;
    grains.take(SIEVE.len()).map(|grain| &SIEVE[grain % SIEVE.len()])
}

pub fn ask_about(bytes: &Range<usize>) {
    marks(bytes).for_each(|mark| mark.store(true, Relaxed));
    HOOK.store(ask as *mut (), Relaxed);
}

pub fn ask_about_nothing() {
    HOOK.store(null_mut(), Relaxed);
    SIEVE.iter().for_each(|mark| mark.store(false, Relaxed));
}

unsafe extern "C" fn ask(address: *const u8, bytes: usize, how: HostUse) {
    let is_write = matches!(how, HostUse::Write | HostUse::WriteElements);
    if matches!(how, HostUse::Read | HostUse::Write) {
        let bytes = address.addr()..address.addr().saturating_add(bytes);
        return check(&bytes, std::iter::once(bytes.clone()), is_write);
    }
    // SAFETY: for these uses the address is a descriptor's.
    if let Some(section) = unsafe { Section::in_place(address.cast(), is_write) } {
        check(&section.span(), section.runs(), is_write);
    }
}

fn check(span: &Range<usize>, runs: impl Iterator<Item = Range<usize>>, is_write: bool) {
    if marks(span).any(|mark| mark.load(Relaxed)) {
        with_tracker(|tracker| {
            runs.for_each(|run| check_wait(tracker, &run, is_write, "the host"))
        });
    }
}
