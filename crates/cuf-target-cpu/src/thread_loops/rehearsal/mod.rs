//! Under `-gpu=check`, a round is *rehearsed* for a *tile* of threads at once. The rehearsal works out
//! only their branches and addresses, and tells the device of all their accesses together. If it finds
//! those harmless, the threads run a *bare* copy of the round, which has no checks and is vectorised.

mod abreast;
mod mirror;
mod needs;
mod notes;
mod slopes;

use std::collections::HashMap;

use cuf_abi::builtins;
use cuf_llvm_ir::inkwell::values::FunctionValue;
use cuf_llvm_ir::{Code, Cursor, Node, rewrite};

pub(super) use self::abreast::LANES;
use self::needs::Needs;
use self::notes::{Duty, Notes};
use self::slopes::Slopes;
use super::body::Body;
use super::flow::Flow;
use super::instructions;
use super::steady::FixedVariables;
use crate::entry;

/// The time to compile a larger one outgrows the gain.
const MAX_INSTRUCTIONS: usize = 3000;

/// Of a rehearsal's calls. Where it has more, the tile's own work hides their cost.
const MOST_INLINED: usize = 96;

/// `Bare` is a function, or what a driver makes of it.
pub(super) struct Rehearsed<'c, Bare = Body<'c>> {
    /// Its span is a [`cuf_abi::cpu::Rehearsal`] with the size of the tile that is offered. It leaves
    /// there that of the part that may run bare, whose rows may be empty.
    pub rehearsal: Body<'c>,
    pub bare: Bare,
    /// The bare round for [`LANES`] threads.
    pub abreast: Option<Body<'c>>,
}

/// Of the functions that are made from the round that has this suffix.
pub(super) fn suffixes(round: &str) -> [String; 3] {
    ["rehearsal", "bare", "abreast"].map(|it| format!("{round}.{it}"))
}

/// `None` if the round's way or addresses depend on what its threads read, or if they call or signal.
pub(super) fn define<'c>(
    code: Code<'c>,
    kernel: FunctionValue<'c>,
    round: &Body<'c>,
    suffix: &str,
    fixed: &FixedVariables,
) -> Option<Rehearsed<'c>> {
    let flow = Flow::of(round.function).filter(|it| it.nodes().count() <= MAX_INSTRUCTIONS)?;
    let mut steady = fixed.steady_loads(round);
    steady.retain(|load| load.is_speculatable());
    let duties: HashMap<_, _> = flow
        .nodes()
        .map(|node| Some((node, Duty::of(code, round, &steady, node)?)))
        .collect::<Option<_>>()?;
    let asked = flow.nodes().flat_map(|node| duties[&node].values(node));
    let needs = Needs::of(round, &steady, asked)?;
    if flow.nodes().flat_map(|node| duties[&node].flat_values(node)).any(|it| needs.is_sloped(it)) {
        return None;
    }

    // Whether a thread runs singly must not change how its results are rounded.
    round.nodes().for_each(Node::fix_rounding);
    let [own_suffix, bare_suffix, abreast_suffix] = suffixes(suffix);
    let rehearsal = Body::declare(code, kernel, &own_suffix);
    let cursor = Cursor::defining(rehearsal.function);
    let mut slopes = Slopes::new(code, &cursor, [round, &rehearsal], &needs);
    let mut notes = Notes::new(code, &cursor, &rehearsal, &slopes);
    let tails = mirror::write(&flow, &cursor, |node| {
        slopes.follow(node);
        let is_repeated =
            flow.place(node).is_some_and(|block| flow.loops.iter().any(|it| it.holds[block]));
        notes.take(&slopes, node, &duties[&node], is_repeated);
        matches!(duties[&node], Duty::Branch).then(|| slopes.copy(node))
    });
    slopes.close_phis(&tails);
    notes.finish(&slopes);
    let calls = Vec::from_iter(rehearsal.nodes().filter(|node| node.builtin().is_some()));
    let is_small = calls.len() <= MOST_INLINED;
    calls.into_iter().for_each(if is_small {
        Node::ask_to_inline
    } else {
        Node::ask_not_to_inline
    });

    rewrite::copy_function(round.function, &entry::derived_name(kernel, &bare_suffix));
    let bare = Body::find(code, kernel, &bare_suffix).ok()?;
    drop_checks(code, &bare);
    let abreast = abreast::define(code, kernel, &bare, &abreast_suffix);
    Some(Rehearsed { rehearsal, bare, abreast })
}

fn drop_checks<'c>(code: Code<'c>, round: &Body<'c>) {
    for check in round.nodes().filter(|&node| instructions::is_check(node)) {
        let has_mark =
            (check.builtin() == Some(&builtins::CHECK_VALUE)).then(|| check.operands()[2]);
        if let Some(has_mark) = has_mark.filter(|it| it.is_instruction()) {
            has_mark.replace_uses(code.integer(1, 0));
        }
        code.erase(check);
    }
}
