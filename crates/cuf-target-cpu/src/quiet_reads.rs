//! Under `-gpu=check`, the reads that nothing can race with.

use cuf_abi::builtins;
use cuf_llvm_ir::inkwell::values::GlobalValue;
use cuf_llvm_ir::{Code, Cursor, Node};

/// The one that the address is an offset from.
pub(crate) fn variable_at<'c>(code: Code<'c>, address: Node<'c>) -> Option<GlobalValue<'c>> {
    code.get_variable(&address.base_address().variable_name()?).filter(|it| !it.is_declaration())
}

/// For the check of a variable's read that can have no rival, and so needs no record.
pub(crate) fn check_bounds_only<'c>(code: Code<'c>, read: Node<'c>) {
    let operands = read.operands();
    let (variable, bytes) = (variable_at(code, operands[1]), operands[2].as_integer());
    let (Some(variable), Some(bytes)) = (variable, bytes) else { return };
    let extent = [Node::of(variable), code.integer(64, code.size_of(variable) / bytes as u64)];
    let arguments = [&extent, &operands[..builtins::CHECK_READ.parameters.len()]].concat();
    Cursor::on_line_of(read).call_builtin(code, builtins::CHECK_WITHIN, &arguments);
    code.erase(read);
}
