//! Shuffles, votes and matches. A thread leaves what it brings in the frame, and stops. The driver
//! then works out the answers for all the warps, and each thread takes its own.

use cuf_abi::builtins::{self, Builtin};
use cuf_abi::cpu::{MAX_BLOCK_THREADS, WARP_SIZE};
use cuf_llvm_ir::inkwell::IntPredicate::{NE, SGT, SLT};
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Cursor, Node};

use super::body::{BLOCK_SIZE, Body, Parameter};
use super::flow::Flow;
use super::frame::{Arrays, Frame};
use super::instructions::PRIMITIVES;
use super::steady::FixedVariables;
use super::variation::Variation;

const EXCHANGES: [Builtin; 2] = [builtins::EXCHANGE, builtins::EXCHANGE_64];

/// Past this many, their arrays would no longer fit in the nearest cache.
const MOST_DIRECT: usize = 16;

/// One of which a warp's width can be read on each side. Answers its offset.
fn add_array_with_margins(frame: &mut Frame, element_bytes: u64) -> u64 {
    let margin = element_bytes * WARP_SIZE as u64;
    frame.add_array(element_bytes + (2 * margin).div_ceil(MAX_BLOCK_THREADS.into())) + margin
}

impl Arrays {
    fn add_to(frame: &mut Frame) -> Self {
        let brought = [4, 8].map(|bytes| frame.add_array(bytes));
        Self { brought, delivered: add_array_with_margins(frame, 8), answers: frame.add_array(4) }
    }

    fn brought(self, primitive: Builtin) -> u64 {
        self.brought
            [usize::from([builtins::EXCHANGE_64, builtins::MATCH_ANY_64].contains(&primitive))]
    }
}

/// A shuffle that the whole block makes, and only once, needs nothing of the driver. It has an array
/// of its own, and its stop becomes a plain one.
pub(super) fn shuffle_directly<'c>(
    code: Code<'c>,
    body: &Body<'c>,
    flow: &Flow<'c>,
    fixed: &FixedVariables,
    frame: &mut Frame,
) {
    let mut calls = Vec::from_iter(
        flow.nodes().filter(|it| it.builtin().is_some_and(|it| EXCHANGES.contains(it))),
    );
    if calls.is_empty() {
        return;
    }
    let partings = Variation::of(body, flow, fixed).divergences;
    let regions = || partings.values().chain(flow.loops.iter().map(|it| &it.holds));
    calls.retain(|&call| flow.place(call).is_some_and(|block| !regions().any(|it| it[block])));
    let (start, thread) = (body.parameter(Parameter::Frame), body.parameter(Parameter::Thread));
    for call in calls.into_iter().take(MOST_DIRECT) {
        let (cursor, &[brought, is_moved, distance, ..]) =
            (Cursor::before(call), &call.operands()[..])
        else {
            continue;
        };
        let array = add_array_with_margins(frame, code.footprint(call.ty()).0);
        let element = |thread| cursor.element(start, array, call.ty(), thread);
        cursor.store(cursor.freeze(brought), element(thread));
        cursor.call_builtin(code, builtins::WARP_BARRIER, &[code.integer(32, u64::MAX)]);
        let source = source_of(&cursor, thread, distance);
        let sizes = BLOCK_SIZE.map(|it| body.register(it)).into_iter();
        let threads = sizes.fold(code.integer(32, 1), |all, it| cursor.exact(Opcode::Mul, all, it));
        let has_come = cursor.compare(SLT, cursor.reinterpret(source, threads.ty()), threads);
        let [moved, own] = [source, thread].map(|it| cursor.load(call.ty(), element(it)));
        call.replace_uses(cursor.select(
            cursor.binary(Opcode::And, is_moved, has_come),
            moved,
            own,
        ));
        code.erase(call);
    }
}

