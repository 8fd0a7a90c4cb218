//! How iterations are spread over the grid.
//!
//! The innermost loop runs along `x`, the next along `y`, and all others together along `z`. Each
//! thread strides by the size of the grid, or takes an equal chunk, so any grid and block cover any
//! number of iterations. A grid that is not given [covers them](super::windows) with no stride.

use cuf_ir::dialect::arith::{Binary, Relation};
use cuf_ir::dialect::cuf::{KernelLoop, LoopRange};
use cuf_ir::dialect::fir::Convert;
use cuf_ir::{Builder, TypeKind, Value};

/// With a reduction, a `*` grid has at most this many blocks, each of which leaves one result.
/// They fill an H100 twice over. With a quarter of them, a sum of three loops takes a third longer there.
const MAX_REDUCING_BLOCKS: i64 = 4096;

/// Enough to keep many cores busy. It does not depend on the machine, so neither does a reduction's rounding.
const MAX_CHUNKS: i64 = 512;

/// Blocks of up to so many threads launch whatever registers the kernel takes.
const ALWAYS_FITTING_THREADS: i64 = 256;

pub(super) const AXES: usize = 3;

/// The block for `*`, when so many axes are in use.
pub(super) fn default_block(axes: usize) -> [i64; AXES] {
    if axes > 1 { [32, 4, 1] } else { [128, 1, 1] }
}

/// The most threads that a block can have, if the kernel must leave registers for them.
pub(super) fn thread_bound(nest: KernelLoop<'_>) -> Option<i64> {
    let (given, axes, most) =
        (nest.block_size(), nest.ranges().len().min(AXES), cuf_abi::cpu::MAX_BLOCK_THREADS.into());
    let size = |axis: usize| match given.get(axis).map(|size| size.as_constant()) {
        Some(Some(size @ 1..)) => size,
        Some(None) => most,
        None if !given.is_empty() => 1,
        _ => default_block(axes)[axis],
    };
    let threads = (0..axes).map(size).fold(1, i64::saturating_mul);
    (threads > ALWAYS_FITTING_THREADS).then_some(threads.min(most))
}

/// Whether the directive has `*` for the grid along each axis in use.
pub(super) fn has_free_grid(nest: KernelLoop<'_>) -> bool {
    let (given, axes) = (nest.grid(), nest.ranges().len().min(AXES));
    let is_free = |axis| {
        given.get(axis).and_then(|it: &Value<'_>| it.as_constant()).is_some_and(|it| it <= 0)
    };
    given.is_empty() || (0..axes).all(is_free)
}

/// Whether an axis has one loop, whose trips and whose stride over the grid both fit in an `i32`.
pub(super) fn is_short_axis(nest: KernelLoop<'_>, axis: usize) -> bool {
    let mut ranges = nest.ranges().into_iter().rev().skip(axis);
    let Some(LoopRange { first, last, step }) = ranges.next() else { return false };
    let is_positive = |bound: Value<'_>| bound.as_constant().is_some_and(|it| it > 0);
    let written = last.defined_by::<Convert>().and_then(|it| it.operands().next()).unwrap_or(last);
    has_free_grid(nest)
        && (axis + 1 < AXES || ranges.next().is_none())
        && is_positive(first)
        && is_positive(step)
        && written.ty().kind() == (TypeKind::Integer { bits: 32 })
}

/// The block's size along an axis, when so many are in use.
pub(super) fn block_size<'u>(
    b: &mut Builder<'_, 'u>,
    nest: KernelLoop<'u>,
    axes: usize,
    axis: usize,
) -> Value<'u> {
    let default = b.index(default_block(axes)[axis]);
    given_or(b, &nest.block_size(), axis, default)
}

/// The number of iterations of a loop, which may be zero.
pub(super) fn trip_count<'u>(
    b: &mut Builder<'_, 'u>,
    LoopRange { first, last, step }: LoopRange<'u>,
) -> Value<'u> {
    let span = b.binary(Binary::Subtract, last, first);
    let span = b.binary(Binary::Add, span, step);
    let count = b.binary(Binary::Divide, span, step);
    b.binary_with(Binary::Max, count, 0)
}

/// The number of iterations along each axis in use, `x` first. `trips` is outermost first.
pub(super) fn axis_counts<'u>(b: &mut Builder<'_, 'u>, trips: &[Value<'u>]) -> Vec<Value<'u>> {
    let mut counts: Vec<Value<'u>> = trips.iter().rev().copied().collect();
    if counts.len() > AXES {
        let outer = product(b, counts.split_off(2));
        counts.push(outer);
    }
    counts
}

