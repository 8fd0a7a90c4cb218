//! Bulk copies and fills of strided data, wherever it lies.
//!
//! Only the elements themselves are read or written, never the gaps between them.

mod blocks;

use std::cmp::Reverse;
use std::ops::Range;
use std::ptr;

use self::blocks::{Step, copy_blocks, copy_bytes, simplify};
use crate::cuda::{self, CopyKind, MemoryType, PointerAttributes, Status, Stream};

/// A fill starts with this much from the host, which saves the smallest doublings.
const SEED_BYTES: usize = 64 << 10;

#[derive(Clone, Debug)]
pub struct Section {
    /// The first element in Fortran's order, which a negative stride puts above the others.
    pub base: *mut u8,
    pub element_bytes: usize,
    pub axes: Vec<Axis>,
}

#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub extent: usize,
    /// In bytes.
    pub stride: isize,
}

impl Section {
    /// The addresses of its contiguous parts. It is not empty.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let whole = self.ascending();
        let (base, (width, steps)) = (whole.base.addr(), simplify(&whole, &whole));
        (0..steps.iter().map(|step| step.extent).product()).map(move |number: usize| {
            let advance = |(start, rest): (usize, usize), step: &Step| {
                (start + rest % step.extent * step.to, rest / step.extent)
            };
            let (start, _) = steps.iter().fold((base, number), advance);
            start..start + width
        })
    }

    pub fn elements(&self) -> usize {
        self.axes.iter().map(|axis| axis.extent).product()
    }

    pub fn bytes(&self) -> usize {
        self.elements() * self.element_bytes
    }

    pub fn is_contiguous(&self) -> bool {
        let packed = self.packed_at(self.base);
        let mut pairs = self.axes.iter().zip(&packed.axes);
        self.bytes() == 0
            || pairs.all(|(own, packed)| own.extent == 1 || own.stride == packed.stride)
    }

    /// Assigns `source`, which may overlap this section.
    ///
    /// # Safety
    /// Both describe live storage, and have the same extents and element size.
    pub unsafe fn copy_from(&self, source: &Self) -> Result<(), Status> {
        if self.bytes() == 0 {
            return Ok(());
        }
        let (written, read) = (self.span(), source.span());
        let overlaps = written.start < read.end && read.start < written.end;
        let mut pairs = self.axes.iter().zip(&source.axes);
        let reverses =
            pairs.any(|(to, from)| to.extent > 1 && (to.stride < 0) != (from.stride < 0));
        // SAFETY: the caller's promise; a direct copy is made only where it is allowed.
        unsafe {
            if overlaps || reverses {
                self.scatter(source.gather()?)
            } else {
                copy_blocks(&self.ascending(), &source.ascending())
            }
        }
    }

    /// The elements in Fortran's order, on the host.
    ///
    /// # Safety
    /// The section describes live storage.
    pub unsafe fn gather(&self) -> Result<Vec<u8>, Status> {
        let mut packed = host_buffer(self.bytes())?;
        if !packed.is_empty() {
            // SAFETY: the buffer is new, and has the section's size.
            unsafe { copy_blocks(&self.packed_at(packed.as_mut_ptr()), &self.ascending())? };
            self.reverse_descending_axes(&mut packed);
        }
        Ok(packed)
    }

    /// The inverse of [`Self::gather`].
    ///
    /// # Safety
    /// The section describes live storage.
    pub unsafe fn scatter(&self, mut packed: Vec<u8>) -> Result<(), Status> {
        assert_eq!(packed.len(), self.bytes());
        if packed.is_empty() {
            return Ok(());
        }
        self.reverse_descending_axes(&mut packed);
        // SAFETY: the buffer is our own, and has the section's size.
        unsafe { copy_blocks(&self.ascending(), &self.packed_at(packed.as_mut_ptr())) }
    }

    /// Sets every element, by filling the first run and doubling what is filled along each axis.
    ///
    /// # Safety
    /// The section describes live storage.
    pub unsafe fn fill(&self, element: &[u8]) -> Result<(), Status> {
        assert_eq!(element.len(), self.element_bytes);
        if self.bytes() == 0 {
            return Ok(());
        }
        let whole = self.ascending();
        let (run, mut steps) = simplify(&whole, &whole);
        // SAFETY: the run is the start of the section.
        unsafe { fill_run(whole.base, run, element)? };

        steps.sort_by_key(|step| Reverse(step.extent));
        let mut filled = Self { base: whole.base, element_bytes: run, axes: Vec::new() };
        for Step { extent, to: stride, .. } in steps {
            let along = |extent| Axis { extent, stride: stride as isize };
            for (done, more) in doublings(1, extent) {
                let mut from = filled.clone();
                from.axes.push(along(more));
                let to = Self { base: from.base.wrapping_add(done * stride), ..from.clone() };
                // SAFETY: both are parts of the section, with no element in common.
                unsafe { copy_blocks(&to, &from)? };
            }
            filled.axes.push(along(extent));
        }
        Ok(())
    }

    fn packed_at(&self, base: *mut u8) -> Self {
        let axes = self.axes.iter().scan(self.element_bytes, |next, &Axis { extent, .. }| {
            let stride = *next as isize;
            *next *= extent;
            Some(Axis { extent, stride })
        });
        Self { base, element_bytes: self.element_bytes, axes: axes.collect() }
    }

    /// The same elements with no negative stride. The section is not empty.
    fn ascending(&self) -> Self {
        let mut ascending = self.clone();
        for axis in ascending.axes.iter_mut().filter(|axis| axis.stride < 0) {
            ascending.base =
                ascending.base.wrapping_offset(axis.stride * (axis.extent as isize - 1));
            axis.stride = -axis.stride;
        }
        ascending
    }

    /// The address of each element, in Fortran's order.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = *mut u8> {
        (0..self.elements()).map(|mut rest| {
            self.axes.iter().fold(self.base, |address, axis| {
                let position = rest % axis.extent;
                rest /= axis.extent;
                address.wrapping_offset(position as isize * axis.stride)
            })
        })
    }

    /// From the lowest address to past the highest. The section is not empty.
    pub fn span(&self) -> Range<usize> {
        let (mut start, mut end) = (self.base.addr(), self.base.addr() + self.element_bytes);
        for axis in &self.axes {
            let reach = axis.stride.unsigned_abs() * (axis.extent - 1);
            if axis.stride < 0 { start -= reach } else { end += reach }
        }
        start..end
    }

    /// Turns packed elements from the order of [`Self::ascending`] to Fortran's, or back.
    fn reverse_descending_axes(&self, packed: &mut [u8]) {
        let mut slice_bytes = self.element_bytes;
        for axis in &self.axes {
            if axis.stride < 0 {
                for line in packed.chunks_exact_mut(slice_bytes * axis.extent) {
                    line.reverse();
                    line.chunks_exact_mut(slice_bytes).for_each(<[u8]>::reverse);
                }
            }
            slice_bytes *= axis.extent;
        }
    }
}

