//! Bulk copies and fills, against the same done element by element.

use std::ptr::null_mut;

use cuf_cpu_device::api::{cudaFree, cudaMalloc};
use cuf_runtime::section::{Axis, Section};
use proptest::collection::vec;
use proptest::prelude::*;

/// Sections are cut from a device array of this extent in each of three dimensions.
const SIDE: usize = 12;

/// An extent, then a step and a margin for the target and for the source.
type Cut = (usize, [(isize, usize); 2]);

fn cuts() -> impl Strategy<Value = Vec<Cut>> {
    let side = (prop::sample::select(vec![1, 1, 2, -1, -2]), 0..2usize);
    let whole = Just((SIDE, [(1, 0); 2]));
    vec(prop_oneof![3 => (0..6usize, [side.clone(), side]), 1 => whole], 0..=3)
}

fn section(array: *mut u8, element_bytes: usize, cuts: &[Cut], side: usize) -> Section {
    let mut section = Section { base: array, element_bytes, axes: Vec::new() };
    for (rank, &(extent, sides)) in cuts.iter().enumerate() {
        let ((step, margin), stride) = (sides[side], element_bytes * SIDE.pow(rank as u32));
        let first = if step > 0 { margin } else { SIDE - 1 - margin };
        section.base = section.base.wrapping_add(first * stride);
        section.axes.push(Axis { extent, stride: step * stride as isize });
    }
    section
}

fn offsets(section: &Section, array: *mut u8) -> Vec<usize> {
    section.axes.iter().fold(vec![section.base.addr() - array.addr()], |inner, axis| {
        let shifted =
            |index| inner.iter().map(move |at| at.wrapping_add_signed(index * axis.stride));
        (0..axis.extent as isize).flat_map(shifted).collect()
    })
}

/// Gives `check` a device array and a copy of what it holds, then compares the two.
fn with_array(bytes: usize, check: impl FnOnce(*mut u8, &mut [u8])) {
    let (mut array, mut expected) =
        (null_mut(), Vec::from_iter((0..bytes).map(|at| (at % 251) as u8)));
    cudaMalloc(Some(&mut array), bytes).result().unwrap();
    // SAFETY: the host can reach the CPU device's memory.
    unsafe {
        expected.as_ptr().copy_to(array.cast(), bytes);
        check(array.cast(), &mut expected);
        assert!(std::slice::from_raw_parts(array.cast::<u8>(), bytes) == expected);
        cudaFree(array).result().unwrap();
    }
}

proptest! {
    #[test]
    fn a_copy_reads_all_before_it_writes(cuts in cuts(), bytes in 1..9usize, is_apart: bool) {
        let half = bytes * SIDE.pow(3);
        with_array(2 * half, |array, expected| {
            let to = section(array, bytes, &cuts, 0);
            let from = section(array.wrapping_add(if is_apart { half } else { 0 }), bytes, &cuts, 1);
            let before = expected.to_vec();
            for (to, from) in offsets(&to, array).into_iter().zip(offsets(&from, array)) {
                expected[to..][..bytes].copy_from_slice(&before[from..][..bytes]);
            }
            // SAFETY: both lie in the array.
            unsafe { to.copy_from(&from) }.unwrap();
        });
    }

    #[test]
    fn a_fill_leaves_the_gaps(cuts in cuts(), element in prop_oneof![vec(0..2u8, 1..4), vec(0..9u8, 99)]) {
        with_array(element.len() * SIDE.pow(3), |array, expected| {
            let to = section(array, element.len(), &cuts, 0);
            for at in offsets(&to, array) {
                expected[at..][..element.len()].copy_from_slice(&element);
            }
            // SAFETY: the section lies in the array.
            unsafe { to.fill(&element) }.unwrap();
        });
    }
}
