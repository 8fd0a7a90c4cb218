//! Lets MPI at device buffers, as a GPU-aware one may, and orders its use of them with the device's. See [`cuf_abi::mpi`].
//!
//! A fault would come too late: MPI has the system read a buffer for another process.

use std::cell::RefCell;

use cuf_abi::mpi::BufferUse;
use cuf_abi::services::{Rows, Use};

use super::tracker::{self, with_tracker};
use super::{host, mpi_layout, transfers};
use crate::pages;
use crate::queue::{Lane, LaneKind};
use crate::sync::Shared;
use crate::trace::Activity;
use crate::{image, memory};

/// The buffers that are lent until a request ends, each after that request's handle.
static PENDING: Shared<Vec<(i32, usize)>> = Shared::new(Vec::new());

thread_local! {
    /// The handles that the calls under way were given; a callback may make another call.
    static WATCHED: RefCell<Vec<Vec<i32>>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn cufkitCpuMpiLend(buffer: usize) {
    pages::lend(buffer);
}

/// It is of no device, so no wait of CUDA's ends it.
fn lane_of(request: i32) -> Lane {
    Lane { device: -1, kind: LaneKind::Request(request) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitCpuMpiUse(used: &BufferUse<'_>) {
    let is_open = with_tracker(|it| it.order.first_unordered(&it.order.host)).flatten().is_some();
    let storage = memory::extent(used.start).filter(|_| is_open || used.request.is_some());
    // SAFETY: MPI has taken the same arguments.
    let Some(runs) = storage.and_then(|it| unsafe { mpi_layout::runs(used, &it) }) else { return };
    with_tracker(|it| runs.iter().for_each(|run| host::check_wait(it, run, used.is_write, "MPI")));
    if let Some(&request) = used.request {
        // SAFETY: the name is a constant of the program's.
        let activity = Activity::Library(unsafe { image::label(used.routine) });
        let how = if used.is_write { Use::Write } else { Use::Read };
        tracker::perform(tracker::issue(lane_of(request), activity), || {
            runs.iter().for_each(|run| transfers::record(Rows::one(run.start, run.len()), how, ""));
        });
    }
}

#[unsafe(no_mangle)]
extern "C" fn cufkitCpuMpiLoseRequest(&request: &i32) {
    tracker::host_waits(&tracker::clock_of(|lane| lane == lane_of(request)));
}

#[unsafe(no_mangle)]
extern "C" fn cufkitCpuMpiReclaim(buffer: usize, request: Option<&i32>) {
    match request {
        Some(&request) if pages::is_lent(buffer) => PENDING.write().push((request, buffer)),
        _ => pages::reclaim(buffer),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitCpuMpiWatchRequests(requests: *const i32, count: Option<&i32>) {
    let places = 0..count.map_or(1, |&count| count.max(0) as usize);
    // SAFETY: the program gives MPI so many handles.
    let handles = places.map(|place| unsafe { *requests.add(place) }).collect();
    WATCHED.with_borrow_mut(|watched| watched.push(handles));
}

/// MPI sets the handle of a request that has ended to null. A persistent one keeps its buffer.
#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitCpuMpiSettleRequests(requests: *const i32) {
    let before = WATCHED.with_borrow_mut(Vec::pop).unwrap_or_default();
    // SAFETY: these are the handles that were watched.
    let has_ended = |&(place, handle): &(usize, i32)| unsafe { *requests.add(place) } != handle;
    for (_, handle) in before.into_iter().enumerate().filter(has_ended) {
        cufkitCpuMpiLoseRequest(&handle);
        let pending = &mut *PENDING.write();
        pending.extract_if(.., |it| it.0 == handle).for_each(|(_, buffer)| pages::reclaim(buffer));
    }
}
