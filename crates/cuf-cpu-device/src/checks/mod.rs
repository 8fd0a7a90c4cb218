//! `-gpu=check`: stops at the faults that a GPU would hide or punish.
//!
//! Device code is instrumented, and asks before each access. Host code asks only while there is work that
//! it has not waited for. Any other code's access faults, since device memory is unreadable except while
//! the device works on it, and so is managed or pinned memory that the host must wait for.
//!
//! Work is done at once and in turn, so no verdict rests on timing. Each access leaves a record in
//! a shadow of its memory, and the next is compared with that by CUDA's rules of order.

mod accesses;
mod allocation;
mod block_order;
mod device_code;
mod findings;
mod heap;
mod host;
mod host_code;
mod limits;
mod mpi;
mod mpi_layout;
mod neighbours;
mod places;
mod races;
mod rehearsals;
mod report;
mod scans;
mod shadow;
mod shortcuts;
pub mod shuffle;
mod sieve;
mod storage;
mod stream_order;
mod sweeps;
mod threads;
mod tracked;
mod tracker;
mod transfers;
mod unset;

pub use crate::pages::{DeviceWork, are_guarded as are_on};
pub use allocation::watch_flang;
pub use host::{excuse_fault, is_freed};
pub use host_code::watch_host;
pub use limits::check_launch;
pub use report::{at_instruction, stop_at_host_line};
pub use stream_order::{Clock, Operation};
pub use threads::{
    Watch, note_barrier, note_barrier_opens, note_exchange, stop as stop_in_kernel,
    while_waiting_for_blocks,
};
pub use tracker::{clock_of, forget, host_waits, issue, perform, stream_waits};
pub use transfers::{admit_copy, admit_library, report_shapes};
pub use unset::mark_unset;
