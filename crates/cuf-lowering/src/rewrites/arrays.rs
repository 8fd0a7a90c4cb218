//! The elements of a variable or of an array expression.

use cuf_ir::dialect::fir::Shape;
use cuf_ir::dialect::hlfir::{Apply, Destroy, Elemental};
use cuf_ir::{Builder, Editor, Map, Value};

use super::host_copies::described;

#[derive(Clone, Copy)]
pub(crate) enum Array<'u> {
    Described(Value<'u>),
    Computed(Elemental<'u>),
    /// One value for every element, of whatever shape.
    Uniform(Value<'u>),
}

impl<'u> Array<'u> {
    pub(crate) fn of(b: &mut Builder<'_, 'u>, array: Value<'u>) -> Self {
        array.defined_by().map_or_else(|| Self::Described(described(b, array)), Self::Computed)
    }

    pub(crate) fn extents(self, b: &mut Builder<'_, 'u>) -> Vec<Value<'u>> {
        match self {
            Self::Described(descriptor) => (0..descriptor.ty().data().extents().len())
                .map(|axis| b.box_extent(descriptor, axis))
                .collect(),
            Self::Uniform(_) => Vec::new(),
            Self::Computed(expression) => {
                let shape = expression.shape().defined_by::<Shape>().expect("the plan checked it");
                shape.extents().into_iter().map(|extent| b.to_index(extent)).collect()
            }
        }
    }

    pub(crate) fn assign_element(
        self,
        b: &mut Builder<'_, 'u>,
        target: Value<'u>,
        subscripts: &[Value<'u>],
    ) {
        let element = self.element(b, subscripts);
        let (element, place) =
            (b.convert(element, target.ty().element()), b.subscripted(target, subscripts));
        b.store(element, place);
    }

    /// Subscripts count from 1.
    pub(crate) fn element(self, b: &mut Builder<'_, 'u>, subscripts: &[Value<'u>]) -> Value<'u> {
        let body = match self {
            Self::Computed(expression) => expression.body(),
            Self::Uniform(value) => return value,
            Self::Described(descriptor) => {
                let address = b.subscripted(descriptor, subscripts);
                return b.load(address);
            }
        };
        let mut values: Map<_, _> = body.arguments().zip(subscripts.iter().copied()).collect();
        let mapped = |values: &Map<_, _>, value| values.get(&value).copied().unwrap_or(value);
        for op in body.ops().filter(|op| op.next().is_some()) {
            if let Some(apply) = op.cast::<Apply>() {
                let subscripts: Vec<_> =
                    apply.subscripts().into_iter().map(|it| mapped(&values, it)).collect();
                values.insert(op.result(), Self::of(b, apply.expression()).element(b, &subscripts));
            } else {
                b.copy_mapped(op, &mut values);
            }
        }
        let element = body.terminator().and_then(|last| last.operands().next());
        mapped(&values, element.expect("the body ends with the element"))
    }
}

/// Removes expressions whose elements are now worked out elsewhere.
pub(crate) fn erase_expressions<'u>(edit: &mut Editor<'u>, expressions: Vec<Elemental<'u>>) {
    for expression in expressions {
        let ends = Vec::from_iter(expression.users().filter(|user| user.is::<Destroy>()));
        ends.into_iter().chain([*expression]).for_each(|op| edit.erase(op));
    }
}
