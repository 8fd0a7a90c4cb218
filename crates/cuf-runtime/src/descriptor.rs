//! A private copy of one of Flang's descriptors.
//!
//! Working on copies is what lets both sides of an assignment be the same variable.

use std::ptr;

use cuf_abi::Allocator;
use cuf_abi::MAX_RANK;
use cuf_abi::runtime::types::{DescriptorHeader, Dimension};

use crate::section::{Axis, Section};
use crate::type_info::DerivedType;

const HAS_ADDENDUM: u8 = 1;
const ALLOCATOR_MASK: u8 = 0b1110;
const POINTER: u8 = 1;
const ALLOCATABLE: u8 = 2;

/// The address of the derived type, and one unused length parameter.
const ADDENDUM_BYTES: usize = 16;

#[repr(C)]
#[derive(Clone)]
pub struct Descriptor {
    pub header: DescriptorHeader,
    /// The addendum lies just past the last dimension in use.
    dimensions: [Dimension; MAX_RANK + 1],
}

// SAFETY: a copy is plain data; whoever follows its address answers for that.
unsafe impl Send for Descriptor {}

impl Section {
    /// `None` if it is empty, or if it `is_assigned` and may then get other storage.
    ///
    /// # Safety
    /// The descriptor is one that the host can read.
    pub unsafe fn in_place(descriptor: *const DescriptorHeader, is_assigned: bool) -> Option<Self> {
        // SAFETY: the caller's promise.
        let descriptor = unsafe { Descriptor::read(descriptor) };
        let stays = descriptor.is_allocated() && !(is_assigned && descriptor.is_allocatable());
        stays.then(|| descriptor.section()).filter(|it| it.bytes() > 0)
    }
}

impl Descriptor {
    /// # Safety
    /// `original` points at a descriptor that the host can read.
    pub unsafe fn read(original: *const DescriptorHeader) -> Self {
        // SAFETY: the caller's promise.
        let header = unsafe { *original };
        assert!(usize::from(header.rank) <= MAX_RANK, "a descriptor is corrupt");
        let mut copy = Self { header, dimensions: Default::default() };
        let bytes = copy.bytes();
        // SAFETY: the header gave the original's size, and a copy has room for any rank.
        unsafe { ptr::copy_nonoverlapping(original.cast::<u8>(), copy.as_raw().cast(), bytes) };
        copy
    }

    /// Stores everything but the addendum.
    ///
    /// # Safety
    /// `original` points at the descriptor that this is a copy of.
    pub unsafe fn write(&self, original: *mut DescriptorHeader) {
        let bytes = self.before_addendum();
        // SAFETY: the caller's promise; the rank is unchanged.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), original.cast(), bytes.len()) };
    }

    /// # Safety
    /// `target` has room for a descriptor of this type and rank.
    pub unsafe fn write_whole(&self, target: *mut DescriptorHeader) {
        // SAFETY: the caller's promise.
        unsafe {
            ptr::copy_nonoverlapping(ptr::from_ref(self).cast::<u8>(), target.cast(), self.bytes())
        };
    }

    pub fn as_raw(&mut self) -> *mut DescriptorHeader {
        ptr::from_mut(self).cast()
    }

    pub fn bytes(&self) -> usize {
        self.before_addendum().len() + if self.has_addendum() { ADDENDUM_BYTES } else { 0 }
    }

    pub fn before_addendum(&self) -> &[u8] {
        let bytes = size_of::<DescriptorHeader>() + size_of_val(self.dimensions());
        // SAFETY: neither the header nor a dimension has padding.
        unsafe { std::slice::from_raw_parts(ptr::from_ref(self).cast(), bytes) }
    }

    pub fn dimensions(&self) -> &[Dimension] {
        &self.dimensions[..self.header.rank.into()]
    }

    pub fn dimensions_mut(&mut self) -> &mut [Dimension] {
        &mut self.dimensions[..self.header.rank.into()]
    }

    pub fn extents(&self) -> impl Iterator<Item = usize> {
        self.dimensions().iter().map(|dimension| dimension.extent.max(0) as usize)
    }

    /// `None` if the size does not fit in an address.
    pub fn data_bytes(&self) -> Option<usize> {
        if self.extents().any(|extent| extent == 0) {
            return Some(0);
        }
        // A negative character length means an empty string.
        let element = (self.header.element_bytes as isize).max(0) as usize;
        self.extents().try_fold(element, usize::checked_mul)
    }

