// A device global with common linkage is cloned and registered with its size.
// RUN: cuf-opt --cuf-device-global --cuf-add-constructor %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global common @pair_(dense<0> : vector<24xi8>) {alignment = 4 : i64, data_attr = #cuf.cuda<device>} : !fir.array<24xi8>
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      gpu.return
    }
  }
}

// CHECK-LABEL: gpu.module @cuda_device_mod
// CHECK-DAG: fir.global {{.*}}@pair_{{[ (]}}
// CHECK-LABEL: llvm.func {{.*}}@__cudaFortranConstructor
// CHECK-DAG: constant{{[ (]}}24 :
// CHECK-DAG: call @_FortranACUFRegisterVariable(
