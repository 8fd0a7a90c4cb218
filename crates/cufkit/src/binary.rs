//! Putting compiled device code into a module, so that no pass has to read a file.

use std::path::Path;

use cuf_ir::{Module, Rejection};
use cuf_kernel_detect::Registrable;

use crate::cannot_open;

/// Stores `bytes` as the module attribute `cuf.device_binary`.
pub fn attach_device_binary(module: &mut Module<'_>, bytes: &[u8]) -> Result<(), Rejection> {
    let attached = module.edit(|_, edit| {
        edit.attach_device_binary(bytes);
        Ok(())
    });
    attached.and_then(|_| module.unit().device_binary().map(drop))
}

pub(crate) fn attach_file(module: &mut Module<'_>, file: &Path) -> Result<(), Rejection> {
    attach_device_binary(module, &std::fs::read(file).map_err(|error| cannot_open(file, &error))?)
}

/// A build system names a binary for every unit, though it makes none for a unit with no device code.
pub(crate) fn attach_file_if_needed(module: &mut Module<'_>, file: &Path) -> Result<(), Rejection> {
    if Registrable::of(module.unit()).is_needed() { attach_file(module, file) } else { Ok(()) }
}
