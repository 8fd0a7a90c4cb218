//! Has the device library do, inline, what a kernel would often ask of Flang's runtime.

use cuf_abi::builtins::{self, Builtin};
use cuf_llvm_ir::{Code, Node};

const STAND_INS: [(&str, Builtin); 3] = [
    ("_FortranAInitialize", builtins::INITIALISE),
    ("_FortranATransfer", builtins::TRANSFER),
    ("_FortranAPointerAssociateScalar", builtins::POINT_AT),
];

/// Among the program's own instructions.
pub(crate) fn call<'c>(code: Code<'c>, instructions: &[Node<'c>]) {
    for (name, stand_in) in STAND_INS {
        let Some(entry) = code.get_function(name) else { continue };
        for call in instructions.iter().filter(|it| it.callee() == Some(entry)) {
            call.set_operand(call.operands().len() - 1, Node::of(code.builtin(stand_in)));
            call.ask_to_inline();
        }
    }
}
