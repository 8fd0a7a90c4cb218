//! Copies a section in as few calls of CUDA as its strides allow. A call takes microseconds on a GPU.
//!
//! Each moves a block: the longest contiguous run, times one or two of the remaining axes.

use std::ptr::null_mut;

use super::Section;
use crate::cuda::{self, Copy3D, CopyKind, Extent, PitchedPointer, Status};

/// An axis of a copy, with its stride on each side.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub extent: usize,
    pub to: usize,
    pub from: usize,
}

/// The bytes that are contiguous on both sides, and the fewest axes that repeat them.
pub(super) fn simplify(to: &Section, from: &Section) -> (usize, Vec<Step>) {
    let (mut run, mut steps) = (to.element_bytes, Vec::<Step>::new());
    for (to, from) in to.axes.iter().zip(&from.axes).filter(|(to, _)| to.extent > 1) {
        let step = Step { extent: to.extent, to: to.stride as usize, from: from.stride as usize };
        match steps.last_mut() {
            None if (step.to, step.from) == (run, run) => run *= step.extent,
            Some(last)
                if (step.to, step.from) == (last.to * last.extent, last.from * last.extent) =>
            {
                last.extent *= step.extent;
            }
            _ => steps.push(step),
        }
    }
    (run, steps)
}

#[derive(Clone, Copy)]
enum Block {
    Run,
    Rows(Step),
    /// Of rows.
    Slices(Step, Step),
}

impl Block {
    /// Takes its axes out of `steps`.
    fn largest(width: usize, steps: &mut Vec<Step>) -> Self {
        let is_pitch = |stride| (width..=cuda::MAX_PITCH).contains(&stride);
        let are_rows = |it: Step| is_pitch(it.to) && is_pitch(it.from);
        // CUDA takes a slice to be a whole number of rows.
        let are_slices = |rows: Step, it: Step| {
            [(it.to, rows.to), (it.from, rows.from)]
                .into_iter()
                .all(|(slice, row)| slice.is_multiple_of(row) && slice / row >= rows.extent)
        };
        let rows = || (0..steps.len()).filter(|&rows| are_rows(steps[rows]));
        let choices = rows().flat_map(|rows| {
            let slices = (0..steps.len()).filter(|&it| are_slices(steps[rows], steps[it]));
            Vec::from_iter(slices.map(Some).chain([None]).map(|slices| (rows, slices)))
        });
        let count = |&(rows, slices): &(usize, Option<usize>)| {
            steps[rows].extent * slices.map_or(1, |it| steps[it].extent)
        };
        let Some((rows, slices)) = choices.max_by_key(count) else { return Self::Run };
        let block = match slices {
            Some(slices) => Self::Slices(steps[rows], steps[slices]),
            None => Self::Rows(steps[rows]),
        };
        let others = (0..steps.len()).filter(|&it| it != rows && Some(it) != slices);
        *steps = others.map(|it| steps[it]).collect();
        block
    }

    /// # Safety
    /// Both addresses lead to such a block of live storage, and the two do not overlap.
    unsafe fn copy(self, to: *mut u8, from: *mut u8, width: usize) -> Result<(), Status> {
        let kind = CopyKind::DEFAULT;
        let pitched = |address: *mut u8, pitch: usize, slice: usize| PitchedPointer {
            address: address.cast(),
            pitch,
            width,
            height: slice / pitch,
        };
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Run => copy_bytes(to, from, width),
                Self::Rows(Step { extent, to: to_pitch, from: from_pitch }) => {
                    let (to, from) = (to.cast(), from.cast());
                    cuda::cudaMemcpy2D(to, to_pitch, from, from_pitch, width, extent, kind).result()
                }
                Self::Slices(rows, slices) => cuda::cudaMemcpy3D(&Copy3D {
                    from_array: null_mut(),
                    from_start: [0; 3],
                    from: pitched(from, rows.from, slices.from),
                    to_array: null_mut(),
                    to_start: [0; 3],
                    to: pitched(to, rows.to, slices.to),
                    extent: Extent { width, height: rows.extent, depth: slices.extent },
                    kind,
                })
                .result(),
            }
        }
    }
}

/// # Safety
/// The sections are live, ascending, not empty, of one shape, and have no element in common.
pub(super) unsafe fn copy_blocks(to: &Section, from: &Section) -> Result<(), Status> {
    let (width, mut steps) = simplify(to, from);
    let block = Block::largest(width, &mut steps);
    for number in 0..steps.iter().map(|step| step.extent).product() {
        let (mut to, mut from, mut rest) = (to.base, from.base, number);
        for step in &steps {
            to = to.wrapping_add(rest % step.extent * step.to);
            from = from.wrapping_add(rest % step.extent * step.from);
            rest /= step.extent;
        }
        // SAFETY: the block is part of both sections.
        unsafe { block.copy(to, from, width)? };
    }
    Ok(())
}

/// # Safety
/// Both addresses lead to `bytes` of live storage, and do not overlap.
pub(super) unsafe fn copy_bytes(to: *mut u8, from: *const u8, bytes: usize) -> Result<(), Status> {
    // SAFETY: the caller's promise.
    unsafe { cuda::cudaMemcpy(to.cast(), from.cast(), bytes, CopyKind::DEFAULT) }.result()
}
