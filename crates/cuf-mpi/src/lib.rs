//! Makes an installed MPI usable from cufc, whatever compiler built it.
//!
//! - Of that MPI it uses only `mpif.h` and the routines behind it. Those take plain addresses, so
//!   every Fortran compiler calls them alike; its modules and its `mpi_f08` library are not portable.
//! - The derived modules hold no code. What must run is made at the link, for the routines in use.

mod buffer_uses;
mod header;
mod installation;
mod modules;
mod routines;
mod stand_ins;
mod thunks;

pub use installation::Installation;
pub use stand_ins::stand_in;
pub use thunks::{Guard, Thunks, is_missing};
