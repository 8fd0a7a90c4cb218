//! Finds the loops in which a thread sums along its own column.
//!
//! Each addition waits for the last, and their order must stay. If threads take turns, a few
//! iterations each, the processor works on several threads' sums at once.

use std::collections::{HashMap, HashSet};

use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Cursor, node};

use super::flow::{Flow, Loop};
use super::variation::Variation;

/// Iterations in a turn: a cache line of single precision.
pub(super) const TURN: u64 = 16;

const PREFETCH: &str = "llvm.prefetch";

/// How many operations on a real follow one another in an iteration. Zero unless the loop is one block that only reads.
pub(super) fn length(flow: &Flow<'_>, repeated: &Loop) -> u64 {
    let nodes = node::nodes(flow.blocks[repeated.header]);
    if repeated.header != repeated.latch || nodes.iter().any(|it| it.may_write_memory()) {
        return 0;
    }
    let mut lengths = HashMap::new();
    for node in nodes {
        let after =
            || node.operands().iter().filter_map(|it| lengths.get(it)).max().map(|it| it + 1);
        let length = match node.is(Opcode::Phi) {
            true => node.ty().is_float_type().then_some(0),
            false => node.is_binary().then(after).flatten(),
        };
        lengths.extend(length.map(|it| (node, it)));
    }
    lengths.into_values().max().unwrap_or(0)
}

/// Has each turn fetch what a later one reads, since the processor cannot follow a block's many columns.
pub(super) fn fetch_ahead<'c>(
    code: Code<'c>,
    flow: &Flow<'c>,
    repeated: &Loop,
    variation: &Variation<'c>,
) {
    const LINE_BYTES: u64 = 64;
    let (loads, mut seen) =
        (flow.nodes_in(&repeated.holds).filter(|it| it.is(Opcode::Load)), HashSet::new());
    for load in loads {
        let address = load.operands()[0];
        if variation.varies(address) && seen.insert(address.base_address()) {
            let (cursor, turn_bytes) = (Cursor::before(load), TURN * code.footprint(load.ty()).0);
            for offset in (0..turn_bytes).step_by(LINE_BYTES as usize) {
                let ahead = cursor.displace(address, cursor.wide((2 * turn_bytes + offset) as i64));
                // For reading, to be kept, and of data.
                let [reading, kept, data] = [0, 3, 1].map(|it| code.integer(32, it));
                cursor.intrinsic(code, PREFETCH, &[ahead, reading, kept, data]);
            }
        }
    }
}
