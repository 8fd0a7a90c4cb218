//! Fetches what the next block reads at its start, while this block's later rounds work on what is already near.

use std::collections::{HashMap, HashSet};

use cuf_abi::builtins;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Code, Cursor};

use super::body::{BLOCK_SIZE, Body};
use super::coalescing;
use super::flow::Flow;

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
    let mut copies = HashMap::new();
    let width = cursor.resize(fetch.register(BLOCK_SIZE[0]), code.integer_type(64));
    for read in reads {
        if let Some(start) = fetch.copy_of(round, &cursor, read.address, &mut copies) {
            let bytes = cursor.exact(Opcode::Mul, width, read.bytes);
            cursor.call_inlined(code.builtin(builtins::FETCH), &[start, bytes]);
        }
    }
    cursor.return_nothing();
    Some(fetch)
}
