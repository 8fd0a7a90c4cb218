//! Goes over a lattice's values or cells, a vector at a time. All is inlined, so that it is compiled for
//! each kind of processor.

use std::ops::Range;

use cuf_abi::cpu::{RECORD_THREAD_SHIFT, RECORD_TIME_AND_THREAD, UNSET};
use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, mask64x8, u32x16, u64x8};

use super::shadow::{READ, Shadow, WRITE};
use super::sweeps::{Lattice, Run};

/// Where each starts. The last may overlap the one before.
#[inline(always)]
fn vectors(count: usize, lanes: usize) -> impl Iterator<Item = usize> {
    (0..count.div_ceil(lanes)).map(move |vector| (vector * lanes).min(count.saturating_sub(lanes)))
}

/// Whether any value there may be unset.
///
/// # Safety
/// The places can be read.
#[inline(always)]
pub unsafe fn has_mark<S: Simd>(simd: S, lattice: &Lattice) -> bool {
    const LANES: usize = 16;
    let (bytes, mut is_found, mut found) = (lattice.bytes, false, mask32x16::splat(simd, false));
    lattice.each_run(
        #[inline(always)]
        |Run { start, count, stride, .. }| {
            if stride == bytes && count * bytes / 4 >= LANES {
                for first in vectors(count * bytes / 4, LANES) {
                    // SAFETY: these are in the run, which has no gaps.
                    let words =
                        unsafe { ((start + 4 * first) as *const [u32; LANES]).read_unaligned() };
                    found |= u32x16::load_array(simd, words).simd_eq(UNSET as u32);
                }
                return;
            }
            for word in 0..bytes / 4 {
                for place in 0..count {
                    // SAFETY: it is in one of the places.
                    is_found |= unsafe {
                        ((start + place * stride + 4 * word) as *const u32).read_unaligned()
                    } == UNSET as u32;
                }
            }
        },
    );
    is_found || found.any_true()
}

/// As records. A rehearsed round has no fence and no meeting, so only barriers order its block's threads.
pub struct Times {
    /// For the tile's first thread.
    pub now: u64,
    pub settled: u64,
    pub launched: u64,
    pub before_last_barrier: Range<u64>,
}

/// Records the accesses at the cells whose earlier ones plainly come before. Answers whether that is all.
#[inline(always)]
pub fn record<S: Simd, const IS_WRITE: bool>(
    simd: S,
    shadow: &mut Shadow,
    lattice: &Lattice,
    times: &Times,
) -> bool {
    const LANES: usize = 8;
    let (origin, shift) = (shadow.extent.start, shadow.cell_bytes().trailing_zeros());
    let (cells, mut is_ordered) = (shadow.all_cells(), mask64x8::splat(simd, true));
    let lanes = u64x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    lattice.each_run(
        #[inline(always)]
        |Run { start, count, stride, thread, thread_step }| {
            let (first, stride) = ((start - origin) >> shift, stride >> shift);
            let (own, step) = (
                times.now + ((thread as u64) << RECORD_THREAD_SHIFT),
                (thread_step << RECORD_THREAD_SHIFT) as u64,
            );
            let of_lanes = lanes.min(count as u64 - 1) * step + own;
            if stride == 1 && count >= LANES {
                let cells = cells[first..first + count].as_flattened_mut();
                for place in vectors(count, LANES) {
                    let (low, high) = cells[2 * place..][..2 * LANES].split_at_mut(LANES);
                    let old =
                        u64x8::from_slice(simd, low).deinterleave(u64x8::from_slice(simd, high));
                    let own = of_lanes + step.wrapping_mul(place as u64);
                    if let Some((writes, reads)) =
                        times.update::<S, IS_WRITE>(old, own, &mut is_ordered)
                    {
                        let new = writes.interleave(reads);
                        new.0.store_slice(low);
                        new.1.store_slice(high);
                    }
                }
                return;
            }
            for part in first..first + (lattice.bytes >> shift) {
                for place in vectors(count, LANES) {
                    let cell = |lane: usize| part + (place + lane).min(count - 1) * stride;
                    let old = (
                        u64x8::from_fn(simd, |it| cells[cell(it)][WRITE]),
                        u64x8::from_fn(simd, |it| cells[cell(it)][READ]),
                    );
                    let own = of_lanes + step.wrapping_mul(place as u64);
                    if let Some((writes, reads)) =
                        times.update::<S, IS_WRITE>(old, own, &mut is_ordered)
                    {
                        for lane in 0..LANES {
                            cells[cell(lane)] = [writes[lane], reads[lane]];
                        }
                    }
                }
            }
        },
    );
    is_ordered.all_true()
}

/// The writes of some cells, and their reads.
type Cells<S> = (u64x8<S>, u64x8<S>);

impl Times {
    #[inline(always)]
    fn is_earlier<S: Simd>(&self, records: u64x8<S>) -> mask64x8<S> {
        let Range { start, end } = self.before_last_barrier;
        records.simd_lt(self.settled) | (records - start).simd_lt(end - start)
    }

    #[inline(always)]
    fn is_before<S: Simd>(&self, records: u64x8<S>, own: u64x8<S>) -> mask64x8<S> {
        self.is_earlier(records) | ((records ^ own) & RECORD_TIME_AND_THREAD).simd_eq(0)
    }

    /// `None` if they stay as they are.
    #[inline(always)]
    fn update<S: Simd, const IS_WRITE: bool>(
        &self,
        (writes, reads): Cells<S>,
        own: u64x8<S>,
        all_ordered: &mut mask64x8<S>,
    ) -> Option<Cells<S>> {
        // Of two readers with no order, the first is the one that a later write would race with.
        let is_ordered = self.is_before(writes, own)
            & if IS_WRITE {
                self.is_before(reads, own)
            } else {
                reads.simd_lt(self.settled) | reads.simd_ge(self.launched)
            };
        *all_ordered &= is_ordered;
        if IS_WRITE {
            return Some((
                is_ordered.select(own, writes),
                is_ordered.select(u64x8::splat(own.simd, 0), reads),
            ));
        }
        let is_new = is_ordered & self.is_earlier(reads);
        if is_new.any_true() { Some((writes, is_new.select(own, reads))) } else { None }
    }
}
