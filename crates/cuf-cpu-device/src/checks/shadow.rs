//! For each piece of memory, the last write and a read since.

use std::ops::Range;

use cuf_abi::cpu::{Manner, RECORD_THREAD_SHIFT, RECORD_TIME_SHIFT};

use crate::pages;

/// Moves on at each piece of work, block, barrier and other point that orders accesses.
pub type Time = u64;

/// An access: its time, its site, its thread within the block and its manner, from the highest bits down.
/// All zeros is none, which comes before everything.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record(u64);

impl Record {
    pub fn new(time: Time, site: u16, thread: usize, manner: Manner) -> Self {
        Self(
            time << RECORD_TIME_SHIFT
                | u64::from(site) << 12
                | (thread as u64) << RECORD_THREAD_SHIFT
                | manner as u64,
        )
    }

    /// The bits of the least record of that time.
    #[inline]
    pub fn at(time: Time) -> u64 {
        time << RECORD_TIME_SHIFT
    }

    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    pub fn time(self) -> Time {
        self.0 >> RECORD_TIME_SHIFT
    }

    pub fn site(self) -> u16 {
        (self.0 >> 12) as u16
    }

    pub fn thread(self) -> usize {
        (self.0 >> RECORD_THREAD_SHIFT) as usize & 0x3ff
    }

    pub fn manner(self) -> Manner {
        [Manner::Plain, Manner::Volatile, Manner::Atomic, Manner::Fenced][self.0 as usize & 3]
    }
}

pub const WRITE: usize = 0;
pub const READ: usize = 1;

/// A cell is two words, at [`WRITE`] and [`READ`]. Zeroed words cost no memory until they are used.
#[derive(Default)]
pub struct Shadow {
    pub extent: Range<usize>,
    /// A cell stands for so many bytes, as a power of two: the most that divides every access so far.
    shift: u32,
    cells: Vec<[u64; 2]>,
    /// Reads that a later one in another stream took the place of, for each stream.
    displaced: Vec<(usize, Vec<u64>)>,
}

const WIDEST_SHIFT: u32 = 4;

impl Shadow {
    pub fn new(extent: Range<usize>) -> Self {
        Self { extent, ..Self::default() }
    }

    /// The cells of some bytes within the extent.
    #[inline]
    pub fn cells(&mut self, start: usize, bytes: usize) -> Range<usize> {
        let offset = start - self.extent.start;
        if (offset | bytes) & ((1 << self.shift) - 1) != 0 || self.cells.is_empty() {
            self.refine((offset | bytes).trailing_zeros().min(WIDEST_SHIFT));
        }
        offset >> self.shift..(offset + bytes) >> self.shift
    }

    /// Changes when the cells move, or when they are no longer all that a write must be compared with.
    pub fn layout(&self) -> [usize; 2] {
        [self.cells.len(), self.displaced.len()]
    }

    pub fn cell_bytes(&self) -> usize {
        1 << self.shift
    }

    #[inline]
    pub fn all_cells(&mut self) -> &mut [[u64; 2]] {
        &mut self.cells
    }

    /// The cells that stand for nothing but these bytes, and the address that the first stands for.
    pub fn whole_cells(&mut self, bytes: &Range<usize>) -> (usize, &mut [[u64; 2]]) {
        let first = (bytes.start - self.extent.start).div_ceil(self.cell_bytes());
        let end = first.max((bytes.end - self.extent.start) >> self.shift);
        (self.extent.start + (first << self.shift), &mut self.cells[first..end])
    }

    #[cold]
    fn refine(&mut self, shift: u32) {
        fn spread<T: Copy + Default + PartialEq>(
            old: &[T],
            mut new: Vec<T>,
            each: usize,
        ) -> Vec<T> {
            let used = new.chunks_mut(each).zip(old).filter(|(_, old)| **old != T::default());
            used.for_each(|(parts, old)| parts.fill(*old));
            new
        }
        let (count, each) =
            (self.extent.len().div_ceil(1 << shift), 1 << self.shift.saturating_sub(shift));
        let cells = vec![[0; 2]; count];
        let Range { start, end } = cells.as_ptr_range();
        pages::prefer_huge(start.addr()..end.addr());
        self.cells = spread(&self.cells, cells, each);
        self.displaced
            .iter_mut()
            .for_each(|(_, reads)| *reads = spread(reads, vec![0; count], each));
        self.shift = shift;
    }

    /// Those that stand for any of these bytes, which may reach beyond the extent.
    pub fn cells_over(&self, bytes: &Range<usize>) -> Range<usize> {
        let [start, end] = [bytes.start, bytes.end].map(|it| it.saturating_sub(self.extent.start));
        let end =
            if start < end { end.div_ceil(self.cell_bytes()).min(self.cells.len()) } else { 0 };
        (start >> self.shift).min(end)..end
    }

    pub fn address_of(&self, cell: usize) -> usize {
        self.extent.start + (cell << self.shift)
    }

    pub fn clear(&mut self, bytes: &Range<usize>) {
        let cells = self.cells_over(bytes);
        self.cells[cells].fill([0; 2]);
    }

    #[inline]
    pub fn get(&self, cell: usize) -> [Record; 2] {
        self.cells[cell].map(Record)
    }

    #[inline]
    pub fn set_read(&mut self, cell: usize, record: Record) {
        self.cells[cell][READ] = record.0;
    }

    /// Whatever follows the write follows the reads that came before it.
    #[inline]
    pub fn set_write(&mut self, cell: usize, record: Record) {
        self.cells[cell] = [record.0, 0];
    }

    pub fn displace_read(&mut self, cell: usize, stream: usize) {
        let known = self.displaced.iter().position(|it| it.0 == stream).unwrap_or_else(|| {
            self.displaced.push((stream, vec![0; self.cells.len()]));
            self.displaced.len() - 1
        });
        self.displaced[known].1[cell] = self.cells[cell][READ];
    }

    #[inline]
    pub fn has_displaced_reads(&self) -> bool {
        !self.displaced.is_empty()
    }

    /// What an access must come after, each with whether it is a write.
    pub fn rivals(&self, cell: usize, is_write: bool) -> impl Iterator<Item = (Record, bool)> {
        let reads = self
            .displaced
            .iter()
            .map(move |(_, reads)| reads[cell])
            .chain([self.cells[cell][READ]]);
        let reads = reads.filter(move |_| is_write).map(|read| (Record(read), false));
        [(Record(self.cells[cell][WRITE]), true)].into_iter().chain(reads)
    }
}
