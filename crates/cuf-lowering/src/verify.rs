//! Reports at compile time what would fail on a GPU.

use cuf_ir::{Contract, Editor, Pass, Rejection, Unit};
use cuf_kernel_detect::facts::{
    CONSTRUCTOR_BUILT, DEVICE_GLOBALS_PLACED, DEVICE_PROCEDURES_PLACED,
};

use crate::analysis::device_faults;
use crate::facts;

#[derive(Clone, Copy, Debug, Default)]
pub struct VerifyDevice;

impl Pass for VerifyDevice {
    const CONTRACT: Contract = Contract::named("cuf-verify-device")
        .requires(&[
            DEVICE_PROCEDURES_PLACED,
            DEVICE_GLOBALS_PLACED,
            CONSTRUCTOR_BUILT,
            facts::NO_THREAD_VARIABLES,
            facts::ON_DEVICE_FOLDED,
            facts::SHARED_MEMORY_PLACED,
            facts::HOST_CODE_LOWERED,
            facts::LAUNCHES_MARKED,
        ])
        .provides(&[facts::DEVICE_VERIFIED]);
    const SUMMARY: &'static str = "Report what would fail on a GPU";

    type Plan<'u> = ();

    fn plan(&self, unit: Unit<'_>) -> Result<(), Rejection> {
        device_faults::check(unit)
    }

    fn apply(&self, (): (), _edit: &mut Editor<'_>) {}
}
