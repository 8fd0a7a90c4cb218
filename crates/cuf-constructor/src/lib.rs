//! The code that registers a unit's kernels and variables before `main`.
//!
//! What is registered comes from `cuf_kernel_detect::Registrable` and nowhere else.

mod synthesis;

pub use synthesis::AddConstructor;
