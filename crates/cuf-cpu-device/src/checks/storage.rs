//! Finds the storage that an access is in, and whether the kernel may use it so.

use std::ops::Range;
use std::ptr::{self, NonNull, null_mut};

use cuf_abi::cpu::{AccessSite, MARGIN_BYTES, Memo, Thread};
use cuf_runtime::cuda::MemoryType;

use super::threads::Watch;
use super::tracked::Tracked;
use super::{heap, places, report};
use crate::settings::Fault;
use crate::{devices, memory, pages, team};

/// More arrays than this at one site, as in an array of records, would take longer to search than to find again.
const MOST_REMEMBERED: usize = 16;

impl Watch {
    /// What the site has found, under this stamp, about storage that holds these bytes.
    #[inline]
    pub(super) fn recall<'m>(
        &'m self,
        site: &'m AccessSite,
        bytes: &Range<usize>,
    ) -> Option<&'m Memo> {
        let holds = |memo: &&Memo| {
            memo.stamp == self.stamp && memo.start <= bytes.start && bytes.end <= memo.end
        };
        if holds(&&site.memo) {
            Some(&site.memo)
        } else {
            self.memos_before(site).iter().find(holds)
        }
    }

    #[cold]
    fn memos_before(&self, site: &AccessSite) -> &[Memo] {
        self.earlier_memos.get(&ptr::from_ref(site)).map_or(&[], Vec::as_slice)
    }

    /// Finds the storage of an access, and has its site remember that.
    #[cold]
    pub(super) fn admit(&mut self, thread: &Thread, site: &mut AccessSite, bytes: &Range<usize>) {
        self.stand_at(thread, &site.place);
        if !bytes.start.is_multiple_of(site.alignment.into()) {
            self.report(Fault::Limits, "keep data at a multiple of its own size when you take it as another type", || {
                let (action, element) = (places::action(site.is_write), places::of_element(Some(site), None));
                format!("misaligned address: a {action}{element} is at {:#x}, and a GPU needs a multiple of {}", bytes.start, site.alignment)
            });
        }
        let (extent, storage) = self.locate(bytes, site.is_write);
        let number = if site.memo.stamp == 0 {
            self.tracker().number(NonNull::from(&mut *site))
        } else {
            site.memo.number
        };
        let is_own = self.shared.iter().any(|(it, _)| ptr::eq(it, storage));
        let is_shared = is_own || self.neighbour_near(bytes.start).is_some();
        site.memo = Memo {
            stamp: self.stamp,
            start: extent.start,
            end: extent.end,
            storage: storage.cast(),
            number,
            is_shared,
            is_the_blocks_alone: is_own && team::own_rank().is_none(),
        };
        // A block of the heap may be freed meanwhile, and unified memory has a piece for each page.
        if is_own || pages::area_near(bytes.start).is_some() {
            let earlier = self.earlier_memos.entry(site).or_default();
            earlier.extend((earlier.len() < MOST_REMEMBERED).then_some(site.memo));
        }
    }

    /// The storage that holds the bytes, and its record if it has one. The program stops if there is none.
    pub(super) fn locate(
        &mut self,
        bytes: &Range<usize>,
        is_write: bool,
    ) -> (Range<usize>, *mut Tracked) {
        let (start, holds) = (bytes.start, |extent: &Range<usize>| {
            extent.start <= bytes.start && bytes.end <= extent.end
        });
        let action = || format!("a {} of {} bytes", places::action(is_write), bytes.len());
        let shared = match self.neighbour_near(start) {
            Some(rank) => {
                let (place, (order, turn)) = (self.place(self.running), self.parts());
                // SAFETY: that block is running, and waits for its turn.
                unsafe { &mut *turn.neighbours.visit(rank, order.grid_barriers, place) }
            }
            None => &mut self.shared[..],
        };
        if let Some((tracked, name)) = shared.iter_mut().find(|(it, _)| is_near(it, start)) {
            let extent = tracked.shadow.extent.clone();
            if holds(&extent) {
                return (extent, tracked);
            }
            let name = name.map_or("the launch's dynamic shared memory".into(), |name| {
                format!("the shared variable {name}")
            });
            report::stop(
                report::out_of_bounds(&action(), start, &extent, name),
                self.place(self.running),
            );
        }
        let area = pages::area_near(start);
        let live = area.as_ref().filter(|area| !area.is_freed);
        let extent = live
            .map(|area| area.data.clone())
            .or_else(|| heap::extent(start).or_else(|| memory::extent(start)));
        let Some(extent) = extent.filter(holds) else {
            // A wild address still faults.
            if area.is_none()
                && memory::extent(start).is_none()
                && cuf_runtime::host_memory::is_shared()
            {
                let page = self.tracker().memory.enter_unified(start);
                let extent = page.shadow.extent.clone();
                return if holds(&extent) { (extent, page) } else { (bytes.clone(), null_mut()) };
            }
            report::stop(report::stray(&action(), start), self.place(self.running));
        };
        if let Some(area) = live {
            self.check_rights(area, is_write);
            pages::open(area, extent.clone());
        }
        (extent, self.tracker().memory.enter(start).map_or(null_mut(), ptr::from_mut))
    }

    fn neighbour_near(&self, address: usize) -> Option<usize> {
        let variables = || self.shared.iter().filter(|(_, name)| name.is_some());
        team::rank_holding(address, |own| variables().any(|(it, _)| is_near(it, own)))
    }

    fn check_rights(&self, area: &pages::Area, is_write: bool) {
        if is_write && area.is_constant {
            self.report(Fault::Bounds, "make the variable `device`", || {
                format!("a kernel writes to {area}, which is `constant`")
            });
        }
        let (device, owner) = (
            devices::current(),
            memory::owner(area.data.start).filter(|_| area.memory_type == MemoryType::DEVICE),
        );
        if let Some(owner) = owner.filter(|&owner| {
            owner != device.number && !device.choices.read().peers.contains(&owner)
        }) {
            self.report(Fault::Limits, "copy the data to this device, or call cudaDeviceEnablePeerAccess", || {
                format!("another device's memory: a kernel on device {} uses {area} of device {owner}", device.number)
            });
        }
    }
}

fn is_near(shared: &Tracked, address: usize) -> bool {
    let Range { start, end } = shared.shadow.extent;
    (start - MARGIN_BYTES..end + MARGIN_BYTES).contains(&address)
}
