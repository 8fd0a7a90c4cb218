//! A `value` record, array or text comes to a kernel by address, and all its threads get the same
//! one. If they may change it, each needs a copy.

use cuf_ir::dialect::Procedure;
use cuf_ir::dialect::fir::{Declare, Derivation, Inquiry, Load, VariableFlag};
use cuf_ir::{Editor, Op, TypeKind};

pub(crate) fn needed(kernel: Procedure<'_>) -> impl Iterator<Item = Declare<'_>> {
    let ops = kernel.entry().into_iter().flat_map(|entry| entry.ops());
    ops.filter_map(Op::cast).filter(|&declare: &Declare<'_>| {
        let memory = declare.memory();
        let is_aggregate = memory.ty().pointee().is_some_and(|ty| {
            !ty.is_dynamic()
                && matches!(
                    ty.kind(),
                    TypeKind::Record(_) | TypeKind::Array { .. } | TypeKind::Character { .. }
                )
        });
        declare.has(VariableFlag::Value)
            && !declare.has(VariableFlag::IntentIn)
            && is_aggregate
            && memory.unconverted().defining_op().is_none_or(Op::is::<Derivation>)
            && may_be_written(declare)
    })
}

fn may_be_written(variable: Declare<'_>) -> bool {
    variable
        .users_through(|user| user.is::<Derivation>() || user.is::<Declare>())
        .any(|user| !user.is::<Load>() && !user.is::<Inquiry>())
}

pub(crate) fn make<'u>(edit: &mut Editor<'u>, variable: Declare<'u>) {
    let (given, b) = (variable.memory(), &mut edit.before(*variable));
    let copy = b.temporary(given.ty().data());
    let is_present = variable.has(VariableFlag::Optional).then(|| b.is_present(given));
    b.only_if(is_present, |b| b.copy_memory(given, copy));
    let copy = b.convert(copy, given.ty());
    let own = is_present.map_or(copy, |is_present| b.select(is_present, copy, given));
    edit.set_operand(variable.uses().next().expect("it declares some memory"), own);
}
