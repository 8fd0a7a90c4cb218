//! The subscripts that the checks of bounds must test, of an element or a section.

use cuf_ir::dialect::arith::{Binary, Relation};
use cuf_ir::dialect::fir::Subscript;
use cuf_ir::{Builder, Value};

/// The outermost that it takes, each after its axis, and whether it takes any element.
pub(crate) fn extremes<'u>(
    b: &mut Builder<'_, 'u>,
    subscripts: Vec<Subscript<'u>>,
) -> (Vec<(usize, Value<'u>)>, Value<'u>) {
    let (mut extremes, mut has_elements) = (Vec::new(), b.bool(true));
    for (axis, subscript) in subscripts.into_iter().enumerate() {
        match subscript {
            Subscript::One(index) => extremes.push((axis, b.to_index(index))),
            Subscript::Triplet(triplet) => {
                let (first, last, is_some) = ends(b, triplet);
                has_elements = b.binary(Binary::And, has_elements, is_some);
                extremes.extend([(axis, first), (axis, last)]);
            }
        }
    }
    (extremes, has_elements)
}

/// The first and the last subscript that a triplet takes, and whether it takes any.
fn ends<'u>(b: &mut Builder<'_, 'u>, triplet: [Value<'u>; 3]) -> (Value<'u>, Value<'u>, Value<'u>) {
    let [first, limit, step] = triplet.map(|it| b.to_index(it));
    let span = b.binary(Binary::Subtract, limit, first);
    let padded = b.binary(Binary::Add, span, step);
    let count = b.binary(Binary::Divide, padded, step);
    let spare = b.binary(Binary::Remainder, span, step);
    (first, b.binary(Binary::Subtract, limit, spare), b.compare_with(Relation::Greater, count, 0))
}
