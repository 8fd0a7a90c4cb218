// Under kernels-only, a unit's variables are registered only if it defines a kernel.
// RUN: cuf-opt --split-input-file --cuf-device-global --cuf-add-constructor=kernels-only %s | FileCheck %s

// CHECK:      llvm.call @_FortranACUFRegisterAllocator()
// CHECK-NEXT: llvm.return
// CHECK:      llvm.mlir.global_ctors ctors = [@__cudaFortranConstructor]
fir.global @alone(0 : i32) {data_attr = #cuf.cuda<device>} : i32

// -----

// CHECK: cuf.register_kernel @cuda_device_mod::@work
// CHECK: fir.call @_FortranACUFRegisterVariable(
module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @with_kernel(0 : i32) {data_attr = #cuf.cuda<device>} : i32
  gpu.module @cuda_device_mod {
    gpu.func @work() kernel {
      gpu.return
    }
  }
}
