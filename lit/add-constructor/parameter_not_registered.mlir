// A PARAMETER array read by a kernel is cloned but not registered; a CONSTANT variable is cloned
// and registered.
// RUN: cuf-opt --cuf-device-global --cuf-add-constructor %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @_QMtabECprimes(dense<[2, 3, 5]> : tensor<3xi32>) constant : !fir.array<3xi32>
  fir.global @_QMtabEgain {data_attr = #cuf.cuda<constant>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  func.func @_QPwork() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
    %0 = fir.address_of(@_QMtabECprimes) : !fir.ref<!fir.array<3xi32>>
    %1 = fir.load %0 : !fir.ref<!fir.array<3xi32>>
    return
  }
  gpu.module @cuda_device_mod {
  }
}

// CHECK-LABEL: gpu.module @cuda_device_mod
// CHECK-DAG: fir.global {{.*}}@_QMtabECprimes{{[ (]}}
// CHECK-DAG: fir.global {{.*}}@_QMtabEgain{{[ (]}}
// CHECK-LABEL: llvm.func {{.*}}@__cudaFortranConstructor
// CHECK-NOT: address_of(@_QMtabECprimes)
// CHECK: address_of(@_QMtabEgain)
// CHECK-NOT: address_of(@_QMtabECprimes)
