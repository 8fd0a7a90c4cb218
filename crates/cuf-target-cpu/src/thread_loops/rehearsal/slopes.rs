//! Follows a tile of threads at once. A value is that of the first, and may have *slopes*: what it grows by
//! along a row, and from row to row. Where threads would differ in any other way, the tile shrinks.

use std::collections::HashMap;

use cuf_abi::builtins;
use cuf_llvm_ir::inkwell::IntPredicate::{self, EQ, NE, SGE, SGT, SLE, SLT, UGE, UGT, ULE, ULT};
use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Cursor, Node};

use super::super::body::{BLOCK_SIZE, Body};
use super::super::frame::WORD_BYTES;
use super::mirror::{self, Tails};
use super::needs::{self, Divisor, Needs, Rule};

/// A value and its slopes, as `i64`s.
type Plane<'c> = [Node<'c>; 3];

pub(super) struct Slopes<'a, 'c> {
    code: Code<'c>,
    cursor: &'a Cursor<'c>,
    needs: &'a Needs<'c>,
    /// By the round's value. A slope has that value's type, or is an `i64` for an address.
    firsts: HashMap<Node<'c>, Node<'c>>,
    slopes: HashMap<Node<'c>, [Node<'c>; 2]>,
    phis: Vec<Node<'c>>,
    /// A variable with the tile's size so far.
    pub size: Node<'c>,
    /// Where the rehearsal gives up.
    pub lost: BasicBlock<'c>,
}

