//! What belongs to the device: the kernels, all that they reach, and what must be registered.
//!
//! Everything here only reads. The answers are the same before and after code is moved or cloned
//! to the device, so they hold on input that is half lowered.

pub mod facts;
mod kernels;
mod presence;
mod reach;
mod registrable;
mod report;
mod uses;

pub use kernels::{Kernel, kernels};
pub use presence::has_cuda_fortran;
pub use reach::{Link, Reach, Root, Unresolved};
pub use registrable::Registrable;
pub use report::{Explanation, KernelEntry, LoopEntry, Report, VariableEntry};
pub use uses::{Node, Usage, Via, drops_host_procedures, resolve};
