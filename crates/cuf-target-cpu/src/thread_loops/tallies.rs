//! Makes one atomic operation of a round's many on one counter or flag, so that the round can be vectorised.
//!
//! That is exact for integers. It takes an operation whose result is unused, and after which the
//! thread touches no memory in that round, so that the thread cannot tell that it was put off.

use cuf_llvm_ir::inkwell::AtomicRMWBinOp as Operator;
use cuf_llvm_ir::inkwell::IntPredicate::{self, NE, SGT, SLT, UGT, ULT};
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Code, Cursor, Node, inspect, node};

use super::body::{Body, Parameter};
use super::flow::Flow;
use super::frame::WORD_BYTES;
use super::instructions;

/// After the three bounds, the span has two words for each tally: its value, and whether any thread came.
const FIRST_WORD: u64 = 3;
const MOST: usize = 4;
pub(super) const SPAN_BYTES: u64 = (FIRST_WORD + 2 * MOST as u64) * WORD_BYTES;

/// Functions with the round's parameters, for the driver to call before it and after it.
pub(super) struct Tallies<'c> {
    pub open: Body<'c>,
    pub settle: Body<'c>,
}

#[derive(Clone, Copy)]
enum Join {
    By(Opcode),
    /// Keeps the one that compares so.
    Extreme(IntPredicate),
    /// All bring the same constant.
    Same,
}

/// With the value that changes nothing.
fn join_of(atomic: Node<'_>) -> Option<(Join, u64)> {
    let (operator, operands) = (inspect::atomic_operator(atomic)?, atomic.operands());
    let is_fixed = operands[0].has_fixed_offset() && !operands[0].base_address().is_instruction();
    let is_wanted = is_fixed && instructions::is_blind(atomic) && atomic.ty().is_int_type();
    let sign = is_wanted.then(|| 1u64 << (atomic.bits() - 1))?;
    Some(match operator {
        Operator::Add | Operator::Sub => (Join::By(Opcode::Add), 0),
        Operator::Or => (Join::By(Opcode::Or), 0),
        Operator::Xor => (Join::By(Opcode::Xor), 0),
        Operator::And => (Join::By(Opcode::And), u64::MAX),
        Operator::Max => (Join::Extreme(SGT), sign),
        Operator::Min => (Join::Extreme(SLT), sign - 1),
        Operator::UMax => (Join::Extreme(UGT), 0),
        Operator::UMin => (Join::Extreme(ULT), u64::MAX),
        Operator::Xchg => (Join::Same, operands[1].as_integer()? as u64),
        _ => return None,
    })
}

/// Whether it is of a kind that can be tallied.
pub(super) fn may_take(signal: Node<'_>) -> bool {
    join_of(signal).is_some()
}

/// `None` if the round has no such operation.
pub(super) fn take<'c>(
    code: Code<'c>,
    kernel: FunctionValue<'c>,
    round: &Body<'c>,
    suffix: &str,
) -> Option<Tallies<'c>> {
    let atomics = Some(last_atomics(code, round)?).filter(|it| !it.is_empty())?;
    let [open, settle] =
        ["open", "settle"].map(|it| Body::declare(code, kernel, &format!("{suffix}.{it}")));
    let [opening, settling] = [&open, &settle].map(|it| Cursor::defining(it.function));
    for (atomic, number) in atomics.into_iter().zip(0..) {
        let ((join, neutral), ty, here) = (join_of(atomic)?, atomic.ty(), Cursor::before(atomic));
        let words = |cursor: &Cursor<'c>, body: &Body<'c>| {
            let span = body.parameter(Parameter::Span);
            [0, 1].map(|it| cursor.offset(span, (FIRST_WORD + 2 * number + it) * WORD_BYTES))
        };
        let [zero, one] = [0, 1].map(|it| here.integer(ty, it));
        let [value, has_any] = words(&opening, &open);
        opening.store(opening.integer(ty, neutral), value);
        opening.store(zero, has_any);

        let ([value, has_any], brought) = (words(&here, round), atomic.operands()[1]);
        let so_far = here.load(ty, value);
        let joined = match join {
            Join::By(opcode) => here.binary(opcode, so_far, brought),
            Join::Extreme(predicate) => here.extreme(predicate, so_far, brought),
            Join::Same => so_far,
        };
        here.store(joined, value);
        here.store(here.binary(Opcode::Or, here.load(ty, has_any), one), has_any);

        let ([value, has_any], next) = (words(&settling, &settle), settling.new_block(""));
        settling.require(settling.compare(NE, settling.load(ty, has_any), zero), next);
        let address =
            settle.copy_of(round, &settling, atomic.operands()[0], &mut Default::default());
        let (address, value) = (address.expect("it is a fixed offset"), settling.load(ty, value));
        let once = settling.copy(atomic);
        once.set_operand(0, address);
        once.set_operand(1, value);
        settling.enter(next);
        code.erase(atomic);
    }
    [opening, settling].iter().for_each(Cursor::return_nothing);
    Some(Tallies { open, settle })
}

/// Those that nothing but others of them may follow, in order.
fn last_atomics<'c>(code: Code<'c>, round: &Body<'c>) -> Option<Vec<Node<'c>>> {
    let flow = round
        .nodes()
        .any(may_take)
        .then(|| Flow::of(round.function))?
        .filter(|it| it.loops.is_empty())?;
    let records = [Parameter::Frame, Parameter::After].map(|it| round.parameter(it));
    let is_unseen = |node: Node<'c>| {
        let is_ours = |base| records.contains(&base) || round.is_argument_memory(base);
        !node.may_touch_memory()
            || !node.is(Opcode::Call)
                && inspect::accesses(code, node)
                    .first()
                    .is_some_and(|it| is_ours(it.address.base_address()))
    };
    let (mut found, mut is_clear) = (Vec::new(), vec![false; flow.blocks.len()]);
    for (number, &block) in flow.blocks.iter().enumerate().rev() {
        let mut is_last = flow.successors(number).all(|next| is_clear[next]);
        for node in node::nodes(block).into_iter().rev() {
            match is_last && found.len() < MOST && may_take(node) {
                true => found.insert(0, node),
                false => is_last &= is_unseen(node),
            }
        }
        is_clear[number] = is_last;
    }
    Some(found)
}
