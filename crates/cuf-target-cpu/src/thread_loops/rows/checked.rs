//! A round's loops under `-gpu=check`. Every thread is at the place.

use std::mem::offset_of;

use cuf_abi::builtins;
use cuf_abi::cpu::{Rehearsal, TILING_BYTES};
use cuf_llvm_ir::inkwell::IntPredicate::SLT;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Cursor, Node};

use super::super::body::{Body, Parameter};
use super::super::frame::WORD_BYTES;
use super::super::guards::Version;
use super::super::hints::Hints;
use super::super::rehearsal::{LANES, Rehearsed};
use super::{Block, Round, Row, Rows};
use crate::own;

/// A driver's variables for its rehearsals.
#[derive(Clone, Copy)]
pub(in super::super) struct Stage<'c> {
    rehearsal: Node<'c>,
    tiling: Node<'c>,
}

impl<'c> Stage<'c> {
    /// The cursor is in the driver's first block.
    pub(in super::super) fn new(code: Code<'c>, cursor: &Cursor<'c>) -> Self {
        let slot = |bytes: usize| cursor.aligned_slot(code.bytes_type(bytes as u64), WORD_BYTES);
        Self { rehearsal: slot(size_of::<Rehearsal>()), tiling: slot(TILING_BYTES) }
    }
}

impl<'c> Rows<'_, 'c> {
    pub(in super::super) fn run_checked(&self, is_backwards: Node<'c>, stage: Stage<'c>) {
        if let Some(rehearsed) = &self.round.rehearsed {
            return self.run_rehearsed(rehearsed, is_backwards, stage);
        }
        let (cursor, Block { width, size, .. }) = (self.cursor, self.block);
        let (zero, rows) = (
            cursor.wide(0),
            [self.code.integer(32, 0), cursor.exact(Opcode::Mul, size[1], size[2])],
        );
        cursor.count("row", rows, 1, |number| {
            let number = self.turned(is_backwards, number, rows);
            let [y, z] = [Opcode::URem, Opcode::UDiv].map(|it| cursor.binary(it, number, size[1]));
            let (row, has_past) =
                (self.row_at(y, z), self.round.guards.is_some_and(|it| it.has_past));
            let past =
                if has_past { self.clamp(self.probe(y, z)[2], [zero, *width]) } else { *width };
            self.run_singly(row, [zero, past], is_backwards);
            has_past.then(|| self.stretch(row, Version::Past, [past, *width], Hints::Rare));
        });
    }

    fn row_at(&self, y: Node<'c>, z: Node<'c>) -> Row<'c> {
        let (cursor, Block { width, size, .. }) = (self.cursor, self.block);
        let number = cursor.exact(Opcode::Add, cursor.exact(Opcode::Mul, z, size[1]), y);
        Row {
            y,
            z,
            first_thread: cursor.exact(Opcode::Mul, cursor.resize(number, width.ty()), *width),
        }
    }

    fn turned(
        &self,
        is_backwards: Node<'c>,
        number: Node<'c>,
        [from, to]: [Node<'c>; 2],
    ) -> Node<'c> {
        let cursor = self.cursor;
        let last = cursor.binary(Opcode::Sub, to, cursor.integer(to.ty(), 1));
        cursor.select(
            is_backwards,
            cursor.binary(Opcode::Sub, last, cursor.binary(Opcode::Sub, number, from)),
            number,
        )
    }

    /// With a check of each access.
    fn run_singly(&self, row: Row<'c>, bounds: [Node<'c>; 2], is_backwards: Node<'c>) {
        self.stretch_by(row, Version::General, bounds, Hints::Rare, |x| {
            self.turned(is_backwards, x, bounds)
        });
    }

    /// The device library picks the tiles.
    fn run_rehearsed(
        &self,
        rehearsed: &Rehearsed<'c, Round<'c>>,
        is_backwards: Node<'c>,
        Stage { rehearsal, tiling }: Stage<'c>,
    ) {
        let (code, cursor, Block { width, size, .. }) = (self.code, self.cursor, self.block);
        let call =
            |builtin, arguments: &[Node<'c>]| cursor.call_inlined(code.builtin(builtin), arguments);
        let pair = |field: usize| {
            let [first, second] = [0, WORD_BYTES]
                .map(|it| cursor.load(width.ty(), cursor.offset(rehearsal, field as u64 + it)));
            [first, cursor.resize(second, size[1].ty())]
        };
        let (planes, debt) =
            ([code.integer(32, 0), size[2]], own::own_variable(code, cursor.wide(0)));
        cursor.count("plane", planes, 1, |plane| {
            call(builtins::BEGIN_TILES, &[tiling, debt, *width, size[1], is_backwards]);
            let [again, done] = ["tile", ""].map(|it| cursor.new_block(it));
            cursor.enter(again);
            cursor.require(call(builtins::OFFER_TILE, &[tiling, rehearsal]), done);
            let [x, y] = pair(offset_of!(Rehearsal, corner));
            let first = self.row_at(y, self.turned(is_backwards, plane, planes));
            let mut arguments = self.arguments_at(first, x);
            arguments[Parameter::Span as usize] = rehearsal;
            let (settled, [offered, _]) = (cursor.new_block(""), pair(offset_of!(Rehearsal, size)));
            cursor.require(cursor.compare(SLT, cursor.wide(0), offered), settled);
            cursor.call_inlined(rehearsed.rehearsal.function, &arguments);
            cursor.enter(settled);

            let [columns, rows] = pair(offset_of!(Rehearsal, size));
            let end = cursor.exact(Opcode::Add, x, columns);
            cursor.count("bare", [y, cursor.exact(Opcode::Add, y, rows)], 1, |y| {
                self.run_bare(rehearsed, self.row_at(y, first.z), [x, end])
            });
            self.run_singly(
                first,
                [end, call(builtins::CLOSE_TILE, &[tiling, rehearsal])],
                is_backwards,
            );
            cursor.branch(again);
            cursor.move_to(done);
        });
    }

    fn run_bare(
        &self,
        rehearsed: &Rehearsed<'c, Round<'c>>,
        row: Row<'c>,
        [from, to]: [Node<'c>; 2],
    ) {
        let rest =
            rehearsed.abreast.as_ref().map_or(from, |it| self.run_abreast(it, row, [from, to]));
        let bare = Rows::new(self.code, self.cursor, self.block, &rehearsed.bare, None);
        bare.run_part(row, ([rest, to], self.code.integer(1, 1)));
    }

    /// Answers the first of the threads that are left over.
    fn run_abreast(&self, abreast: &Body<'c>, row: Row<'c>, [from, to]: [Node<'c>; 2]) -> Node<'c> {
        let (cursor, done) = (self.cursor, self.cursor.new_block(""));
        let over = cursor.binary(
            Opcode::URem,
            cursor.binary(Opcode::Sub, to, from),
            cursor.wide(LANES as i64),
        );
        let rest = cursor.binary(Opcode::Sub, to, over);
        cursor.require(cursor.compare(SLT, from, rest), done);
        cursor.count("abreast", [from, rest], LANES, |x| {
            _ = cursor.call_inlined(abreast.function, &self.arguments_at(row, x))
        });
        cursor.enter(done);
        rest
    }

    fn arguments_at(&self, row: Row<'c>, x: Node<'c>) -> Vec<Node<'c>> {
        let thread = self.cursor.exact(Opcode::Add, row.first_thread, x);
        self.arguments(Version::General, thread, [self.cursor.resize(x, row.y.ty()), row.y, row.z])
    }
}
