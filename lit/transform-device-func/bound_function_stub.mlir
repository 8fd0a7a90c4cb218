// A device function named in a binding table keeps a valid host symbol.
// RUN: cuf-opt --cuf-transform-device-func %s | FileCheck %s

module {
  func.func @_QMmPnorm() -> f32 attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
    %0 = arith.constant 1.0 : f32
    return %0 : f32
  }
  fir.global linkonce_odr @_QMmE.v.t constant : i64 {
    %0 = fir.address_of(@_QMmPnorm) : () -> f32
    %1 = fir.convert %0 : (() -> f32) -> i64
    fir.has_value %1 : i64
  }
  gpu.module @cuda_device_mod {
  }
}

// CHECK-DAG: gpu.func @_QMmPnorm(
// CHECK-DAG: func.func {{.*}}@_QMmPnorm(
