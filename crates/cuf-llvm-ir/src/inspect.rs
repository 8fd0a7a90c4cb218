//! What an instruction does to memory, and where it came from.

use inkwell::AtomicRMWBinOp;
use inkwell::attributes::Attribute;
use inkwell::llvm_sys::{core as sys, target};
use inkwell::types::AsTypeRef;
use inkwell::values::InstructionOpcode as Opcode;

use crate::{Code, Node};

pub struct Access<'c> {
    pub address: Node<'c>,
    /// Of any width.
    pub bytes: Node<'c>,
    pub is_write: bool,
}

impl Access<'_> {
    /// Whether the address is a stack slot itself, and so cannot be out of bounds or shared.
    pub fn is_of_stack_slot(&self) -> bool {
        self.address.is(Opcode::Alloca)
    }
}

pub fn accesses<'c>(code: Code<'c>, node: Node<'c>) -> Vec<Access<'c>> {
    let operands = node.operands();
    let access =
        |index: usize, bytes, is_write| Access { address: operands[index], bytes, is_write };
    let size = |value: Node<'c>| {
        // SAFETY: both are live.
        code.integer(64, unsafe {
            target::LLVMStoreSizeOfType(code.layout(), value.ty().as_type_ref())
        })
    };
    // SAFETY: the value is live.
    let moves_bytes = unsafe { !sys::LLVMIsAMemIntrinsic(node.raw()).is_null() };
    match node.opcode() {
        Some(Opcode::Load) => vec![access(0, size(node), false)],
        Some(Opcode::Store) => vec![access(1, size(operands[0]), true)],
        Some(Opcode::AtomicRMW | Opcode::AtomicCmpXchg) => vec![access(0, size(operands[1]), true)],
        Some(Opcode::Call) if moves_bytes => {
            let source = operands[1].ty().is_pointer_type().then(|| access(1, operands[2], false));
            source.into_iter().chain([access(0, operands[2], true)]).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether it is a stack slot, or an argument that was passed `byval`.
pub fn is_threads_own(base: Node<'_>) -> bool {
    // SAFETY: the value is live, and is asked for its function only if it is an argument.
    let is_copy = unsafe {
        !sys::LLVMIsAArgument(base.raw()).is_null() && {
            let (function, kind) =
                (sys::LLVMGetParamParent(base.raw()), Attribute::get_named_enum_kind_id("byval"));
            let position = (0..sys::LLVMCountParams(function))
                .find(|&it| sys::LLVMGetParam(function, it) == base.raw());
            position.is_some_and(|it| {
                !sys::LLVMGetEnumAttributeAtIndex(function, it + 1, kind).is_null()
            })
        }
    };
    is_copy || base.is(Opcode::Alloca)
}

/// What an access relies on: at most 8 bytes, and 1 for a copy.
pub fn alignment(node: Node<'_>) -> u32 {
    let states_it = matches!(
        node.opcode(),
        Some(Opcode::Load | Opcode::Store | Opcode::AtomicRMW | Opcode::AtomicCmpXchg)
    );
    // SAFETY: it is a live instruction of a kind that has one.
    if states_it { unsafe { sys::LLVMGetAlignment(node.raw()) }.clamp(1, 8) } else { 1 }
}

pub fn is_atomic(node: Node<'_>) -> bool {
    node.is(Opcode::AtomicRMW) || node.is(Opcode::AtomicCmpXchg)
}

pub fn atomic_operator(node: Node<'_>) -> Option<AtomicRMWBinOp> {
    // SAFETY: it is a live instruction of the kind that has an operator.
    node.is(Opcode::AtomicRMW).then(|| unsafe { sys::LLVMGetAtomicRMWBinOp(node.raw()) }.into())
}

/// Whether it is an atomic operation that computes with the old value.
pub fn updates_atomically(node: Node<'_>) -> bool {
    atomic_operator(node).is_some_and(|it| it != AtomicRMWBinOp::Xchg)
}

/// The file's name and the line, if there is debug information.
pub fn source_line(node: Node<'_>) -> Option<(Vec<u8>, u32)> {
    let (raw, mut length) = (node.instruction().map(|_| node.raw())?, 0);
    // SAFETY: the instruction is live, and the name has the length that LLVM gives.
    unsafe {
        let file = sys::LLVMGetDebugLocFilename(raw, &mut length).cast::<u8>();
        let file = (length > 0).then(|| std::slice::from_raw_parts(file, length as usize))?;
        Some((file.to_vec(), sys::LLVMGetDebugLocLine(raw)))
    }
}
