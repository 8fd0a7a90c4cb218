//! Memory that nothing has written holds a mark. Copies carry it along, and checked code looks for
//! it in what it computes with.

use std::ffi::c_void;

use cuf_abi::cpu::{AccessSite, Subscripts, Thread, UNSET};
use cuf_runtime::cuda::MemoryType;

use super::shadow::{Record, WRITE};
use super::threads::with_watch;
use super::tracked::Tracked;
use super::{findings, places};
use crate::pages::{self, DeviceWork};
use crate::settings::Fault;

/// Programs take a larger allocation to see what fits, and marking would use it all.
const MAX_MARKED_BYTES: usize = 4 << 30;

/// # Safety
/// The allocation is new, and has so many bytes.
pub unsafe fn mark_unset(start: *mut c_void, bytes: usize) {
    let is_wanted =
        pages::are_guarded() && findings::is_sought(Fault::Unset) && bytes <= MAX_MARKED_BYTES;
    let Some(area) = is_wanted.then(|| pages::area_near(start.addr())).flatten() else { return };
    let _work = DeviceWork::begin();
    pages::open(&area, area.data.clone());
    // SAFETY: an allocation has whole pages to itself.
    unsafe {
        std::slice::from_raw_parts_mut(start.cast::<u64>(), bytes.div_ceil(size_of::<u64>()))
    }
    .fill(UNSET);
}

/// `address` is where the value came from, if it is so short that it may be the mark by chance.
#[unsafe(no_mangle)]
extern "C" fn cufkitCpuUnsetValue(
    thread: &Thread,
    site: &AccessSite,
    address: usize,
    subscripts: &Subscripts,
) {
    with_watch(|watch| {
        let is_never_written = |it: &Tracked| {
            it.shadow
                .cells_over(&(address..address + 1))
                .any(|cell| it.shadow.get(cell)[WRITE] == Record::default())
        };
        // The host's own writes leave no record.
        let is_devices_own =
            pages::area_near(address).is_some_and(|area| area.memory_type == MemoryType::DEVICE);
        if address == 0
            || is_devices_own && watch.tracker().memory.find(address).is_some_and(is_never_written)
        {
            watch.stand_at(thread, &site.place);
            watch.report(
                Fault::Unset,
                "give the array a value first, halos included; allocate does not",
                || {
                    format!(
                        "unset memory: a thread computes with a value{} that nothing has written",
                        places::of_element(Some(site), Some(subscripts))
                    )
                },
            );
        }
    });
}
