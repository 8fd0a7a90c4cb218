// The wrapper needs a binary that it can read, a known vendor, and its own names.
// RUN: cuf-opt --cuf-add-offload-wrapper --split-input-file --verify-diagnostics %s

// RUN: echo | not cuf-opt --cuf-device-binary=%t.absent --cuf-add-offload-wrapper 2>&1 | FileCheck %s --check-prefix=FILE
// FILE: error: cannot open file '{{.*}}.absent': No such file or directory

// RUN: echo | not cuf-opt --cuf-add-offload-wrapper=abi=offload-entries 2>&1 | FileCheck %s --check-prefix=ABI
// ABI: error: cuf-add-offload-wrapper: 'offload-entries' is no value for 'abi': expected cuda or hip

// expected-error @+1 {{the offload wrapper needs a device binary; give one with --cuf-device-binary=FILE}}
module {
}

// -----

module attributes {cuf.device_binary = "image"} {
  // expected-error @+1 {{'__cuda_module_ctor' is reserved for the code that registers the device binary, and the module has it already}}
  llvm.func @__cuda_module_ctor()
}

// -----

module attributes {cuf.device_binary = "image"} {
  // expected-error @+1 {{'atexit' is an entry point of the runtime, but this declares it as something else}}
  fir.global @atexit : i32
}

// -----

// expected-error @+1 {{the offload wrapper registers an entry table, but this unit was lowered to abi=cuda, which has none}}
module attributes {cuf.device_binary = "image", cuf.lowered_abi = "cuda"} {
}
