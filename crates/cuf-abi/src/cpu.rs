//! The image that the CPU device loads.
//!
//! An image is an ELF shared object. It exports one symbol, [`IMAGE_SYMBOL`], so that nothing in
//! it can bind to the host's shadows of its variables. It has no Fortran runtime of its own, since
//! a second one would reorder output: it calls the host through [`Import`]s. The host program
//! offers each by calling [`PROVIDE_FUNCTION`] before it registers the image.

use std::ffi::{c_char, c_void};

use crate::runtime::{Entry, Kind};

/// Names an [`Image`].
pub const IMAGE_SYMBOL: &str = "cufkit_image";

/// A `-gpu=nordc` object holds an image, so a later runtime must go on loading each released version.
pub const IMAGE_VERSION: u64 = 3;
/// It has only the first part of a [`WholeImage`].
pub const FIRST_IMAGE_VERSION: u64 = 2;

pub const MAX_BLOCK_THREADS: u32 = 1024;
pub const MAX_BLOCKS_AT_ONCE: u32 = 1024;

/// `void (const char *name, void *address)`
pub const PROVIDE_FUNCTION: &str = "cufkitCpuProvide";

/// `void (void)`. A program built with `-gpu=check` calls it before it uses the device.
pub const ENABLE_CHECKS_FUNCTION: &str = "cufkitCpuEnableChecks";

/// A variable that is null, or else a `void (address, u64 bytes, HostUse)` that checked host code
/// calls before each access.
pub const HOST_HOOK: &str = "cufkitCpuHostHook";

#[repr(u32)]
#[derive(Clone, Copy)]
pub enum HostUse {
    Read,
    Write,
    /// The address is a descriptor's.
    ReadElements,
    WriteElements,
}

/// Checked code calls it, with the variable's name, at a read of a private scalar that has no value.
pub const CHECK_UNSET: Entry =
    Entry { name: "cufkitCpuCheckUnset", parameters: &[Kind::Bytes], result: None };

/// A managed variable has whole pages to itself, so that devices can share it.
///
/// In a checked image each registered or shared variable starts a page, and has at least this
/// much unused on each side.
pub const MARGIN_BYTES: usize = 16 << 10;
pub const PAGE_BYTES: usize = 4 << 10;

/// The bytes that are registered start with this, then the size of the shared object as a
/// little-endian `u64`, then the shared object. CUDA's interface passes no length.
pub const CONTAINER_MAGIC: [u8; 8] = *b"CUFKCPU1";

#[repr(C)]
pub struct Image {
    pub version: u64,
    pub kernels: Table<Kernel>,
    pub variables: Table<Variable>,
    pub imports: Table<Import>,
    /// Empty unless the image is checked. It lists all static data; a variable of `variables` has
    /// its label for a name, and the rest have an empty one.
    pub checked_data: Table<Variable>,
}

/// The whole of an image's table, from version 3.
#[repr(C)]
pub struct WholeImage {
    pub image: Image,
    /// For each kernel, the size of each parameter. A launch that runs later needs a copy of them.
    pub parameter_bytes: Table<Table<u64>>,
    /// Answers the calling system thread's copy of a variable that lies among its shared ones.
    pub locate_anchor: extern "C" fn() -> *mut c_void,
}

#[repr(C)]
pub struct Table<T> {
    pub entries: *const T,
    pub length: u64,
}

impl<T> Table<T> {
    pub const EMPTY: Self = Self { entries: std::ptr::null(), length: 0 };
}

/// The address of each argument of a launch.
pub type Arguments = *const *const c_void;

#[repr(C)]
pub struct Kernel {
    pub name: *const c_char,
    /// How messages name it.
    pub label: *const c_char,
    /// Is offered a number of blocks along `x`, up to [`MAX_BLOCKS_AT_ONCE`], and answers how many
    /// it ran; none if it cannot. Null for a kernel that has no thread loops.
    pub run_block: Option<unsafe extern "C" fn(*const Block, Arguments, u32) -> u32>,
    /// Runs one thread, which may call the [`MEETINGS`].
    pub run_thread: unsafe extern "C" fn(*const Thread, Arguments),
    /// Shared variables of a fixed size are thread-local in the image, so all the threads of a
    /// block must run on one system thread, and that must run one block at a time.
    pub static_shared_bytes: u64,
    /// Those variables, if the image is checked.
    pub checked_shared: Table<SharedVariable>,
    /// The size of the `constant` variables that it uses.
    pub constant_bytes: u64,
    /// From `launch_bounds`; zero if there are none.
    pub max_threads: u64,
    /// Whether it may call the [`MEETINGS`].
    pub waits: bool,
    /// Whether it may call [`GRID_BARRIER`], so that all its blocks must run at once.
    pub waits_for_grid: bool,
    /// Whether `run_block` serves the checks. An image of version 2 has zeros from here on.
    pub has_checked_loops: bool,
    /// Whether it may call [`CLUSTER_BARRIER`] or [`MAP_SHARED`], so that a cluster's blocks must run at once.
    pub uses_cluster: bool,
}

#[repr(C)]
pub struct SharedVariable {
    pub label: *const c_char,
    /// Answers the calling system thread's copy.
    pub locate: extern "C" fn() -> *mut c_void,
    pub size: u64,
}

/// Where an instruction of a checked image came from. Each instruction has its own.
#[repr(C)]
pub struct Site {
    /// Null without debug information.
    pub file: *const c_char,
    pub line: u32,
}

