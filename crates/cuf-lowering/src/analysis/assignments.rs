//! The assignments that read or write device data, and where each is best done.

use cuf_abi::TransferMode;
use cuf_ir::dialect::cuf::KernelLoop;
use cuf_ir::dialect::hlfir::{Assign, Designate, Elemental};
use cuf_ir::{Type, TypeKind, Unit};

use super::components::is_polymorphic;
use super::device_expressions::{by_element, has_extents, on_device};
use super::overlap::{is_needlessly_copied, reads_other_elements};
use super::placement::{is_device_statement, is_host_statement};
use super::residence::{Residences, Space};

pub struct Finding<'u> {
    pub(crate) op: Assign<'u>,
    pub(crate) method: Method<'u>,
}

pub(crate) enum Method<'u> {
    Transfer(TransferMode),
    /// A kernel loop sets an allocatable scalar from outside it, which threads cannot allocate.
    InPlace,
    /// In device code, where Flang cannot see that the two sides are apart.
    Loops {
        expressions: Vec<Elemental<'u>>,
    },
    Kernel {
        /// What the right side is made of, users first.
        expressions: Vec<Elemental<'u>>,
        /// Whether one element of the left side may be an operand of another.
        overlaps: bool,
    },
}

pub(crate) fn find(unit: Unit<'_>) -> Vec<Finding<'_>> {
    let residences = Residences::new(unit);
    let statements = unit.all::<Assign>().filter(|&op| is_host_statement(unit, *op));
    let on_host =
        statements.filter_map(|op| Some(Finding { op, method: method(op, &residences)? }));
    let in_loops = unit.all::<Assign>().filter(|&op| sets_allocated_scalar(op));
    let on_device = unit.all::<Assign>().filter(|&op| is_device_statement(unit, *op));
    let as_loops = on_device.filter_map(|op| Some(Finding { op, method: loops(op, &residences)? }));
    on_host
        .chain(in_loops.map(|op| Finding { op, method: Method::InPlace }))
        .chain(as_loops)
        .collect()
}

fn loops<'u>(op: Assign<'u>, residences: &Residences<'u>) -> Option<Method<'u>> {
    let (source, target) = (op.source(), op.target());
    if op.reallocates() || !has_extents(target) || !is_intrinsic(target.ty()) {
        return None;
    }
    let expressions = by_element(source, *op, residences)?;
    is_needlessly_copied(source, &expressions, target).then_some(Method::Loops { expressions })
}

fn is_intrinsic(ty: Type<'_>) -> bool {
    !matches!(
        ty.element().kind(),
        TypeKind::Record(_) | TypeKind::Character { .. } | TypeKind::None
    )
}

fn sets_allocated_scalar(op: Assign<'_>) -> bool {
    let (ty, nest) = (op.target().ty(), op.enclosing::<KernelLoop>());
    let mut variable = op.target();
    while let Some(part) = variable.defined_by::<Designate>() {
        variable = part.base().value();
    }
    op.reallocates()
        && (is_intrinsic(ty) || ty.element().record().is_some() && !is_polymorphic(ty))
        && !ty.data().is_array()
        && nest.is_some_and(|nest| !variable.is_defined_inside(*nest))
}

fn method<'u>(op: Assign<'u>, residences: &Residences<'u>) -> Option<Method<'u>> {
    let (source, target) = (op.source(), op.target());
    let (from, to) = (residences.data_of(source), residences.data_of(target));
    if matches!(to, Space::Device | Space::Managed)
        && is_intrinsic(target.ty())
        && (op.reallocates() || has_extents(target))
        && source.defined_by::<Elemental>().is_some()
        && let Some(expressions) = on_device([source], *op, residences)
    {
        let overlaps = reads_other_elements(&expressions, target);
        return Some(Method::Kernel { expressions, overlaps });
    }
    // A polymorphic value is left to Flang's runtime, whose call becomes a transfer later.
    let can_be_stored = source.ty().kind() != TypeKind::Other || source.ty().evaluated().is_some();
    ([from, to].contains(&Space::Device) && can_be_stored)
        .then(|| Method::Transfer(from.transfer_to(to)))
}
