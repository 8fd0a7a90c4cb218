//! For `-gpu=check`: has device code state each subscript, with its bounds and its array's name.

use cuf_abi::builtins::SUBSCRIPT;
use cuf_ir::dialect::arith::{Binary, Relation};
use cuf_ir::dialect::fir::{Declare, Element};
use cuf_ir::{Builder, Contract, Editor, Pass, Rejection, Side, Unit, Value};

use crate::analysis::elements;
use crate::facts::{DEVICE_VERIFIED, ELEMENTS_CHECKED};
use crate::rewrites::builtins::call_builtin;
use crate::rewrites::triplets;

#[derive(Clone, Copy, Debug, Default)]
pub struct CheckElements;

impl Pass for CheckElements {
    const CONTRACT: Contract = Contract::named("cuf-check-elements")
        .requires(&[DEVICE_VERIFIED])
        .provides(&[ELEMENTS_CHECKED]);
    const SUMMARY: &'static str = "Tell the CPU device's checks each subscript and its bounds";

    type Plan<'u> = (Vec<(Element<'u>, String)>, Vec<Declare<'u>>);

    fn plan<'u>(&self, unit: Unit<'u>) -> Result<Self::Plan<'u>, Rejection> {
        Ok((elements::unchecked(unit), elements::unnamed_scalars(unit)))
    }

    fn apply<'u>(&self, (elements, scalars): Self::Plan<'u>, edit: &mut Editor<'u>) {
        for (element, name) in elements {
            let b = &mut edit.after(*element);
            let (extremes, has_elements) = triplets::extremes(b, element.subscripts());
            // The subscripts of a section name no element, so they are tied to no address.
            let address = element.slice().map_or(element.address(), |_| b.c_string(&name));
            for (axis, subscript) in extremes {
                let [lower, upper] = bounds(b, element, axis);
                let numbers = [subscript, lower, upper].map(|it| match element.slice() {
                    Some(_) => b.select(has_elements, it, lower),
                    None => it,
                });
                state(b, address, &name, axis + 1, numbers);
            }
            edit.mark_element_checked(element);
        }
        for scalar in scalars {
            let b = &mut edit.after(*scalar);
            let none = b.index(0);
            scalar
                .results()
                .for_each(|address| state(b, address, scalar.variable_name(), 0, [none; 3]));
            edit.mark_named_for_checks(scalar);
        }
    }
}

/// Dimension 0 only gives a scalar its name.
fn state<'u>(
    b: &mut Builder<'_, 'u>,
    address: Value<'u>,
    name: &str,
    dimension: usize,
    numbers: [Value<'u>; 3],
) {
    let (bytes, wide) = (b.cx().integer(8).reference(), b.cx().integer(64));
    let [address, name] = [address, b.c_string(name)].map(|it| b.convert(it, bytes));
    let arguments =
        [[address, name, b.i32(dimension as i64)], numbers.map(|it| b.convert(it, wide))];
    call_builtin(b, Side::Device, SUBSCRIPT, &arguments.concat(), None);
}

fn bounds<'u>(b: &mut Builder<'_, 'u>, element: Element<'u>, axis: usize) -> [Value<'u>; 2] {
    let (lower, endless) =
        (element.lower_bound(axis).unwrap_or_else(|| b.index(1)), b.index(i64::MAX));
    let extent = element.extent(axis).unwrap_or_else(|| b.box_extent(element.array(), axis));
    // Older code declares `a(1)` for `a(*)`, whose extent is negative.
    let is_nominal =
        axis + 1 == element.subscripts().len() && extent.unconverted().as_constant() == Some(1);
    let [lower, extent] = [lower, extent].map(|it| b.to_index(it));
    let end = b.binary(Binary::Add, lower, extent);
    let (upper, is_assumed) =
        (b.binary_with(Binary::Subtract, end, 1), b.compare_with(Relation::Less, extent, 0));
    [lower, if is_nominal { endless } else { b.select(is_assumed, endless, upper) }]
}
