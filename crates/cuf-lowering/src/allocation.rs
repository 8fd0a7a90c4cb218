//! Lowers the allocation of device, managed and pinned memory.

use cuf_ir::{Contract, Editor, Pass, Rejection, Unit};
use cuf_kernel_detect::facts::DEVICE_PROCEDURES_PLACED;

use crate::analysis::residence::Residences;
use crate::facts::NO_ALLOCATION_OPS;
use crate::rewrites::allocation::Allocations;

#[derive(Clone, Copy, Debug, Default)]
pub struct LowerAllocations;

impl Pass for LowerAllocations {
    const CONTRACT: Contract = Contract::named("cuf-allocation-convert")
        .requires(&[DEVICE_PROCEDURES_PLACED])
        .provides(&[NO_ALLOCATION_OPS]);
    const SUMMARY: &'static str = "Lower allocation and deallocation to calls of the runtime";

    type Plan<'u> = Allocations<'u>;

    fn plan<'u>(&self, unit: Unit<'u>) -> Result<Self::Plan<'u>, Rejection> {
        Allocations::plan(unit, &Residences::new(unit))
    }

    fn apply<'u>(&self, plan: Self::Plan<'u>, edit: &mut Editor<'u>) {
        plan.apply(edit);
    }
}
