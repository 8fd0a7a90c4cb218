//! The CPU device, and the parts of `cuf-runtime` that need nothing from Flang's runtime.

mod headers;
mod lattices;
mod launches;
mod memory;
mod sections;
mod support;
mod waiting;

use cuf_abi::runtime;

#[test]
fn the_runtime_defines_every_entry_that_cufc_leaves_to_it() {
    let vendors =
        [runtime::REGISTER_VARIABLE, runtime::REGISTER_MANAGED_VARIABLE, runtime::INIT_MODULE];
    let ours = runtime::ALL.iter().filter(|entry| !vendors.contains(entry)).map(|entry| entry.name);
    for name in ours.filter(|name| name.starts_with("_FortranACUF") || name.starts_with("cufkit")) {
        assert!(cuf_runtime::entries::DEFINED.contains(&name), "{name} is not defined");
    }
}
