//! What `cuf-opt` and `cufc` need beyond the library. None of it is stable.

mod input;
mod leftovers;
mod output;
mod process;

pub use cuf_codegen as codegen;
pub use cuf_constructor::{Abi, AddOffloadWrapper, LowerRegistration};
pub use cuf_lowering::{LowerHlfir, LowerLaunchesToCalls, Mapping, OutlineKernelLoops};
pub use input::read_input;
pub use leftovers::{end_if_interrupted, remove_if_interrupted};
pub use output::Output;
pub use process::prepare_process;

pub use crate::files::cannot_open;