impl<'a, 'c> Slopes<'a, 'c> {
    /// The cursor is in the rehearsal's first block.
    pub(super) fn new(
        code: Code<'c>,
        cursor: &'a Cursor<'c>,
        [round, rehearsal]: [&Body<'c>; 2],
        needs: &'a Needs<'c>,
    ) -> Self {
        let firsts = round
            .parameters()
            .iter()
            .copied()
            .zip(rehearsal.parameters().iter().copied())
            .collect();
        let size = cursor.aligned_slot(code.bytes_type(2 * WORD_BYTES), WORD_BYTES);
        let ([x, y, number], [zero, one]) =
            (needs::places_in_tile(round), [0, 1].map(|it| code.integer(32, it)));
        let width = cursor.resize(rehearsal.register(BLOCK_SIZE[0]), number.ty());
        let slopes = [(x, [one, zero]), (y, [zero, one]), (number, [cursor.wide(1), width])].into();
        Self {
            code,
            cursor,
            needs,
            firsts,
            slopes,
            phis: Vec::new(),
            size,
            lost: cursor.new_block("lost"),
        }
    }

    pub(super) fn first(&self, value: Node<'c>) -> Node<'c> {
        self.firsts.get(&value).copied().unwrap_or(value)
    }

    pub(super) fn of(&self, value: Node<'c>) -> [Node<'c>; 2] {
        let bits = if value.ty().is_pointer_type() { 64 } else { value.bits() };
        self.slopes.get(&value).copied().unwrap_or([self.code.integer(bits, 0); 2])
    }

    /// The instruction, as the first thread runs it.
    pub(super) fn copy(&self, node: Node<'c>) -> Node<'c> {
        let copy = mirror::copy(self.cursor, node, &self.firsts);
        copy.drop_promises();
        copy.drop_flags();
        copy
    }

    /// For each of the round's instructions, in order.
    pub(super) fn follow(&mut self, node: Node<'c>) {
        use Opcode::{SDiv, SRem, UDiv, URem};
        let cursor = self.cursor;
        if !self.needs.all.contains(&node) {
            return;
        } else if node.is(Opcode::Phi) {
            self.phis.push(node);
            self.firsts.insert(node, cursor.empty_phi(node.ty()));
            let slopes = self
                .needs
                .is_sloped(node)
                .then(|| self.of(node).map(|it| cursor.empty_phi(it.ty())));
            return self.slopes.extend(slopes.map(|it| (node, it)));
        } else if matches!(node.opcode(), Some(SDiv | UDiv | SRem | URem)) {
            let divisor = self.first(node.operands()[1]);
            cursor.require(cursor.compare(NE, divisor, cursor.integer(divisor.ty(), 0)), self.lost);
        }
        self.firsts.insert(node, self.copy(node));
        if let Some(&rule) = self.needs.rules.get(&node) {
            self.shrink_for(node, rule);
            let slopes = self
                .needs
                .is_sloped(node)
                .then(|| [0, 1].map(|axis| self.derive(node, rule, axis)));
            self.slopes.extend(slopes.map(|it| (node, it)));
        }
    }

    pub(super) fn close_phis(&self, tails: &Tails<'c>) {
        for &phi in &self.phis {
            mirror::close_phi(self.firsts[&phi], phi, tails, |it| self.first(it));
            for (axis, &slope) in self.slopes.get(&phi).into_iter().flatten().enumerate() {
                mirror::close_phi(slope, phi, tails, |it| self.of(it)[axis]);
            }
        }
    }

    /// Leaves the threads for which the rule holds.
    fn shrink_for(&self, node: Node<'c>, rule: Rule) {
        let operands = node.operands();
        match rule {
            Rule::Address => operands[1..]
                .iter()
                .filter(|it| it.bits() < 64)
                .for_each(|&it| _ = self.plane(it, true)),
            Rule::Extended { is_signed } => _ = self.plane(operands[0], is_signed),
            Rule::Comparison(predicate) | Rule::Extreme(predicate) => {
                self.agree_on(predicate, operands[0], operands[1])
            }
            Rule::Quotient(divisor) | Rule::Remainder(divisor) => {
                self.agree_on_quotient(&operands, divisor)
            }
            _ => {}
        }
    }

    fn derive(&self, node: Node<'c>, rule: Rule, axis: usize) -> Node<'c> {
        let (cursor, operands, flat) = (self.cursor, node.operands(), self.of(node)[axis]);
        let (first, slope) = (
            |index: usize| self.first(operands[index]),
            |index: usize| self.of(operands[index])[axis],
        );
        match rule {
            Rule::Linear(opcode) => cursor.binary(opcode, slope(0), slope(1)),
            Rule::Inverted => cursor.binary(Opcode::Sub, flat, slope(0)),
            Rule::Scaled(opcode, index) => cursor.binary(opcode, slope(index), first(1 - index)),
            Rule::Address => {
                (1..).zip(node.index_scales(self.code)).fold(slope(0), |sum, (index, scale)| {
                    let term = cursor.binary(
                        Opcode::Mul,
                        cursor.sign_extend(slope(index)),
                        cursor.wide(scale as i64),
                    );
                    cursor.binary(Opcode::Add, sum, term)
                })
            }
            Rule::Resized | Rule::Extended { .. } => {
                cursor.reinterpret(cursor.sign_extend(slope(0)), flat.ty())
            }
            Rule::Extreme(predicate) => {
                cursor.select(cursor.compare(predicate, first(0), first(1)), slope(0), slope(1))
            }
            Rule::Remainder(_) => slope(0),
            Rule::Choice => cursor.select(first(0), slope(1), slope(2)),
            Rule::Comparison(_) | Rule::Quotient(_) | Rule::Phi => flat,
        }
    }

    /// Leaves the threads for which the value does not wrap. Planes compare with a sign as their values do,
    /// with a sign or without.
    fn plane(&self, value: Node<'c>, is_signed: bool) -> Plane<'c> {
        let (cursor, wide, [x, y]) = (self.cursor, self.code.integer_type(64), self.of(value));
        let (first, spare) = (cursor.reinterpret(self.first(value), x.ty()), 64 - x.bits());
        let (first, [least, most]) = match (is_signed, spare) {
            (true, _) => (cursor.sign_extend(first), [i64::MIN >> spare, i64::MAX >> spare]),
            (false, 0) => {
                (cursor.binary(Opcode::Xor, first, cursor.wide(i64::MIN)), [i64::MIN, i64::MAX])
            }
            (false, _) => (cursor.reinterpret(first, wide), [0, (u64::MAX >> spare) as i64]),
        };
        let plane = [first, cursor.sign_extend(x), cursor.sign_extend(y)];
        self.needs
            .is_sloped(value)
            .then(|| self.keep_within(plane, cursor.wide(least), cursor.wide(most)));
        plane
    }

    /// For bounds that the first thread's value is within.
    fn keep_within(&self, plane: Plane<'c>, least: Node<'c>, most: Node<'c>) {
        let flat = |value| [value, self.cursor.wide(0), self.cursor.wide(0)];
        self.agree_on_less(plane, flat(least));
        self.agree_on_less(flat(most), plane);
    }

    fn agree_on_less(&self, left: Plane<'c>, right: Plane<'c>) {
        self.cursor.call_builtin(
            self.code,
            builtins::REHEARSE_LESS,
            &[&[self.size][..], &left, &right].concat(),
        );
    }

    fn agree_on(&self, predicate: IntPredicate, left: Node<'c>, right: Node<'c>) {
        let [left, right] =
            [left, right].map(|it| self.plane(it, !matches!(predicate, ULT | ULE | UGT | UGE)));
        matches!(predicate, SLT | SGE | ULT | UGE | EQ | NE)
            .then(|| self.agree_on_less(left, right));
        matches!(predicate, SGT | SLE | UGT | ULE | EQ | NE)
            .then(|| self.agree_on_less(right, left));
    }

    /// Only for a dividend that is not negative and a positive divisor, on which all kinds of division agree.
    fn agree_on_quotient(&self, operands: &[Node<'c>], divisor: Divisor) {
        let (cursor, zero) = (self.cursor, self.cursor.wide(0));
        let divisor = match divisor {
            Divisor::Operand => self.plane(operands[1], true)[0],
            Divisor::Constant(value) => cursor.wide(value),
        };
        let [dividend, x, y] = self.plane(operands[0], true);
        cursor.require(cursor.compare(SGE, dividend, zero), self.lost);
        cursor.require(cursor.compare(SGT, divisor, zero), self.lost);
        let remainder = cursor.binary(Opcode::URem, dividend, divisor);
        self.keep_within(
            [remainder, x, y],
            zero,
            cursor.binary(Opcode::Sub, divisor, cursor.wide(1)),
        );
    }
}
