//! What checked host code calls before an access, while there is memory that it must wait for.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use cuf_abi::cpu::HostUse;
use cuf_runtime::section::Section;

use super::host::check_wait;
use super::sieve;
use super::tracker::with_tracker;

pub fn watch_host() {
    sieve::ASKER.store(ask as *mut (), Relaxed);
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
    if sieve::may_be_awaited(span) {
        with_tracker(|tracker| {
            runs.for_each(|run| check_wait(tracker, &run, is_write, "the host"))
        });
    }
}