    pub fn section(&self) -> Section {
        let axes = self.extents().zip(self.dimensions());
        Section {
            base: self.header.base.cast(),
            element_bytes: self.header.element_bytes,
            axes: axes
                .map(|(extent, it)| Axis { extent, stride: it.byte_stride as isize })
                .collect(),
        }
    }

    pub fn is_scalar(&self) -> bool {
        self.header.rank == 0
    }

    pub fn is_allocated(&self) -> bool {
        !self.header.base.is_null()
    }

    pub fn is_allocatable(&self) -> bool {
        self.header.attribute == ALLOCATABLE
    }

    pub fn is_pointer(&self) -> bool {
        self.header.attribute == POINTER
    }

    /// One blank character, if the type is a character type.
    pub fn blank(&self) -> Option<&'static [u8]> {
        const BLANKS: (&[u8], &[u8]) = (&32u16.to_ne_bytes(), &32u32.to_ne_bytes());
        match self.header.type_code {
            40 => Some(b" "),
            43 => Some(BLANKS.0),
            44 => Some(BLANKS.1),
            _ => None,
        }
    }

    pub fn uses(&self, allocator: Allocator) -> bool {
        self.allocator() == allocator
    }

    pub fn allocator(&self) -> Allocator {
        let index = (self.header.extra & ALLOCATOR_MASK) >> 1;
        Allocator::of_index(index.into()).unwrap_or(Allocator::Malloc)
    }

    pub fn set_allocator(&mut self, allocator: Allocator) {
        self.header.extra = self.header.extra & !ALLOCATOR_MASK | (allocator as u8) << 1;
    }

    fn has_addendum(&self) -> bool {
        self.header.extra & HAS_ADDENDUM != 0
    }

    pub fn derived_type(&self) -> Option<&DerivedType> {
        let address = self.dimensions[usize::from(self.header.rank)].lower_bound as usize;
        let address = self.has_addendum().then(|| ptr::with_exposed_provenance(address))?;
        // SAFETY: an addendum starts with null or the address of a constant type description.
        unsafe { <*const DerivedType>::as_ref(address) }
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.derived_type().map(ptr::from_ref));
        self.header.type_code == other.header.type_code && own == others
    }

    /// For a polymorphic variable, which always has an addendum.
    pub fn take_type_of(&mut self, other: &Self) {
        let address = other.derived_type().map_or(0, |ty| ptr::from_ref(ty).expose_provenance());
        self.header.type_code = other.header.type_code;
        self.dimensions[usize::from(self.header.rank)].lower_bound = address as i64;
    }

    /// Lends the descriptor without its derived type, so that Flang's runtime, which would
    /// initialise and finalise components from the host, leaves the data alone.
    pub fn as_plain_bytes<T>(&mut self, action: impl FnOnce(*mut DescriptorHeader) -> T) -> T {
        let raw = self.as_raw();
        // SAFETY: this is a descriptor.
        unsafe { Self::with_type_hidden(raw, || action(raw)) }
    }

    /// As [`Self::as_plain_bytes`], for a descriptor where it lies.
    ///
    /// # Safety
    /// `original` points at a descriptor that the host can write.
    pub unsafe fn with_type_hidden<T>(
        original: *mut DescriptorHeader,
        action: impl FnOnce() -> T,
    ) -> T {
        // SAFETY: the caller's promise.
        unsafe {
            let extra = (*original).extra;
            (*original).extra &= !HAS_ADDENDUM;
            let result = action();
            (*original).extra = extra;
            result
        }
    }

    /// An unallocated allocatable of the same type and shape, with no gaps.
    pub fn packed(&self, allocator: Allocator) -> Self {
        let mut packed = self.clone();
        (packed.header.base, packed.header.attribute) = (ptr::null_mut(), ALLOCATABLE);
        packed.set_allocator(allocator);
        let mut byte_stride = self.header.element_bytes as i64;
        for dimension in packed.dimensions_mut() {
            *dimension = Dimension { byte_stride, ..*dimension };
            byte_stride *= dimension.extent;
        }
        packed
    }

    /// A scalar of the same type that lies at `base`.
    pub fn element_at(&self, base: *mut u8) -> Self {
        let header = DescriptorHeader { base: base.cast(), rank: 0, attribute: 0, ..self.header };
        let mut scalar = Self { header, dimensions: Default::default() };
        scalar.dimensions[0] = self.dimensions[usize::from(self.header.rank)];
        scalar
    }
}
