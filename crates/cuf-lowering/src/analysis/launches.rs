//! What launches name and what they pass.

use cuf_ir::dialect::Procedure;
use cuf_ir::dialect::cuf::KernelLaunch;
use cuf_ir::dialect::gpu::{DEVICE_MODULE, Launch};
use cuf_ir::{Rejection, Unit, Use, names};
use cuf_kernel_detect::resolve;

use super::residence::{Residences, Root, Space};

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("'{0}' is launched, but this module does not declare it")]
    Undeclared(String),
    #[error("'{0}' is launched, but it is not a kernel")]
    NotAKernel(String),
}

pub(crate) fn launched_kernel<'u>(
    unit: Unit<'u>,
    launch: KernelLaunch<'u>,
) -> Result<Procedure<'u>, Rejection> {
    let name = launch.kernel();
    let symbol =
        resolve(unit, name).ok_or_else(|| launch.reject(Error::Undeclared(name.into())))?;
    symbol.cast::<Procedure>().filter(|procedure| procedure.is_kernel()).ok_or_else(|| {
        launch
            .reject(Error::NotAKernel(name.into()))
            .with_notes([symbol.op().location().note("it is declared here")])
    })
}

pub(crate) fn is_ours(launch: Launch<'_>) -> bool {
    launch.target().0 == DEVICE_MODULE
}

pub(crate) fn unmarked(unit: Unit<'_>) -> impl Iterator<Item = Launch<'_>> {
    unit.all::<Launch>().filter(|launch| {
        launch.proc_attr().is_none() && names::is_outlined_kernel(launch.target().1)
    })
}

/// The arguments that the frontend leaves in host memory although a kernel will read them: the
/// copy that it makes for a `value` record or an expression, a constant, or a descriptor that may
/// be a module variable's host copy.
pub(crate) fn host_arguments(unit: Unit<'_>) -> Vec<Use<'_>> {
    let residences = Residences::new(unit);
    let mut found = Vec::new();
    for launch in unit.all::<KernelLaunch>() {
        let arguments = launch.uses().skip(launch.operands().len() - launch.arguments().len());
        found.extend(arguments.filter(|argument| argument.value().ty().leads_to_memory()).filter(
            |argument| {
                let residence = residences.of(argument.value());
                let is_copied = match residence.root {
                    _ if argument.value().ty().is_descriptor_address() => {
                        residence.doubled_descriptor().is_none()
                    }
                    Root::Local => true,
                    Root::Global(global) => global.is_read_only(),
                    Root::Other => false,
                };
                is_copied && residence.here == Space::Host
            },
        ));
    }
    found
}
