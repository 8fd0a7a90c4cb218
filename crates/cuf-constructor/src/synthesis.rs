//! Decides what the constructor lists, and whether the one that is there will do.

use cuf_ir::dialect::Procedure;
use cuf_ir::manifest::{CONSTRUCTOR, Manifest};
use cuf_ir::{Contract, Editor, OptionError, OptionSpec, Options, Pass, Rejection, Unit};
use cuf_kernel_detect::Registrable;
use cuf_kernel_detect::facts::{
    CONSTRUCTOR_BUILT, DEVICE_GLOBALS_PLACED, DEVICE_PROCEDURES_PLACED,
};
use tracing::debug;

use crate::constructor::{check_names, manifest_of, rebuild};

#[derive(Clone, Copy, Debug, Default)]
pub struct AddConstructor {
    /// Registers nothing unless there is a kernel, even if the unit defines device variables.
    pub kernels_only: bool,
}

pub struct Plan<'u> {
    /// `None` when the constructor that is there is right.
    manifest: Option<Manifest<'u>>,
    outdated: Option<Procedure<'u>>,
    is_listed: bool,
}

/// Before every constructor of the program's own, which may already use the device.
const PRIORITY: u16 = 0;

impl Pass for AddConstructor {
    const CONTRACT: Contract = Contract::named("cuf-add-constructor")
        .requires(&[DEVICE_PROCEDURES_PLACED, DEVICE_GLOBALS_PLACED])
        .provides(&[CONSTRUCTOR_BUILT]);
    const SUMMARY: &'static str =
        "Build the constructor that registers allocators, kernels and variables";
    const OPTIONS: &'static [OptionSpec] = &[OptionSpec {
        name: "kernels-only",
        values: "",
        summary: "Register nothing unless the unit defines a kernel",
    }];

    type Plan<'u> = Plan<'u>;

    fn configure(&mut self, options: &Options) -> Result<(), OptionError> {
        options.read_flag("kernels-only", &mut self.kernels_only)
    }

    fn plan<'u>(&self, unit: Unit<'u>) -> Result<Plan<'u>, Rejection> {
        check_names(unit)?;
        let registrable = Registrable::of(unit);
        let manifest = if unit.lowered_abi().is_some()
            || (self.kernels_only && registrable.kernels.is_empty())
        {
            Manifest::default()
        } else {
            manifest_of(unit, &registrable)?
        };
        if !manifest.has_module {
            debug!("nothing to register: the constructor returns early");
        }
        let manifest = Some(manifest).filter(|manifest| unit.manifest().as_ref() != Some(manifest));
        Ok(Plan {
            manifest,
            outdated: unit.constructor(),
            is_listed: unit.lists_constructor(CONSTRUCTOR),
        })
    }

    fn apply<'u>(&self, plan: Plan<'u>, edit: &mut Editor<'u>) {
        if let Some(manifest) = plan.manifest {
            rebuild(edit, plan.outdated, &manifest);
        }
        if !plan.is_listed {
            edit.list_constructor(CONSTRUCTOR, PRIORITY);
        }
    }
}
