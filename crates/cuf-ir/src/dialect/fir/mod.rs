//! The `fir` dialect, and the few `hlfir` operations that mirror it.

mod address;
mod control;
mod element;
mod global;
mod memory;
mod types;

pub use address::*;
pub use control::*;
pub use element::{Element, Subscript};
pub use global::*;
pub use memory::*;
