//! The functions that compiled CUDA Fortran calls, and those behind the `cudafor` module.
//!
//! Invariants:
//! - The device is reached only through the public CUDA runtime API, all of it declared in
//!   [`cuda`]. Flang's ordinary runtime is reached only through `flang` and `failure`.
//! - The program's data is dereferenced only where it is known to be the host's. It moves by
//!   `cudaMemcpyDefault`, so a transfer's mode need not be right about managed or pinned memory.
//! - What is copied for an assignment has arrived when the call returns, whatever stream uses it next.
//! - Start-up makes no CUDA call: a program that never uses the device runs without one.
//! - No lock is held while an error is reported, since that runs exit handlers.

mod allocators;
mod anchors;
mod assignment;
mod chosen_streams;
pub mod cuda;
mod cudafor;
mod descriptor;
mod descriptor_pool;
mod device_limits;
pub mod entries;
mod exit;
mod failure;
mod flang;
mod graph_arguments;
mod holdings;
pub mod host_memory;
mod lock;
mod mpi;
mod output;
mod records;
pub mod section;
mod staging;
mod symbols;
mod type_info;
mod used_devices;

pub use allocators::install as install_allocator;
pub use assignment::report_shapes_to;
