//! Goes over a lattice's values or cells, a vector at a time. All is inlined, so that it is compiled for
//! each kind of processor.

use cuf_abi::cpu::{RECORD_THREAD_SHIFT, RECORD_TIME_AND_THREAD, Times, UNSET};
use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16, u64x2, u64x8};

use super::shadow::{READ, Shadow, WRITE};
use super::sweeps::{Lattice, Run};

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
            let words = count * bytes / 4;
            if stride == bytes && words >= LANES {
                // The last vector may overlap the one before.
                for vector in 0..words.div_ceil(LANES) {
                    let first = (vector * LANES).min(words - LANES);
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

/// How many cells a vector holds, each as a write and a read.
const CELLS: usize = 4;

/// Records the accesses at the cells whose earlier ones plainly come before. Answers whether that is all.
/// `times` are for the tile's first thread.
#[inline(always)]
pub fn record<S: Simd, const IS_WRITE: bool>(
    simd: S,
    shadow: &mut Shadow,
    lattice: &Lattice,
    times: &Times,
) -> bool {
    let (origin, shift) = (shadow.extent.start, shadow.cell_bytes().trailing_zeros());
    let (cells, mut is_ordered) = (shadow.all_cells(), true);
    lattice.each_run(
        #[inline(always)]
        |Run { start, count, stride, thread, thread_step }| {
            let (first, stride) = ((start - origin) >> shift, stride >> shift);
            let step = (thread_step << RECORD_THREAD_SHIFT) as u64;
            let own = |place: usize| {
                (times.now + ((thread as u64) << RECORD_THREAD_SHIFT))
                    .wrapping_add(step.wrapping_mul(place as u64))
            };
            let mut single = 0;
            if stride == 1 {
                let (vectors, rest) = cells[first..first + count].as_chunks_mut::<CELLS>();
                let mut own = u64x8::from_fn(simd, |word| own(word / 2));
                for words in vectors.iter_mut().map(|it| it.as_flattened_mut()) {
                    if let Some(new) = update::<S, IS_WRITE>(
                        times,
                        u64x8::from_slice(simd, words),
                        own,
                        &mut is_ordered,
                    ) {
                        new.store_slice(words);
                    }
                    own += step.wrapping_mul(CELLS as u64);
                }
                single = count - rest.len();
            }
            for part in first..first + (lattice.bytes >> shift) {
                for place in single..count {
                    let cell = &mut cells[part + place * stride];
                    let (old, own) = (
                        u64x8::block_splat(u64x2::load_array(simd, *cell)),
                        u64x8::splat(simd, own(place)),
                    );
                    if let Some(new) = update::<S, IS_WRITE>(times, old, own, &mut is_ordered) {
                        *cell = [new[WRITE], new[READ]];
                    }
                }
            }
        },
    );
    is_ordered
}

/// `None` if the cells stay as they are. `own` has the access's record for each, twice.
#[inline(always)]
fn update<S: Simd, const IS_WRITE: bool>(
    times: &Times,
    old: u64x8<S>,
    own: u64x8<S>,
    is_ordered: &mut bool,
) -> Option<u64x8<S>> {
    let &Times { settled, fresh, launched, block_start, last_barrier, .. } = times;
    // A stencil reads most cells again. One comparison finds each write below `settled`, and each read from `fresh` up.
    let (simd, least, span) =
        (old.simd, cells_of(old.simd, 0, fresh), cells_of(old.simd, settled, u64::MAX - fresh));
    if !IS_WRITE && (old - least).simd_lt(span).all_true() {
        return None;
    }
    let mut is_earlier = old.simd_lt(settled);
    if !is_earlier.all_true() {
        // A rehearsed round has no fence and no meeting, so only barriers order its block's threads.
        is_earlier |= (old - block_start).simd_lt(last_barrier - block_start);
        let is_own = ((old ^ own) & RECORD_TIME_AND_THREAD).simd_eq(0);
        // Of two readers with no order, the first is the one that a later write would race with.
        let is_fellow =
            old.simd_ge(cells_of(simd, u64::MAX, if IS_WRITE { u64::MAX } else { launched }));
        if !(is_earlier | is_own | is_fellow).all_true() {
            *is_ordered = false;
            return None;
        }
    }
    let is_read = cells_of(simd, 0, 1).simd_eq(1);
    Some(if IS_WRITE {
        own & cells_of(simd, u64::MAX, 0)
    } else {
        (is_earlier & is_read).select(own, old)
    })
}

#[inline(always)]
fn cells_of<S: Simd>(simd: S, write: u64, read: u64) -> u64x8<S> {
    let mut cell = [0; 2];
    (cell[WRITE], cell[READ]) = (write, read);
    u64x8::block_splat(u64x2::load_array(simd, cell))
}
