// A record of one i64 and one rank-1 descriptor is registered with 8 + 48 = 56 bytes.
// RUN: cuf-opt --cuf-device-global --cuf-add-constructor %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @_QMbagEone {data_attr = #cuf.cuda<device>} : !fir.type<_QMbagTbag{n:i64,v:!fir.box<!fir.heap<!fir.array<?xf32>>>}> {
    %0 = fir.zero_bits !fir.type<_QMbagTbag{n:i64,v:!fir.box<!fir.heap<!fir.array<?xf32>>>}>
    fir.has_value %0 : !fir.type<_QMbagTbag{n:i64,v:!fir.box<!fir.heap<!fir.array<?xf32>>>}>
  }
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      gpu.return
    }
  }
}

// CHECK-LABEL: llvm.func {{.*}}@__cudaFortranConstructor
// CHECK-DAG: constant{{[ (]}}56 :
// CHECK-DAG: call @_FortranACUFRegisterVariable(
