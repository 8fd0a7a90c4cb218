//! The devices that a program can be built for.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use cuf_abi::registration::{CUDA, Vendor};

/// A kind of device, each with its own runtime. One program is for one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Cpu,
}

impl Device {
    /// Whose interface its runtime has.
    pub fn vendor(self) -> Vendor {
        CUDA
    }

    /// The archive that programs for it are linked with.
    pub fn runtime_archive(self) -> &'static str {
        "libcufkit_cpu.a"
    }
}

/// One model of device, as `--offload-arch` names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Architecture {
    device: Device,
    name: String,
}

#[derive(Debug, thiserror::Error)]
#[error("unknown architecture '{0}'; use cpu")]
pub struct UnknownArchitecture(String);

impl Architecture {
    pub fn cpu() -> Self {
        Self { device: Device::Cpu, name: "cpu".into() }
    }

    /// What to build for when nobody says.
    pub fn default_here() -> Self {
        Self::cpu()
    }

    pub fn device(&self) -> Device {
        self.device
    }
}

impl FromStr for Architecture {
    type Err = UnknownArchitecture;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        if name == "cpu" { Ok(Self::cpu()) } else { Err(UnknownArchitecture(name.into())) }
    }
}

impl Display for Architecture {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
