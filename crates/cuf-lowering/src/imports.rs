//! Flang declares all that a `use` brings into scope, and every later pass would visit each declaration.

use cuf_ir::{Contract, Editor, Op, Pass, Rejection, Unit};

use crate::analysis::imports;
use crate::facts::NO_UNUSED_IMPORTS;

#[derive(Clone, Copy, Debug, Default)]
pub struct DropUnusedImports;

impl Pass for DropUnusedImports {
    const CONTRACT: Contract =
        Contract::named("cuf-drop-unused-imports").provides(&[NO_UNUSED_IMPORTS]);
    const SUMMARY: &'static str = "Remove the declarations of module variables that nothing uses";

    type Plan<'u> = Vec<Op<'u>>;

    fn plan<'u>(&self, unit: Unit<'u>) -> Result<Self::Plan<'u>, Rejection> {
        Ok(imports::unused(unit))
    }

    fn apply<'u>(&self, plan: Self::Plan<'u>, edit: &mut Editor<'u>) {
        plan.into_iter().for_each(|op| edit.erase(op));
    }
}
