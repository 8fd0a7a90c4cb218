//! Writes a function that has the control flow of another.

use std::collections::HashMap;

use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Cursor, Node, node};

use super::super::flow::Flow;

/// The new function's last block for each of the old one's.
pub(super) type Tails<'c> = HashMap<BasicBlock<'c>, BasicBlock<'c>>;

/// `write` gets each instruction but a return, and must answer a copy of a branch. The cursor
/// is left where the function ends.
pub(super) fn write<'c>(
    flow: &Flow<'c>,
    cursor: &Cursor<'c>,
    mut write: impl FnMut(Node<'c>) -> Option<Node<'c>>,
) -> Tails<'c> {
    let heads =
        HashMap::<_, _>::from_iter(flow.blocks.iter().map(|&it| (it, cursor.new_block(""))));
    let (end, mut tails) = (cursor.new_block("end"), Tails::new());
    cursor.branch(heads[&flow.blocks[0]]);
    for &block in &flow.blocks {
        cursor.move_to(heads[&block]);
        let last = node::nodes(block)
            .into_iter()
            .map(|it| if it.is(Opcode::Return) { Some(cursor.branch(end)) } else { write(it) });
        let branch = last.fold(None, |_, it| it).expect("the branch is copied");
        for (position, next) in node::successors(block).iter().enumerate() {
            node::set_successor(branch, position, heads[next]);
        }
        tails.insert(block, cursor.block());
    }
    cursor.move_to(end);
    tails
}

/// `own` has the new value for each old one that has any.
pub(super) fn copy<'c>(
    cursor: &Cursor<'c>,
    node: Node<'c>,
    own: &HashMap<Node<'c>, Node<'c>>,
) -> Node<'c> {
    let copy = cursor.copy(node);
    for (index, operand) in node.operands().iter().enumerate() {
        copy.set_operand(index, *own.get(operand).unwrap_or(operand));
    }
    copy
}

/// Gives an empty phi what stands for each of the old one's operands.
pub(super) fn close_phi<'c>(
    new: Node<'c>,
    old: Node<'c>,
    tails: &Tails<'c>,
    stand_in: impl Fn(Node<'c>) -> Node<'c>,
) {
    for (value, from) in old.operands().into_iter().zip(old.incoming_blocks()) {
        new.add_incoming(stand_in(value), tails[&from]);
    }
}
