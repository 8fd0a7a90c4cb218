//! The places that one site visits for a tile of threads, which lie on a lattice.

use std::ops::Range;

use cuf_abi::cpu::Sweep;

/// So many places, each so many bytes after the last.
#[derive(Clone, Copy, PartialEq)]
struct Axis {
    count: usize,
    /// Zero if there is only one place.
    stride: isize,
    /// How the number of the thread changes along it.
    thread_step: usize,
}

impl Axis {
    #[inline]
    fn new(count: usize, stride: isize, thread_step: usize) -> Self {
        Self { count, stride: if count > 1 { stride } else { 0 }, thread_step }
    }

    /// What these bytes cover as they move along it.
    #[inline]
    fn spread(self, Range { start, end }: Range<usize>) -> Option<Range<usize>> {
        let reach = self.stride.checked_mul(self.count as isize - 1)?;
        Some(start.checked_add_signed(reach.min(0))?..end.checked_add_signed(reach.max(0))?)
    }
}

/// Some threads of each of some rows of a block.
#[derive(Clone, Copy)]
pub struct Tile {
    pub size: [usize; 2],
    /// Of the block.
    pub width: usize,
}

#[derive(PartialEq)]
pub struct Lattice {
    start: usize,
    pub bytes: usize,
    threads: [Axis; 2],
    repeats: Axis,
    /// Around all the places of the first thread, and of every thread.
    own: Range<usize>,
    pub hull: Range<usize>,
}

/// Places on a line, in rising order.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: usize,
    pub count: usize,
    pub stride: usize,
    /// That of the first place, counting from the tile's first, and how it changes from each to the next.
    pub thread: usize,
    pub thread_step: isize,
}

impl Lattice {
    /// `None` if it runs off the end of all addresses.
    #[inline]
    pub fn new(
        &Sweep { start, bytes, strides, step, repeats, .. }: &Sweep,
        tile: Tile,
    ) -> Option<Self> {
        let threads = [
            Axis::new(tile.size[0], strides[0], 1),
            Axis::new(tile.size[1], strides[1], tile.width),
        ];
        let repeats = Axis::new(repeats, step, 0);
        let own = repeats.spread(start..start.checked_add(bytes)?)?;
        let hull = threads[1].spread(threads[0].spread(own.clone())?)?;
        Some(Self { start, bytes, threads, repeats, own, hull })
    }

    /// Whether each place is a multiple of this power of two from `origin`.
    #[inline]
    pub fn is_aligned(&self, origin: usize, alignment: usize) -> bool {
        let strides = self.threads[0].stride | self.threads[1].stride | self.repeats.stride;
        (self.start.wrapping_sub(origin) | strides as usize) & (alignment - 1) == 0
    }

    /// False only if no byte is one thread's here and another's there. Both are for the same tile.
    #[inline]
    pub fn may_meet(&self, other: &Self) -> bool {
        self.hull.start < other.hull.end
            && other.hull.start < self.hull.end
            && !self.has_owners_with(other)
    }

    /// Whether an address tells its thread, as a number tells its digits: each axis steps over all the finer ones.
    fn has_owners_with(&self, other: &Self) -> bool {
        let bytes = self.bytes.max(other.bytes);
        let steps = [self, other].map(|it| it.repeats.stride.unsigned_abs());
        let own_stride = steps.into_iter().fold(self.start.abs_diff(other.start), common_divisor);
        let own_reach =
            self.own.end.max(other.own.end) - self.own.start.min(other.own.start) - bytes;
        let of_threads = |Axis { count, stride, .. }| {
            (stride.unsigned_abs(), stride.unsigned_abs() * (count - 1), count > 1)
        };
        let axes = [
            (own_stride, own_reach, false),
            of_threads(self.threads[0]),
            of_threads(self.threads[1]),
        ];
        let steps_over = |axis: usize| {
            let (stride, reach, is_of_threads) = axes[axis];
            let finer = || {
                (0..axes.len()).filter(|&it| (axes[it].0, it) < (stride, axis)).map(|it| axes[it])
            };
            let may_hide_thread = is_of_threads || reach > 0 && finer().any(|it| it.2);
            !may_hide_thread || stride >= bytes + finer().map(|it| it.1).sum::<usize>()
        };
        self.threads == other.threads && (0..axes.len()).all(steps_over)
    }

    /// Of the threads that share a place along an axis, only the first is seen.
    #[inline(always)]
    pub fn each_run(&self, mut visit: impl FnMut(Run)) {
        let moving = |axis: Axis| if axis.stride == 0 { Axis { count: 1, ..axis } } else { axis };
        let [mut inner, mut middle, mut outer] =
            [moving(self.threads[0]), moving(self.threads[1]), moving(self.repeats)];
        // One that does not move comes last.
        let fineness = |axis: &Axis| axis.stride.unsigned_abs().wrapping_sub(1);
        for other in [&mut middle, &mut outer] {
            if fineness(other) < fineness(&inner) {
                std::mem::swap(other, &mut inner);
            }
        }
        let lowest = if inner.stride < 0 { inner.count - 1 } else { 0 };
        let stride = if inner.count > 1 { inner.stride.unsigned_abs() } else { self.bytes };
        for far in 0..outer.count {
            for near in 0..middle.count {
                let offset = inner.stride * lowest as isize
                    + middle.stride * near as isize
                    + outer.stride * far as isize;
                visit(Run {
                    start: self.start.wrapping_add_signed(offset),
                    count: inner.count,
                    stride,
                    thread: inner.thread_step * lowest
                        + middle.thread_step * near
                        + outer.thread_step * far,
                    thread_step: inner.thread_step as isize * inner.stride.signum(),
                });
            }
        }
    }
}

fn common_divisor(one: usize, other: usize) -> usize {
    if other == 0 { one } else { common_divisor(other, one % other) }
}
