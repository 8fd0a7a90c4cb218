//! The variables and constants of other units' modules that are in scope, and that nothing uses.

use cuf_ir::dialect::fir::{AddressOf, Global};
use cuf_ir::{Op, Set, Side, Unit, names};

/// Their declarations, each after its users.
pub(crate) fn unused(unit: Unit<'_>) -> Vec<Op<'_>> {
    let is_import = |it: &Global<'_>| {
        !it.is_defined()
            && names::is_module_variable(it.name())
            && !names::is_type_information(it.name())
    };
    let imports = Vec::from_iter(unit.each::<Global>(Side::Host).filter(is_import));
    let imported = Set::from_iter(imports.iter().map(|it| it.name()));
    let (mut unused, mut needed) = (Vec::new(), Set::default());
    for op in unit.ops() {
        let address = op.cast::<AddressOf>().filter(|it| imported.contains(it.symbol()));
        match address.and_then(AddressOf::idle_declarations) {
            Some(ops) => unused.extend(ops.into_iter().rev()),
            None => op.for_each_reference(|name| _ = needed.insert(name)),
        }
    }
    unused.extend(imports.into_iter().filter(|it| !needed.contains(it.name())).map(|it| *it));
    unused
}
