//! Makes a body return at each stop, and go on from the one that its caller names.

use std::collections::{HashMap, HashSet};

use cuf_llvm_ir::inkwell::IntPredicate;
use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::types::BasicTypeEnum;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;

use super::body::{Body, Parameter};
use super::flow::Flow;
use super::frame::{FLAG_BITS, Frame, Word};
use super::stops::Stop;
use super::variation::Variation;
use cuf_llvm_ir::Code;
use cuf_llvm_ir::Cursor;
use cuf_llvm_ir::node::{self, Node};

/// The two halves of a block that has been cut at a stop.
#[derive(Clone, Copy)]
pub(super) struct Cut<'c> {
    leaving: BasicBlock<'c>,
    resuming: BasicBlock<'c>,
}

/// A value that is made before some stop and used after it.
struct Kept<'c> {
    ty: BasicTypeEnum<'c>,
    /// A stack slot that holds it within one call. LLVM makes that a register again.
    local: Node<'c>,
    /// The offset of its array in the frame; none if it goes in a word.
    array: Option<u64>,
    /// The blocks at whose start it is still needed.
    live: HashSet<BasicBlock<'c>>,
}

pub(super) fn at_cuts<'c>(
    code: Code<'c>,
    body: &Body<'c>,
    blocks: &[BasicBlock<'c>],
    cuts: &[Cut<'c>],
    variation: &Variation<'c>,
    frame: &mut Frame,
) {
    let crossing = crossing_values(blocks, cuts);
    let context = code.context();
    let entry = context.prepend_basic_block(blocks[0], "entry");
    frame.whereabouts = frame
        .stops
        .iter()
        .any(|it| it.is_partial)
        .then(|| frame.add_array(size_of::<u32>() as u64));
    let mut suspender = Suspender { code, body, frame, entry, arrays: Vec::new() };
    let kept: Vec<_> = crossing
        .into_iter()
        .map(|(value, live)| suspender.keep(value, variation.varies(value), live))
        .collect();
    for last in
        blocks.iter().map(|&block| node::terminator(block)).filter(|last| last.is(Opcode::Return))
    {
        suspender.note_finished(&Cursor::before(last));
    }
    let nowhere = context.append_basic_block(body.function, "elsewhere");
    Cursor::at_end(nowhere).return_nothing();
    let mut targets = vec![blocks[0]];
    for (number, &cut) in cuts.iter().enumerate() {
        let needed: Vec<_> = kept.iter().filter(|kept| kept.live.contains(&cut.resuming)).collect();
        targets.push(suspender.open(number, cut, &needed, nowhere));
    }
    Cursor::at_end(entry).switch(body.parameter(Parameter::Mode), &targets, nowhere);
}

/// Answers all the blocks in order, and a cut for each stop. The second half keeps the block's
/// identity, so a block is cut from the top down.
pub(super) fn cut_all<'c>(
    code: Code<'c>,
    flow: &Flow<'c>,
    stops: &[Stop<'c>],
) -> (Vec<BasicBlock<'c>>, Vec<Cut<'c>>) {
    let mut blocks = flow.blocks.clone();
    let mut order: Vec<usize> = (0..stops.len()).collect();
    order.sort_by_key(|&number| stops[number].call.is_some());
    let mut cuts = HashMap::new();
    for number in order {
        let (Stop { call, block, .. }, context) = (&stops[number], blocks[0].get_context());
        let resuming = flow.blocks[*block];
        let leaving = context.prepend_basic_block(resuming, "");
        node::redirect_branches(resuming, leaving);
        let cursor = Cursor::at_end(leaving);
        let is_before = |node: &Node<'c>| call.map_or(node.is(Opcode::Phi), |call| *node != call);
        node::nodes(resuming).into_iter().take_while(is_before).for_each(|node| cursor.adopt(node));
        cursor.branch(resuming);
        call.iter().for_each(|&call| code.erase(call));
        blocks.insert(blocks.iter().position(|&it| it == resuming).expect("it is listed"), leaving);
        cuts.insert(number, leaving);
    }
    let cut = |number| Cut { leaving: cuts[&number], resuming: node::successors(cuts[&number])[0] };
    (blocks, (0..stops.len()).map(cut).collect())
}

/// Each use of a value outside its own block: the user, the operand's number, and the block that needs it.
fn distant_uses<'c>(value: Node<'c>) -> Vec<(Node<'c>, usize, BasicBlock<'c>)> {
    let mut uses = Vec::new();
    for user in value.users() {
        let sources = user.incoming_blocks();
        for (index, _) in
            user.operands().into_iter().enumerate().filter(|&(_, operand)| operand == value)
        {
            let block = sources.get(index).copied().or(user.block());
            uses.extend(
                block
                    .filter(|&block| Some(block) != value.block())
                    .map(|block| (user, index, block)),
            );
        }
    }
    uses
}

