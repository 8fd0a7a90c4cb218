//! The passes that lower CUDA Fortran's operations, one module each.
//!
//! No pass imports another: their contracts are all that orders them.

mod device_procedures;

pub use device_procedures::PlaceDeviceProcedures;
