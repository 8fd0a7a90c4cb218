//! The constructor that each unit runs before `main`, and the list of what it registers.

use cuf_abi::runtime::{self, Entry};

use crate::dialect::Procedure;
use crate::dialect::cuf::{RegisterKernel, RegisterModule};
use crate::dialect::fir::{AddressOf, Call, Global};
use crate::{Side, Unit, names};

pub const CONSTRUCTOR: &str = "__cudaFortranConstructor";

/// What a constructor registers, in order.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Manifest<'u> {
    pub has_module: bool,
    pub kernels: Vec<&'u str>,
    pub variables: Vec<Variable<'u>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Variable<'u> {
    /// The host's side of it.
    pub global: Global<'u>,
    pub size: u64,
}

impl<'u> Unit<'u> {
    pub fn constructor(self) -> Option<Procedure<'u>> {
        self.get::<Procedure>(Side::Host, CONSTRUCTOR)
            .filter(|function| function.is_llvm() && function.is_defined())
    }

    /// What the constructor registers now; `None` if there is no constructor.
    pub fn manifest(self) -> Option<Manifest<'u>> {
        let mut manifest = Manifest::default();
        for op in self.constructor()?.descendants() {
            manifest.has_module |= op.is::<RegisterModule>();
            manifest.kernels.extend(op.cast::<RegisterKernel>().map(RegisterKernel::kernel));
            manifest
                .variables
                .extend(op.cast::<Call>().and_then(|call| self.registered_variable(call)));
        }
        Some(manifest)
    }

    fn registered_variable(self, call: Call<'u>) -> Option<Variable<'u>> {
        let calls = |entry: Entry| call.callee() == Some(entry.name);
        let [_, key, _, size] = call.operands().collect::<Vec<_>>()[..] else { return None };
        let key = key.unconverted().defined_by::<AddressOf>()?.symbol();
        let name = if calls(runtime::REGISTER_MANAGED_VARIABLE) {
            names::variable_of_slot(key)?
        } else {
            calls(runtime::REGISTER_VARIABLE).then_some(key)?
        };
        Some(Variable {
            global: self.get(Side::Host, name)?,
            size: size.as_constant()?.try_into().ok()?,
        })
    }
}
