//! Where values wait while the other threads run.

use cuf_abi::builtins::Builtin;
use cuf_abi::cpu::MAX_BLOCK_THREADS;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;

use super::body::{Body, Parameter};
use super::stops::Stop;
use super::variation::Variation;

use cuf_llvm_ir::Code;
use cuf_llvm_ir::Cursor;
use cuf_llvm_ir::node::{self, Node};

/// The frame is on the stack of whichever thread launches.
pub(super) const MAX_BYTES: u64 = 1 << 20;

/// In each word of [`Frame::flags`].
pub(super) const FLAG_BITS: usize = 32;

pub(super) const ALIGNMENT: u64 = 64;

/// The room of a [`Word`], and of each bound in a span.
pub(super) const WORD_BYTES: u64 = 8;

/// What varies has an array with an element for each thread. What is uniform has a word.
#[derive(Default)]
pub(super) struct Frame {
    pub bytes: u64,
    pub stops: Vec<Service>,
    /// The offset of the array that says where each thread waits, if they can differ.
    pub whereabouts: Option<u64>,
    pub meetings: Option<Arrays>,
}

/// The offsets of the arrays through which threads pass values at a stop.
#[derive(Clone, Copy)]
pub(super) struct Arrays {
    /// Of 32 bits and of 64, since threads may wait at stops of both kinds.
    pub brought: [u64; 2],
    /// A copy of one of those, which the next round cannot overwrite. A warp's width can be read on each side.
    pub delivered: u64,
    /// A mask of lanes, or a count.
    pub answers: u64,
}

/// What the driver needs to serve a stop.
pub(super) struct Service {
    /// Those that are set on the way to it.
    pub words: Vec<Word>,
    /// Whether some threads may be elsewhere.
    pub is_partial: bool,
    /// Whether its threads are just those of the stop before, which is served just before it.
    pub is_sequel: bool,
    /// None at the header of a loop.
    pub wait: Option<Builtin>,
}

/// Every thread ORs the same bits into it, since LLVM can vectorise that and not a conditional store.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub offset: u64,
    pub bits: u32,
}

/// A variable that stays in memory.
pub(super) struct Local<'c> {
    slot: Node<'c>,
    bytes: u64,
}

/// The room that each thread's copy of a stack slot takes, and its alignment. `None` if that is large, or the size varies.
pub(super) fn footprint<'c>(code: Code<'c>, slot: Node<'c>) -> Option<(u64, u64)> {
    let instruction = slot.instruction()?;
    let (size, _) = code.footprint(instruction.get_allocated_type().ok()?);
    let alignment =
        Some(u64::from(instruction.get_alignment().ok()?)).filter(|&it| it <= ALIGNMENT)?;
    let bytes = size.checked_mul(slot.operands()[0].as_integer()? as u64)?;
    Some((bytes.min(MAX_BYTES).next_multiple_of(alignment), alignment))
}

/// `None` if they cannot go in a frame.
pub(super) fn locals<'c>(code: Code<'c>, body: &Body<'c>) -> Option<Vec<Local<'c>>> {
    let local = |slot: Node<'c>| {
        let is_lasting = slot.block() == body.function.get_first_basic_block();
        Some(Local { slot, bytes: footprint(code, slot).filter(|_| is_lasting)?.0 })
    };
    let locals = body
        .nodes()
        .filter(|node| node.is(Opcode::Alloca))
        .map(local)
        .collect::<Option<Vec<_>>>()?;
    let bytes = locals.iter().map(|local| local.bytes).sum::<u64>() * u64::from(MAX_BLOCK_THREADS);
    (bytes <= MAX_BYTES / 2).then_some(locals)
}

impl Frame {
    pub(super) fn add_stops(&mut self, stops: &[Stop<'_>]) {
        let service = |(number, stop): (usize, &Stop<'_>)| Service {
            is_sequel: stops[..number].last().is_some_and(|it| {
                it.call.is_some() && stop.call.is_some() && it.block == stop.block
            }),
            words: Vec::new(),
            is_partial: stop.is_partial,
            wait: stop.call.and_then(Node::builtin).copied(),
        };
        self.stops.extend(stops.iter().enumerate().map(service));
    }

    /// The start, and the stops.
    pub(super) fn places(&self) -> usize {
        1 + self.stops.len()
    }

    /// The first words have a bit for each stop at which a thread waits, and then one which says that a thread has finished.
    pub(super) fn flags(&self) -> Vec<Word> {
        let word = |number| Word { offset: WORD_BYTES * number as u64, bits: FLAG_BITS as u32 };
        (0..self.places().div_ceil(FLAG_BITS)).map(word).collect()
    }

    pub(super) fn word_bytes(&self) -> u64 {
        WORD_BYTES
            * (self.flags().len() + self.stops.iter().map(|it| it.words.len()).sum::<usize>())
                as u64
    }

    pub(super) fn add_word(&mut self, stop: usize, bits: u32) -> Word {
        let word = Word { offset: self.word_bytes(), bits };
        self.stops[stop].words.push(word);
        word
    }

    /// Answers the offset. The arrays are a line further apart than they need be, or all would
    /// start in the same cache set.
    pub(super) fn add_array(&mut self, element_bytes: u64) -> u64 {
        let next = self.bytes + element_bytes * u64::from(MAX_BLOCK_THREADS) + ALIGNMENT;
        std::mem::replace(&mut self.bytes, next)
    }

    /// Gives each thread its own copy of the locals.
    pub(super) fn take_in<'c>(
        &mut self,
        code: Code<'c>,
        body: &Body<'c>,
        locals: &[Local<'c>],
        variation: &mut Variation<'c>,
    ) {
        body.nodes()
            .filter(|node| node.calls_intrinsic(&node::LIFETIMES))
            .for_each(|marker| code.erase(marker));
        // No local's size varies, so these mark nothing, and a later round's stack is another.
        for mark in body.nodes().filter(|node| node.calls_intrinsic(&node::STACK_MARKS)) {
            (!mark.users().is_empty()).then(|| mark.replace_uses(code.null()));
            code.erase(mark);
        }
        for &Local { slot, bytes } in locals {
            let cursor = Cursor::before(slot);
            let ty = cursor.context.i8_type().array_type(bytes as u32).into();
            let own = cursor.element(
                body.parameter(Parameter::Frame),
                self.add_array(bytes),
                ty,
                body.parameter(Parameter::Thread),
            );
            variation.replace(code, slot, own);
        }
    }
}
