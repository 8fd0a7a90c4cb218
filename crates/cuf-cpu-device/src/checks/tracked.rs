//! The memory that work has used, and which of it the host must wait for.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use cuf_abi::cpu::PAGE_BYTES;
use cuf_runtime::cuda::MemoryType;

use super::shadow::Shadow;
use super::stream_order::{Clock, Operation};
use super::{findings, sieve};
use crate::memory;
use crate::pages::{self, Reach};
use crate::settings::Fault;

/// What has been read, and what has been written.
type Touched = [Option<Range<usize>>; 2];

/// An allocation, a variable, or a page of unified memory.
#[derive(Default)]
pub struct Tracked {
    pub shadow: Shadow,
    /// By the running work, if the host reaches it too.
    touched: Touched,
    /// The same for the work that the host has not waited for, the last of each stream.
    pending: Vec<(Arc<Operation>, Touched)>,
    is_the_hosts_too: bool,
    /// The program's own memory shares its pages with what the device does not use.
    has_own_pages: bool,
}

/// A block's variables, each with its name, and then its dynamic area.
pub type SharedMemory = [(Tracked, Option<&'static str>)];

impl Tracked {
    pub fn new(extent: Range<usize>) -> Self {
        Self { shadow: Shadow::new(extent), ..Self::default() }
    }

    #[inline]
    pub fn touch(&mut self, bytes: Range<usize>, is_write: bool) {
        if self.is_the_hosts_too {
            widen(&mut self.touched[usize::from(is_write)], bytes);
        }
    }

    /// What can be touched again with nothing to note.
    pub fn known_to_be_touched(&self, is_write: bool) -> Range<usize> {
        let extent = &self.shadow.extent;
        match &self.touched[usize::from(is_write)] {
            // The host is kept from whole pages.
            Some(touched) if self.is_the_hosts_too => {
                let start = touched.start - touched.start % PAGE_BYTES;
                start.max(extent.start)..touched.end.next_multiple_of(PAGE_BYTES).min(extent.end)
            }
            _ => extent.clone(),
        }
    }

    /// Has the host fault on what it must wait for.
    fn guard(&self) {
        if !self.has_own_pages {
            return;
        }
        pages::let_host(&self.shadow.extent, Reach::All);
        for (side, reach) in [Reach::Reading, Reach::None].into_iter().enumerate() {
            self.pending
                .iter()
                .filter_map(|it| it.1[side].as_ref())
                .for_each(|bytes| pages::let_host(bytes, reach));
        }
    }
}

#[inline]
fn widen(range: &mut Option<Range<usize>>, more: Range<usize>) {
    let range = range.get_or_insert(more.clone());
    *range = range.start.min(more.start)..range.end.max(more.end);
}

pub struct TrackedMemory {
    /// By their starts; none overlap. Sites keep the addresses while one operation runs.
    all: BTreeMap<usize, Box<Tracked>>,
    /// The starts of those that the host reaches too, and that work has used since it waited.
    awaited: BTreeSet<usize>,
}

impl TrackedMemory {
    pub const fn new() -> Self {
        Self { all: BTreeMap::new(), awaited: BTreeSet::new() }
    }

    /// The allocation or variable at `address`, which the running work may now reach.
    pub fn enter(&mut self, address: usize) -> Option<&mut Tracked> {
        let (extent, memory_type) =
            (memory::extent(address)?, memory::locate(address as *const _, 0).ok()?);
        Some(self.enter_extent(extent, memory_type))
    }

    /// The same for other memory of the host's. Nothing says where a variable ends, so this is its page.
    pub fn enter_unified(&mut self, address: usize) -> &mut Tracked {
        let (start, gap) = (address - address % PAGE_BYTES, memory::gap_around(address));
        let page = start.max(gap.start)..gap.end.min(start + PAGE_BYTES);
        self.enter_extent(page, MemoryType::UNREGISTERED)
    }

    fn enter_extent(&mut self, extent: Range<usize>, memory_type: MemoryType) -> &mut Tracked {
        if self.all.get(&extent.start).is_none_or(|it| it.shadow.extent != extent) {
            let stale = Vec::from_iter(self.overlapping(&extent).map(|it| it.shadow.extent.start));
            stale.iter().for_each(|start| _ = self.all.remove(start));
        }
        let new = || Box::new(Tracked::new(extent.clone()));
        let tracked = self.all.entry(extent.start).or_insert_with(new);
        if memory_type != MemoryType::DEVICE {
            tracked.has_own_pages =
                pages::area_near(extent.start).is_some_and(|area| area.is_the_hosts_too());
            tracked.is_the_hosts_too = findings::is_sought(Fault::Waits);
            if tracked.has_own_pages && tracked.touched == [None, None] {
                pages::let_host(&extent, Reach::All);
            }
            if tracked.is_the_hosts_too && self.awaited.insert(extent.start) {
                sieve::ask_about(&extent);
            }
        }
        tracked
    }

    /// If any work has used it.
    pub fn find(&self, address: usize) -> Option<&Tracked> {
        self.overlapping(&(address..address + 1)).next()
    }

    /// From the highest down.
    pub fn overlapping(&self, bytes: &Range<usize>) -> impl Iterator<Item = &Tracked> + use<'_> {
        let (start, below) = (bytes.start, self.all.range(..bytes.end).rev());
        below.map(|(_, it)| &**it).take_while(move |it| it.shadow.extent.end > start)
    }

    pub fn forget(&mut self, is_freed: impl Fn(usize) -> bool) {
        self.all.retain(|&start, _| !is_freed(start));
    }

    /// For a block that device code frees, which may share a page of unified memory.
    pub fn forget_accesses(&mut self, bytes: &Range<usize>) {
        let below = self.all.range_mut(..bytes.end).rev().map(|(_, it)| &mut it.shadow);
        below.take_while(|it| it.extent.end > bytes.start).for_each(|it| it.clear(bytes));
    }

    /// The running work has ended, and the host has yet to wait for it.
    pub fn await_work(&mut self, operation: &Arc<Operation>) {
        for start in &self.awaited {
            let Some(tracked) = self.all.get_mut(start).filter(|it| it.touched != [None, None])
            else {
                continue;
            };
            let mut touched = std::mem::take(&mut tracked.touched);
            for (_, earlier) in tracked.pending.extract_if(.., |it| it.0.stream == operation.stream)
            {
                touched
                    .iter_mut()
                    .zip(earlier)
                    .for_each(|(own, earlier)| earlier.into_iter().for_each(|it| widen(own, it)));
            }
            tracked.pending.push((operation.clone(), touched));
            tracked.guard();
        }
    }

    /// Sets the guards anew, after all managed memory has been opened.
    pub fn guard_again(&self) {
        self.awaited.iter().filter_map(|start| self.all.get(start)).for_each(|it| it.guard());
    }

    /// `host` has the work that the host has waited for.
    pub fn release(&mut self, host: &Clock, may_open_pages: bool) {
        let had_any = !self.awaited.is_empty();
        self.awaited.retain(|start| {
            let Some(tracked) = self.all.get_mut(start) else { return false };
            if tracked.pending.extract_if(.., |it| host.has(&it.0)).count() > 0 && may_open_pages {
                tracked.guard();
            }
            !tracked.pending.is_empty()
        });
        (had_any && self.awaited.is_empty()).then(sieve::ask_about_nothing);
    }
}
