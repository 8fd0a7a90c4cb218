//! Images for GPUs.
//!
//! A target is a [`target::Target`] and a device library. The steps in [`steps`] are the same for all.

mod addresses;
mod amd;
mod counters;
mod descriptors;
mod frames;
mod heap;
mod needs;
mod nvidia;
mod read_only;
mod stacks;
mod steps;
mod tables;
mod target;
mod temporaries;
mod toolkit;
mod types;

use cuf_abi::Device;
use cuf_diagnostics::Rejection;
use cuf_link::{Architecture, Image, Needs, Program};
use cuf_tools::Tools;

pub use crate::toolkit::{cuda_library_flags, runtime_library_flags};

/// `architectures` are GPUs of one kind.
pub fn make_image(
    program: Program<'_>,
    architectures: &[Architecture],
    tools: &Tools,
) -> Result<Image, Rejection> {
    match architectures[0].device() {
        // An AMD kernel reserves its own stack, and its heap grows.
        Device::Amd => steps::build::<amd::Amd>(program, architectures, tools)
            .map(|image| Image { needs: Needs::default(), ..image }),
        Device::Nvidia | Device::Cpu => {
            steps::build::<nvidia::Nvidia>(program, architectures, tools)
        }
    }
}
