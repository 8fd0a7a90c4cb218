//! The data that an image has for the CPU device, and not for the program.

use cuf_llvm_ir::{Code, Node};

/// Of the data that only the CPU device reads.
pub(crate) const OWN_SECTION: &str = ".data.rel.ro.cufkit";

/// Of that which it also writes.
pub(crate) const OWN_VARIABLES: &str = ".data.cufkit";

pub(crate) fn own_data<'c>(code: Code<'c>, values: &[Node<'c>]) -> Node<'c> {
    let constant = code.private("table", values);
    constant.set_section(Some(OWN_SECTION));
    Node::of(constant)
}

pub(crate) fn own_variable<'c>(code: Code<'c>, value: Node<'c>) -> Node<'c> {
    let variable = code.private("site", &[value]);
    variable.set_constant(false);
    variable.set_section(Some(OWN_VARIABLES));
    Node::of(variable)
}

/// The address of a C string.
pub(crate) fn text(code: Code<'_>, text: impl AsRef<[u8]>) -> Node<'_> {
    own_data(code, &[code.bytes(&[text.as_ref(), &[0]].concat())])
}
