//! Writes a block's instructions for a gang, each in its [`Form`].

use cuf_llvm_ir::inkwell::IntPredicate::{EQ, NE};
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Cursor, Node, vector_type};

use super::super::frame::WORD_BYTES;
use super::forms::{self, Form};
use super::plan::Plan;
use super::processors::Processor;
use super::values::Values;

pub(super) struct Operations<'a, 'c> {
    code: Code<'c>,
    plan: &'a Plan<'a, 'c>,
    cursor: &'a Cursor<'c>,
    processor: Processor,
    /// What idle lanes read and write where the processor has no masks for that: a zero, and a word of no use.
    spares: [Node<'c>; 2],
}

impl<'a, 'c> Operations<'a, 'c> {
    /// The cursor is in the gang's first block.
    pub(super) fn new(
        code: Code<'c>,
        plan: &'a Plan<'a, 'c>,
        cursor: &'a Cursor<'c>,
        processor: Processor,
    ) -> Self {
        let spares = [(); 2].map(|()| cursor.aligned_slot(code.integer_type(64), WORD_BYTES));
        cursor.store(cursor.wide(0), spares[0]);
        Self { code, plan, cursor, processor, spares }
    }

    pub(super) fn write(&self, values: &mut Values<'_, 'c>, nodes: &[Node<'c>], mask: Node<'c>) {
        let mask = if forms::is_last_act(nodes[0]) { self.first_lane(mask) } else { mask };
        for &node in nodes {
            let result = match self.plan.form(node) {
                Form::Unwritten => None,
                Form::Once => Some(self.as_it_is(node, |it| values.get(it))),
                Form::Widened => Some(self.widened(values, node, mask)),
                Form::Scattered => {
                    let address = forms::access_of(node).expect("it is one").0;
                    self.scattered(values, node, values.get(address), mask)
                }
                Form::Woven(bytes) => self.woven(values, node, bytes, mask),
                Form::Merged => self.merged(values, node, mask),
                Form::ByLane => self.by_lane(values, node, mask),
            };
            result.into_iter().for_each(|it| values.set(node, it));
        }
    }

    fn first_lane(&self, mask: Node<'c>) -> Node<'c> {
        let (cursor, lanes) = (self.cursor, self.processor.lanes());
        let first = self.lowest(cursor.mask_bits(mask));
        cursor.compare(EQ, cursor.ramp(first.ty(), 1, lanes), cursor.splat(first, lanes))
    }

    /// The number of the lowest bit that is set, as one is.
    fn lowest(&self, bits: Node<'c>) -> Node<'c> {
        self.cursor.intrinsic(self.code, "llvm.cttz", &[bits, self.code.integer(1, 1)])
    }

    fn as_it_is(&self, node: Node<'c>, stand_in: impl Fn(Node<'c>) -> Node<'c>) -> Node<'c> {
        let operands = Vec::from_iter(forms::inputs(node).into_iter().map(stand_in));
        self.rounded(node, &operands, |operands| {
            let copy = self.cursor.copy(node);
            copy.drop_promises();
            operands.iter().enumerate().for_each(|(index, &it)| copy.set_operand(index, it));
            copy
        })
    }

    fn widened(&self, values: &Values<'_, 'c>, node: Node<'c>, mask: Node<'c>) -> Node<'c> {
        let cursor = self.cursor;
        let mut operands = Vec::from_iter(forms::inputs(node).into_iter().map(|it| values.get(it)));
        if node.is_binary() && !node.is_speculatable() {
            // An idle lane must not divide by zero.
            operands[1] = cursor.blend(mask, operands[1], cursor.integer(node.ty(), 1));
        } else if node.calls_intrinsic(&["llvm.fmuladd"]) {
            operands.iter_mut().for_each(|it| *it = cursor.splat(*it, values.lanes));
        }
        self.rounded(node, &operands, |operands| cursor.widen(node, operands))
    }

    /// What `write` makes of the operands, but with no fusing or estimate unless the kernel's own processor can fuse.
    fn rounded(
        &self,
        node: Node<'c>,
        operands: &[Node<'c>],
        write: impl FnOnce(&[Node<'c>]) -> Node<'c>,
    ) -> Node<'c> {
        let cursor = self.cursor;
        match *operands {
            _ if self.processor.may_fuse => write(operands),
            [left, right, addend] if node.calls_intrinsic(&["llvm.fmuladd"]) => {
                cursor.binary(Opcode::FAdd, cursor.binary(Opcode::FMul, left, right), addend)
            }
            _ => {
                let result = write(operands);
                result.fix_rounding();
                result
            }
        }
    }

    fn scattered(
        &self,
        values: &Values<'_, 'c>,
        access: Node<'c>,
        mut addresses: Node<'c>,
        mut mask: Node<'c>,
    ) -> Option<Node<'c>> {
        let (cursor, is_store) = (self.cursor, access.is(Opcode::Store));
        let value = forms::access_of(access)?.1;
        if !self.processor.gathers(self.code.footprint(value.ty()).0) {
            // LLVM would branch for each lane.
            addresses = cursor.blend(mask, addresses, self.spares[usize::from(is_store)]);
            mask = cursor.splat(self.code.integer(1, 1), values.lanes);
        }
        is_store.then(|| cursor.scatter(values.get(value), addresses, mask));
        (!is_store).then(|| cursor.gather(value.ty(), addresses, mask))
    }

    fn woven(
        &self,
        values: &Values<'_, 'c>,
        access: Node<'c>,
        word: u64,
        mask: Node<'c>,
    ) -> Option<Node<'c>> {
        let (cursor, lanes, wide) = (self.cursor, values.lanes, self.code.integer_type(64));
        let (address, value) = forms::access_of(access)?;
        let (start, varies) = (values.get(address.base_address()), self.plan.varies(address));
        let alike = |it| if varies { cursor.splat(it, lanes) } else { it };
        let factor = alike(cursor.wide(lanes.into()));
        let [from, to] =
            [alike(start), values.get(address)].map(|it| cursor.reinterpret(it, factor.ty()));
        let offset = cursor.binary(Opcode::Mul, cursor.binary(Opcode::Sub, to, from), factor);
        if varies {
            let offsets = cursor.binary(Opcode::Add, offset, cursor.ramp(wide, word, lanes));
            return self.scattered(values, access, cursor.displace(start, offsets), mask);
        }
        let words = cursor.displace(start, offset);
        let old = cursor.load(vector_type(value.ty(), lanes), words);
        old.set_alignment(word);
        if access.is(Opcode::Store) {
            cursor.store(cursor.blend(mask, values.get(value), old), words).set_alignment(word);
            return None;
        }
        // An idle lane's word may be unset, and as a real slow to compute with.
        let zero = Node::of(value.ty().const_zero());
        Some(if value.ty().is_float_type() { cursor.blend(mask, old, zero) } else { old })
    }

    /// The bits that were there are kept, as LLVM may have moved the thread's own load of them.
    fn merged(&self, values: &Values<'_, 'c>, store: Node<'c>, mask: Node<'c>) -> Option<Node<'c>> {
        let (cursor, (address, value)) = (self.cursor, forms::access_of(store)?);
        let mut bits = values.get(value);
        if self.plan.varies(value) {
            let brought = cursor.blend(mask, bits, cursor.integer(value.ty(), 0));
            bits = cursor.intrinsic(self.code, "llvm.vector.reduce.or", &[brought]);
        }
        let address = values.get(address);
        cursor.store(cursor.binary(Opcode::Or, cursor.load(value.ty(), address), bits), address);
        None
    }

    fn by_lane(&self, values: &Values<'_, 'c>, node: Node<'c>, mask: Node<'c>) -> Option<Node<'c>> {
        let (cursor, is_used) = (self.cursor, !node.users().is_empty());
        let all = cursor.reinterpret(cursor.mask_bits(mask), self.code.integer_type(32));
        let (before, turn) = (cursor.block(), cursor.new_block("lane"));
        cursor.enter(turn);
        let left = cursor.phi(&[(all, before)]);
        let zeros = || Node::of(vector_type(node.ty(), values.lanes).const_zero());
        let so_far = (is_used && forms::fits_lane(node)).then(|| cursor.phi(&[(zeros(), before)]));

        let lane = self.lowest(left);
        let own = self.as_it_is(node, |it| values.of_lane(it, lane));
        let result = so_far.map(|it| cursor.with_lane(it, lane, own));
        if is_used && result.is_none() {
            cursor.store(own, values.place_in_array(node, lane));
        }
        let less = cursor.binary(Opcode::Sub, left, self.code.integer(32, 1));
        let rest = cursor.binary(Opcode::And, left, less);
        left.add_incoming(rest, turn);
        so_far.zip(result).into_iter().for_each(|(phi, it)| phi.add_incoming(it, turn));
        let after = cursor.new_block("");
        cursor.branch_if(cursor.compare(NE, rest, self.code.integer(32, 0)), turn, after);
        cursor.move_to(after);
        result
    }
}
