use cuf_ir::dialect::cuf::KernelLoop;
use cuf_ir::dialect::fir::Global;
use cuf_ir::manifest::Manifest;
use cuf_ir::{Set, Side, Symbol, Unit};

use crate::{Kernel, kernels};

/// The single answer to "has this unit anything to register?".
///
/// A unit registers only what it defines: whatever it merely declares, another unit registers.
pub struct Registrable<'u> {
    /// The kernels whose bodies are in the device module, in module order.
    pub kernels: Vec<Kernel<'u>>,
    /// The host's side of the variables that the device module holds too, in module order.
    pub variables: Vec<Global<'u>>,
    /// Whether lowering will add to these: a kernel, a kernel loop or a variable is still to go.
    pub has_pending: bool,
}

impl<'u> Registrable<'u> {
    pub fn of(unit: Unit<'u>) -> Self {
        let defined = kernels(unit).filter(|kernel| kernel.is_defined());
        let (kernels, unmoved): (Vec<_>, Vec<_>) =
            defined.partition(|kernel| kernel.is_in_device_module());
        let defined = unit
            .each::<Global>(Side::Host)
            .filter(|global| global.is_device_variable() && global.is_defined());
        let (variables, uncloned): (Vec<_>, Vec<_>) =
            defined.partition(|global| unit.get::<Global>(Side::Device, global.name()).is_some());
        let has_pending = !unmoved.is_empty()
            || !uncloned.is_empty()
            || unit.all::<KernelLoop>().next().is_some();
        Self { kernels, variables, has_pending }
    }

    /// The kernels that a constructor should list and does not, in module order.
    pub fn kernels_missing_from(
        self,
        manifest: &Manifest<'u>,
    ) -> impl Iterator<Item = Symbol<'u>> + use<'u> {
        let registered: Set<&str> = manifest.kernels.iter().copied().collect();
        let kernels = self.kernels.into_iter().map(|kernel| kernel.symbol);
        kernels.filter(move |kernel| !registered.contains(kernel.name()))
    }

    /// Whether there is nothing to register as the unit stands.
    pub fn is_empty(&self) -> bool {
        self.kernels.is_empty() && self.variables.is_empty()
    }

    /// Whether there is something to register, now or once the unit is lowered.
    pub fn is_needed(&self) -> bool {
        !self.is_empty() || self.has_pending
    }
}
