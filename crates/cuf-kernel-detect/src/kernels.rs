use cuf_ir::dialect::Procedure;
use cuf_ir::{Side, Symbol, Unit};

use crate::resolve;

/// A kernel, wherever it stands now.
#[derive(Clone, Copy)]
pub struct Kernel<'u> {
    pub symbol: Symbol<'u>,
    pub procedure: Procedure<'u>,
}

impl Kernel<'_> {
    /// Whether this unit has its body; otherwise another unit does.
    pub fn is_defined(self) -> bool {
        self.procedure.is_defined()
    }

    pub fn is_in_device_module(self) -> bool {
        self.symbol.side() == Side::Device
    }
}

/// Each kernel once: those still on the host, then those of the device module, in module order.
/// The host symbol of a kernel that has been moved is not a kernel.
pub fn kernels(unit: Unit<'_>) -> impl Iterator<Item = Kernel<'_>> {
    unit.symbols().filter_map(move |symbol| {
        let procedure = symbol.cast::<Procedure>().filter(|procedure| procedure.is_kernel())?;
        let is_the_one =
            resolve(unit, symbol.name()).is_some_and(|found| found.id() == symbol.id());
        is_the_one.then_some(Kernel { symbol, procedure })
    })
}