/// # Safety
/// Both addresses lead to `bytes` of live storage. They may overlap.
pub unsafe fn move_bytes(to: *mut u8, from: *const u8, bytes: usize) -> Result<(), Status> {
    if bytes == 0 || ptr::eq(to, from) {
        return Ok(());
    }
    let run = |base| Section { base, element_bytes: bytes, axes: Vec::new() };
    // SAFETY: the caller's promise; bytes that overlap go by way of the host.
    unsafe {
        if to.addr().abs_diff(from.addr()) < bytes {
            run(to).scatter(run(from.cast_mut()).gather()?)
        } else {
            copy_bytes(to, from, bytes)
        }
    }
}

pub(crate) fn host_buffer(bytes: usize) -> Result<Vec<u8>, Status> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(bytes).map_err(|_| Status::MEMORY_ALLOCATION)?;
    buffer.resize(bytes, 0);
    Ok(buffer)
}

/// # Safety
/// `run` leads to `bytes` of live storage, a whole number of elements.
unsafe fn fill_run(run: *mut u8, bytes: usize, element: &[u8]) -> Result<(), Status> {
    if element.iter().all(|&byte| byte == element[0]) && is_device_memory(run) {
        // SAFETY: the caller's promise.
        return unsafe { cuda::cudaMemset(run.cast(), element[0].into(), bytes) }.result();
    }
    let seed = element.repeat(bytes.min(SEED_BYTES).div_ceil(element.len()));
    // SAFETY: the seed is no longer than the run, and each doubling stays inside the run.
    unsafe {
        copy_bytes(run, seed.as_ptr(), seed.len())?;
        doublings(seed.len(), bytes)
            .try_for_each(|(done, more)| copy_bytes(run.wrapping_add(done), run, more))
    }
}

/// Sets the first element byte by byte, since a copy could outlive `element`, and doubles that.
///
/// # Safety
/// `run` leads to `bytes` of live storage, a whole number of elements, and the stream exists.
pub(crate) unsafe fn queue_fill(
    run: *mut u8,
    bytes: usize,
    element: &[u8],
    stream: Stream,
) -> Result<(), Status> {
    let at = |offset| run.wrapping_add(offset).cast();
    // SAFETY: the first element and each doubling stay inside the run.
    unsafe {
        for (offset, &byte) in element.iter().enumerate().take(bytes) {
            cuda::cudaMemsetAsync(at(offset), byte.into(), 1, stream).result()?;
        }
        doublings(element.len(), bytes).try_for_each(|(done, more)| {
            cuda::cudaMemcpyAsync(at(done), at(0), more, CopyKind::DEFAULT, stream).result()
        })
    }
}

/// `cudaMemset` refuses host memory, and does not wait for memory that the host may read next.
pub(crate) fn is_device_memory(address: *const u8) -> bool {
    memory_type(address) == MemoryType::DEVICE
}

/// Where CUDA cannot say, as with no GPU, all memory is the host's.
pub(crate) fn memory_type(address: *const u8) -> MemoryType {
    let mut attributes = PointerAttributes::default();
    let asked =
        cuda::quietly(|| cuda::cudaPointerGetAttributes(Some(&mut attributes), address.cast()));
    asked.map_or(MemoryType::UNREGISTERED, |()| attributes.memory_type)
}

/// How much is done, and how much more to copy from the start, at each step from `first` to `total`.
pub(crate) fn doublings(first: usize, total: usize) -> impl Iterator<Item = (usize, usize)> {
    std::iter::successors(Some(first), |done| done.checked_mul(2))
        .take_while(move |&done| done < total)
        .map(move |done| (done, done.min(total - done)))
}
