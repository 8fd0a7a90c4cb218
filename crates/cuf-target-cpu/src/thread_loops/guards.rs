//! Splits a row of threads where conditions such as `i <= n` change, so that most threads run a
//! version without them. Masked stores are slow, and older processors have none.

use std::collections::HashSet;

use cuf_llvm_ir::inkwell::IntPredicate::{EQ, SGT, SLT};
use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;

use super::affine::{Line, Lines};
use super::body::{Body, Parameter};
use super::flow::Flow;
use super::frame::WORD_BYTES;
use super::instructions;
use super::steady::FixedVariables;
use super::thresholds::{Change, after_single, change};
use cuf_llvm_ir::Cursor;
use cuf_llvm_ir::node::{self, Node};

/// What a round is asked to do. The driver passes a constant, so each becomes code of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    General,
    /// For threads from the span's first bound up to its second: every guard lets them in.
    Inside,
    /// For threads from its third bound on: the guards against too high an index keep them out.
    Past,
    /// Only stores those three bounds.
    Probe,
}

/// What was found in a round.
#[derive(Clone, Copy, Default)]
pub(super) struct Guards {
    pub has_any: bool,
    pub has_past: bool,
}

/// Each version is a copy, and past this size the time to compile them outgrows the gain.
const MAX_INSTRUCTIONS: usize = 1000;

/// `None` for a round that would not be vectorised anyway.
pub(super) fn specialise<'c>(round: &Body<'c>, fixed: &FixedVariables) -> Option<Guards> {
    let flow = Flow::of(round.function).filter(|flow| flow.loops.is_empty())?;
    (round.nodes().count() <= MAX_INSTRUCTIONS
        && !round
            .nodes()
            .any(|it| instructions::needs_its_own_turn(it) && !instructions::is_check(it)))
    .then(|| add_versions(round, &flow, fixed))
}

fn add_versions<'c>(round: &Body<'c>, flow: &Flow<'c>, fixed: &FixedVariables) -> Guards {
    let (steady, wanted, nodes) =
        (fixed.steady_loads(round), wanted_outcomes(round, flow), Vec::from_iter(round.nodes()));
    let main = round.function.get_first_basic_block().expect("it has a body");
    let context = main.get_context();
    let (entry, probe) = (
        context.prepend_basic_block(main, "entry"),
        context.append_basic_block(round.function, "probe"),
    );
    let (mut lines, cursor) =
        (Lines::new(round, steady, Cursor::at_end(entry)), Cursor::at_end(entry));
    nodes
        .iter()
        .filter(|node| {
            node.is(Opcode::Alloca)
                && node.block() == Some(main)
                && node.operands()[0].as_integer().is_some()
        })
        .for_each(|&slot| cursor.adopt(slot));
    let version = round.parameter(Parameter::Mode);
    let [is_inside, is_past, is_probe] = [Version::Inside, Version::Past, Version::Probe]
        .map(|it| cursor.compare(EQ, version, cursor.integer(version.ty(), it as u64)));

    let truth = |value: bool| cursor.integer(context.bool_type().into(), value.into());
    let (mut guards, mut choices) = (Guards::default(), Vec::new());
    let (none, all) = (cursor.wide(0), cursor.wide(i32::MAX.into()));
    let (mut first, mut end, mut past) = (none, all, none);
    // A condition on the whole row counts as a guard where it is joined to one, or skips all the work.
    let (mut guarded, mut row_conditions) = (HashSet::new(), Vec::new());
    let reached = reached_by_row(flow, &mut lines);
    let (mut seen, mut guarding) = (HashSet::new(), HashSet::new());
    for Wanted { comparison, outcome, branch, skips_all } in wanted {
        if skips_all || guarding.contains(&comparison) {
            guarded.insert(branch);
        }
        if !seen.insert(comparison) {
            continue;
        }
        if let Some(value) = lines.flat(comparison) {
            row_conditions.push((comparison, outcome, branch, value));
        }
        let is_reached = flow.place(comparison).map_or(truth(true), |block| reached[block]);
        let narrow = |bound, towards, to| {
            cursor.select(is_reached, cursor.extreme(towards, bound, to), bound)
        };
        // The inside is left to the guards that let more in.
        if let Some(after) =
            skips_all.then(|| after_single(&mut lines, comparison, outcome)).flatten()
        {
            (guards.has_any, guards.has_past, past) = (true, true, narrow(past, SGT, after));
            choices.push((comparison, is_past, truth(!outcome)));
        }
        let Some(Change { threshold, outcome_below, floor, is_signed }) =
            change(&mut lines, comparison, outcome)
        else {
            continue;
        };
        guards.has_any = true;
        guarded.insert(branch);
        guarding.insert(comparison);
        choices.push((comparison, is_inside, truth(outcome)));
        first = floor.map_or(first, |floor| narrow(first, SGT, floor));
        if outcome != outcome_below {
            first = narrow(first, SGT, threshold);
            continue;
        }
        end = narrow(end, SLT, threshold);
        past = narrow(past, SGT, threshold);
        guards.has_past |= is_signed;
        choices.extend(is_signed.then(|| (comparison, is_past, truth(!outcome))));
    }
    for (comparison, outcome, _, value) in
        row_conditions.into_iter().filter(|it| guarded.contains(&it.2))
    {
        guards.has_any = true;
        end = cursor.select(cursor.compare(EQ, cursor.freeze(value), truth(outcome)), end, none);
        choices.push((comparison, is_inside, truth(outcome)));
    }
    // An index that is 64 bits wide from the start needs no test for overflow before a vector loop.
    let x = cursor.reinterpret(round.thread_index()[0], none.ty());
    for index in nodes.into_iter().filter(|node| node.is(Opcode::SExt) || node.is(Opcode::ZExt)) {
        if let Some(Line { start, slope: slope @ (-1 | 1) }) = lines.of(index) {
            choices.push((
                index,
                is_inside,
                cursor.binary(if slope == 1 { Opcode::Add } else { Opcode::Sub }, start, x),
            ));
        }
    }
    for (value, condition, replacement) in choices {
        let choice = Cursor::after(value).select(condition, replacement, value);
        value.replace_uses(choice);
        choice.set_operand(2, value);
    }

    cursor.branch_if(is_probe, probe, main);
    let cursor = Cursor::at_end(probe);
    let is_exact = lines
        .conditions
        .iter()
        .fold(is_probe, |all, &condition| cursor.binary(Opcode::And, all, condition));
    for (offset, (bound, otherwise)) in
        (0..).step_by(WORD_BYTES as usize).zip([(first, none), (end, none), (past, all)])
    {
        cursor.store(
            cursor.select(is_exact, bound, otherwise),
            cursor.offset(round.parameter(Parameter::Span), offset),
        );
    }
    cursor.return_nothing();
    guards
}

