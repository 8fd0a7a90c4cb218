//! What the driver does between two rounds: it picks the next stop, and finds who waits there.

use cuf_abi::builtins;
use cuf_abi::cpu::{MAX_BLOCK_THREADS, WARP_SIZE};
use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::inkwell::{AtomicOrdering, IntPredicate::EQ};
use cuf_llvm_ir::{Code, Cursor, Node};

use super::frame::{FLAG_BITS, Frame, WORD_BYTES, Word};
use super::instructions::PRIMITIVES;
use super::meetings;
use super::rows::{Block, Present};

pub(super) struct Server<'a, 'c> {
    code: Code<'c>,
    cursor: &'a Cursor<'c>,
    frame: &'a Frame,
    /// Where the device library stores a mask for each warp, and windows of three words for the block and a row.
    masks: Node<'c>,
    windows: [Node<'c>; 2],
}

impl<'a, 'c> Server<'a, 'c> {
    /// The cursor is in the driver's first block.
    pub(super) fn new(code: Code<'c>, cursor: &'a Cursor<'c>, frame: &'a Frame) -> Self {
        let slot = |bytes| cursor.aligned_slot(code.bytes_type(bytes), WORD_BYTES);
        let masks = slot(4 * u64::from(MAX_BLOCK_THREADS) / WARP_SIZE as u64);
        Self { code, cursor, frame, masks, windows: [3 * WORD_BYTES; 2].map(slot) }
    }

    pub(super) fn begin(&self, block: &Block<'c>) {
        let words = self.frame.stops.iter().flat_map(|stop| stop.words.iter().copied());
        words.chain(self.frame.flags()).for_each(|word| self.clear(block, word));
    }

    fn clear(&self, block: &Block<'c>, word: Word) {
        self.cursor
            .store(self.code.integer(word.bits, 0), self.cursor.offset(block.after, word.offset));
    }

    fn read(&self, block: &Block<'c>, word: Word) -> Node<'c> {
        self.cursor
            .load(self.code.integer_type(word.bits), self.cursor.offset(block.after, word.offset))
    }

    /// Goes to the first of `stops` at which a thread waits, or on if there is none. Answers whether no
    /// thread is anywhere else.
    pub(super) fn choose(&self, block: &Block<'c>, stops: &[BasicBlock<'c>]) -> Node<'c> {
        let (code, cursor, number) =
            (self.code, self.cursor, |value| self.code.integer(FLAG_BITS as u32, value));
        let (mut first, mut is_unfound, mut remaining) = (number(0), code.integer(1, 1), number(0));
        for word in self.frame.flags() {
            let flags = self.read(block, word);
            let skipped = cursor.intrinsic(code, "llvm.cttz", &[flags, code.integer(1, 0)]);
            first = cursor.select(is_unfound, cursor.binary(Opcode::Add, first, skipped), first);
            let others =
                cursor.binary(Opcode::And, flags, cursor.binary(Opcode::Sub, flags, number(1)));
            let others = cursor.select(is_unfound, others, flags);
            cursor.store(others, cursor.offset(block.after, word.offset));
            remaining = cursor.binary(Opcode::Or, remaining, others);
            is_unfound =
                cursor.binary(Opcode::And, is_unfound, cursor.compare(EQ, flags, number(0)));
        }
        let (is_alone, done) = (cursor.compare(EQ, remaining, number(0)), cursor.new_block("done"));
        cursor.switch(first, stops, done);
        cursor.move_to(done);
        is_alone
    }

    /// Hands the threads what they have waited for. `None` if every thread is always there.
    pub(super) fn open(
        &self,
        block: &Block<'c>,
        stop: usize,
        is_alone: Node<'c>,
    ) -> Option<Present<'c>> {
        let (code, cursor, service) = (self.code, self.cursor, &self.frame.stops[stop]);
        for &word in &service.words {
            cursor.store(self.read(block, word), cursor.offset(block.before, word.offset));
            self.clear(block, word);
        }
        // Whatever LLVM has been told about overlap, it must move no access across a wait.
        if let Some(wait) = service.wait {
            let scope = if wait == builtins::FENCE_STEP { "" } else { "singlethread" };
            cursor.fence(AtomicOrdering::SequentiallyConsistent, scope);
        }
        let [x, y, z] = block.size;
        let threads = cursor.exact(Opcode::Mul, cursor.exact(Opcode::Mul, x, y), z);
        let find = |whereabouts| {
            let arguments = [
                self.masks,
                self.windows[0],
                whereabouts,
                code.integer(32, stop as u64 + 1),
                threads,
            ];
            cursor.call_inlined(code.builtin(builtins::FIND_PRESENT), &arguments)
        };
        let meeting = service.wait.filter(|it| PRIMITIVES.contains(it)).zip(self.frame.meetings);
        let present = self.frame.whereabouts.filter(|_| service.is_partial).map(|offset| {
            if !service.is_sequel {
                find(cursor.select(is_alone, code.null(), cursor.offset(block.frame, offset)));
            }
            Present { masks: self.masks, windows: self.windows, is_all: is_alone }
        });
        if let Some((primitive, arrays)) = meeting {
            present.is_none().then(|| find(code.null()));
            meetings::answer(code, cursor, primitive, arrays, [block.frame, self.masks, threads]);
        }
        present
    }
}
