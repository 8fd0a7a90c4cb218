//! Finds kernels for which neighbouring blocks along `x` are just one longer row of threads.

use std::collections::HashMap;

use cuf_abi::builtins::{BLOCK_X, THREAD_X, THREADS_X};
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;

use super::body::Body;
use super::instructions;
use cuf_llvm_ir::node::Node;

/// What the kernel multiplies its block's index by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Multiplier {
    BlockWidth,
    /// The blocks fuse only if they are this wide.
    Constant(i64),
}

/// `Some` if a thread's own index and its block's matter only in the sum `block * width + thread`.
/// The parts of that sum may then overflow where they did not, and are allowed to.
pub(super) fn multiplier(body: &Body<'_>) -> Option<Multiplier> {
    let mut operands = body.nodes().flat_map(Node::operands);
    if body.nodes().any(instructions::is_opaque_call)
        || operands.any(|operand| body.is_shared_memory(operand))
    {
        return None;
    }
    let [thread, block, width] = [THREAD_X, BLOCK_X, THREADS_X].map(|it| body.register(it));
    let products = block.users();
    let factor = |product: &Node<'_>| match (product.opcode()?, &product.operands()[..]) {
        (Opcode::Mul, &[left, right]) if left == width || right == width => {
            Some(Multiplier::BlockWidth)
        }
        (Opcode::Mul, &[_, right]) => right.as_integer().map(Multiplier::Constant),
        (Opcode::Shl, &[_, right]) => right
            .as_integer()
            .filter(|bits| (0..31).contains(bits))
            .map(|bits| Multiplier::Constant(1 << bits)),
        _ => None,
    };
    let common = factor(products.first()?)
        .filter(|&first| products.iter().all(|it| factor(it) == Some(first)))?;

    // How many more times each sum counts the thread's index than the block's. Anything else may
    // use only sums that count them alike.
    let mut excess: HashMap<Node<'_>, i64> =
        products.iter().map(|&product| (product, -1)).chain([(thread, 1)]).collect();
    let mut pending: Vec<_> = excess.keys().flat_map(|node| node.users()).collect();
    let mut sums = Vec::new();
    while let Some(user) = pending.pop() {
        if (user.is(Opcode::Add) || user.is(Opcode::Sub)) && !sums.contains(&user) {
            sums.push(user);
            pending.extend(user.users());
        }
    }
    sums.iter().for_each(|&sum| _ = excess_of(sum, &sums, &mut excess));
    let is_sum = |user: &Node<'_>| sums.contains(user);
    excess.retain(|_, excess| *excess != 0);
    if !excess.keys().all(|part| part.users().iter().all(is_sum)) {
        return None;
    }
    excess.into_keys().filter(is_sum).for_each(Node::drop_flags);
    Some(common)
}

fn excess_of<'c>(node: Node<'c>, sums: &[Node<'c>], known: &mut HashMap<Node<'c>, i64>) -> i64 {
    if !known.contains_key(&node) && sums.contains(&node) {
        let [left, right] = [0, 1].map(|side| excess_of(node.operands()[side], sums, known));
        known.insert(
            node,
            if node.is(Opcode::Add) { left.wrapping_add(right) } else { left.wrapping_sub(right) },
        );
    }
    known.get(&node).copied().unwrap_or(0)
}