/// For each block, false if a condition on the whole row keeps every thread from it.
fn reached_by_row<'c>(flow: &Flow<'c>, lines: &mut Lines<'c>) -> Vec<Node<'c>> {
    let [no, yes] =
        [0, 1].map(|it| lines.cursor.integer(lines.cursor.context.bool_type().into(), it));
    let mut reached = vec![no; flow.blocks.len()];
    reached[0] = yes;
    for (number, &block) in flow.blocks.iter().enumerate() {
        let (branch, ways) = (node::terminator(block), node::successors(block));
        let is_choice = branch.is(Opcode::Br) && ways.len() == 2 && ways[0] != ways[1];
        let condition = is_choice.then(|| lines.flat(branch.operands()[0])).flatten();
        let (cursor, from) = (&lines.cursor, reached[number]);
        let condition = condition.map(|it| cursor.freeze(it));
        for next in flow.successors(number) {
            let [taken, otherwise] =
                if flow.blocks[next] == ways[0] { [from, no] } else { [no, from] };
            let way = condition.map_or(from, |it| cursor.select(it, taken, otherwise));
            reached[next] = cursor.binary(Opcode::Or, reached[next], way);
        }
    }
    reached
}

/// A comparison that decides a branch, with the outcome that most threads are likely to have.
struct Wanted<'c> {
    comparison: Node<'c>,
    outcome: bool,
    branch: Node<'c>,
    /// Whether the other outcome leaves next to nothing to do.
    skips_all: bool,
}

fn wanted_outcomes<'c>(round: &Body<'c>, flow: &Flow<'c>) -> Vec<Wanted<'c>> {
    // About what it takes to stop.
    const LITTLE_WORK: usize = 12;
    // A test that follows the work, as a loop's does, skips none of it.
    let (mut wanted, mut has_worked) = (Vec::new(), false);
    for &block in &flow.blocks {
        has_worked |= node::nodes(block)
            .into_iter()
            .any(|it| it.is(Opcode::Load) && round.is_of_passed_array(it.operands()[0]));
        let (branch, ways) = (node::terminator(block), node::successors(block));
        let (true, &[taken, otherwise]) = (branch.is(Opcode::Br), &ways[..]) else { continue };
        let [taken, otherwise] = [taken, otherwise].map(work_from);
        let mut pending = vec![(branch.operands()[0], None, taken >= otherwise)];
        while let Some((condition, needed, guess)) = pending.pop() {
            // Several bounds joined by `and` describe the inside, and by `or` the outside.
            match joined(condition) {
                Some((parts, outcome)) if needed.is_none_or(|needed| needed == outcome) => {
                    pending.extend(parts.map(|part| (part, Some(outcome), outcome)));
                }
                _ if condition.is(Opcode::ICmp) => {
                    let skips_all =
                        if guess { otherwise } else { taken } <= LITTLE_WORK && !has_worked;
                    wanted.push(Wanted {
                        comparison: condition,
                        outcome: guess,
                        branch,
                        skips_all,
                    });
                }
                _ => {}
            }
        }
    }
    wanted
}

/// The parts of an `and`, with true, or of an `or`, with false.
pub(super) fn joined(condition: Node<'_>) -> Option<([Node<'_>; 2], bool)> {
    match (condition.opcode()?, &condition.operands()[..]) {
        (opcode @ (Opcode::And | Opcode::Or), &[left, right]) => {
            Some(([left, right], opcode == Opcode::And))
        }
        (Opcode::Select, &[left, right, otherwise]) if otherwise.as_integer() == Some(0) => {
            Some(([left, right], true))
        }
        (Opcode::Select, &[left, taken, right]) if taken.as_integer() == Some(-1) => {
            Some(([left, right], false))
        }
        _ => None,
    }
}

/// How many instructions may run from here, as far as is worth counting.
fn work_from(block: BasicBlock<'_>) -> usize {
    const FURTHEST_BLOCKS: usize = 64;
    let (mut seen, mut pending, mut work) = (HashSet::new(), vec![block], 0);
    while let Some(block) = pending.pop().filter(|_| seen.len() < FURTHEST_BLOCKS) {
        if seen.insert(block) {
            work += block.get_instructions().count();
            pending.extend(node::successors(block));
        }
    }
    work
}
