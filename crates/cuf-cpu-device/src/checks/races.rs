//! Judges two accesses of one place that nothing orders, at least one a write.

use cuf_abi::cpu::{AccessSite, Manner, Subscripts};
use rustc_hash::{FxHashMap, FxHashSet};

use super::block_order::{BlockOrder, GridOrder};
use super::findings;
use super::places::{self, Index, Line};
use super::shadow::Record;
use super::tracker::Tracker;
use crate::launch::index_of;
use crate::settings::Fault;

pub const STREAM_REMEDY: &str = "use one stream for both, or have the later wait for an event that is recorded after the earlier";

#[derive(Clone, Copy)]
pub struct Access {
    pub record: Record,
    pub is_write: bool,
}

#[derive(Clone, Copy)]
pub struct Conflict {
    pub earlier: Access,
    pub later: Access,
    /// The later one's.
    pub site: &'static AccessSite,
    pub subscripts: Subscripts,
    pub is_shared: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Harmless,
    Fault,
    /// A write that leaves the value as it was harms no one.
    FaultIfChanged,
    /// Code looks at a value before an atomic operation on it. This is the site of that read.
    FaultUnlessPeek(u16),
}

/// Of two accesses of one launch.
pub fn judge(order: &BlockOrder, earlier: Access, later: Access, is_shared: bool) -> Verdict {
    use Manner::{Atomic, Fenced, Plain, Volatile};

    let manners = [earlier, later].map(|it| it.record.manner());
    let is_in_step =
        manners.contains(&Volatile) && order.is_of_same_warp(earlier.record, later.record.thread());
    match manners {
        _ if is_in_step => Verdict::Harmless,
        // Warps do not keep in step with one another.
        [Volatile, Volatile] if !is_shared => Verdict::Harmless,
        [Atomic, Atomic | Volatile | Fenced]
        | [Volatile | Fenced, Atomic]
        | [Volatile, Fenced]
        | [Fenced, Volatile] => Verdict::Harmless,
        [Plain, Atomic] if !earlier.is_write => Verdict::FaultUnlessPeek(earlier.record.site()),
        [Atomic, Plain] if !later.is_write => Verdict::FaultUnlessPeek(later.record.site()),
        [Atomic, _] | [_, Atomic] => Verdict::Fault,
        _ if later.is_write => Verdict::FaultIfChanged,
        _ => Verdict::Fault,
    }
}

/// What the blocks of a launch share.
#[derive(Default)]
pub struct Races {
    pub order: GridOrder,
    pub block_size: [u32; 3],
    /// By the site of the read.
    pub doubts: FxHashMap<u16, Conflict>,
    pub peeks: FxHashSet<u16>,
    /// The pairs of sites that have been reported, for a run that goes on.
    pub reported: FxHashSet<[u16; 2]>,
}

impl Races {
    pub fn report_doubts(&mut self, tracker: &Tracker) {
        let mut doubts = Vec::from_iter(std::mem::take(&mut self.doubts));
        doubts.sort_by_key(|&(site, _)| site);
        doubts.retain(|(site, _)| !self.peeks.contains(site));
        doubts.iter().for_each(|(_, conflict)| self.report(tracker, conflict));
    }

    pub fn report(
        &mut self,
        tracker: &Tracker,
        &Conflict { earlier, later, site, subscripts, is_shared }: &Conflict,
    ) {
        self.reported.insert([earlier, later].map(|it| it.record.site()));
        let (running, mut lines) =
            (tracker.running(), [earlier, later].map(|it| tracker.line_of(it.record)));
        lines.sort();
        let thread = |record: Record| {
            format!(
                "block {}, thread {}",
                Index(self.order.block_at(record.time())),
                Index(index_of(record.thread() as u64, self.block_size))
            )
        };
        let (action, element) =
            (places::action(later.is_write), places::of_element(Some(site), Some(&subscripts)));
        let own = format!(
            "a {action}{element} by {}, {}\n    at {}",
            running.operation,
            thread(later.record),
            Line(&site.place)
        );
        if let Some(by) =
            tracker.order.unordered_at(earlier.record.time(), &running.operation.clock)
        {
            return findings::report(
                Fault::Waits,
                lines.concat(),
                by.operation.remedy(STREAM_REMEDY),
                || {
                    format!(
                        "missing wait: two streams use the same memory, in no order\n  {own}\n  {}",
                        tracker.describe(earlier.record, earlier.is_write, by)
                    )
                },
            );
        }
        let blocks = [earlier, later].map(|it| self.order.block_at(it.record.time()));
        let remedy = match (
            earlier.is_write && later.is_write || lines[0] == lines[1],
            blocks[0] == blocks[1],
        ) {
            (false, true) => "call syncthreads() between the two, or syncwarp(mask) within a warp",
            (false, false) if is_shared => "call syncthreads(cluster) between the two",
            (false, false) => "blocks have no order, so make the later access in another launch",
            (true, _) => {
                "write to another array than is read, give each thread its own element, or use an atomic function"
            }
        };
        findings::report(Fault::Races, lines.concat(), remedy, || {
            let (other, memory) =
                (tracker.site(earlier.record), if is_shared { "shared" } else { "device" });
            format!(
                "race: two threads use the same {memory} memory, in no order\n  {own}\n  a {}{} by {}\n    at {}",
                places::action(earlier.is_write),
                places::of_element(other, None),
                thread(earlier.record),
                Line(other.map_or(std::ptr::null(), |it| &it.place))
            )
        });
    }
}