fn crossing_values<'c>(
    blocks: &[BasicBlock<'c>],
    cuts: &[Cut<'c>],
) -> Vec<(Node<'c>, HashSet<BasicBlock<'c>>)> {
    let mut predecessors: HashMap<_, Vec<_>> = HashMap::new();
    for &block in blocks {
        node::successors(block)
            .into_iter()
            .for_each(|next| predecessors.entry(next).or_default().push(block));
    }
    let live_blocks = |value: Node<'c>| {
        let (mut live, mut pending) = (
            HashSet::new(),
            Vec::from_iter(distant_uses(value).into_iter().map(|(.., block)| block)),
        );
        while let Some(block) = pending.pop() {
            if Some(block) != value.block() && live.insert(block) {
                pending.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
        cuts.iter().any(|cut| live.contains(&cut.resuming)).then_some((value, live))
    };
    blocks.iter().copied().flat_map(node::nodes).filter_map(live_blocks).collect()
}

struct Suspender<'a, 'c> {
    code: Code<'c>,
    body: &'a Body<'c>,
    frame: &'a mut Frame,
    entry: BasicBlock<'c>,
    /// Each with its offset, the size of an element, and the blocks in which it holds a value.
    arrays: Vec<(u64, u64, HashSet<BasicBlock<'c>>)>,
}

impl<'c> Suspender<'_, 'c> {
    fn keep(&mut self, value: Node<'c>, varies: bool, live: HashSet<BasicBlock<'c>>) -> Kept<'c> {
        let ty = value.ty();
        let (local, (bytes, _)) = (Cursor::at_end(self.entry).alloca(ty), self.code.footprint(ty));
        let mut loads = HashMap::new();
        for (user, index, block) in distant_uses(value) {
            let load = || Cursor::at_start(block).load(ty, local);
            user.set_operand(index, *loads.entry(block).or_insert_with(load));
        }
        let is_scalar =
            ty.is_int_type() || ty.is_pointer_type() || ty.is_float_type() && bytes >= 4;
        let array = (varies || !is_scalar || bytes > 8)
            .then(|| self.free_array(bytes, live.iter().copied().chain(value.block()).collect()));
        let cursor = Cursor::after(value);
        cursor.store(value, local);
        array
            .into_iter()
            .for_each(|offset| _ = cursor.store(value, self.own_element(&cursor, offset, ty)));
        Kept { ty, local, array, live }
    }

    /// One that holds nothing in these blocks.
    fn free_array(&mut self, bytes: u64, blocks: HashSet<BasicBlock<'c>>) -> u64 {
        if let Some((offset, _, taken)) =
            self.arrays.iter_mut().find(|it| it.1 == bytes && it.2.is_disjoint(&blocks))
        {
            taken.extend(blocks);
            return *offset;
        }
        let offset = self.frame.add_array(bytes);
        self.arrays.push((offset, bytes, blocks));
        offset
    }

    /// Turns a cut into a return, and answers the block that goes on after it. A thread
    /// that does not wait at this stop goes `elsewhere` instead.
    fn open(
        &mut self,
        stop: usize,
        cut: Cut<'c>,
        needed: &[&Kept<'c>],
        elsewhere: BasicBlock<'c>,
    ) -> BasicBlock<'c> {
        let context = self.code.context();
        self.code.erase(node::terminator(cut.leaving));
        let restoring = context.insert_basic_block_after(cut.leaving, "");
        let (leaving, resuming) = (Cursor::at_end(cut.leaving), Cursor::at_end(restoring));
        for &&Kept { ty, local, array, .. } in needed {
            let value = match array {
                Some(offset) => resuming.load(ty, self.own_element(&resuming, offset, ty)),
                None => {
                    let word =
                        self.frame.add_word(stop, 8 * self.code.footprint(ty).0.max(4) as u32);
                    let bits = leaving.freeze(leaving.load(ty, local));
                    self.set_bits(&leaving, word, leaving.reinterpret(bits, self.word_type(word)));
                    let address =
                        resuming.offset(self.body.parameter(Parameter::Before), word.offset);
                    resuming.reinterpret(resuming.load(self.word_type(word), address), ty)
                }
            };
            resuming.store(value, local);
        }
        self.set_flag(&leaving, stop);
        // A thread that has only gone round a loop is where it was.
        let (mode, done) = (self.body.parameter(Parameter::Mode), leaving.new_block(""));
        let has_moved =
            leaving.compare(IntPredicate::NE, mode, leaving.integer(mode.ty(), stop as u64 + 1));
        leaving.require(has_moved, done);
        self.note_place(&leaving, stop + 1);
        leaving.enter(done);
        leaving.return_nothing();
        resuming.branch(cut.resuming);

        let Some(places) = self.frame.whereabouts.filter(|_| self.frame.stops[stop].is_partial)
        else {
            return restoring;
        };
        let (testing, ty) =
            (context.insert_basic_block_after(cut.leaving, ""), context.i32_type().into());
        let cursor = Cursor::at_end(testing);
        let place = cursor.load(ty, self.own_element(&cursor, places, ty));
        let is_here = cursor.compare(IntPredicate::EQ, place, cursor.integer(ty, stop as u64 + 1));
        cursor.branch_if(
            cursor.binary(Opcode::Or, is_here, self.body.parameter(Parameter::AllHere)),
            restoring,
            elsewhere,
        );
        testing
    }

    /// Place 0 is never served again.
    fn note_finished(&self, cursor: &Cursor<'c>) {
        if self.frame.whereabouts.is_some() {
            self.set_flag(cursor, self.frame.stops.len());
            self.note_place(cursor, 0);
        }
    }

    fn note_place(&self, cursor: &Cursor<'c>, place: usize) {
        if let Some(places) = self.frame.whereabouts {
            let ty = cursor.context.i32_type().into();
            cursor.store(cursor.integer(ty, place as u64), self.own_element(cursor, places, ty));
        }
    }

    fn own_element(&self, cursor: &Cursor<'c>, array: u64, ty: BasicTypeEnum<'c>) -> Node<'c> {
        cursor.element(
            self.body.parameter(Parameter::Frame),
            array,
            ty,
            self.body.parameter(Parameter::Thread),
        )
    }

    fn set_flag(&self, cursor: &Cursor<'c>, number: usize) {
        let word = self.frame.flags()[number / FLAG_BITS];
        self.set_bits(cursor, word, self.code.integer(word.bits, 1 << (number % FLAG_BITS)));
    }

    fn set_bits(&self, cursor: &Cursor<'c>, word: Word, bits: Node<'c>) {
        let address = cursor.offset(self.body.parameter(Parameter::After), word.offset);
        cursor.store(
            cursor.binary(Opcode::Or, cursor.load(self.word_type(word), address), bits),
            address,
        );
    }

    fn word_type(&self, word: Word) -> BasicTypeEnum<'c> {
        self.code.integer_type(word.bits)
    }
}
