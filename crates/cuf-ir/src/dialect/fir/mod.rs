//! The `fir` dialect, and the few `hlfir` operations that mirror it.

mod address;
mod control;
mod global;
mod memory;
mod types;

pub use address::*;
pub use control::*;
pub use global::*;
pub use memory::*;
