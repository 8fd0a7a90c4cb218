//! The references to elements and sections of arrays that are left once HLFIR is gone, and what the program calls the arrays.

use cuf_ir::dialect::fir::{Alloca, Convert, Declare, Derivation, Element, Load, Selection};
use cuf_ir::{Unit, Value};

/// Those of device code that nothing tests yet, each with its array's name.
pub(crate) fn unchecked(unit: Unit<'_>) -> Vec<(Element<'_>, String)> {
    let wanted = unit.on_device::<Element>().filter(|&it| !it.is_checked() && !starts_an_array(it));
    wanted.filter_map(|element| Some((element, array_name(element)?))).collect()
}

/// The scalars of device code that other threads may reach, and that the checks have no name for yet.
pub(crate) fn unnamed_scalars(unit: Unit<'_>) -> Vec<Declare<'_>> {
    let is_scalar = |it: &Declare<'_>| {
        it.results()
            .all(|it| it.ty().pointee().is_some_and(|to| !to.is_array() && !to.is_descriptor()))
    };
    let is_named =
        |it: &Declare<'_>| it.is_named_for_checks() || !it.unique_name().starts_with("_Q");
    let is_local =
        |it: &Declare<'_>| it.operands().next().and_then(Value::defined_by::<Alloca>).is_some();
    unit.on_device::<Declare>()
        .filter(|it| it.data_attr().is_some() && is_scalar(it) && !is_local(it) && !is_named(it))
        .collect()
}

/// Such an array may be empty, and then start anywhere.
fn starts_an_array(element: Element<'_>) -> bool {
    let mut casts = element.address().users().filter(|user| user.is::<Convert>());
    element.slice().is_none()
        && casts.any(|cast| cast.results().any(|it| it.ty().data().is_array()))
}

/// `None` if that is a section or a temporary, whose subscripts are not those that the program has.
pub(crate) fn array_name(element: Element<'_>) -> Option<String> {
    let found = || name_of(element.array(), false).filter(|_| !element.subscripts().is_empty());
    element.array_name().map(String::from).or_else(found)
}

fn name_of(value: Value<'_>, may_be_part: bool) -> Option<String> {
    if let Some(declare) = value.defined_by::<Declare>() {
        return declare.unique_name().starts_with("_Q").then(|| declare.variable_name().into());
    }
    if let Some(selection) = value.defined_by::<Selection>()
        && let fields @ [_, ..] = &selection.fields()[..]
    {
        let path = fields.iter().map(|&(record, index)| record.field_name(index).to_owned());
        return Some(
            Vec::from_iter(name_of(selection.base(), true).into_iter().chain(path)).join("%"),
        );
    }
    let inner = match value.defined_by::<Derivation>() {
        Some(derivation) => Some(derivation).filter(|it| may_be_part || !it.takes_a_part())?.base(),
        None => value.defined_by::<Load>()?.address(),
    };
    name_of(inner, may_be_part)
}
