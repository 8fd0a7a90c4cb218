//! How a gang does each instruction, and which it cannot do.

use cuf_abi::{libm, runtime};
use cuf_llvm_ir::inkwell::types::BasicTypeEnum;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Node, name_of, node};

use super::super::instructions;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// A phi, a branch, a local, or a marker.
    Unwritten,
    /// As it is, for all the lanes.
    Once,
    Widened,
    /// A load or a store at each lane's own address.
    Scattered,
    /// One in a woven local, with words of so many bytes.
    Woven(u64),
    /// A store to one of the round's words, which must get the bits of all the lanes.
    Merged,
    /// As it is, for each lane of the mask in turn.
    ByLane,
}

/// Those that x86-64 does in a few instructions. LLVM would call a library for the rest, even for idle lanes.
const WIDE_INTRINSICS: [&str; 28] = [
    "llvm.abs",
    "llvm.bitreverse",
    "llvm.bswap",
    "llvm.ceil",
    "llvm.copysign",
    "llvm.ctlz",
    "llvm.ctpop",
    "llvm.cttz",
    "llvm.fabs",
    "llvm.floor",
    "llvm.fma",
    "llvm.fmuladd",
    "llvm.fptosi.sat",
    "llvm.fshl",
    "llvm.fshr",
    "llvm.is.fpclass",
    "llvm.maximum",
    "llvm.maxnum",
    "llvm.minimum",
    "llvm.minnum",
    "llvm.powi",
    "llvm.round",
    "llvm.smax",
    "llvm.smin",
    "llvm.sqrt",
    "llvm.trunc",
    "llvm.umax",
    "llvm.umin",
];

/// Whether vectors can hold such values.
pub(super) fn fits_lane(value: Node<'_>) -> bool {
    match value.ty() {
        BasicTypeEnum::IntType(ty) => [1, 8, 16, 32, 64].contains(&ty.get_bit_width()),
        BasicTypeEnum::FloatType(ty) => [32, 64].contains(&ty.get_bit_width()),
        other => other.is_pointer_type(),
    }
}

/// For a load or a store, the address and the value.
pub(super) fn access_of(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    match (node.opcode()?, &node.operands()[..]) {
        (Opcode::Load, &[address]) => Some((address, node)),
        (Opcode::Store, &[value, address]) => Some((address, value)),
        _ => None,
    }
}

/// Its operands, without a call's callee.
pub(super) fn inputs(node: Node<'_>) -> Vec<Node<'_>> {
    let mut operands = node.operands();
    node.is(Opcode::Call).then(|| operands.pop());
    operands
}

pub(super) fn is_marker(node: Node<'_>) -> bool {
    node.calls_intrinsic(&node::STACK_MARKS)
        || node.calls_intrinsic(&["llvm.assume", "llvm.experimental.noalias.scope.decl"])
}

/// Whether it has a version for vectors, given which of its operands would be such.
pub(super) fn can_widen<'c>(node: Node<'c>, varies: impl Fn(Node<'c>) -> bool) -> bool {
    use Opcode::{FCmp, FNeg, FRem, Freeze, GetElementPtr, ICmp, Select};
    let is_arithmetic = node.is_binary() && !node.is(FRem)
        || node.is_cast()
        || matches!(node.opcode(), Some(FCmp | FNeg | Freeze | GetElementPtr | ICmp | Select))
        || node.calls_intrinsic(&WIDE_INTRINSICS);
    let fits = |(index, it)| fits_lane(it) && !(node.needs_scalar(index) && varies(it));
    is_arithmetic && fits_lane(node) && inputs(node).into_iter().enumerate().all(fits)
}

/// A lane that waited for another of its gang would keep that from running.
pub(super) fn may_wait_for_another(node: Node<'_>) -> bool {
    node.is_signal() && !instructions::is_blind(node)
}

/// Whether the thread goes no further than its block. One lane alone runs that.
pub(super) fn is_last_act(node: Node<'_>) -> bool {
    node.block().is_some_and(|block| node::terminator(block).is(Opcode::Unreachable))
}

/// Whether a call's result is all that it does, and depends only on its operands.
pub(super) fn is_pure(call: Node<'_>) -> bool {
    instructions::is_arithmetic_call(call) || foreign_callee(call).is_some_and(|it| is_maths(&it))
}

/// Whether threads can take turns at it. They cannot at the calls of one `print`, at one that sets
/// the rounding, or at one that asks which thread it is in. A last act needs no turns.
pub(super) fn is_possible(node: Node<'_>) -> bool {
    if !node.is(Opcode::Call) {
        return !may_wait_for_another(node);
    }
    let keeps_no_state = |name: String| ["malloc", "free"].contains(&&*name);
    is_marker(node)
        || is_pure(node)
        || node.calls_intrinsic(&["llvm.memcpy", "llvm.memmove", "llvm.memset", "llvm.prefetch"])
        || foreign_callee(node).is_some_and(|name| keeps_no_state(name) || is_last_act(node))
}

/// The name of a callee that the image does not define.
fn foreign_callee(call: Node<'_>) -> Option<String> {
    let callee = call.callee().filter(|it| it.count_basic_blocks() == 0)?;
    Some(name_of(callee.as_global_value()))
}

/// Of the C library, for reals or complex numbers; of the compiler's, to divide those; or of Flang's runtime.
fn is_maths(name: &str) -> bool {
    const OF_FLANG: [&str; 8] = [
        "ErfcScaled",
        "Exponent",
        "Fraction",
        "ModReal",
        "ModuloReal",
        "Scale",
        "SetExponent",
        "Spacing",
    ];
    let of_complex = |it: &str| libm::has(it) || ["abs", "absf"].contains(&it);
    libm::has(name)
        || name.strip_prefix('c').is_some_and(of_complex)
        || ["__divsc3", "__divdc3"].contains(&name)
        || runtime::of_flang(name).is_some_and(|it| OF_FLANG.iter().any(|own| it.starts_with(own)))
}
