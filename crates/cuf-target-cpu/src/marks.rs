//! Tests a value for the mark of unset memory.

use cuf_abi::cpu::UNSET;
use cuf_llvm_ir::inkwell::IntPredicate;
use cuf_llvm_ir::{Code, Cursor, Node};

pub(crate) fn has_room_for_mark<'c>(code: Code<'c>, value: Node<'c>) -> bool {
    let ty = value.ty();
    (ty.is_float_type() || ty.is_int_type()) && [4, 8].contains(&code.footprint(ty).0)
}

pub(crate) fn has_mark<'c>(code: Code<'c>, cursor: &Cursor<'c>, value: Node<'c>) -> Node<'c> {
    let bits = 8 * code.footprint(value.ty()).0 as u32;
    let pattern = if value.ty().is_int_type() {
        value
    } else {
        cursor.reinterpret(value, code.integer_type(bits))
    };
    cursor.compare(IntPredicate::EQ, pattern, code.integer(bits, UNSET >> (64 - bits)))
}
