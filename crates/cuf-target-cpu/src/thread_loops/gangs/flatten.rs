//! Makes the copy of a round that gangs are written from: one function, with few of its variables in memory.

use cuf_diagnostics::Rejection;
use cuf_llvm_ir::inkwell::values::FunctionValue;
use cuf_llvm_ir::{Backend, Code, Cursor, Module, Node, inspect, name_of, node, rewrite};

use super::super::body::{Body, Parameter};
use super::super::flow::Flow;
use super::super::guards::Version;
use super::{forms, locals};

/// Each gang is one more copy to compile.
const MOST_INSTRUCTIONS: usize = 12_000;

/// Nothing here copies a block into the two ways of a branch, where lanes would fail to meet again.
/// What leaves a loop does so by a phi, and every branch has at most two ways.
const SIMPLIFYING: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop(loop-rotate,loop-unroll-full),sroa,gvn,instcombine<no-verify-fixpoint>,dse,simplifycfg,\
    sroa,gvn,loop-mssa(licm),instcombine<no-verify-fixpoint>,adce,simplifycfg,\
    lower-switch,loop-simplify,lcssa";

/// Longer copies are made lane by lane.
const MOST_WORDS: u64 = 64;

fn flat_suffix(suffix: &str) -> String {
    format!("{suffix}.flat")
}

pub(super) fn find<'c>(
    code: Code<'c>,
    kernel: FunctionValue<'c>,
    suffix: &str,
) -> Option<Body<'c>> {
    Body::find(code, kernel, &flat_suffix(suffix)).ok()
}

/// Does so for the round with this suffix, unless it plainly has no use for gangs.
pub(in super::super) fn flatten(
    module: &mut Module<'_>,
    backend: &Backend,
    kernel: &str,
    suffix: &str,
) -> Result<(), Rejection> {
    let code = &*module;
    let kernel = code.function(kernel)?;
    let round = Body::find(code, kernel, suffix)?;
    if !may_gain(&round) {
        return Ok(());
    }
    let flat = Body::declare(code, kernel, &flat_suffix(suffix));
    let (cursor, mut arguments) = (Cursor::defining(flat.function), flat.parameters().to_vec());
    arguments[Parameter::Mode as usize] = code.integer(32, Version::General as u64);
    cursor.call(round.function, &arguments);
    cursor.return_nothing();
    let name = name_of(flat.function.as_global_value());
    drop(cursor);
    // Otherwise a call is left, which no gang can make.
    if rewrite::inline_calls(module, &name, MOST_INSTRUCTIONS)? {
        backend.run_on(module, &name, SIMPLIFYING)?;
    }
    Ok(())
}

fn may_gain(round: &Body<'_>) -> bool {
    let calls_own = |node: Node<'_>| node.callee().is_some_and(|it| it.count_basic_blocks() > 0);
    let has_loops = || Flow::of(round.function).is_none_or(|flow| !flow.loops.is_empty());
    round.places_in_row().iter().any(|it| !it.users().is_empty())
        && !round.nodes().any(forms::may_wait_for_another)
        && (round.nodes().any(calls_own) || has_loops())
}

/// Replaces each short `memcpy` and `memset` by loads and stores, which have forms for a gang.
pub(super) fn copy_by_words<'c>(code: Code<'c>, flat: &Body<'c>) {
    // These would count as uses of a local that are not words.
    flat.nodes().filter(|it| it.calls_intrinsic(&node::LIFETIMES)).for_each(|it| code.erase(it));
    for call in flat.nodes().filter(|it| it.calls_intrinsic(&["llvm.memcpy", "llvm.memset"])) {
        let [to, from, bytes, is_volatile, ..] = call.operands()[..] else { continue };
        let accesses = inspect::accesses(code, call);
        let of_local = accesses.iter().find_map(|it| locals::word_bytes(code, it.address));
        let Some(bytes) = bytes.as_integer().map(|it| it as u64) else { continue };
        let word = of_local.unwrap_or(if bytes % 8 == 0 { 8 } else { 4 });
        let is_copy = from.ty().is_pointer_type();
        let is_plain = is_volatile.as_integer() == Some(0) && (is_copy || from.is_constant());
        if !is_plain || bytes % word != 0 || bytes / word > MOST_WORDS {
            continue;
        }
        let (cursor, ty) = (Cursor::before(call), code.integer_type(8 * word as u32));
        let filling = u64::from_le_bytes([from.as_integer().unwrap_or(0) as u8; 8]);
        for offset in (0..bytes).step_by(word as usize) {
            let loaded = is_copy.then(|| cursor.load(ty, cursor.offset(from, offset)));
            let value = loaded.unwrap_or(cursor.integer(ty, filling >> (64 - 8 * word)));
            let store = cursor.store(value, cursor.offset(to, offset));
            // Text may start anywhere.
            loaded.into_iter().chain([store]).for_each(|it| it.set_alignment(1));
        }
        code.erase(call);
    }
}
