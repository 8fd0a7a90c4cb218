//! Which values a thread computes with, and so must have been written.

use cuf_abi::runtime;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Node, name_of};

use crate::marks::has_room_for_mark;

/// The operands of an instruction that may have come from memory as they are, each after its position. A copy has none.
pub(super) fn computed_with<'c>(code: Code<'c>, node: Node<'c>) -> Vec<(usize, Node<'c>)> {
    let is_arithmetic = node.is_binary()
        || matches!(
            node.opcode(),
            Some(Opcode::FCmp | Opcode::ICmp | Opcode::FPToSI | Opcode::SIToFP)
        )
        || calls_mathematics(node);
    let may_have_mark = |value: &Node<'c>| match value.ty() {
        _ if !has_room_for_mark(code, *value) => false,
        ty if ty.is_float_type() => {
            !value.is_constant() && !value.is_binary() && !calls_mathematics(*value)
        }
        // Any pattern is an integer, so it takes the memory's record to tell.
        _ => value.is(Opcode::Load) && !value.operands()[0].base_address().is(Opcode::Alloca),
    };
    let operands = if is_arithmetic { node.operands() } else { Vec::new() };
    let data =
        operands.into_iter().map(unconverted).enumerate().filter(|(_, it)| !it.is_metadata());
    data.filter(|(_, it)| may_have_mark(it)).collect()
}

fn calls_mathematics(node: Node<'_>) -> bool {
    node.callee().is_some_and(|callee| {
        let is_foreign = callee.count_basic_blocks() == 0
            && runtime::of_flang(&name_of(callee.as_global_value())).is_none();
        is_foreign && node.builtin().is_none() && callee.get_type().get_return_type().is_some()
    })
}

fn unconverted(value: Node<'_>) -> Node<'_> {
    match value.opcode() {
        Some(Opcode::FPExt | Opcode::FPTrunc | Opcode::FNeg | Opcode::SExt) => {
            unconverted(value.operands()[0])
        }
        _ => value,
    }
}
