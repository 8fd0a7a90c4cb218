//! Fetches what the next block reads at its start, while this block's later rounds work on what is already near.

use std::collections::{HashMap, HashSet};

use cuf_abi::builtins;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Code, Cursor, Node};

use super::body::{BLOCK_SIZE, Body};
use super::flow::Flow;
use super::{coalescing, instructions};

/// Beyond this many arrays, their lines would push one another out.
const MOST: usize = 4;

/// A function with the round's parameters, to be called for the first thread of a row. `None` unless
/// neighbouring threads read neighbouring elements of some arrays.
pub(super) fn define<'c>(
    code: Code<'c>,
    kernel: FunctionValue<'c>,
    round: &Body<'c>,
) -> Option<Body<'c>> {
    let flow = Flow::of(round.function).filter(|it| it.loops.is_empty())?;
    let (mut reads, mut arrays) = (coalescing::accesses(code, round, &flow), HashSet::new());
    reads.retain(|it| {
        !it.is_write
            && round.is_of_passed_array(it.address)
            && arrays.insert(it.address.base_address())
    });
    let fetch = (1..=MOST).contains(&reads.len()).then(|| Body::declare(code, kernel, "fetch"))?;
    let cursor = Cursor::defining(fetch.function);
    let parameters = round.parameters().iter().zip(fetch.parameters());
    let mut copies = parameters.map(|(&old, &new)| (old, Some(new))).collect();
    let width = cursor.resize(fetch.register(BLOCK_SIZE[0]), code.integer_type(64));
    for read in reads {
        if let Some(start) = copy(round, &cursor, read.address, &mut copies) {
            let bytes = cursor.exact(Opcode::Mul, width, read.bytes);
            cursor.call_inlined(code.builtin(builtins::FETCH), &[start, bytes]);
        }
    }
    cursor.return_nothing();
    Some(fetch)
}

/// `None` unless the value comes from the parameters alone, by steps that can do no harm.
fn copy<'c>(
    round: &Body<'c>,
    cursor: &Cursor<'c>,
    value: Node<'c>,
    made: &mut HashMap<Node<'c>, Option<Node<'c>>>,
) -> Option<Node<'c>> {
    if let Some(&known) = made.get(&value) {
        return known;
    } else if !value.is_instruction() {
        return Some(value);
    }
    let operands = value.operands();
    let is_harmless = match value.opcode()? {
        Opcode::Load => {
            round.is_argument_memory(operands[0].base_address()) && value.is_speculatable()
        }
        opcode => opcode == Opcode::Freeze || instructions::is_cheap_arithmetic(value),
    };
    let operands: Option<Vec<_>> = is_harmless
        .then(|| operands.into_iter().map(|it| copy(round, cursor, it, made)).collect())?;
    let copied = operands.map(|operands| {
        let copied = cursor.copy(value);
        copied.drop_promises();
        operands.into_iter().enumerate().for_each(|(index, it)| copied.set_operand(index, it));
        copied
    });
    *made.entry(value).or_insert(copied)
}
