//! For `-gpu=check`: has host code ask the CPU device before it uses memory that a kernel or a copy may have.

use std::collections::HashMap;

use cuf_abi::cpu::{HOST_HOOK, HostUse};
use cuf_abi::runtime;
use cuf_llvm_ir::inkwell::IntPredicate;
use cuf_llvm_ir::inkwell::module::Linkage;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Code, Cursor, Node, inspect, name_of, node};

pub(crate) fn instrument(code: Code<'_>) {
    let (functions, mut is_private) = (code.definitions(), HashMap::new());
    let ask = define_asking(code);
    for node in functions.into_iter().flat_map(node::all).filter(|node| !node.is_signal()) {
        let call = |address, bytes, how: HostUse| {
            let cursor = Cursor::on_line_of(node);
            let bytes = cursor.reinterpret(bytes, code.integer_type(64));
            cursor.call_inlined(ask, &[address, bytes, code.integer(32, how as u64)]);
        };
        for inspect::Access { address, bytes, is_write } in inspect::accesses(code, node) {
            let base = address.base_address();
            if !*is_private.entry(base).or_insert_with(|| base.is(Opcode::Alloca) && !escapes(base))
            {
                call(address, bytes, if is_write { HostUse::Write } else { HostUse::Read });
            }
        }
        for &(position, how) in arrays_used_by_runtime(node) {
            call(node.operands()[position], code.integer(64, 0), how);
        }
    }
}

/// The hook's definition is weak, since the program may be linked with no device.
fn define_asking(code: Code<'_>) -> FunctionValue<'_> {
    let hook = code.add_variable(HOST_HOOK, code.pointer(), 0);
    hook.set_linkage(Linkage::WeakAny);
    hook.set_initializer(&code.null().value());
    let parameters = [code.pointer(), code.integer_type(64), code.integer_type(32)];
    let ask = code.declare("cufkit.ask_device", &parameters, None);
    ask.set_linkage(Linkage::Internal);
    let cursor = Cursor::defining(ask);
    let (target, done) = (cursor.load(code.pointer(), Node::of(hook)), cursor.new_block(""));
    let number = cursor.reinterpret(target, code.integer_type(64));
    cursor.require(cursor.compare(IntPredicate::NE, number, code.integer(64, 0)), done);
    cursor.call_through(code, target, &node::parameters(ask));
    cursor.enter(done);
    cursor.return_nothing();
    ask
}

/// Whether anything but a load, a store or a copy learns the address.
fn escapes(address: Node<'_>) -> bool {
    address.users().into_iter().any(|user| match user.opcode() {
        Some(Opcode::Load) => false,
        Some(Opcode::Store) => user.operands()[0] == address,
        Some(Opcode::GetElementPtr) => escapes(user),
        _ => user.callee().is_none_or(|callee| callee.get_intrinsic_id() == 0),
    })
}

/// The positions of the descriptors whose elements a call of Flang's runtime reads or writes.
fn arrays_used_by_runtime(call: Node<'_>) -> &'static [(usize, HostUse)] {
    use HostUse::{ReadElements as Reads, WriteElements as Writes};

    let name = call.callee().map(|it| name_of(it.as_global_value())).unwrap_or_default();
    let name = runtime::of_flang(&name).unwrap_or_default();
    let ends = ["Real", "Integer", "Logical", "_", "Vector"].map(|suffix| name.find(suffix));
    let stem = &name[..ends.into_iter().flatten().min().unwrap_or(name.len())];
    let reduces = |stem| {
        ["Sum", "Product", "Maxval", "Minval", "All", "Any", "Count", "Norm2"].contains(&stem)
    };
    match stem.trim_end_matches("Dim") {
        _ if reduces(stem) => &[(0, Reads)],
        along_a_dimension if reduces(along_a_dimension) => &[(1, Reads)],
        "Maxloc"
        | "Minloc"
        | "Findloc"
        | "Transpose"
        | "Reshape"
        | "Spread"
        | "Cshift"
        | "Eoshift"
        | "CopyInAssign"
        | "PushArrayConstructorValue"
        | "ioOutputDescriptor" => &[(1, Reads)],
        "RandomNumber" => &[(0, Writes)],
        "ioInputDescriptor" => &[(1, Writes)],
        "Assign" | "AssignTemporary" | "ShallowCopyDirect" => &[(0, Writes), (1, Reads)],
        "DotProduct" => &[(0, Reads), (1, Reads)],
        "Matmul" | "MatmulTranspose" => &[(1, Reads), (2, Reads)],
        _ => &[],
    }
}
