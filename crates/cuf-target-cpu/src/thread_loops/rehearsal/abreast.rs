//! Runs some neighbouring threads of a cleared tile an instruction at a time. They take one way and share
//! nothing that is written, so this needs no masks. Alone, a thread that walks along a row would miss the cache at each step.

use std::collections::HashMap;

use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Code, Cursor};

use super::super::body::Body;
use super::super::coalescing;
use super::super::flow::Flow;
use super::{mirror, needs};

pub(in super::super) const LANES: u64 = 16;

/// Of the round that is copied so many times.
const MAX_INSTRUCTIONS: usize = 150;

/// It is called for the first of the threads. `None` unless the round has a loop that gains.
pub(super) fn define<'c>(
    code: Code<'c>,
    kernel: FunctionValue<'c>,
    bare: &Body<'c>,
    suffix: &str,
) -> Option<Body<'c>> {
    let is_small = |flow: &Flow<'c>| {
        flow.nodes().count() <= MAX_INSTRUCTIONS && !flow.nodes().any(|it| it.is(Opcode::Alloca))
    };
    let flow = Flow::of(bare.function).filter(is_small)?;
    let walks_array = |header: usize| {
        let mut nodes =
            flow.loop_headed_by(header).into_iter().flat_map(|it| flow.nodes_in(&it.holds));
        nodes.any(|it| it.is(Opcode::Load) && !bare.is_shared_memory(it.operands()[0]))
    };
    let abreast = coalescing::loops(code, bare, &flow)
        .into_iter()
        .any(walks_array)
        .then(|| Body::declare(code, kernel, suffix))?;

    let cursor = Cursor::defining(abreast.function);
    let ([x, _, number], [first_x, _, first_number]) =
        (needs::places_in_tile(bare), needs::places_in_tile(&abreast));
    let values_of = |lane| {
        let mut values = HashMap::from_iter(
            bare.parameters().iter().copied().zip(abreast.parameters().iter().copied()),
        );
        for (old, first) in [(x, first_x), (number, first_number)] {
            values.insert(old, cursor.exact(Opcode::Add, first, cursor.integer(first.ty(), lane)));
        }
        values
    };
    let mut lanes = Vec::from_iter((0..LANES).map(values_of));
    let tails = mirror::write(&flow, &cursor, |node| {
        if node.is(Opcode::Br) || node.is(Opcode::Switch) {
            return Some(mirror::copy(&cursor, node, &lanes[0]));
        }
        for values in &mut lanes {
            let copy = if node.is(Opcode::Phi) {
                cursor.empty_phi(node.ty())
            } else {
                mirror::copy(&cursor, node, values)
            };
            values.insert(node, copy);
        }
        None
    });
    cursor.return_nothing();
    for phi in flow.nodes().filter(|it| it.is(Opcode::Phi)) {
        for values in &lanes {
            mirror::close_phi(values[&phi], phi, &tails, |it| *values.get(&it).unwrap_or(&it));
        }
    }
    Some(abreast)
}
