//! Marks the launches of kernels that another tool outlined from kernel loops.

use cuf_ir::dialect::cuf::ProcAttr;
use cuf_ir::dialect::gpu::Launch;
use cuf_ir::{Contract, Editor, Pass, Rejection, Unit};

use crate::analysis::launches;
use crate::facts::{HOST_CODE_LOWERED, LAUNCHES_MARKED};

#[derive(Clone, Copy, Debug, Default)]
pub struct MarkOutlinedLaunches;

impl Pass for MarkOutlinedLaunches {
    const CONTRACT: Contract = Contract::named("cuf-launch-attach-attr")
        .requires(&[HOST_CODE_LOWERED])
        .provides(&[LAUNCHES_MARKED]);
    const SUMMARY: &'static str = "Mark the launches of outlined kernels as CUDA Fortran's";

    type Plan<'u> = Vec<Launch<'u>>;

    fn plan<'u>(&self, unit: Unit<'u>) -> Result<Self::Plan<'u>, Rejection> {
        Ok(launches::unmarked(unit).collect())
    }

    fn apply<'u>(&self, plan: Self::Plan<'u>, edit: &mut Editor<'u>) {
        plan.into_iter().for_each(|launch| edit.mark_launch(launch, ProcAttr::Global));
    }
}
