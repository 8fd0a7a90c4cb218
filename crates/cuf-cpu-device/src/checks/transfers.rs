//! The accesses of copies, fills and library calls.

use cuf_abi::cpu::Manner;
use cuf_abi::services::{Rows, Use};

use super::races::STREAM_REMEDY;
use super::shadow::{READ, Record, WRITE};
use super::tracked::Tracked;
use super::tracker::{self, Tracker};
use super::{findings, places, report, threads};
use crate::pages;
use crate::settings::Fault;

/// Opens one side of a copy, if that is device memory, and records it.
pub fn admit_copy(rows: Rows, how: Use) {
    if pages::are_guarded() {
        match pages::area_near(rows.start) {
            Some(area) if !area.is_freed && area.data.contains(&rows.start) => {
                pages::open(&area, rows.start..rows.start + rows.reach())
            }
            Some(_) => report::stop(
                report::stray(&format!("a copy of {} bytes", rows.reach()), rows.start),
                report::host_line(),
            ),
            None => {}
        }
        record(rows, how, "");
    }
}

/// Opens the whole allocation, since a tuned library may read a little past what it uses.
pub fn admit_library(rows: Rows, how: Use, parameter: &str) {
    if pages::are_guarded() {
        pages::area_near(rows.start)
            .into_iter()
            .for_each(|area| pages::open(&area, area.data.clone()));
        record(rows, how, &format!(" of '{parameter}'"));
    }
}

pub(super) fn record(rows: Rows, how: Use, of_what: &str) {
    let Some(mut tracker) = tracker::lent().filter(|_| !threads::is_in_kernel()) else { return };
    // SAFETY: this is the running work, and the memory's record stays where it is meanwhile.
    let Some((tracked, tracker)) = (unsafe {
        tracker
            .as_mut()
            .memory
            .enter(rows.start)
            .map(|it| (&mut *std::ptr::from_mut::<Tracked>(it), tracker.as_ref()))
    }) else {
        return;
    };
    let (is_write, running) = (how == Use::Write, tracker.running());
    let (now, mut is_reported) = (Record::new(running.start, 0, 0, Manner::Plain), false);
    let rows = if rows.pitch == rows.width { Rows::one(rows.start, rows.reach()) } else { rows };
    // MPI must go on reaching its buffer.
    if !running.operation.lane.is_request() {
        tracked.touch(rows.start..rows.start + rows.reach(), is_write);
    }
    for start in
        (0..rows.height).map(|row| rows.start + row * rows.pitch).filter(|_| how != Use::InPart)
    {
        let shadow = &mut tracked.shadow;
        for cell in shadow.cells(start, rows.width) {
            let old = shadow.get(cell);
            let is_doubtful =
                old[WRITE].max(old[READ]).time() >= running.settled || shadow.has_displaced_reads();
            if is_doubtful
                && !is_reported
                && let Some((earlier, was_write, by)) =
                    tracker.rival(shadow, cell, is_write, &running.operation.clock)
            {
                is_reported = true;
                report_rivals(
                    tracker,
                    format!("a {}{of_what}", places::action(is_write)),
                    tracker.describe(earlier, was_write, by),
                    by.operation.remedy(STREAM_REMEDY),
                );
            }
            if is_write {
                shadow.set_write(cell, now);
            } else {
                is_doubtful.then(|| tracker.spare_read(shadow, cell, old[READ]));
                shadow.set_read(cell, now);
            }
        }
    }
}

fn report_rivals(tracker: &Tracker, access: String, earlier: String, remedy: &str) {
    let (operation, line) = (&tracker.running().operation, report::host_line());
    findings::report(Fault::Waits, line.clone(), remedy, || {
        format!(
            "missing wait: two streams use the same memory, in no order\n  {access} by {operation}\n    {line}\n  {earlier}"
        )
    });
}

/// The runtime calls this for an assignment whose sides do not conform.
pub fn report_shapes(fault: &str, line: String) {
    findings::report(
        Fault::Bounds,
        line.clone(),
        "give both sides one shape, by sections or by reshape",
        || format!("shapes differ: {fault}\n  in host code, at {line}"),
    );
}
