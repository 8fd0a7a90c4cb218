//! The Rust type of each [`Kind`](super::Kind), under the same name.

use std::ffi::{c_char, c_void};

pub type Bool = bool;
pub type I32 = i32;
pub type I64 = i64;
pub type Address = *mut c_void;
pub type Bytes = *const c_char;
pub type Handle = *mut *mut c_void;
pub type Descriptor = *mut DescriptorHeader;
pub type ConstDescriptor = *const DescriptorHeader;
pub type Stream = *const i64;
pub type Flag = *mut bool;
pub type SourceFile = *const c_char;
pub type SourceLine = i32;

/// The start of Flang's descriptor. A [`Dimension`] for each rank follows, then any addendum.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct DescriptorHeader {
    pub base: *mut c_void,
    pub element_bytes: usize,
    pub version: i32,
    pub rank: u8,
    pub type_code: i8,
    pub attribute: u8,
    /// Bit 0 says that there is an addendum; bits 1 to 3 hold the allocator's index.
    pub extra: u8,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Dimension {
    pub lower_bound: i64,
    pub extent: i64,
    pub byte_stride: i64,
}
