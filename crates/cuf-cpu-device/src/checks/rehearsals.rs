//! Judges at once all that a tile of threads is about to do. If it is plainly harmless, it is recorded
//! and they run with no checks. Anything else is left to the checks of each access, which report.

use std::ops::Range;

use cuf_abi::cpu::{AccessSite, Manner, Sweep};
use fearless_simd::{Level, Simd, dispatch};

use super::scans::{self, Times};
use super::shadow::Record;
use super::sweeps::{Lattice, Tile};
use super::threads::{Watch, with_watch};
use super::tracked::Tracked;

/// See [`Sweep::site`].
pub type Visit = (Option<&'static AccessSite>, Lattice);

/// A refusal may leave some records. They do no harm, since these threads will make those accesses,
/// and none of them writes where another of them goes.
#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitCpuCheckSweeps(
    sweeps: *const Sweep,
    count: usize,
    first_thread: usize,
    size: &[usize; 2],
) -> bool {
    let judge = |watch: &mut Watch| {
        watch.judge_suspect();
        let (tile, mut visits) = (
            Tile { size: *size, width: watch.block.size[0] as usize },
            std::mem::take(&mut watch.visits),
        );
        visits.clear();
        // SAFETY: the image has filled in so many.
        for sweep in unsafe { std::slice::from_raw_parts(sweeps, count) } {
            // SAFETY: the site is the image's.
            let (site, lattice) = (unsafe { sweep.site.as_ref() }, Lattice::new(sweep, tile)?);
            site.is_none_or(|site| is_admitted(watch, site, &lattice)).then_some(())?;
            visits.push((site, lattice));
        }
        let is_harmless = !may_race(&visits)
            && dispatch!(Level::new(), simd => scan(simd, watch, &visits, first_thread));
        watch.visits = visits;
        is_harmless.then_some(())
    };
    with_watch(judge).flatten().is_some()
}

/// Whether it stays in the storage that the site was last let into, whole cells at a time.
fn is_admitted(watch: &Watch, site: &AccessSite, lattice: &Lattice) -> bool {
    let (memo, Range { start, end }) = (&site.memo, &lattice.hull);
    let is_inside = memo.stamp == watch.stamp && memo.start <= *start && *end <= memo.end;
    // SAFETY: it was found under this stamp, and so is still there.
    let tracked = is_inside.then(|| unsafe { memo.storage.cast::<Tracked>().as_ref() }).flatten();
    tracked.is_some_and(|Tracked { shadow, .. }| {
        lattice.is_aligned(0, site.alignment.into())
            && lattice.is_aligned(shadow.extent.start, shadow.cell_bytes())
            && lattice.bytes & (shadow.cell_bytes() - 1) == 0
            && (!site.is_write || watch.writes_plainly(shadow))
    })
}

fn is_write(visit: &Visit) -> bool {
    visit.0.is_some_and(|site| site.is_write)
}

fn may_race(visits: &[Visit]) -> bool {
    let mut writes = visits.iter().filter(|it| is_write(it));
    writes.any(|write| visits.iter().any(|other| write.1.may_meet(&other.1)))
}

/// Answers whether nothing that is read is unset, and all earlier accesses come before. They are then recorded.
#[inline(always)]
fn scan<S: Simd>(simd: S, watch: &Watch, visits: &[Visit], first_thread: usize) -> bool {
    for visit in visits {
        // SAFETY: the places have been admitted, or are known to be there.
        if !is_write(visit) && unsafe { scans::has_mark(simd, &visit.1) } {
            return false;
        }
    }
    for (number, (site, lattice)) in visits.iter().enumerate() {
        let is_overwritten =
            || visits[number + 1..].iter().any(|later| is_write(later) && later.1 == *lattice);
        let Some(site) = site.filter(|_| !is_overwritten()) else { continue };
        // SAFETY: the site has been admitted.
        let tracked = unsafe { &mut *site.memo.storage.cast::<Tracked>() };
        tracked.touch(lattice.hull.clone(), site.is_write);
        let times = Times {
            now: Record::new(watch.tracker().time, site.memo.number, first_thread, Manner::Plain)
                .bits(),
            settled: Record::at(watch.settled_for(site)),
            launched: Record::at(watch.launched),
            before_last_barrier: Record::at(watch.order.start)
                ..Record::at(watch.order.last_barrier),
        };
        let is_recorded = match site.is_write {
            true => scans::record::<S, true>(simd, &mut tracked.shadow, lattice, &times),
            false => scans::record::<S, false>(simd, &mut tracked.shadow, lattice, &times),
        };
        if !is_recorded {
            return false;
        }
    }
    true
}
