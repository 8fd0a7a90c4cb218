//! What kind of work an instruction does.

use cuf_abi::builtins::{self, Builtin, Class};
use cuf_llvm_ir::Node;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};

/// The waits that pass values. The device library builds the other shuffles and votes from these.
pub(super) const PRIMITIVES: [Builtin; 6] = [
    builtins::EXCHANGE,
    builtins::EXCHANGE_64,
    builtins::VOTE_BALLOT,
    builtins::ACTIVE_LANES,
    builtins::MATCH_ANY_64,
    builtins::BARRIER_COUNT,
];

/// Whom a thread waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wait {
    Block,
    Warp,
    /// The lanes that are behind it, wherever those are going.
    Step,
}

/// The builtins that become stops.
pub(super) fn waits() -> impl Iterator<Item = Builtin> {
    [builtins::BARRIER, builtins::WARP_BARRIER, builtins::STEP, builtins::FENCE_STEP]
        .into_iter()
        .chain(PRIMITIVES)
}

pub(super) fn wait_of(node: Node<'_>) -> Option<Wait> {
    match *node.builtin()? {
        builtins::BARRIER | builtins::BARRIER_COUNT => Some(Wait::Block),
        builtins::STEP | builtins::FENCE_STEP => Some(Wait::Step),
        builtin => waits().any(|it| it == builtin).then_some(Wait::Warp),
    }
}

pub(super) fn is_wait(node: Node<'_>) -> bool {
    wait_of(node).is_some()
}

pub(super) fn is_check(node: Node<'_>) -> bool {
    node.builtin().is_some_and(|it| it.class == Class::Check)
}

/// Whether it is a fence or an atomic operation from which the thread learns nothing.
pub(super) fn is_blind(node: Node<'_>) -> bool {
    node.is(Opcode::Fence) || node.is(Opcode::AtomicRMW) && node.users().is_empty()
}

fn is_intrinsic(node: Node<'_>) -> bool {
    node.callee().is_some_and(|callee| callee.get_intrinsic_id() != 0)
}

/// Whether it calls an intrinsic whose result depends only on its operands.
pub(super) fn is_arithmetic_call(node: Node<'_>) -> bool {
    is_intrinsic(node) && !node.may_touch_memory()
}

/// Whether it costs little, and can run anywhere without harm.
pub(super) fn is_cheap_arithmetic(node: Node<'_>) -> bool {
    let is_cheap = match node.opcode() {
        Some(Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem) => {
            node.operands()[1].as_integer().is_some_and(|divisor| divisor > 0)
        }
        Some(Opcode::FDiv | Opcode::FRem) => false,
        Some(Opcode::GetElementPtr | Opcode::ICmp | Opcode::Select | Opcode::ExtractValue) => true,
        _ => {
            node.is_binary() || node.is_cast() || node.calls_intrinsic(&["llvm.smax", "llvm.smin"])
        }
    };
    is_cheap && node.is_speculatable()
}

/// Whether it calls something that may wait, or do more than arithmetic and copying.
pub(super) fn is_opaque_call(node: Node<'_>) -> bool {
    let is_maths_library = |callee: FunctionValue<'_>| {
        let parameters = callee.get_params();
        callee.count_basic_blocks() == 0
            && !parameters.is_empty()
            && parameters.iter().all(|it| it.is_float_value())
    };
    let is_plain_intrinsic = || is_intrinsic(node) && node.touches_only_operands();
    node.is(Opcode::Call)
        && !is_wait(node)
        && !is_plain_intrinsic()
        && !node.callee().is_some_and(is_maths_library)
}

/// Whether it may take a lock or do I/O, which threads cannot do side by side.
pub(super) fn needs_its_own_turn(node: Node<'_>) -> bool {
    is_opaque_call(node) || node.is_signal() && !is_blind(node)
}
