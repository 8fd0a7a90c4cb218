//! Under `-gpu=check`. The loops take a kernel only if its whole block waits at each of its stops, so
//! that no barrier can diverge and a round is all that happens between two barriers.

use cuf_abi::builtins;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Node};

use super::body::Body;
use super::frame::Frame;
use super::instructions;
use crate::quiet_reads;

/// The loops run on a stack that is as large as a GPU thread's, and this is part of its headroom.
const MAX_FRAME_BYTES: u64 = 80 << 10;

/// A callee cannot know that it was passed a local, and its checks would keep that out of a register.
pub(super) fn spare_locals<'c>(code: Code<'c>, body: &Body<'c>) {
    use builtins::{CHECK_BYTES, CHECK_READ, CHECK_VALUE, CHECK_VISIT, CHECK_WRITE};
    let has_address = |node: &Node<'c>| {
        matches!(
            node.builtin(),
            Some(&(CHECK_READ | CHECK_WRITE | CHECK_BYTES | CHECK_VISIT | CHECK_VALUE))
        )
    };
    let is_local =
        |address: Node<'c>| address.has_fixed_offset() && address.base_address().is(Opcode::Alloca);
    let checks = body.nodes().filter(has_address).filter(|it| is_local(it.operands()[1]));
    checks.for_each(|check| code.erase(check));
}

/// Drops the calls by which the fibers find a divergent barrier.
pub(super) fn prepare<'c>(code: Code<'c>, body: &Body<'c>) {
    let nodes = Vec::from_iter(body.nodes());
    let is_needless = |pair: &&[Node<'c>]| match pair[0].builtin() {
        Some(&builtins::CHECK_CALL) => instructions::is_wait(pair[1]),
        builtin => builtin == Some(&builtins::CHECK_END),
    };
    let needless = Vec::from_iter(nodes.windows(2).filter(is_needless).map(|pair| pair[0]));
    needless.into_iter().for_each(|call| code.erase(call));
}

pub(super) fn admits(frame: &Frame) -> bool {
    frame.bytes <= MAX_FRAME_BYTES
        && frame.stops.iter().all(|it| it.wait == Some(builtins::BARRIER) && !it.is_partial)
}

/// A read of a shared variable that the round does not write has no rival, and needs no record.
pub(super) fn spare_quiet_reads<'c>(code: Code<'c>, round: &Body<'c>) {
    if round.nodes().any(|node| instructions::is_opaque_call(node) && !instructions::is_check(node))
    {
        return;
    }
    let calls_of = |wanted: &'static [builtins::Builtin]| {
        round.nodes().filter(move |node| node.builtin().is_some_and(|it| wanted.contains(it)))
    };
    let base = |call: Node<'c>| call.operands()[1].base_address();
    let written =
        Vec::from_iter(calls_of(&[builtins::CHECK_WRITE, builtins::CHECK_BYTES]).map(base));
    // Any other address may have been taken from the variable.
    let is_quiet = |variable: Node<'c>| {
        let is_apart = |&other: &Node<'c>| {
            other != variable && (other.is_variable() || round.kernel_parameters().contains(&other))
        };
        variable.is_thread_local() && written.iter().all(is_apart)
    };
    let quiet = calls_of(&[builtins::CHECK_READ]).filter(|&read| is_quiet(base(read)));
    quiet.for_each(|read| quiet_reads::check_bounds_only(code, read));
}
