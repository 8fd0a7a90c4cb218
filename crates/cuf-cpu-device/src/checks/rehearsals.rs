//! Judges at once all that a tile of threads is about to do. If it is plainly harmless, it is recorded
//! and they run with no checks. Anything else is left to the checks of each access, which report.

use cuf_abi::cpu::{Manner, Sweep};
use fearless_simd::{Level, Simd, dispatch};

use super::scans;
use super::shadow::Record;
use super::sweeps::{Lattice, Run, Tile};
use super::threads::{Visit, Watch, with_watch};
use super::tracked::Tracked;

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitCpuCheckSweeps(
    sweeps: *const Sweep,
    count: usize,
    first_thread: usize,
    size: &[usize; 2],
) -> bool {
    // SAFETY: the image has filled in so many.
    let sweeps = unsafe { std::slice::from_raw_parts(sweeps, count) };
    let judge = |watch: &mut Watch| {
        watch.judge_suspect();
        let tile = Tile { size: *size, width: watch.block.size[0] as usize };
        let mut visits = std::mem::take(&mut watch.visits);
        for sweep in sweeps {
            // SAFETY: the site is the image's.
            let Some(visit) = (unsafe { admit(watch, sweep, tile) }) else { break };
            visits.push(visit);
        }
        let is_harmless = visits.len() == count
            && !may_race(&visits)
            && dispatch!(Level::new(), simd => scan(simd, watch, &visits, tile, first_thread));
        visits.clear();
        watch.visits = visits;
        is_harmless
    };
    with_watch(judge).unwrap_or(false)
}

/// `None` unless it stays in storage that its site has been let into, whole cells at a time.
///
/// # Safety
/// The site is null or an image's.
#[inline]
unsafe fn admit(watch: &Watch, sweep: &Sweep, tile: Tile) -> Option<Visit> {
    let lattice = Lattice::new(sweep, tile)?;
    // SAFETY: the caller's promise.
    let Some(site) = (unsafe { sweep.site.as_ref() }) else {
        return Some(Visit { lattice, recorded: None });
    };
    // SAFETY: no memo changes or moves while a tile is judged, and its visits are dropped then.
    let memo = unsafe { &*std::ptr::from_ref(watch.recall(site, &lattice.hull)?) };
    // SAFETY: it was found under this stamp, and so is still there.
    let Tracked { shadow, .. } = unsafe { memo.storage.cast::<Tracked>().as_ref() }?;
    let is_usual = site.manner == Manner::Plain
        && lattice.is_aligned(0, site.alignment.into())
        && lattice.is_aligned(shadow.extent.start, shadow.cell_bytes())
        && lattice.bytes & (shadow.cell_bytes() - 1) == 0
        && (!site.is_write || watch.writes_plainly(shadow));
    is_usual.then_some(Visit { lattice, recorded: Some((site, memo)) })
}

fn is_write(visit: &Visit) -> bool {
    visit.recorded.is_some_and(|(site, _)| site.is_write)
}

fn may_race(visits: &[Visit]) -> bool {
    let mut writes = visits.iter().filter(|it| is_write(it));
    writes.any(|write| visits.iter().any(|other| write.lattice.may_meet(&other.lattice)))
}

/// Answers whether nothing that is read is unset, and all earlier accesses come before. They are then recorded.
#[inline(always)]
fn scan<S: Simd>(
    simd: S,
    watch: &Watch,
    visits: &[Visit],
    tile: Tile,
    first_thread: usize,
) -> bool {
    for visit in visits {
        // SAFETY: the places have been admitted, or are known to be there.
        if !is_write(visit) && unsafe { scans::has_mark(simd, &visit.lattice) } {
            return false;
        }
    }
    for (number, Visit { lattice, recorded }) in visits.iter().enumerate() {
        let is_overwritten = || {
            visits[number + 1..].iter().any(|later| is_write(later) && later.lattice == *lattice)
        };
        let Some((site, memo)) = recorded.filter(|_| !is_overwritten()) else { continue };
        // SAFETY: the visit has been admitted.
        let tracked = unsafe { &mut *memo.storage.cast::<Tracked>() };
        tracked.touch(lattice.hull.clone(), site.is_write);
        let times = watch.times(memo, first_thread);
        let is_recorded = match site.is_write {
            true => scans::record::<S, true>(simd, &mut tracked.shadow, lattice, &times),
            false => scans::record::<S, false>(simd, &mut tracked.shadow, lattice, &times),
        };
        if !is_recorded {
            take_back(watch, &visits[..=number], tile, first_thread);
            return false;
        }
    }
    true
}

/// Other threads may now run first, and must not meet accesses that have not been made. What those
/// replaced came before the whole block, and is replaced again before the block ends.
#[cold]
fn take_back(watch: &Watch, visits: &[Visit], tile: Tile, first_thread: usize) {
    let is_of_tile = |record: Record| {
        let place =
            record.thread().checked_sub(first_thread).map(|it| [it % tile.width, it / tile.width]);
        record.time() == watch.tracker().time
            && place.is_some_and(|[x, y]| x < tile.size[0] && y < tile.size[1])
    };
    for Visit { lattice, recorded } in visits {
        let Some((_, memo)) = recorded else { continue };
        // SAFETY: the visit has been admitted.
        let shadow = unsafe { &mut (*memo.storage.cast::<Tracked>()).shadow };
        lattice.each_run(|Run { start, count, stride, .. }| {
            for first in (0..count).map(|place| start + place * stride) {
                let cells = shadow.cells_over(&(first..first + lattice.bytes));
                let words = shadow.all_cells()[cells].as_flattened_mut().iter_mut();
                words
                    .filter(|word| is_of_tile(Record::from_bits(**word)))
                    .for_each(|word| *word = 0);
            }
        });
    }
}
