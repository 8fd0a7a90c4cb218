//! Devices that are the CPU, behind the CUDA runtime API.
//!
//! Invariants:
//! - It is as strict as a GPU. Kernels and variables are found only by their registered names, in
//!   an image with its own copies, and a launch past CUDA's limits fails with CUDA's code.
//! - Every call has finished when it returns, except in the late mode of `queue`, and in a `capture`.
//! - All the threads of a block run on one system thread, which runs one block at a time.
//! - Device code may call `exit` from any thread or fiber. So no lock that an exit handler needs is held while it runs, a
//!   stack in use is out of every destructor's reach, and an image is never unloaded.

// One archive holds both crates.
extern crate cuf_runtime;

pub mod api;
mod bulk;
mod capture;
mod checks;
mod clusters;
mod cooperative;
mod devices;
mod ending;
mod fibers;
mod grid;
mod image;
mod launch;
mod limits;
mod loader;
mod meeting;
mod memory;
mod pages;
mod pool;
mod queue;
mod ranks;
mod registry;
mod settings;
mod shared_pages;
mod signals;
mod stack;
mod sync;
mod team;
mod trace;
mod traps;
mod turns;
mod work;
mod workspace;
