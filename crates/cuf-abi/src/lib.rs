//! The contracts between compiled code and the runtime, stated once for both.
//!
//! This crate has no dependencies and no behaviour. The numbers and names in it are fixed by
//! Flang 22's runtime headers and by CUDA, so none may change.

mod numbering;
pub mod registration;
pub mod runtime;

pub use numbering::{Allocator, MemoryKind, TransferMode};
