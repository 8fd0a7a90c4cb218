//! Finds the loops that were written for threads that move together.
//!
//! In such a loop neighbouring threads touch neighbouring addresses, and one thread leaps through
//! memory. On a CPU it is far faster to run each iteration for all the threads before the next.

use std::collections::{HashMap, HashSet};

use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;

use super::body::Body;
use super::flow::{Flow, Loop};
use super::instructions;
use cuf_llvm_ir::{Code, Node, inspect};

/// The headers of those loops.
pub(super) fn loops<'c>(code: Code<'c>, body: &Body<'c>, flow: &Flow<'c>) -> Vec<usize> {
    let strides = Strides::of(code, body, flow);
    let is_innermost =
        |outer: &&Loop| flow.loops.iter().filter(|it| outer.holds[it.header]).count() == 1;
    let is_coalesced = |candidate: &&Loop| {
        let (mut moving, mut balance) = (HashSet::new(), [0, 0]);
        for node in flow.nodes_in(&candidate.holds) {
            if instructions::is_wait(node) {
                return false;
            }
            if node.is(Opcode::Phi)
                || node.operands().iter().any(|operand| moving.contains(operand))
            {
                moving.insert(node);
            }
            let accesses = inspect::accesses(code, node).into_iter();
            for access in accesses.filter(|access| moving.contains(&access.address)) {
                balance[usize::from(body.is_shared_memory(access.address))] +=
                    match strides.get(access.address) {
                        Some(0) => 0,
                        Some(stride) if Some(stride.abs()) == access.bytes.as_integer() => 1,
                        _ => -1,
                    };
            }
        }
        // Shared memory is in the nearest cache, so it only breaks a tie.
        balance > [0, 0]
    };
    flow.loops.iter().filter(is_innermost).filter(is_coalesced).map(|it| it.header).collect()
}

/// Those at which neighbouring threads touch neighbouring elements, in rising order.
pub(super) fn accesses<'c>(
    code: Code<'c>,
    body: &Body<'c>,
    flow: &Flow<'c>,
) -> Vec<inspect::Access<'c>> {
    let strides = Strides::of(code, body, flow);
    let all = flow
        .nodes()
        .filter(|node| !node.is(Opcode::Call))
        .flat_map(|node| inspect::accesses(code, node));
    all.filter(|it| strides.get(it.address) == it.bytes.as_integer()).collect()
}

/// How much each value grows from one thread to the next along `x`, where that is a constant.
/// It is a guide to speed, and need not be exact.
struct Strides<'c>(HashMap<Node<'c>, Option<i64>>);

impl<'c> Strides<'c> {
    fn of(code: Code<'c>, body: &Body<'c>, flow: &Flow<'c>) -> Self {
        let mut strides = Self(HashMap::from([(body.thread_index()[0], Some(1))]));
        for node in flow.nodes() {
            let stride = strides.derive(code, flow, node);
            strides.0.insert(node, stride);
        }
        strides
    }

    fn get(&self, node: Node<'c>) -> Option<i64> {
        self.0.get(&node).copied().unwrap_or(Some(0))
    }

    fn derive(&self, code: Code<'c>, flow: &Flow<'c>, node: Node<'c>) -> Option<i64> {
        if let Some([first, _]) = flow.recurrence(node) {
            return self.get(first);
        }
        let operands = node.operands();
        let strides: Vec<i64> =
            operands.iter().map(|&operand| self.get(operand)).collect::<Option<_>>()?;
        match node.opcode()? {
            Opcode::Alloca => None,
            _ if strides.iter().all(|&stride| stride == 0) => Some(0),
            Opcode::SExt | Opcode::ZExt | Opcode::Trunc | Opcode::Freeze => Some(strides[0]),
            Opcode::Add | Opcode::Or => strides[0].checked_add(strides[1]),
            Opcode::Sub => strides[0].checked_sub(strides[1]),
            Opcode::Mul => strides[0].checked_mul(operands[1].as_integer()?),
            Opcode::Shl => strides[0].checked_shl(operands[1].as_integer()?.try_into().ok()?),
            Opcode::GetElementPtr => {
                let mut terms = strides[1..].iter().zip(node.index_scales(code));
                terms.try_fold(strides[0], |sum, (stride, scale)| {
                    sum.checked_add(stride.checked_mul(scale as i64)?)
                })
            }
            _ => None,
        }
    }
}
