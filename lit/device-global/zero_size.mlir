// A zero-size device array is accepted and cloned.
// RUN: cuf-opt --cuf-device-global --cuf-add-constructor %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @_QMmEnone {data_attr = #cuf.cuda<device>} : !fir.array<0xf32> {
    %0 = fir.zero_bits !fir.array<0xf32>
    fir.has_value %0 : !fir.array<0xf32>
  }
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      gpu.return
    }
  }
}

// CHECK-LABEL: gpu.module @cuda_device_mod
// CHECK-DAG: fir.global {{.*}}@_QMmEnone{{[ (]}}
