//! MPI's kinds of handle, and what the link's thunks tell the runtime around a call of MPI.
//! Those functions take only addresses.

use std::ffi::c_char;

pub const HANDLES: [&str; 11] = [
    "comm",
    "datatype",
    "errhandler",
    "file",
    "group",
    "info",
    "message",
    "op",
    "request",
    "session",
    "win",
];

/// `(buffer, name of the routine)`. On a GPU: stops the program if this MPI cannot take the buffer.
pub const ADMIT: &str = "cufkitMpiAdmit";

/// `(buffer)`. Under the checks, as are the rest: lets the host at the buffer's allocation.
pub const LEND: &str = "cufkitCpuMpiLend";

/// `(buffer, request)`. Ends that loan when the request ends, or now if that is null.
pub const RECLAIM: &str = "cufkitCpuMpiReclaim";

/// `(requests, count)`, before a call that may end some. A null count is one.
pub const WATCH_REQUESTS: &str = "cufkitCpuMpiWatchRequests";

/// `(requests)`, after that call.
pub const SETTLE_REQUESTS: &str = "cufkitCpuMpiSettleRequests";

/// `(request)`, before a call after which the program may use the request's buffers with no wait.
pub const LOSE_REQUEST: &str = "cufkitCpuMpiLoseRequest";

/// `(&BufferUse)`, after a call that has moved data or started to.
pub const USE: &str = "cufkitCpuMpiUse";

/// The references are to the call's arguments, where it has such.
#[repr(C)]
pub struct BufferUse<'a> {
    pub routine: *const c_char,
    pub start: usize,
    /// One, unless there are displacements.
    pub counts: *const i32,
    pub displacements: *const i32,
    pub datatype: &'a i32,
    pub comm: Option<&'a i32>,
    /// The rank that the data goes to or comes from.
    pub peer: Option<&'a i32>,
    /// If only that rank uses the buffer so, or only the others do.
    pub root: Option<&'a i32>,
    pub request: Option<&'a i32>,
    pub is_write: bool,
    pub is_the_roots: bool,
    /// Whether the buffer has a part for each rank.
    pub is_for_each_rank: bool,
}
