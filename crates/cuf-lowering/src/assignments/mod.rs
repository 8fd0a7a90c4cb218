//! Decides how the host assigns device data, from where each side lives: by a kernel if the device
//! has every array that is read, and else by a transfer. In device code, it spares an array assignment
//! the temporary or the call of the runtime that Flang would give it needlessly.

mod kernel;
mod loops;
mod transfer;

use cuf_ir::{Contract, Editor, Pass, Rejection, Unit};

use crate::analysis::assignments::{self, Finding, Method};
use crate::facts::{
    ASSIGNMENTS_PLACED, HOST_CODE_LOWERED, LOWER_BOUNDS_RESTORED, NO_ALLOCATION_OPS,
    NO_KERNEL_LOOPS, REDUCTIONS_ON_DEVICE,
};
use crate::rewrites::arrays::erase_expressions;

#[derive(Clone, Copy, Debug, Default)]
pub struct PlaceAssignments;

impl Pass for PlaceAssignments {
    const CONTRACT: Contract = Contract::named("cuf-place-assignments")
        .requires(&[REDUCTIONS_ON_DEVICE])
        .follows(&[LOWER_BOUNDS_RESTORED])
        .provides(&[ASSIGNMENTS_PLACED])
        .invalidates(&[NO_KERNEL_LOOPS, NO_ALLOCATION_OPS, HOST_CODE_LOWERED]);
    const SUMMARY: &'static str =
        "Turn assignments of device data into transfers, kernel loops and plain loops";

    type Plan<'u> = Vec<Finding<'u>>;

    fn plan<'u>(&self, unit: Unit<'u>) -> Result<Self::Plan<'u>, Rejection> {
        let findings = assignments::find(unit);
        if !findings.is_empty() {
            cuf_ir::runtime::check_declarations(unit)?;
        }
        Ok(findings)
    }

    fn apply<'u>(&self, plan: Self::Plan<'u>, edit: &mut Editor<'u>) {
        for Finding { op, method } in plan {
            let b = &mut edit.before(*op);
            match method {
                Method::Transfer(mode) => transfer::build(b, op, mode),
                Method::InPlace => {
                    let descriptor = b.load(op.target());
                    let scalar = b.box_addr(descriptor);
                    b.assign(op.source(), scalar);
                }
                Method::Loops { expressions } => {
                    loops::build(b, op);
                    erase_expressions(edit, expressions);
                }
                Method::Kernel { expressions, overlaps } => {
                    if overlaps {
                        kernel::by_way_of_copy(b, op)
                    } else {
                        kernel::in_place(b, op)
                    }
                    erase_expressions(edit, expressions);
                }
            }
            edit.erase(*op);
        }
    }
}
