//! A safe editor, builder and back end for LLVM IR, over inkwell.
//!
//! - A handle borrows its [`Module`]. Whatever frees IR, such as optimising or linking, takes the
//!   module by `&mut`, so no handle outlives what it points at.
//! - [`Module::erase`] only detaches. The instruction is freed when the module is next taken whole.
//! - `clippy.toml` bars the calls of inkwell's that would get round these two rules.
//! - IR is built, never written as text.

pub mod alias_tags;
pub mod analysis;
mod backend;
mod cursor;
mod data;
pub mod inspect;
pub mod kernels;
pub mod line_tables;
mod module;
pub mod node;
pub mod pieces;
pub mod rewrite;
mod shim;
mod uses;

pub use backend::{Backend, Compiled, hold_options, initialize};
pub use cursor::{Cursor, vector_type};
pub use data::Fields;
pub use inkwell;
pub use module::{Code, Module, add_attribute, attribute, internal, name_of, remove_attribute};
pub use node::Node;
pub use uses::{callers, dependent_functions, direct_uses};
