//! Moves small temporaries from the heap to the frame. All the threads of a GPU contend for its heap.

use std::collections::HashSet;

use cuf_abi::builtins::{ALLOCATE, FREE};
use cuf_diagnostics::Rejection;
use cuf_llvm_ir::inkwell::IntPredicate;
use cuf_llvm_ir::inkwell::module::Linkage;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Backend, Code, Cursor, Module, Node, dependent_functions, node};

/// For each function. A GPU sets this aside for every thread that it can hold.
const MOST_BYTES: u64 = 4096;

/// For a temporary whose size is known only at run time. If it is larger, it goes on the heap after all.
const GUESS_BYTES: u64 = 1024;

/// The device library's `free` passes over an address with this alignment; see its `heap.h`.
const ALIGNMENT: u64 = 32;

const CHOOSER: &str = "slot_or_heap";

/// Optimising shows the temporaries' sizes, and after they have moved it can dissolve them.
pub(crate) fn optimise(code: &mut Module<'_>, backend: &Backend) -> Result<(), Rejection> {
    // The optimiser would otherwise drop an argument that is always the same, and change how it is called.
    set_allocators_linkage(code, Linkage::External);
    backend.optimise(code)?;
    set_allocators_linkage(code, Linkage::Internal);
    if move_to_frames(code) { backend.optimise(code) } else { backend.run(code, "globaldce") }
}

fn set_allocators_linkage(code: Code<'_>, linkage: Linkage) {
    code.get_function(ALLOCATE.symbol).into_iter().for_each(|it| it.set_linkage(linkage));
}

/// Answers whether any moved.
fn move_to_frames(code: Code<'_>) -> bool {
    let mut has_moved = false;
    for function in code.definitions() {
        let mut left = MOST_BYTES;
        for allocation in short_lived(function) {
            let Some(rest) = left.checked_sub(room_for(allocation)) else { break };
            move_to_frame(code, function, allocation);
            (left, has_moved) = (rest, true);
        }
    }
    has_moved
}

fn move_to_frame<'c>(code: Code<'c>, function: FunctionValue<'c>, allocation: Node<'c>) {
    let (start, bytes) = (Cursor::entering(function), allocation.operands()[0]);
    let slot = start.aligned_slot(code.bytes_type(room_for(allocation)), ALIGNMENT);
    let mut storage = start.cast_address(slot, allocation.ty());
    if bytes.as_integer().is_some() {
        frees(allocation).into_iter().for_each(|free| code.erase(free));
    } else {
        storage = Cursor::on_line_of(allocation).call(chooser(code), &[storage, bytes]);
    }
    allocation.replace_uses(storage);
    code.erase(allocation);
}

fn room_for(allocation: Node<'_>) -> u64 {
    allocation.operands()[0].as_integer().map_or(GUESS_BYTES, |bytes| bytes as u64)
}

/// Takes a slot and a size.
fn chooser(code: Code<'_>) -> FunctionValue<'_> {
    code.get_function(CHOOSER).unwrap_or_else(|| {
        let (address, guess) = (code.pointer(), code.integer(64, GUESS_BYTES));
        let function = code.declare(CHOOSER, &[address, guess.ty()], Some(address));
        function.set_linkage(Linkage::Internal);
        let (cursor, parameters) = (Cursor::defining(function), node::parameters(function));
        let (heap, allocate) = (cursor.new_block(""), code.builtin(ALLOCATE));
        cursor.require(cursor.compare(IntPredicate::ULE, parameters[1], guess), heap);
        cursor.return_value(parameters[0]);
        cursor.move_to(heap);
        cursor.return_value(cursor.call(allocate, &parameters[1..]));
        function
    })
}

/// The smallest first. None of a recursion, which would soon fill the stack.
fn short_lived(function: FunctionValue<'_>) -> Vec<Node<'_>> {
    let mut found = node::all(function);
    found.retain(|&it| it.builtin() == Some(&ALLOCATE) && is_always_freed(it));
    if !found.is_empty() && dependent_functions(function.as_global_value()).contains(&function) {
        found.clear();
    }
    found.sort_by_key(|&it| room_for(it));
    found
}

fn frees(allocation: Node<'_>) -> Vec<Node<'_>> {
    allocation.users().into_iter().filter(|user| user.builtin() == Some(&FREE)).collect()
}

/// Whether every path frees it before it returns, or allocates it again. No one else can then keep it.
fn is_always_freed(allocation: Node<'_>) -> bool {
    let freeing = HashSet::<_>::from_iter(frees(allocation).into_iter().filter_map(Node::block));
    let home = allocation.block().expect("it is an instruction");
    let (mut pending, mut seen) = (vec![home], HashSet::new());
    while let Some(block) = pending.pop() {
        if freeing.contains(&block) || !seen.insert(block) {
            continue;
        }
        let next = node::successors(block);
        if node::terminator(block).is(Opcode::Return) || next.contains(&home) {
            return false;
        }
        pending.extend(next);
    }
    true
}
