//! The code that registers a unit's kernels and variables before `main`.
//!
//! [`AddConstructor`] lists them, naming no ABI; what it lists comes from
//! `cuf_kernel_detect::Registrable` and nowhere else. [`LowerRegistration`] turns the list into
//! calls or into a table, and [`AddOffloadWrapper`] makes the calls for a table at run time. CUDA
//! and HIP differ only in a `cuf_abi::registration::Vendor`.

mod calls;
mod constructor;
mod entries;
mod image;
mod lowering;
mod stubs;
mod synthesis;
mod wrapper;

pub use lowering::{Abi, LowerRegistration};
pub use stubs::DefaultStream;
pub use synthesis::AddConstructor;
pub use wrapper::AddOffloadWrapper;
