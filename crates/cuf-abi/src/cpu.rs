//! The image that the CPU device loads.
//!
//! An image is an ELF shared object. It exports one symbol, [`IMAGE_SYMBOL`], so that nothing in
//! it can bind to the host's shadows of its variables. It has no Fortran runtime of its own, since
//! a second one would reorder output: it calls the host through [`Import`]s. The host program
//! offers each by calling [`PROVIDE_FUNCTION`] before it registers the image.

use std::ffi::{c_char, c_void};

/// Names an [`Image`].
pub const IMAGE_SYMBOL: &str = "cufkit_image";

pub const IMAGE_VERSION: u64 = 1;

/// `void (const char *name, void *address)`
pub const PROVIDE_FUNCTION: &str = "cufkitCpuProvide";

/// The bytes that are registered start with this, then the size of the shared object as a
/// little-endian `u64`, then the shared object. CUDA's interface passes no length.
pub const CONTAINER_MAGIC: [u8; 8] = *b"CUFKCPU1";

#[repr(C)]
pub struct Image {
    pub version: u64,
    pub kernels: Table<Kernel>,
    pub variables: Table<Variable>,
    pub imports: Table<Import>,
}

#[repr(C)]
pub struct Table<T> {
    pub entries: *const T,
    pub length: u64,
}

/// The address of each argument of a launch.
pub type Arguments = *const *const c_void;

#[repr(C)]
pub struct Kernel {
    pub name: *const c_char,
    /// Runs all the threads of a block. Null for a kernel whose threads wait for one another.
    pub run_block: Option<unsafe extern "C" fn(*const Block, Arguments)>,
    /// Runs one thread, which may call `cufkitCpuBarrier` and `cufkitCpuExchange`.
    pub run_thread: unsafe extern "C" fn(*const Thread, Arguments),
    /// Shared variables of a fixed size are thread-local in the image, so all the threads of a
    /// block must run on one system thread, and that must run one block at a time.
    pub static_shared_bytes: u64,
    /// From `launch_bounds`; zero if there are none.
    pub max_threads: u64,
}

#[repr(C)]
pub struct Variable {
    pub name: *const c_char,
    pub address: *mut c_void,
    pub size: u64,
}

/// A host function that the image calls.
#[repr(C)]
pub struct Import {
    pub name: *const c_char,
    /// Where the loader stores its address.
    pub slot: *mut *const c_void,
}

/// Indices count from 0, `x` first.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Block {
    pub index: [u32; 3],
    pub size: [u32; 3],
    pub grid: [u32; 3],
    /// Aligned to 16 bytes.
    pub dynamic_shared: *mut c_void,
}

/// The image hands this same address back when the thread waits.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Thread {
    pub block: *const Block,
    pub index: [u32; 3],
}

/// The result of `Votes cufkitCpuBarrier(const Thread *, bool vote)`, which waits for every thread
/// of the block that has not finished.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Votes {
    pub arrived: u32,
    pub in_favour: u32,
}

/// `u32 cufkitCpuExchange(const Thread *, u32 mask, u64 value, u64 values[WARP_SIZE])` waits for
/// the unfinished lanes of the thread's warp that `mask` names. It stores the value that each
/// brought, and answers the mask of those that came.
pub const WARP_SIZE: usize = 32;
