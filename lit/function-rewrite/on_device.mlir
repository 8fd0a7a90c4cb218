// on_device() is true in the device copy of a procedure and false in the host copy.
// RUN: cuf-opt --cuf-transform-device-func --cuf-function-rewrite --canonicalize %s | FileCheck %s

module {
  func.func private @on_device() -> !fir.logical<4>
  func.func @_QPboth() -> !fir.logical<4> attributes {cuf.proc_attr = #cuf.cuda_proc<host_device>} {
    %0 = fir.call @on_device() : () -> !fir.logical<4>
    return %0 : !fir.logical<4>
  }
  gpu.module @cuda_device_mod {
  }
}

// CHECK-LABEL: func.func @_QPboth
// CHECK: constant false
// CHECK-LABEL: gpu.func @_QPboth
// CHECK: constant true
