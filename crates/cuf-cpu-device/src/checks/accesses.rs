//! What checked code calls before each access, which is recorded and compared with the last.

use std::ops::Range;
use std::ptr;

use cuf_abi::cpu::{AccessSite, Manner, Memo, Shortcut, Site, Subscripts, Thread, Times};

use super::findings;
use super::races::{self, Access, Conflict, Verdict};
use super::shadow::{READ, Record, Shadow, Time, WRITE};
use super::threads::{Position, Suspect, Turn, Watch, with_watch};
use super::tracked::Tracked;
use crate::settings::Fault;

/// The thread's record is the outermost thing on its stack.
#[inline]
fn is_on_stack(thread: &Thread, bytes: &Range<usize>) -> bool {
    let innermost = 0u8;
    ptr::from_ref(&innermost).addr() <= bytes.start && bytes.end <= ptr::from_ref(thread).addr()
}

/// Answers whether it wants the subscripts, by [`cufkitCpuDescribe`].
#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitCpuAccess(
    thread: &Thread,
    site: *mut AccessSite,
    start: usize,
    bytes: usize,
) -> bool {
    let access = start..start.saturating_add(bytes);
    if bytes == 0 {
        return false;
    }
    // SAFETY: the site is an image's, and blocks take turns.
    with_watch(|watch| unsafe { watch.access(thread, &mut *site, access) }).unwrap_or(false)
}

#[unsafe(no_mangle)]
extern "C" fn cufkitCpuDescribe(subscripts: &Subscripts) {
    with_watch(|watch| {
        let Some(suspect) = &mut watch.suspect else { return };
        suspect.conflict.subscripts = *subscripts;
        (suspect.verdict != Verdict::FaultIfChanged).then(|| watch.judge_suspect());
    });
}

/// What an earlier cufc's image calls. It is held only to the bounds of storage.
#[unsafe(no_mangle)]
extern "C" fn cufkitCpuCheckAccess(
    thread: &Thread,
    site: &Site,
    start: usize,
    bytes: usize,
    is_write: bool,
) {
    let access = start..start.saturating_add(bytes);
    if bytes > 0 && !is_on_stack(thread, &access) {
        with_watch(|watch| {
            watch.stand_at(thread, site);
            watch.locate(&access, is_write)
        });
    }
}

impl Watch {
    pub(super) fn stand_at(&mut self, thread: &Thread, site: &Site) {
        // The device library has no lines, but the call of it had one.
        self.running = Position {
            thread: thread.index,
            site: if site.file.is_null() { self.running.site } else { site },
        };
    }

    /// # Safety
    /// The site is an image's.
    #[inline]
    unsafe fn access(
        &mut self,
        thread: &Thread,
        site: &mut AccessSite,
        bytes: Range<usize>,
    ) -> bool {
        self.judge_suspect();
        match self
            .recall(site, &bytes)
            .filter(|_| bytes.start & (usize::from(site.alignment) - 1) == 0)
        {
            Some(&memo) => site.memo = memo,
            None => self.admit(thread, site, &bytes),
        }
        // SAFETY: it was found under this stamp, and so is still there.
        let Some(tracked) = (unsafe { site.memo.storage.cast::<Tracked>().as_mut() }) else {
            return false;
        };
        let number = self.number_of(thread.index);
        if site.manner != Manner::Plain {
            self.synchronise(site, number, bytes.start);
        }
        let now = Record::new(self.tracker().time, site.memo.number, number, site.manner);
        tracked.touch(bytes.clone(), site.is_write);
        let (layout, shadow) = (tracked.shadow.layout(), &mut tracked.shadow);
        for cell in shadow.cells(bytes.start, bytes.len()) {
            if !self.record_if_ordered(site, shadow, cell, now) {
                self.compare(site, shadow, cell, now, &bytes);
            }
        }
        site.shortcut.last = [bytes.start as u64, now.bits()];
        if self.suspect.is_some() || layout != shadow.layout() {
            self.shortcuts.close();
        } else if site.manner == Manner::Plain {
            self.open_shortcut(site, tracked, bytes.len());
        }
        self.suspect.is_some()
    }

    /// For a site that has just made a plain access of so many bytes.
    fn open_shortcut(&mut self, site: &mut AccessSite, tracked: &mut Tracked, bytes: usize) {
        let is_usual = !site.is_write || self.writes_plainly(&tracked.shadow);
        if !is_usual || bytes != tracked.shadow.cell_bytes() {
            return;
        }
        let (start, cells) =
            tracked.shadow.whole_cells(&tracked.known_to_be_touched(site.is_write));
        let (times, last) = (self.times(&site.memo, 0), site.shortcut.last);
        let shortcut =
            Shortcut { count: cells.len() as u64, cells: cells.as_mut_ptr(), start, times, last };
        self.shortcuts.open(&mut site.shortcut, shortcut);
    }

    /// Whether a write has no rivals but those in its cell, and cannot be a signal.
    #[inline]
    pub(super) fn writes_plainly(&self, shadow: &Shadow) -> bool {
        !self.has_fenced && !shadow.has_displaced_reads()
    }

    /// For a plain access by this thread, now.
    #[inline]
    pub(super) fn times(&self, memo: &Memo, thread: usize) -> Times {
        let time = self.tracker().time;
        let is_like_any_block = time == self.order.start && !memo.is_the_blocks_alone;
        Times {
            now: Record::new(time, memo.number, thread, Manner::Plain).bits(),
            settled: Record::at(self.settled_for(memo)),
            fresh: Record::at(if is_like_any_block { self.launched } else { time }),
            launched: Record::at(self.launched),
            block_start: Record::at(self.order.start),
            last_barrier: Record::at(self.order.last_barrier),
        }
    }

