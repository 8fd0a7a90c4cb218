//! How operations name symbols.

use crate::{Attr, Op};

impl<'u> Op<'u> {
    /// The name that this operation defines or declares.
    pub fn symbol_name(self) -> Option<&'u str> {
        self.attr("sym_name")?.as_str()
    }

    /// Calls `visit` with each symbol that this operation itself refers to.
    ///
    /// MLIR's own query also searches every type that an attribute holds, which is slow on FIR.
    pub fn for_each_reference(self, mut visit: impl FnMut(&'u str)) {
        let attributes: &[&str] = match self.name_bytes() {
            b"fir.address_of" => &["symbol"],
            b"fir.call" | b"func.call" | b"llvm.call" | b"cuf.kernel_launch" => &["callee"],
            b"func.constant" => &["value"],
            b"llvm.mlir.addressof" => &["global_name"],
            b"gpu.launch_func" => &["kernel"],
            b"cuf.device_address" => &["hostSymbol"],
            b"cuf.sync_descriptor" => &["globalName"],
            b"cuf.shared_memory" => &[super::cuf::BACKING],
            b"fir.do_concurrent.loop" => &["local_syms", "reduce_syms"],
            b"fir.dt_entry" => &["proc"],
            _ => &[],
        };
        for attr in attributes.iter().filter_map(|name| self.attr(name)) {
            match attr.as_symbol() {
                Some(name) => visit(name),
                None => attr
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Attr::as_symbol)
                    .for_each(&mut visit),
            }
        }
    }
}
