//! The part of Flang 22's ordinary runtime that this crate calls.

use std::ffi::{c_char, c_void};

use cuf_abi::runtime::types::{ConstDescriptor, Descriptor};

use crate::failure::Source;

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

/// The start of the state of an array constructor.
#[repr(C)]
pub struct ArrayConstructor {
    pub result: Descriptor,
    /// How many elements it has so far.
    pub length: usize,
}

unsafe extern "C" {
    /// The slots that [`cuf_abi::Allocator`] names. Flang's own setter refuses the first.
    #[link_name = "_ZN7Fortran7runtime17allocatorRegistryE"]
    pub static mut ALLOCATOR_REGISTRY: [AllocatorSlot; 5];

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
    pub fn _FortranAPushArrayConstructorValue(to: *mut ArrayConstructor, from: ConstDescriptor);
    /// Unlike a `flush` statement, it takes no lock.
    #[link_name = "_ZN7Fortran7runtime2io18FlushOutputOnCrashERKNS0_10TerminatorE"]
    pub fn flush_standard_units(at: &Source);
    /// What `_FortranAAssign` calls, but with a choice of how bytes are moved.
    #[link_name = "_ZN7Fortran7runtime6AssignERNS0_10DescriptorERKS1_RNS0_10TerminatorEiPFPvS7_PKvmE"]
    pub fn assign(
        to: Descriptor,
        from: ConstDescriptor,
        at: &mut Source,
        flags: i32,
        copy: CopyBytes,
    );
}