    /// Shared memory starts afresh with each block.
    #[inline]
    fn settled_for(&self, memo: &Memo) -> Time {
        if memo.is_the_blocks_alone { self.order.last_barrier } else { self.settled }
    }

    /// An atomic or volatile access.
    fn synchronise(&mut self, site: &AccessSite, thread: usize, address: usize) {
        let (tracker, (order, Turn { races, .. })) = (self.tracker(), self.parts());
        if site.manner == Manner::Atomic {
            let has_peeked = |doubt: &Conflict| {
                let read = if doubt.later.is_write { doubt.earlier } else { doubt.later };
                tracker
                    .site(read.record)
                    .is_some_and(|it| order.was_last_to_visit(it, address, thread))
            };
            races.peeks.extend(races.doubts.iter().filter(|it| has_peeked(it.1)).map(|it| *it.0));
        }
        if site.manner == Manner::Atomic || !site.is_write {
            let before = tracker.time;
            order.acquire(&races.order, thread, || tracker.tick());
            (tracker.time != before).then(|| self.shortcuts.close());
        }
    }

    /// Answers false, and does nothing, unless the cell's accesses plainly come before.
    #[inline(always)]
    fn record_if_ordered(
        &self,
        site: &AccessSite,
        shadow: &mut Shadow,
        cell: usize,
        now: Record,
    ) -> bool {
        let (old, settled) = (shadow.get(cell), self.settled_for(&site.memo));
        let is_before = |record: Record| {
            record.time() < settled || self.order.is_plainly_before(record, now.thread())
        };
        let may_have_met =
            || self.order.is_of_same_warp(old[READ], now.thread()) && old[READ].time() < now.time();
        match (site.is_write, is_before(old[WRITE]), is_before(old[READ])) {
            (false, true, true) => shadow.set_read(cell, now),
            // Of two readers with no order, the first is the one that a later write would race with.
            (false, true, false) if old[READ].time() >= self.launched && !may_have_met() => {}
            (true, true, true) if self.writes_plainly(shadow) => shadow.set_write(cell, now),
            _ => return false,
        }
        true
    }

    /// Makes an access that may have a rival.
    fn compare(
        &mut self,
        site: &AccessSite,
        shadow: &mut Shadow,
        cell: usize,
        mut now: Record,
        bytes: &Range<usize>,
    ) {
        let (tracker, is_shared, thread, settled) =
            (self.tracker(), site.memo.is_shared, now.thread(), self.settled);
        let is_alone = site.memo.is_the_blocks_alone;
        let (running, (order, Turn { races, .. })) = (tracker.running(), self.parts());
        if site.is_write && site.manner == Manner::Plain && order.has_fenced(&races.order, thread) {
            now = Record::new(now.time(), now.site(), thread, Manner::Fenced);
        }
        let later = Access { record: now, is_write: site.is_write };
        let judge = |(record, is_write): (Record, bool)| {
            let earlier = Access { record, is_write };
            let verdict = match record.time() {
                time if time < settled || is_alone && time < order.start => Verdict::Harmless,
                time if time < running.start => {
                    match tracker.order.unordered_at(time, &running.operation.clock) {
                        Some(_) if [record, now].iter().all(|it| it.manner() == Manner::Atomic) => {
                            Verdict::Harmless
                        }
                        rival => rival.map_or(Verdict::Harmless, |_| Verdict::Fault),
                    }
                }
                _ if order.is_before(&races.order, record, thread)
                    || !findings::is_sought(Fault::Races) =>
                {
                    Verdict::Harmless
                }
                _ => races::judge(order, earlier, later, is_shared),
            };
            let is_known = match verdict {
                Verdict::FaultUnlessPeek(site) => races.doubts.contains_key(&site),
                _ => {
                    verdict == Verdict::Harmless
                        || races.reported.contains(&[record.site(), now.site()])
                }
            };
            (!is_known).then_some((earlier, verdict))
        };
        let found = shadow.rivals(cell, site.is_write).find_map(judge);
        if let Some((earlier, Verdict::FaultUnlessPeek(peek))) = found
            && site.is_write
            && tracker
                .site(earlier.record)
                .is_some_and(|it| order.was_last_to_visit(it, bytes.start, thread))
        {
            races.peeks.insert(peek);
        }
        if let Some((earlier, verdict)) = found.filter(|_| self.suspect.is_none()) {
            // SAFETY: the bytes have been admitted, and the site is an image's.
            let (before, site) = unsafe {
                (
                    std::slice::from_raw_parts(bytes.start as *const u8, bytes.len()).into(),
                    &*ptr::from_ref(site),
                )
            };
            let conflict =
                Conflict { earlier, later, site, subscripts: Subscripts::default(), is_shared };
            self.suspect = Some(Suspect { conflict, verdict, address: bytes.start, before });
        }
        let read = shadow.get(cell)[READ];
        if site.is_write {
            shadow.set_write(cell, now);
        } else if read.time() < running.start {
            (!is_shared).then(|| tracker.spare_read(shadow, cell, read));
            shadow.set_read(cell, now);
        } else if let (order, Turn { races, .. }) = self.parts()
            && (order.is_before(&races.order, read, thread)
                || is_alone && read.time() < order.start)
        {
            shadow.set_read(cell, now);
        }
    }
}
