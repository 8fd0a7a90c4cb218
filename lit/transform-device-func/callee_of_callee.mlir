// Every procedure reachable from a kernel is in the gpu.module, however deep.
// RUN: cuf-opt --cuf-transform-device-func %s | FileCheck %s

module {
  func.func private @_QPleaf()
  func.func @_QPmiddle() {
    fir.call @_QPleaf() : () -> ()
    return
  }
  func.func @_QPwork() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
    fir.call @_QPmiddle() : () -> ()
    return
  }
  gpu.module @cuda_device_mod {
  }
}

// CHECK-LABEL: gpu.module @cuda_device_mod
// CHECK-DAG: .func {{.*}}@_QPmiddle(
// CHECK-DAG: .func {{.*}}@_QPleaf(
