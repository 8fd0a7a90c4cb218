//! Where device code would read the type that a descriptor of the host's names.

use cuf_abi::builtins::COPY_WITH_TYPE;
use cuf_abi::runtime;
use cuf_ir::dialect::arith::Select;
use cuf_ir::dialect::fir::{Blank, Call, Derivation, Embox, Global, Load};
use cuf_ir::{Op, Record, Side, Type, TypeKind, Unit, Use, Value, names};

/// How the names start of the runtime's functions that read no type, or keep the descriptor's address.
const BLIND: [&str; 10] = [
    "Size",
    "Shape",
    "Lbound",
    "Ubound",
    "Is",
    "PointerAssociateScalar",
    "PointerIsAssociated",
    "AllocatableSetBounds",
    "PointerSetBounds",
    "InitArrayConstructorVector",
];

/// A use that reads the type of a descriptor which the host may have built.
pub struct Reading<'u> {
    pub at: Use<'u>,
    /// The descriptor, or its address.
    pub descriptor: Value<'u>,
    pub record: Record<'u>,
}

/// Those for which the device has a description of its own, each with that.
pub(crate) fn described_readings(unit: Unit<'_>) -> Vec<(Reading<'_>, Global<'_>)> {
    readings(unit)
        .into_iter()
        .filter_map(|it| description_of(unit, it.record).map(|own| (it, own)))
        .collect()
}

pub(crate) fn readings(unit: Unit<'_>) -> Vec<Reading<'_>> {
    let reads_types = |name: &str| !BLIND.iter().any(|blind| name.starts_with(blind));
    let calls =
        unit.on_device::<Call>().filter(|&call| runtime_name(call).is_some_and(reads_types));
    let users = calls.map(|call| *call).chain(made_polymorphic(unit).map(|it| *it));
    users.flat_map(|user| user.uses()).filter_map(reading).collect()
}

/// The operations that give a polymorphic descriptor, whose type anything may read from then on.
pub(crate) fn made_polymorphic(unit: Unit<'_>) -> impl Iterator<Item = Derivation<'_>> {
    unit.on_device::<Derivation>()
        .filter(|it| matches!(it.result().ty().kind(), TypeKind::Class(_)))
}

/// The name of the function of Flang's runtime that is called, without the prefix that all have.
pub(crate) fn runtime_name(call: Call<'_>) -> Option<&str> {
    runtime::of_flang(call.callee()?)
}

pub(crate) fn description_of<'u>(unit: Unit<'u>, record: Record<'u>) -> Option<Global<'u>> {
    unit.get(Side::Device, &names::type_descriptor(record.name())?)
}

/// The type of a descriptor that is given as a value or by its address.
pub(crate) fn descriptor_type(value: Value<'_>) -> Option<Type<'_>> {
    Some(value.ty().pointee().unwrap_or(value.ty())).filter(|ty| ty.is_descriptor())
}

fn reading(at: Use<'_>) -> Option<Reading<'_>> {
    let descriptor = at.value().unconverted();
    let ty = descriptor_type(descriptor).filter(|ty| matches!(ty.kind(), TypeKind::Box(_)))?;
    let is_own = descriptor.defining_op().is_some_and(|op| op.is::<Embox>() || op.is::<Blank>());
    (!is_own && !is_retyped(descriptor)).then_some(Reading { at, descriptor, record: ty.record()? })
}

/// Whether it is a copy that has been given the device's description, or the address of one.
fn is_retyped(descriptor: Value<'_>) -> bool {
    let loaded =
        descriptor.defined_by::<Select>().and_then(|it| it.operands().nth(1)?.defined_by::<Load>());
    let address = loaded.map_or(descriptor, Load::address);
    let fills = |call: Call<'_>| call.callee() == Some(COPY_WITH_TYPE.symbol);
    address.ty().is_descriptor_address()
        && address.users().flat_map(Op::users).filter_map(Op::cast).any(fills)
}
