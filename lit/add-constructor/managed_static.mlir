// A fixed-size managed module variable is registered as managed, then the module is initialised.
// RUN: cuf-opt --cuf-device-global --cuf-add-constructor %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @_QMuniEhits {data_attr = #cuf.cuda<managed>} : i32 {
    %0 = fir.zero_bits i32
    fir.has_value %0 : i32
  }
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      gpu.return
    }
  }
}

// CHECK-LABEL: llvm.func {{.*}}@__cudaFortranConstructor
// CHECK: call @_FortranACUFRegisterManagedVariable(
// CHECK: call @_FortranACUFInitModule(
