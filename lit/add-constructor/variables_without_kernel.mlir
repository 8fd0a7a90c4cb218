// A unit that defines a device variable registers its module and the variable even with no kernel.
// RUN: cuf-opt --cuf-device-global --cuf-add-constructor %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @_QMstoreEtotal {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  gpu.module @cuda_device_mod {
  }
}

// CHECK-LABEL: llvm.func {{.*}}@__cudaFortranConstructor
// CHECK: cuf.register_module @cuda_device_mod
// CHECK: call @_FortranACUFRegisterVariable(
// CHECK: llvm.mlir.global_ctors {{.*}}@__cudaFortranConstructor
