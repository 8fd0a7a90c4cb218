//! Fits the host's copies of device and managed variables to what CUDA does with them.

use std::collections::HashSet;

use cuf_abi::names;
use cuf_abi::runtime::RESTORE_ADDRESS;
use cuf_ir::Rejection;
use cuf_link::DeviceUnit;
use cuf_llvm_ir::inkwell::module::Linkage;
use cuf_llvm_ir::inkwell::values::GlobalValue;
use cuf_llvm_ir::{Code, Cursor, Module, Node, name_of, rewrite};

const RESTORER: &str = "cufkit.restore_types";

/// The latest, so that it follows every form of registration.
const LAST_PRIORITY: u16 = u16::MAX;

pub(crate) fn prepare(code: &mut Module<'_>, unit: &DeviceUnit) -> Result<(), Rejection> {
    give_keys_of_their_own(code, unit);
    restore_types(code, unit)
}

fn shadows<'c>(code: Code<'c>, unit: &DeviceUnit) -> Vec<GlobalValue<'c>> {
    let found = unit.variables.iter().filter_map(|variable| code.get_variable(&variable.name));
    found.filter(|shadow| !shadow.is_declaration()).collect()
}

/// An empty variable would have the address of the next, which CUDA would then take to be empty too.
fn give_keys_of_their_own(code: Code<'_>, unit: &DeviceUnit) {
    for shadow in shadows(code, unit).into_iter().filter(|&it| code.size_of(it) == 0) {
        rewrite::give_a_byte(code, shadow);
    }
}

/// CUDA takes a managed variable's first value from the image, where a component's descriptor cannot
/// have the host's description of its type. The host needs that to allocate the component.
fn restore_types(code: &mut Module<'_>, unit: &DeviceUnit) -> Result<(), Rejection> {
    if !define_restorer(code, unit) {
        return Ok(());
    }
    code.extend(|part| {
        let cursor = Cursor::defining(part.constructor("restore_types", LAST_PRIORITY));
        cursor.call(part.declare(RESTORER, &[], None), &[]);
        cursor.return_nothing();
    })?;
    code.function(RESTORER).map(|restorer| restorer.set_linkage(Linkage::Internal))
}

/// Answers whether there is anything to restore.
fn define_restorer(code: Code<'_>, unit: &DeviceUnit) -> bool {
    let managed = shadows(code, unit).into_iter().filter_map(|it| Some((it, slot(code, it)?)));
    let cases = Vec::from_iter(
        managed.flat_map(|(it, slot)| types_in(it).into_iter().map(move |ty| (it, slot, ty))),
    );
    if cases.is_empty() {
        return false;
    }
    let cursor = Cursor::defining(code.declare(RESTORER, &[], None));
    for (shadow, slot, ty) in cases {
        let storage = cursor.load(code.pointer(), Node::of(slot));
        let arguments = [storage, Node::of(shadow), code.integer(64, code.size_of(shadow)), ty];
        cursor.call(code.declare(RESTORE_ADDRESS, &arguments.map(Node::ty), None), &arguments);
    }
    cursor.return_nothing();
    true
}

/// Flang writes `X` for `.` in the names that it has made.
fn slot<'c>(code: Code<'c>, shadow: GlobalValue<'c>) -> Option<GlobalValue<'c>> {
    let name = names::managed_slot(&name_of(shadow));
    code.get_variable(&name).or_else(|| code.get_variable(&name.replace('.', "X")))
}

fn types_in(shadow: GlobalValue<'_>) -> Vec<Node<'_>> {
    let mut seen = HashSet::new();
    let mut found = shadow.get_initializer().map(|it| Node::of(it).variables()).unwrap_or_default();
    found.retain(|&it| {
        seen.insert(it) && it.variable_name().is_some_and(|name| names::is_type_information(&name))
    });
    found
}
