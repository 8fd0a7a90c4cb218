//! Picks the loops that are run an iteration at a time for all the threads, and prepares them.

use std::cell::LazyCell;

use cuf_abi::builtins;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Cursor, node};

use super::body::Body;
use super::flow::{Flow, Loop};
use super::steady::FixedVariables;
use super::variation::Variation;
use super::{chains, coalescing, hints, instructions, tallies};

#[derive(Clone, Copy)]
enum Reason {
    Coalesced,
    /// With its [`chains::length`].
    Chain(u64),
}

fn candidates<'f, 'c>(
    code: Code<'c>,
    body: &Body<'c>,
    flow: &'f Flow<'c>,
) -> Vec<(&'f Loop, Reason)> {
    // A thread must not be set aside while it holds a lock, or in the middle of a PRINT.
    if flow.nodes().any(instructions::needs_its_own_turn) {
        return Vec::new();
    }
    let coalesced = coalescing::loops(code, body, flow);
    let of_thread = node::computed_from(body.thread_index());
    let reads_own = |it: &Loop| {
        flow.nodes_in(&it.holds).any(|node| node.is(Opcode::Load) && of_thread.contains(&node))
    };
    let reason = |it: &Loop| match chains::length(flow, it) {
        _ if coalesced.contains(&it.header) => Some(Reason::Coalesced),
        length => (length > 0 && reads_own(it)).then_some(Reason::Chain(length)),
    };
    flow.loops.iter().filter_map(|it| Some((it, reason(it)?))).collect()
}

/// Has LLVM unroll those that are short, and that all threads leave together. A round then does
/// several iterations for the cost of one, and a thread's sum stays in a register meanwhile.
pub(super) fn ask_to_unroll<'c>(
    code: Code<'c>,
    body: &Body<'c>,
    fixed: impl FnOnce() -> FixedVariables,
) {
    const SHORT: usize = 64;
    let Some(flow) = Flow::of(body.function).filter(|flow| !flow.loops.is_empty()) else { return };
    let variation = Variation::of(body, &flow, &fixed());
    for (repeated, reason) in candidates(code, body, &flow) {
        let block = flow.blocks[repeated.header];
        let (back, size) = (node::terminator(block), node::nodes(block).len());
        let accesses = node::nodes(block).iter().filter(|it| it.may_touch_memory()).count();
        let times = match reason {
            // More accesses than this in a round run out of registers.
            Reason::Coalesced if size <= SHORT => {
                if accesses <= 2 {
                    8
                } else {
                    4
                }
            }
            Reason::Chain(_) if size <= SHORT / 2 => chains::TURN,
            _ => continue,
        };
        if repeated.header == repeated.latch && !variation.varies(back) {
            hints::unroll(back, times);
        }
    }
}

/// Answers their headers.
pub(super) fn prepare<'c>(
    code: Code<'c>,
    body: &Body<'c>,
    flow: &Flow<'c>,
    fixed: &FixedVariables,
) -> Vec<usize> {
    let (mut headers, variation) = (Vec::new(), LazyCell::new(|| Variation::of(body, flow, fixed)));
    for (repeated, reason) in candidates(code, body, flow) {
        match reason {
            Reason::Coalesced => stop_at_fences(code, flow, repeated),
            // One that was not unrolled would spend its time on taking turns.
            Reason::Chain(length) if length < chains::TURN => continue,
            Reason::Chain(_) => chains::fetch_ahead(code, flow, repeated, &variation),
        }
        headers.push(repeated.header);
    }
    headers
}

/// A round with a fence cannot be vectorised, so one fence between two rounds serves for all the threads.
/// Nothing is gained beside an atomic operation that is not tallied.
fn stop_at_fences<'c>(code: Code<'c>, flow: &Flow<'c>, repeated: &Loop) {
    let signals = Vec::from_iter(flow.nodes_in(&repeated.holds).filter(|it| it.is_signal()));
    if signals.iter().all(|&it| it.is(Opcode::Fence) || tallies::may_take(it)) {
        for fence in signals.into_iter().filter(|it| it.is(Opcode::Fence)) {
            Cursor::before(fence).call_builtin(code, builtins::FENCE_STEP, &[]);
            code.erase(fence);
        }
    }
}