/// From a position along each axis in use to the iteration of each loop, outermost first.
pub(super) fn iterations<'u>(
    b: &mut Builder<'_, 'u>,
    positions: &[Value<'u>],
    trips: &[Value<'u>],
) -> Vec<Value<'u>> {
    let mut inner_first = positions.to_vec();
    for &trip in trips.iter().skip(1).rev().skip(2) {
        let rest = inner_first.pop().expect("the z axis is in use");
        inner_first.extend([
            b.binary(Binary::Remainder, rest, trip),
            b.binary(Binary::Divide, rest, trip),
        ]);
    }
    inner_first.into_iter().rev().collect()
}

/// The number of a point among all points, `x` varying fastest.
pub(super) fn linear<'u>(
    b: &mut Builder<'_, 'u>,
    positions: &[Value<'u>],
    counts: &[Value<'u>],
) -> Value<'u> {
    let (&outermost, inner) = positions.split_last().expect("there is an axis");
    inner.iter().zip(counts).rev().fold(outermost, |outer, (&position, &count)| {
        let start = b.binary(Binary::Multiply, outer, count);
        b.binary(Binary::Add, start, position)
    })
}

pub(super) fn product<'u>(
    b: &mut Builder<'_, 'u>,
    factors: impl IntoIterator<Item = Value<'u>>,
) -> Value<'u> {
    factors
        .into_iter()
        .reduce(|product, factor| b.binary(Binary::Multiply, product, factor))
        .expect("there is a factor")
}

/// The sizes of a launch, as `index` values.
pub(super) struct Shape<'u> {
    pub grid: [Value<'u>; 3],
    pub block: [Value<'u>; 3],
}

impl<'u> Shape<'u> {
    /// The outer axes are cut first, so that the innermost loop stays long.
    pub(super) fn of_chunks(b: &mut Builder<'_, 'u>, counts: &[Value<'u>], least: i64) -> Self {
        let (one, total) = (b.index(1), product(b, counts.iter().copied()));
        let wanted = b.binary_with(Binary::Divide, total, least);
        let (mut left, mut grid) = (b.binary_with(Binary::Min, wanted, MAX_CHUNKS), [one; AXES]);
        for (axis, &count) in counts.iter().enumerate().rev() {
            let chunks = b.binary(Binary::Min, count, left);
            grid[axis] = b.binary(Binary::Max, chunks, one);
            left = b.binary(Binary::Divide, left, grid[axis]);
        }
        Self { grid, block: [one; AXES] }
    }

    /// An axis that no loop runs along has size 1 whatever was given, or iterations would repeat.
    pub(super) fn of_strides(
        b: &mut Builder<'_, 'u>,
        nest: KernelLoop<'u>,
        counts: &[Value<'u>],
        reduces: bool,
    ) -> Self {
        let one = b.index(1);
        let mut shape = Self { grid: [one; 3], block: [one; 3] };
        let mut blocks_left = reduces.then(|| b.index(MAX_REDUCING_BLOCKS));
        for (axis, &count) in counts.iter().enumerate() {
            let block = block_size(b, nest, counts.len(), axis);
            let needed = parts_needed(b, count, block);
            let limit = blocks_left.unwrap_or_else(|| b.index(most_blocks(axis)));
            let default = b.binary(Binary::Min, needed, limit);
            let grid = given_or(b, &nest.grid(), axis, default);
            blocks_left = blocks_left.map(|left| {
                let left = b.binary(Binary::Divide, left, grid);
                b.binary(Binary::Max, left, one)
            });
            (shape.grid[axis], shape.block[axis]) = (grid, block);
        }
        shape
    }
}

/// How many parts of this size hold `count`, which is not zero.
pub(super) fn parts_needed<'u>(
    b: &mut Builder<'_, 'u>,
    count: Value<'u>,
    size: Value<'u>,
) -> Value<'u> {
    let before_last = b.binary_with(Binary::Subtract, count, 1);
    let whole_parts = b.binary(Binary::Divide, before_last, size);
    b.binary_with(Binary::Add, whole_parts, 1)
}

/// A thread's place along an axis then fits in an `i32` whatever the block, which also suits HIP.
pub(super) fn most_blocks(axis: usize) -> i64 {
    cuf_abi::MAX_GRID[axis].min(i32::MAX as u32 / cuf_abi::cpu::MAX_BLOCK_THREADS).into()
}

/// An empty list is `*` for every axis; a short one is 1 for the axes that it leaves out.
fn given_or<'u>(
    b: &mut Builder<'_, 'u>,
    given: &[Value<'u>],
    axis: usize,
    default: Value<'u>,
) -> Value<'u> {
    let Some(&size) = given.get(axis) else {
        return if given.is_empty() { default } else { b.index(1) };
    };
    match size.as_constant() {
        Some(size @ 1..) => b.index(size),
        Some(_) => default,
        None => {
            let size = b.to_index(size);
            let is_given = b.compare_with(Relation::Greater, size, 0);
            b.select(is_given, size, default)
        }
    }
}
