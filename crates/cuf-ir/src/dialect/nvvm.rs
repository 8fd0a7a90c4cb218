//! The `nvvm` dialect, in which Flang spells device intrinsics whatever the target.

use crate::{Builder, Value};

/// The four triples that place a thread in its grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    ThreadIndex,
    BlockIndex,
    BlockSize,
    GridSize,
}

impl Register {
    pub const ALL: [Self; 4] =
        [Self::ThreadIndex, Self::BlockIndex, Self::BlockSize, Self::GridSize];

    /// The global by which Flang's frontend stands for the triple.
    pub fn variable(self) -> &'static str {
        match self {
            Self::ThreadIndex => "_QM__fortran_builtinsE__builtin_threadidx",
            Self::BlockIndex => "_QM__fortran_builtinsE__builtin_blockidx",
            Self::BlockSize => "_QM__fortran_builtinsE__builtin_blockdim",
            Self::GridSize => "_QM__fortran_builtinsE__builtin_griddim",
        }
    }

    pub fn of_variable(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|register| register.variable() == name)
    }

    /// Indices count from 0 in the hardware, and from 1 in Fortran.
    pub fn is_index(self) -> bool {
        matches!(self, Self::ThreadIndex | Self::BlockIndex)
    }

    fn reads(self) -> [&'static str; 3] {
        match self {
            Self::ThreadIndex => {
                ["nvvm.read.ptx.sreg.tid.x", "nvvm.read.ptx.sreg.tid.y", "nvvm.read.ptx.sreg.tid.z"]
            }
            Self::BlockIndex => [
                "nvvm.read.ptx.sreg.ctaid.x",
                "nvvm.read.ptx.sreg.ctaid.y",
                "nvvm.read.ptx.sreg.ctaid.z",
            ],
            Self::BlockSize => [
                "nvvm.read.ptx.sreg.ntid.x",
                "nvvm.read.ptx.sreg.ntid.y",
                "nvvm.read.ptx.sreg.ntid.z",
            ],
            Self::GridSize => [
                "nvvm.read.ptx.sreg.nctaid.x",
                "nvvm.read.ptx.sreg.nctaid.y",
                "nvvm.read.ptx.sreg.nctaid.z",
            ],
        }
    }
}

impl<'u> Builder<'_, 'u> {
    /// The hardware's `i32` for axis 0, 1 or 2.
    pub fn read_register(&mut self, register: Register, axis: usize) -> Value<'u> {
        let ty = self.cx().integer(32);
        self.op(register.reads()[axis]).value(ty)
    }

    /// Waits for every thread of the block.
    pub fn barrier(&mut self) {
        self.op("nvvm.barrier0").build();
    }
}
