//! The host's accesses, and those of libraries that kernels call. Code with no checks in it faults.

use std::ops::Range;

use cuf_runtime::cuda::MemoryType;

use super::tracked::Tracked;
use super::tracker::{Tracker, with_tracker};
use super::{findings, places, report, threads};
use crate::memory;
use crate::pages::{self, DeviceWork, Reach};
use crate::settings::Fault;

const REMEDY: &str =
    "call cudaDeviceSynchronize, or wait for that stream or an event after the work, first";

/// Answers true if the access may be tried again, and false if it has nothing to do with the device.
pub fn excuse_fault(address: usize, is_write: bool) -> bool {
    match pages::area_near(address) {
        // A vector load may begin or end in the rest of the page.
        Some(area) if area.is_the_hosts_too() && area.has_page_of(address) => {
            with_tracker(|it| check_wait(it, &(address..address + 1), is_write, "the host"));
            let is_readable = !is_write && !DeviceWork::is_under_way();
            pages::let_host(
                &(address..address + 1),
                if is_readable { Reach::Reading } else { Reach::All },
            );
            return true;
        }
        Some(area) if !area.is_freed && area.data.contains(&address) => {
            if area.memory_type != MemoryType::DEVICE {
                threads::stop("a kernel writes to a constant".into());
                return false;
            } else if !DeviceWork::is_under_way() {
                let (offset, bytes) = (address - area.data.start, area.data.len());
                let fault = format!(
                    "the host touches device memory: {area} of {bytes} bytes, at offset {offset}"
                );
                report::stop(fault, report::host_line());
            }
            pages::open(&area, area.data.clone());
            return true;
        }
        _ if threads::is_in_kernel() => threads::stop(report::stray("an access", address)),
        Some(_) => report::stop(report::stray("the host's access", address), report::host_line()),
        None => {}
    }
    false
}

/// `who` acts for the host.
pub fn check_wait(tracker: &Tracker, bytes: &Range<usize>, is_write: bool, who: &str) {
    let access = |address: usize| {
        let place = match pages::area_near(address) {
            Some(area) => {
                let (offset, bytes) = (address.saturating_sub(area.data.start), area.data.len());
                format!("at offset {offset} of {area} of {bytes} bytes")
            }
            None if memory::extent(address).is_some() => "of registered memory".into(),
            None => "of unified memory".into(),
        };
        format!("a {} by {who} {place}", places::action(is_write))
    };
    let rival = tracker.memory.overlapping(bytes).find_map(|Tracked { shadow, .. }| {
        shadow.cells_over(bytes).find_map(|cell| {
            let rival = tracker.rival(shadow, cell, is_write, &tracker.order.host);
            // MPI's own work on a request's buffer is the host's too.
            let rival = rival.filter(|it| !it.2.operation.lane.is_request())?;
            Some((shadow.address_of(cell).max(bytes.start), rival))
        })
    });
    if let Some((address, (earlier, was_write, by))) = rival {
        let (line, earlier) = (report::host_line(), tracker.describe(earlier, was_write, by));
        findings::report(Fault::Waits, line.clone(), REMEDY, || {
            format!(
                "missing wait: {who} uses memory that the device may not have done with\n  {}\n    {line}\n  {earlier}",
                access(address)
            )
        });
    } else if let Some(kernel) = tracker.kernel_that_excludes_host()
        && pages::area_near(bytes.start).is_some_and(|area| area.is_managed_by_all_streams())
    {
        let line = report::host_line();
        findings::report(Fault::Limits, line.clone(), REMEDY, || {
            format!(
                "this device lets no one else use managed memory during a launch\n  {}\n    {line}\n  during {kernel}",
                access(bytes.start)
            )
        });
    }
}

/// Only the checks remember.
pub fn is_freed(address: usize) -> bool {
    pages::area_near(address).is_some_and(|area| area.is_freed)
}
