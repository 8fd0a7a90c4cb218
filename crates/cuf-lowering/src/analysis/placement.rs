//! Where an operation will run.

use cuf_ir::dialect::Procedure;
use cuf_ir::dialect::cuf::{KernelLoop, ProcAttr};
use cuf_ir::dialect::fir::{AddressOf, Call};
use cuf_ir::dialect::gpu;
use cuf_ir::dialect::nvvm::Register;
use cuf_ir::{Op, Side, Unit};
use cuf_kernel_detect::resolve;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RunsOn {
    Host,
    Device,
    /// A host-and-device procedure that has not been given its device copy yet.
    Both,
}

pub(crate) fn runs_on(unit: Unit<'_>, op: Op<'_>) -> RunsOn {
    let mut procedure = None;
    for ancestor in op.ancestors() {
        if ancestor.is::<KernelLoop>() || ancestor.is::<gpu::Module>() {
            return RunsOn::Device;
        }
        procedure = procedure.or(ancestor.cast::<Procedure>());
    }
    let Some(procedure) = procedure.filter(|procedure| !procedure.is_host_stub()) else {
        return RunsOn::Host;
    };
    let has_copy =
        || resolve(unit, procedure.name()).is_some_and(|symbol| symbol.side() == Side::Device);
    match procedure.proc_attr() {
        Some(ProcAttr::HostDevice) if !has_copy() => RunsOn::Both,
        Some(attr) if !attr.runs_on_host() => RunsOn::Device,
        _ => RunsOn::Host,
    }
}

/// The operations of the `func.func`s that stay on the host, kernel loops left out.
pub(crate) fn is_host_code(unit: Unit<'_>, op: Op<'_>) -> bool {
    op.enclosing::<Procedure>().is_some_and(Procedure::is_func) && runs_on(unit, op) == RunsOn::Host
}

/// Host code, but for what is inside FORALL, WHERE and array expressions, which Flang rearranges.
pub(crate) fn is_host_statement(unit: Unit<'_>, op: Op<'_>) -> bool {
    is_host_code(unit, op) && is_statement(op)
}

/// The same, of code that the device may run.
pub(crate) fn is_device_statement(unit: Unit<'_>, op: Op<'_>) -> bool {
    runs_on(unit, op) != RunsOn::Host && is_statement(op)
}

fn is_statement(op: Op<'_>) -> bool {
    !op.ancestors().any(|holder| holder.is_of_dialect("hlfir"))
}

/// The addresses of `threadIdx` and its kin, in code that may run on the device.
pub(crate) fn thread_variables(unit: Unit<'_>) -> impl Iterator<Item = (AddressOf<'_>, Register)> {
    let is_marked = move |address: AddressOf<'_>| {
        let attr = address.enclosing::<Procedure>().and_then(Procedure::proc_attr);
        attr == Some(ProcAttr::HostDevice) || runs_on(unit, *address) != RunsOn::Host
    };
    let registers = unit
        .all::<AddressOf>()
        .filter_map(|address| Some((address, Register::of_variable(address.symbol())?)));
    registers.filter(move |&(address, _)| is_marked(address))
}

/// A procedure of the program's own that has this name is left alone.
pub(crate) fn on_device_calls(unit: Unit<'_>) -> impl Iterator<Item = Call<'_>> {
    let is_intrinsic = move |name: &str| {
        matches!(name, "on_device" | "_QPon_device")
            && unit
                .get::<Procedure>(Side::Host, name)
                .is_none_or(|procedure| !procedure.is_defined())
    };
    unit.all::<Call>()
        .filter(move |call| call.callee().is_some_and(is_intrinsic) && call.results().len() == 1)
}
