//! Whether an array assignment can store each element as soon as it has worked it out.

use cuf_ir::dialect::arith::Binary;
use cuf_ir::dialect::cuf::SharedMemory;
use cuf_ir::dialect::fir::{
    Declare, Derivation, Load, Narrowing, Selection, Subscript, VariableFlag,
};
use cuf_ir::dialect::hlfir::{Apply, Designate, Elemental};
use cuf_ir::{Op, TypeKind, Value};

use super::sameness::are_computed_alike;

/// Whether `expressions` may read an element of `target` on the way to another one.
pub(crate) fn reads_other_elements<'u>(expressions: &[Elemental<'u>], target: Value<'u>) -> bool {
    let ops = || expressions.iter().flat_map(|it| it.body().ops());
    let is_in_step = |op: Op<'u>, subscripts: Vec<Value<'u>>| {
        let own = Vec::from_iter(op.block().into_iter().flat_map(|body| body.arguments()));
        own.len() == subscripts.len() && own.into_iter().zip(subscripts).all(is_shifted_index)
    };
    let are_all_in_step =
        ops().filter_map(Op::cast::<Apply>).all(|it| is_in_step(*it, it.subscripts()));
    let is_own_element = |address: Value<'u>| {
        address.defined_by::<Designate>().is_some_and(|element| {
            let subscripts = element.cast().map(Narrowing::subscripts).unwrap_or_default();
            are_parallel(element.base().value(), target) && is_in_step(*element, subscripts)
        })
    };
    let mut read = ops().filter_map(Op::cast::<Load>).map(Load::address);
    read.any(|address| {
        may_share_memory(address, target) && !(are_all_in_step && is_own_element(address))
    })
}

/// Whether an assignment needs no temporary, though Flang would give it one. Flang knows nothing of
/// shared variables, and compares two parts of one variable only if they are spelt alike.
pub(crate) fn is_needlessly_copied<'u>(
    source: Value<'u>,
    expressions: &[Elemental<'u>],
    target: Value<'u>,
) -> bool {
    let loads = expressions.iter().flat_map(|it| it.body().ops()).filter_map(Op::cast::<Load>);
    let array_of = |load: Load<'u>| {
        load.address().defined_by::<Designate>().map_or(load.address(), |it| it.base().value())
    };
    let (read, overlaps) = match expressions {
        [] => (vec![source], may_share_memory(source, target) && !are_parallel(source, target)),
        _ => (Vec::from_iter(loads.map(array_of)), reads_other_elements(expressions, target)),
    };
    let Some(written) = Path::of(target) else { return false };
    let puzzles_flang = |&array: &Value<'u>| {
        Path::of(array).is_some_and(|path| {
            path.is_shared
                || written.is_shared
                || path.variable == written.variable && !is_same(array, target)
        })
    };
    !overlaps && read.iter().any(puzzles_flang)
}

/// Whether two arrays differ at most in single subscripts, as `a(i, :)` and `a(j, :)` do. An element
/// of one is then that of the other in the same position, or none of its elements.
fn are_parallel<'u>(read: Value<'u>, written: Value<'u>) -> bool {
    if is_same(read, written) {
        return true;
    }
    if let Some((one, other)) = read.defined_by::<Load>().zip(written.defined_by::<Load>()) {
        return read.ty().is_allocatable_variable() && are_parallel(one.address(), other.address());
    }
    let parts = read.defined_by::<Designate>().zip(written.defined_by::<Designate>());
    parts.is_some_and(|(one, other)| {
        let runs_alike = |pair| match pair {
            (Subscript::Triplet(one), Subscript::Triplet(other)) => {
                std::iter::zip(one, other).all(|(one, other)| are_computed_alike(one, other))
            }
            _ => true,
        };
        one.is_alike(*other)
            && std::iter::zip(one.subscripts(), other.subscripts()).all(runs_alike)
            && are_parallel(one.base().value(), other.base().value())
    })
}

/// Flang adds the lower bound, less one, to an expression's index. A subscript that the program
/// wrote is of another type.
fn is_shifted_index<'u>((index, subscript): (Value<'u>, Value<'u>)) -> bool {
    let sum = subscript.defining_op().and_then(Binary::of);
    subscript == index || matches!(sum, Some((Binary::Add, [first, _])) if first == index)
}

/// An allocatable on the left is its descriptor's address, and on the right is the descriptor.
fn is_same<'u>(read: Value<'u>, written: Value<'u>) -> bool {
    let read = match read.defined_by::<Load>() {
        Some(load) if written.ty().is_descriptor_address() => load.address(),
        _ => read,
    };
    are_computed_alike(read, written)
}

fn may_share_memory<'u>(one: Value<'u>, other: Value<'u>) -> bool {
    Path::of(one).zip(Path::of(other)).is_none_or(|(one, other)| {
        one.variable == other.variable && one.fields.iter().zip(&other.fields).all(|(a, b)| a == b)
    })
}

/// A variable, and the components that lead from it to some data.
struct Path<'u> {
    variable: &'u str,
    fields: Vec<usize>,
    is_shared: bool,
}

/// Shared arrays of no fixed size may lie over one another, whatever their types.
const DYNAMIC_SHARED: Path<'_> = Path { variable: "", fields: Vec::new(), is_shared: true };

impl<'u> Path<'u> {
    /// `None` if the way is through a pointer, which may lead anywhere, or if the data is volatile.
    fn of(mut value: Value<'u>) -> Option<Self> {
        let (mut variable, mut fields) = (None, Vec::new());
        loop {
            // The second is how Flang writes an EQUIVALENCE.
            if value.ty().is_pointer_variable() || matches!(value.ty().kind(), TypeKind::Pointer(_))
            {
                return None;
            }
            let Some(op) = value.defining_op() else { break };
            let selected = op.cast().map(Selection::fields).unwrap_or_default();
            fields.splice(..0, selected.into_iter().map(|(_, field)| field));
            value = if let Some(declare) = op.cast::<Declare>() {
                if declare.has(VariableFlag::Volatile) {
                    return None;
                }
                // Targets may be one another under two names.
                variable = Some(declare)
                    .filter(|it| !it.has(VariableFlag::Target))
                    .map(Declare::unique_name);
                declare.memory()
            } else if let Some(derivation) = op.cast::<Derivation>() {
                derivation.base()
            } else if let Some(load) = op.cast::<Load>() {
                load.address()
            } else {
                break;
            };
        }
        match value.defined_by::<SharedMemory>() {
            Some(_) if value.ty().data().is_dynamic() => Some(DYNAMIC_SHARED),
            shared => Some(Self { variable: variable?, fields, is_shared: shared.is_some() }),
        }
    }
}
