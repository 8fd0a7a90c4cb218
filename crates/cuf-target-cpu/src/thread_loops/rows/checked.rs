//! A round's loops under `-gpu=check`. Every thread is at the place.

use cuf_abi::builtins;
use cuf_abi::cpu::{MAX_BLOCK_THREADS, Rehearsal};
use cuf_llvm_ir::inkwell::IntPredicate::{EQ, SGE, SLT};
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Cursor, Node};

use super::super::body::{Body, Parameter};
use super::super::frame::WORD_BYTES;
use super::super::guards::Version;
use super::super::hints::Hints;
use super::super::rehearsal::{LANES, Rehearsed};
use super::{Block, Row, Rows};

/// A rehearsal that clears fewer threads has cost more than it saves.
const FEWEST_WORTH_REHEARSING: i64 = 4;

/// How many of those a row may have. One that clears no thread counts twice.
const MOST_MISSES: i64 = 4;

/// A driver's variables for its rehearsals.
#[derive(Clone, Copy)]
pub(in super::super) struct Stage<'c> {
    notes: Node<'c>,
    /// For each row of a plane, how many of its threads have run, as an `i16`.
    progress: Node<'c>,
    /// Whether a rehearsal of this round has failed, after which each takes one row.
    is_wary: Node<'c>,
}

impl<'c> Stage<'c> {
    /// The cursor is in the driver's first block.
    pub(in super::super) fn new(code: Code<'c>, cursor: &Cursor<'c>) -> Self {
        let slot = |bytes| cursor.aligned_slot(code.bytes_type(bytes), WORD_BYTES);
        Self {
            notes: slot(size_of::<Rehearsal>() as u64),
            progress: slot(2 * u64::from(MAX_BLOCK_THREADS)),
            is_wary: cursor.alloca(code.integer_type(1)),
        }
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

    fn run_rehearsed(&self, rehearsed: &Rehearsed<'c>, is_backwards: Node<'c>, stage: Stage<'c>) {
        let (code, cursor, Block { width, size, .. }) = (self.code, self.cursor, self.block);
        let (zero, first) = (cursor.wide(0), code.integer(32, 0));
        cursor.store(code.integer(1, 0), stage.is_wary);
        cursor.count("plane", [first, size[2]], 1, |z| {
            cursor.count("start", [first, size[1]], 1, |y| self.set_progress(stage, y, zero));
            cursor.count("row", [first, size[1]], 1, |y| {
                let (start, [again, done]) =
                    (cursor.block(), ["tile", ""].map(|it| cursor.new_block(it)));
                cursor.enter(again);
                let (misses, row) = (cursor.phi(&[(zero, start)]), self.row_at(y, z));
                let from = cursor.resize(
                    cursor.load(code.integer_type(16), self.progress(stage, y)),
                    width.ty(),
                );
                cursor.require(cursor.compare(SLT, from, *width), done);
                let [columns, rows] = self.run_tile(rehearsed, stage, row, from);

                // After a failure one thread runs singly, which shows the device the storage of each site.
                let has_failed = cursor.compare(EQ, columns, zero);
                cursor.store(
                    cursor.binary(
                        Opcode::Or,
                        cursor.load(has_failed.ty(), stage.is_wary),
                        has_failed,
                    ),
                    stage.is_wary,
                );
                let is_small = cursor.compare(
                    SLT,
                    cursor.exact(Opcode::Mul, columns, rows),
                    cursor.wide(FEWEST_WORTH_REHEARSING),
                );
                let plus = |count, truth| {
                    cursor.exact(Opcode::Add, count, cursor.reinterpret(truth, width.ty()))
                };
                let (missed, rest) = (
                    plus(plus(misses, has_failed), is_small),
                    cursor.exact(Opcode::Add, from, columns),
                );
                let next = cursor.select(
                    cursor.compare(SGE, missed, cursor.wide(MOST_MISSES)),
                    *width,
                    plus(rest, has_failed),
                );
                self.run_singly(row, [rest, next], is_backwards);
                self.set_progress(stage, y, next);
                misses.add_incoming(missed, cursor.block());
                cursor.branch(again);
                cursor.move_to(done);
            });
        });
    }

    /// Rehearses the threads from `from` on, in this row and in the next that have come as far. Runs those
    /// that are cleared, and answers their tile's size.
    fn run_tile(
        &self,
        rehearsed: &Rehearsed<'c>,
        stage: Stage<'c>,
        row: Row<'c>,
        from: Node<'c>,
    ) -> [Node<'c>; 2] {
        let (code, cursor, Block { width, size, .. }) = (self.code, self.cursor, self.block);
        let below = cursor.resize(cursor.binary(Opcode::Sub, size[1], row.y), width.ty());
        let most =
            cursor.select(cursor.load(code.integer_type(1), stage.is_wary), cursor.wide(1), below);
        let abreast = cursor.call_inlined(
            code.builtin(builtins::ROWS_ABREAST),
            &[self.progress(stage, row.y), most],
        );
        let tile = [0, WORD_BYTES].map(|it| {
            cursor.offset(stage.notes, std::mem::offset_of!(Rehearsal, size) as u64 + it)
        });
        cursor.store(cursor.binary(Opcode::Sub, *width, from), tile[0]);
        cursor.store(abreast, tile[1]);
        let mut arguments = self.arguments_at(row, from);
        arguments[Parameter::Span as usize] = stage.notes;
        cursor.call_inlined(rehearsed.rehearsal.function, &arguments);

        let [columns, rows] = tile.map(|it| cursor.load(width.ty(), it));
        let (to, end) = (
            cursor.exact(Opcode::Add, from, columns),
            cursor.exact(Opcode::Add, row.y, cursor.resize(rows, row.y.ty())),
        );
        let bare = Rows::new(code, cursor, self.block, &rehearsed.bare, None);
        cursor.count("bare", [row.y, end], 1, |y| {
            let row = self.row_at(y, row.z);
            let rest =
                rehearsed.abreast.as_ref().map_or(from, |it| self.run_abreast(it, row, [from, to]));
            bare.run_part(row, ([rest, to], code.integer(1, 1)));
            self.set_progress(stage, y, to);
        });
        [columns, rows]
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

    fn progress(&self, stage: Stage<'c>, y: Node<'c>) -> Node<'c> {
        self.cursor.element(stage.progress, 0, self.code.integer_type(16), y)
    }

    fn set_progress(&self, stage: Stage<'c>, y: Node<'c>, threads: Node<'c>) {
        self.cursor.store(
            self.cursor.resize(threads, self.code.integer_type(16)),
            self.progress(stage, y),
        );
    }
}