/// The same for an access, or for a use of a value. The device writes to it.
#[repr(C)]
pub struct AccessSite {
    pub place: Site,
    /// Of the array, if it is known.
    pub name: *const c_char,
    pub rank: u8,
    pub is_write: bool,
    pub manner: Manner,
    /// What a GPU needs, a power of two.
    pub alignment: u8,
    /// These start as zeros.
    pub shortcut: Shortcut,
    pub memo: Memo,
}

#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Plain,
    Volatile,
    Atomic,
    /// A plain write by a thread that has made a fence, which may be a signal. Only the device knows that.
    Fenced,
}

/// What the device last found for a site.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Memo {
    pub stamp: u64,
    pub start: usize,
    pub end: usize,
    pub storage: *mut c_void,
    pub number: u16,
    pub is_shared: bool,
    /// Shared memory is, unless the block works in a cluster.
    pub is_the_blocks_alone: bool,
}

/// Lets the image record an access by itself, if that is of just one cell and has no rival.
///
/// A cell holds two records, the last write and a read since.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Shortcut {
    /// How many cells may be used. With none, the image asks the device.
    pub count: u64,
    /// The first of them, and the address that it stands for. Each is as large as the site's access.
    pub cells: *mut [u64; 2],
    pub start: usize,
    /// For the block's first thread.
    pub times: Times,
    /// The last access's address, and its record. They stay when the count is cleared.
    pub last: [u64; 2],
}

/// What an access compares a cell's records with. Records compare by their times, and these are shifted to match.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Times {
    /// The record to leave.
    pub now: u64,
    /// What was done before this comes before every thread.
    pub settled: u64,
    /// A read since this is as good a rival for a later write as a new one would be.
    pub fresh: u64,
    pub launched: u64,
    pub block_start: u64,
    pub last_barrier: u64,
}

/// Where a record has the number of the thread within its block.
pub const RECORD_THREAD_SHIFT: u32 = 2;
pub const RECORD_TIME_SHIFT: u32 = 28;
pub const RECORD_TIME_AND_THREAD: u64 =
    !0 << RECORD_TIME_SHIFT | (MAX_BLOCK_THREADS as u64 - 1) << RECORD_THREAD_SHIFT;

/// All that a tile of threads will do before the next barrier.
#[repr(C)]
pub struct Rehearsal {
    /// The first thread's `x` and `y`.
    pub corner: [usize; 2],
    /// So many threads of each of so many rows.
    pub size: [usize; 2],
    pub count: usize,
    pub sweeps: [Sweep; MAX_SWEEPS],
}

pub const MAX_SWEEPS: usize = 256;

/// For the device library's note of which threads have run.
pub const TILING_BYTES: usize = 24 + 2 * MAX_BLOCK_THREADS as usize;

/// The accesses of one site.
#[repr(C)]
pub struct Sweep {
    /// Null for a read that can have no rival, of memory that is known to be there.
    pub site: *const AccessSite,
    /// Of the first thread's first access.
    pub start: usize,
    pub bytes: usize,
    /// From a thread's address to that of the next in its row, and of the one in the next row.
    pub strides: [isize; 2],
    /// To its own next address.
    pub step: isize,
    pub repeats: usize,
}

/// Of an element. Those of an array that has more are not shown.
pub type Subscripts = [i64; 5];

/// Fills memory that nothing has written. As a real of either kind it is a NaN that no arithmetic makes afresh.
pub const UNSET: u64 = 0xfffb_a5c3_fffb_a5c3;

/// An image's shared object ends with this if it was compiled with `-g`.
pub const FOR_DEBUGGING: [u8; 8] = *b"CUFKDBUG";

/// The imports through which a thread waits for others. `void cufkitCpuStepAt(const Thread *, u32 rank)`
/// waits until no lane of the warp is at a step of lower rank.
pub const MEETINGS: [&str; 3] = ["cufkitCpuBarrier", "cufkitCpuExchange", "cufkitCpuStepAt"];

/// Whether an image calls this function of the host's through an [`Import`].
pub fn is_imported(symbol: &str) -> bool {
    const CHECKS: [&str; 10] = [
        "cufkitCpuAccess",
        "cufkitCpuBadSubscript",
        "cufkitCpuCheckCall",
        "cufkitCpuCheckEnd",
        "cufkitCpuCheckFence",
        "cufkitCpuCheckRound",
        "cufkitCpuCheckSweeps",
        "cufkitCpuDescribe",
        "cufkitCpuUnsetValue",
        CHECK_UNSET.name,
    ];
    let mut ours = MEETINGS.iter().chain(&CHECKS).chain(CHECKED_HEAP.iter().map(|(_, it)| it));
    crate::runtime::of_flang(symbol).is_some()
        || [GRID_BARRIER, CLUSTER_BARRIER, MAP_SHARED].contains(&symbol)
        || ours.any(|&it| it == symbol)
}

/// The functions of the C library that a checked image replaces, each with its replacement.
pub const CHECKED_HEAP: [(&str, &str); 2] =
    [("malloc", "cufkitCpuCheckedMalloc"), ("free", "cufkitCpuCheckedFree")];

/// `void (void)`. One thread calls it for its block, and waits for every block that has not finished.
pub const GRID_BARRIER: &str = "cufkitCpuGridBarrier";

/// The same for the blocks of its cluster.
pub const CLUSTER_BARRIER: &str = "cufkitCpuClusterBarrier";

/// `void *(void *shared, i32 rank)`. The same place in the shared memory of that block of the cluster, counting from 1.
pub const MAP_SHARED: &str = "cufkitCpuMapShared";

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
    /// Its size in blocks.
    pub cluster: [u32; 3],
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
/// brought, and answers the mask of those that came. An empty mask names all who bring one.
pub const WARP_SIZE: usize = 32;
