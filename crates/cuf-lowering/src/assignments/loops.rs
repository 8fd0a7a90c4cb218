//! An array assignment in device code as the loops of one thread.

use cuf_ir::dialect::arith::Binary;
use cuf_ir::dialect::hlfir::Assign;
use cuf_ir::{Builder, Value};

use crate::rewrites::arrays::Array;
use crate::rewrites::host_copies::described;

pub(super) fn build<'u>(b: &mut Builder<'_, 'u>, op: Assign<'u>) {
    let (value, target) = (Array::of(b, op.source()), described(b, op.target()));
    let extents = Array::Described(target).extents(b);
    nest(b, &extents, &[], &|b, subscripts| value.assign_element(b, target, subscripts));
}

/// `outer` has the subscripts of the axes that follow `extents`.
fn nest<'u>(
    b: &mut Builder<'_, 'u>,
    extents: &[Value<'u>],
    outer: &[Value<'u>],
    body: &dyn Fn(&mut Builder<'_, 'u>, &[Value<'u>]),
) {
    let Some((&extent, inner)) = extents.split_last() else { return body(b, outer) };
    b.repeat(extent, |b, index| {
        let subscript = b.binary_with(Binary::Add, index, 1);
        nest(b, inner, &[&[subscript], outer].concat(), body);
    });
}
