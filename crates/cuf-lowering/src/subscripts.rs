//! For `-Mbounds`: stops host code at a subscript that is outside its array's bounds.

use cuf_abi::runtime::REPORT_SUBSCRIPT;
use cuf_ir::dialect::arith::{Binary, Relation};
use cuf_ir::dialect::fir::{AssumedSizeExtent, Shape};
use cuf_ir::{Builder, Contract, Editor, Pass, Rejection, Unit, Value};

use crate::analysis::subscripts::{self, Bounds, Reference};
use crate::facts::{
    ASSIGNMENTS_PLACED, DEVICE_OPERANDS_FETCHED, MANAGED_DATA_AWAITED, SUBSCRIPTS_CHECKED,
};
use crate::rewrites::triplets;

#[derive(Clone, Copy, Debug, Default)]
pub struct CheckSubscripts;

impl Pass for CheckSubscripts {
    // A check inside an array expression would keep it from the device.
    const CONTRACT: Contract = Contract::named("cuf-check-subscripts")
        .follows(&[ASSIGNMENTS_PLACED, DEVICE_OPERANDS_FETCHED, MANAGED_DATA_AWAITED])
        .provides(&[SUBSCRIPTS_CHECKED]);
    const SUMMARY: &'static str = "Have host code stop at a subscript that is out of bounds";

    type Plan<'u> = Vec<Reference<'u>>;

    fn plan<'u>(&self, unit: Unit<'u>) -> Result<Self::Plan<'u>, Rejection> {
        Ok(subscripts::unchecked(unit))
    }

    fn apply<'u>(&self, plan: Self::Plan<'u>, edit: &mut Editor<'u>) {
        for Reference { op, name, bounds } in plan {
            let b = &mut edit.before(*op);
            let ranges = ranges(b, bounds);
            let (extremes, has_elements) = triplets::extremes(b, op.subscripts());
            for (axis, index) in extremes {
                let [lower, upper] = ranges[axis];
                let below = b.compare(Relation::Less, index, lower);
                let above = b.compare(Relation::Greater, index, upper);
                let is_outside = b.binary(Binary::Or, below, above);
                let is_wrong = b.binary(Binary::And, is_outside, has_elements);
                b.if_then(is_wrong, |b| {
                    let (name, dimension) = (b.c_string(name), b.i32(axis as i64 + 1));
                    b.call_runtime(REPORT_SUBSCRIPT, &[name, dimension, index, lower, upper]);
                });
            }
            edit.mark_checked(op);
        }
    }
}

/// The lower and the upper bound of each dimension.
fn ranges<'u>(b: &mut Builder<'_, 'u>, bounds: Bounds<'u>) -> Vec<[Value<'u>; 2]> {
    let (lowers, extents) = match bounds {
        Bounds::Declared(shape) => (Shape::lower_bounds(shape), shape.extents()),
        Bounds::Described(descriptor) => {
            let lowers = b.box_lower_bounds(descriptor);
            let extents = (0..lowers.len()).map(|axis| b.box_extent(descriptor, axis)).collect();
            (Some(lowers), extents)
        }
    };
    let range = |(axis, &extent): (usize, &Value<'u>)| {
        let lower = match &lowers {
            Some(lowers) => b.to_index(lowers[axis]),
            None => b.index(1),
        };
        if extent.defined_by::<AssumedSizeExtent>().is_some() {
            return [lower, b.index(i64::MAX)];
        }
        let extent = b.to_index(extent);
        let end = b.binary(Binary::Add, lower, extent);
        [lower, b.binary_with(Binary::Subtract, end, 1)]
    };
    extents.iter().enumerate().map(range).collect()
}
