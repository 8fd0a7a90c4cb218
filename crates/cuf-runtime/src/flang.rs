//! The part of Flang 22's ordinary runtime that this crate calls.

use std::ffi::{c_char, c_void};

use cuf_abi::runtime::types::{ConstDescriptor, Descriptor};

pub const STAT_OK: i32 = 0;
pub const STAT_OUT_OF_MEMORY: i32 = 19;

pub type Allocate = unsafe extern "C" fn(usize, *const i64) -> *mut c_void;
pub type Free = unsafe extern "C" fn(*mut c_void);
type CopyBytes = unsafe extern "C" fn(*mut c_void, *const c_void, usize) -> *mut c_void;

#[repr(C)]
pub struct AllocatorSlot {
    pub allocate: Allocate,
    pub free: Free,
}

/// Flang's description of a derived type, as its module `__fortran_type_info` lays it out.
#[repr(C)]
pub struct DerivedType {
    tables: [u64; 53],
    special_bindings: u32,
    has_parent: bool,
    pub needs_no_initialization: bool,
}

unsafe extern "C" {
    #[link_name = "_ZN7Fortran7runtime17allocatorRegistryE"]
    pub static mut ALLOCATOR_REGISTRY: c_void;

    #[link_name = "_ZN7Fortran7runtime17AllocatorRegistry8RegisterEiNS0_11Allocator_tE"]
    pub fn register_allocator(registry: *mut c_void, index: i32, slot: AllocatorSlot);

    pub fn _FortranAAllocatableAllocate(
        variable: Descriptor,
        stream: *const i64,
        has_stat: bool,
        message: ConstDescriptor,
        file: *const c_char,
        line: i32,
        copy: CopyBytes,
    ) -> i32;
    pub fn _FortranAPointerAllocate(
        variable: Descriptor,
        has_stat: bool,
        message: ConstDescriptor,
        file: *const c_char,
        line: i32,
        copy: CopyBytes,
    ) -> i32;
    pub fn _FortranAAllocatableDeallocate(
        variable: Descriptor,
        has_stat: bool,
        message: ConstDescriptor,
        file: *const c_char,
        line: i32,
    ) -> i32;
    pub fn _FortranAPointerDeallocate(
        variable: Descriptor,
        has_stat: bool,
        message: ConstDescriptor,
        file: *const c_char,
        line: i32,
    ) -> i32;
    pub fn _FortranAInitialize(variable: ConstDescriptor, file: *const c_char, line: i32);
    /// Copies allocatable components too, and finalises nothing.
    pub fn _FortranAAssignTemporary(
        to: Descriptor,
        from: ConstDescriptor,
        file: *const c_char,
        line: i32,
    );
    pub fn _FortranAReportFatalUserError(
        format: *const c_char,
        file: *const c_char,
        line: i32,
    ) -> !;
}
