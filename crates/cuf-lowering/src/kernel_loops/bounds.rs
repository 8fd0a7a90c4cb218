//! The host works out every bound once, before the launch, as an integer. So the nest must be a
//! rectangle of whole numbers, which the frontend does not check.

use cuf_ir::dialect::cuf::KernelLoop;
use cuf_ir::dialect::fir::{Alloca, Convert, Declare, Store};
use cuf_ir::{Op, Rejection, Set, TypeKind, Value};

use super::Error;
use super::roles::Input;

pub(super) fn check<'u>(nest: KernelLoop<'u>, inputs: &[Input<'u>]) -> Result<(), Rejection> {
    if nest.entry().is_some_and(|entry| entry.arguments().any(sets_real_variable)) {
        return Err(nest.reject(Error::RealIndex));
    }
    let inner_ranges = nest.ranges().into_iter().skip(1);
    let sources = sources(inner_ranges.flat_map(|range| [range.first, range.last, range.step]));
    let varies = |input: &&Input<'u>| {
        !input.writes.is_empty() && input.place.aliases.iter().any(|alias| sources.contains(alias))
    };
    match inputs.iter().find(varies) {
        Some(input) => Err(nest.reject(Error::VaryingBound(input.place.residence.name()))),
        None => Ok(()),
    }
}

fn sets_real_variable(index: Value<'_>) -> bool {
    let converted = index.users().filter(|user| user.is::<Convert>()).map(Op::result);
    converted
        .filter(|value| matches!(value.ty().kind(), TypeKind::Float { .. }))
        .flat_map(|value| value.users().filter_map(Op::cast::<Store>))
        .any(|store| store.address().defined_by::<Declare>().is_some())
}

/// What the values are computed from, as far back as the program's variables.
fn sources<'u>(values: impl Iterator<Item = Value<'u>>) -> Set<Value<'u>> {
    let (mut pending, mut found) = (Vec::from_iter(values), Set::default());
    while let Some(value) = pending.pop() {
        if !found.insert(value) {
            continue;
        }
        let Some(op) = value.defining_op() else { continue };
        let declaration = op.cast::<Declare>();
        if op.is::<Alloca>() || declaration.is_some_and(|it| it.unique_name().starts_with('.')) {
            pending.extend(put_into_temporary(value));
        } else if declaration.is_none() {
            pending.extend(op.descendants().chain([op]).flat_map(Op::operands));
        }
    }
    found
}

/// A temporary holds an argument of a function, say, or an array constructor.
fn put_into_temporary(temporary: Value<'_>) -> Vec<Value<'_>> {
    let (mut addresses, mut contents) = (vec![temporary], Vec::new());
    while let Some(address) = addresses.pop() {
        for user in address.users() {
            contents.extend(user.operands());
            addresses.extend(user.results().filter(|result| result.ty().leads_to_memory()));
        }
    }
    contents
}
