//! Array expressions whose elements device code could compute one by one.

use cuf_ir::dialect::fir::{Load, Shape};
use cuf_ir::dialect::hlfir::{Apply, Destroy, Elemental};
use cuf_ir::{Op, Type, TypeKind, Value};

use super::residence::{Residences, Space};

/// The expressions that make up `arrays`, users first, if a kernel could compute them in the place
/// of `user`, and some of their data is where only a kernel can read it.
pub(crate) fn on_device<'u>(
    arrays: impl IntoIterator<Item = Value<'u>>,
    user: Op<'u>,
    residences: &Residences<'u>,
) -> Option<Vec<Elemental<'u>>> {
    let mut sources = Sources { residences, spaces: Vec::new(), expressions: Vec::new() };
    let is_known = arrays.into_iter().all(|array| sources.add(array, user));
    let is_reachable = |space: &Space| matches!(space, Space::Device | Space::Managed);
    let fits = is_known
        && sources.spaces.contains(&Space::Device)
        && sources.spaces.iter().all(is_reachable);
    fits.then_some(sources.expressions)
}

/// The expressions that make up `array`, users first, if `user` could work out one element at a time.
pub(crate) fn by_element<'u>(
    array: Value<'u>,
    user: Op<'u>,
    residences: &Residences<'u>,
) -> Option<Vec<Elemental<'u>>> {
    let mut sources = Sources { residences, spaces: Vec::new(), expressions: Vec::new() };
    sources.add(array, user).then_some(sources.expressions)
}

/// Whether every device has numbers of this type.
pub(crate) fn is_portable_number(ty: Type<'_>) -> bool {
    let part = if let TypeKind::Complex(part) = ty.kind() { part } else { ty };
    matches!(part.kind(), TypeKind::Float { bits: 32 | 64 }) || part.is_signless_integer()
}

/// Whether it is an array variable that says its own extents.
pub(crate) fn has_extents(array: Value<'_>) -> bool {
    let ty = array.ty();
    (ty.is_descriptor() || ty.pointee().is_some_and(|data| !data.is_dynamic()))
        && matches!(ty.data().kind(), TypeKind::Array { rank: 1.., .. })
}

struct Sources<'a, 'u> {
    residences: &'a Residences<'u>,
    spaces: Vec<Space>,
    expressions: Vec<Elemental<'u>>,
}

impl<'u> Sources<'_, 'u> {
    fn add(&mut self, array: Value<'u>, user: Op<'u>) -> bool {
        let Some(expression) = array.defined_by::<Elemental>() else {
            self.spaces.push(self.residences.of(array).here);
            return has_extents(array);
        };
        self.expressions.push(expression);
        expression.users().all(|other| other == user || other.is::<Destroy>())
            && expression.shape().defined_by::<Shape>().is_some()
            && expression.body().ops().all(|op| self.is_movable(op))
    }

    fn is_movable(&mut self, op: Op<'u>) -> bool {
        let is_portable = |value: Value<'u>| {
            let ty = value.ty();
            is_portable_number(ty)
                || !matches!(ty.kind(), TypeKind::Float { .. } | TypeKind::Complex(_))
        };
        if !op.results().all(is_portable) {
            false
        } else if let Some(apply) = op.cast::<Apply>() {
            apply.expression().defined_by::<Elemental>().is_some()
                && self.add(apply.expression(), op)
        } else if let Some(load) = op.cast::<Load>() {
            self.spaces.push(self.residences.of(load.address()).here);
            true
        } else {
            // An operation that makes or takes a whole expression needs the host's temporaries.
            let mut values = op.operands().chain(op.results());
            let is_inert = op.has_no_effect() && values.all(|it| it.ty().evaluated().is_none());
            op.regions().next().is_none() && (is_inert || op.next().is_none())
        }
    }
}
