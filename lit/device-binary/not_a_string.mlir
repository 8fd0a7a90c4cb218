// Each pass that takes the binary rejects an attribute that is not a string.
// RUN: cuf-opt --cuf-lower-registration --verify-diagnostics %s
// RUN: cuf-opt --cuf-add-offload-wrapper --verify-diagnostics %s

// expected-error @+1 {{the attribute cuf.device_binary must be a string of less than 4 GiB}}
module attributes {cuf.device_binary = 1 : i32} {
}
