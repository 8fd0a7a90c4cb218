//! From a prepared module, through Flang's code generation, to device bitcode or to a host object.
//!
//! - It rewrites no MLIR: the passes have reached `device-ready` or `host-ready` by now.
//! - Device code is compiled as if it were host code, so its bitcode suits any architecture of one
//!   kind of device. The architecture comes in only after the device link.

mod device;
mod dummies;
mod fast_maths;
mod floating_point;
mod host;
mod host_checks;
mod large_variables;
mod marks;
mod shadows;
mod support;
mod workarounds;

pub use device::{Interface, Tuning};
pub use floating_point::Exceptions;
pub use host::{Payload, compile_host, compile_wrapper};