/// The thread at that distance, which is no further than a warp's width.
fn source_of<'c>(cursor: &Cursor<'c>, thread: Node<'c>, distance: Node<'c>) -> Node<'c> {
    let (reach, distance) = (WARP_SIZE as i64, cursor.sign_extend(cursor.freeze(distance)));
    let distance =
        cursor.extreme(SLT, cursor.extreme(SGT, distance, cursor.wide(-reach)), cursor.wide(reach));
    cursor.binary(Opcode::Add, thread, distance)
}

/// Leaves each call with no use, as the mark of its stop.
pub(super) fn pass_through_frame<'c>(code: Code<'c>, body: &Body<'c>, frame: &mut Frame) {
    let (start, thread) = (body.parameter(Parameter::Frame), body.parameter(Parameter::Thread));
    for call in body.nodes() {
        let Some(&primitive) = call.builtin().filter(|it| PRIMITIVES.contains(it)) else {
            continue;
        };
        let arrays = frame.meetings.unwrap_or_else(|| Arrays::add_to(frame));
        frame.meetings = Some(arrays);
        let (before, after, operands) =
            (Cursor::before(call), Cursor::after(call), call.operands());
        let word = code.integer_type(32);
        let brought = match primitive {
            builtins::ACTIVE_LANES => code.integer(32, 1),
            builtins::VOTE_BALLOT => before.reinterpret(operands[1], word),
            builtins::MATCH_ANY_64 => operands[1],
            _ => operands[0],
        };
        // A lane may bring a variable that it has not set.
        let brought = before.freeze(brought);
        before
            .store(brought, before.element(start, arrays.brought(primitive), brought.ty(), thread));
        let answer = after.load(word, after.element(start, arrays.answers, word, thread));
        let result = match primitive {
            builtins::VOTE_BALLOT | builtins::MATCH_ANY_64 => {
                after.binary(Opcode::And, answer, operands[0])
            }
            builtins::EXCHANGE | builtins::EXCHANGE_64 => {
                let (is_moved, source) = (operands[1], source_of(&after, thread, operands[2]));
                let moved = after.load(
                    brought.ty(),
                    after.element(start, arrays.delivered, brought.ty(), source),
                );
                let lane = after.binary(
                    Opcode::And,
                    after.reinterpret(source, word),
                    code.integer(32, WARP_SIZE as u64 - 1),
                );
                let bit = after.binary(
                    Opcode::And,
                    after.binary(Opcode::LShr, answer, lane),
                    code.integer(32, 1),
                );
                let has_come = after.compare(NE, bit, code.integer(32, 0));
                after.select(after.binary(Opcode::And, is_moved, has_come), moved, operands[0])
            }
            _ => answer,
        };
        call.replace_uses(result);
    }
}

/// Has the driver answer the threads that wait at a stop. `present` has a mask of them for each warp.
pub(super) fn answer<'c>(
    code: Code<'c>,
    cursor: &Cursor<'c>,
    primitive: Builtin,
    arrays: Arrays,
    [frame, present, threads]: [Node<'c>; 3],
) {
    let [brought, delivered, answers] =
        [arrays.brought(primitive), arrays.delivered, arrays.answers]
            .map(|it| cursor.offset(frame, it));
    let call = |builtin, more: &[Node<'c>]| {
        cursor.call_inlined(
            code.builtin(builtin),
            &[&[answers, brought, present, threads], more].concat(),
        )
    };
    match primitive {
        builtins::EXCHANGE => call(builtins::ANSWER_EXCHANGES, &[delivered, code.integer(32, 4)]),
        builtins::EXCHANGE_64 => {
            call(builtins::ANSWER_EXCHANGES, &[delivered, code.integer(32, 8)])
        }
        builtins::MATCH_ANY_64 => call(builtins::ANSWER_MATCHES, &[]),
        builtins::BARRIER_COUNT => call(builtins::ANSWER_COUNT, &[]),
        _ => call(builtins::ANSWER_BALLOTS, &[]),
    };
}
