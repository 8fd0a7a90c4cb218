//! The contracts between compiled code and the runtime, stated once for both.
//!
//! This crate has no dependencies. Apart from `cpu`, its numbers and names are fixed by
//! Flang 22's runtime headers and by CUDA, so none may change.

pub mod cpu;
mod numbering;
pub mod registration;
pub mod runtime;

pub use numbering::{Allocator, MemoryKind, TransferMode};
