// A kernel that the constructor leaves out is an error.
// RUN: cuf-opt --cuf-add-constructor --mlir-print-debuginfo %s -o %t
// RUN: cuf-opt --cuf-verify-device %t
// RUN: grep -v 'cuf.register_kernel.*@second' %t | not cuf-opt --cuf-verify-device 2>&1 | FileCheck %s --implicit-check-not=error:

gpu.module @cuda_device_mod {
  gpu.func @first() kernel {
    gpu.return
  }
  // CHECK: unregistered_kernel.mlir:[[#@LINE+1]]:3: error: the kernel 'second' is defined here, but the constructor does not register it
  gpu.func @second() kernel {
    gpu.return
  }
}
