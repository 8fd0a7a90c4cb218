//! Flang's own lowering of HLFIR, as one node of the schedule.

use cuf_ir::dialect::cuf::KernelLoop;
use cuf_ir::dialect::fir::DoConcurrent;
use cuf_ir::{
    AnyPass, Contract, MlirPipeline, Module, OptLevel, OptionError, OptionSpec, Options, Outcome,
    Rejection,
};
use cuf_kernel_detect::facts::{DEVICE_GLOBALS_PLACED, DEVICE_PROCEDURES_PLACED};

use crate::facts::{
    ASSIGNMENTS_PLACED, DEVICE_CALLS_CHECKED, DEVICE_OPERANDS_FETCHED, EXPRESSION_ARGUMENTS_PLACED,
    INTERFACES_RECORDED, KERNEL_ENDS_MARKED, LOWER_BOUNDS_RESTORED, MANAGED_DATA_AWAITED, NO_HLFIR,
    NO_UNUSED_IMPORTS, PRIVATE_COPIES_PLACED, REDUCTIONS_ON_DEVICE, SUBSCRIPTS_CHECKED,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct LowerHlfir {
    pub level: OptLevel,
}

impl AnyPass for LowerHlfir {
    fn contract(&self) -> Contract {
        // It adds calls of the runtime, and the constants that they need.
        Contract::named("flang-hlfir-to-fir")
            .requires(&[
                LOWER_BOUNDS_RESTORED,
                REDUCTIONS_ON_DEVICE,
                MANAGED_DATA_AWAITED,
                ASSIGNMENTS_PLACED,
                EXPRESSION_ARGUMENTS_PLACED,
                DEVICE_OPERANDS_FETCHED,
                PRIVATE_COPIES_PLACED,
            ])
            .follows(&[
                DEVICE_CALLS_CHECKED,
                INTERFACES_RECORDED,
                KERNEL_ENDS_MARKED,
                NO_UNUSED_IMPORTS,
                SUBSCRIPTS_CHECKED,
            ])
            .provides(&[NO_HLFIR])
            .invalidates(&[DEVICE_PROCEDURES_PLACED, DEVICE_GLOBALS_PLACED])
    }

    fn summary(&self) -> &'static str {
        "Lower HLFIR to FIR with Flang's own pipeline"
    }

    fn options(&self) -> &'static [OptionSpec] {
        &[OptionSpec {
            name: "opt-level",
            values: "0|1|2|3",
            summary: "Optimise as Flang does at this level",
        }]
    }

    fn set_options(&mut self, options: &Options) -> Result<(), OptionError> {
        options.read("opt-level", &mut self.level)
    }

    fn run(&self, module: &mut Module<'_>) -> Result<Outcome, Rejection> {
        if module.unit().ops_of_dialect("hlfir").next().is_none() {
            return Ok(Outcome::Unchanged);
        }
        // Level 3 only adds inline copies of actual arguments, which would hide from later passes
        // that a host copy of device data is being passed on.
        let level = self.level.min(OptLevel::O2);
        let open_mp = module.unit().ops_of_dialect("omp").next().is_some();
        module.run_pipeline(MlirPipeline::HlfirToFir { level, open_mp })?;
        // The outliner must see that a `local` variable is the iteration's own.
        let is_in_kernel = |it: DoConcurrent<'_>| it.enclosing::<KernelLoop>().is_some();
        if module.unit().all().any(is_in_kernel) {
            module.run_pipeline(MlirPipeline::Textual("simplify-fir-operations"))?;
        }
        Ok(Outcome::Changed)
    }
}
