// A declaration in the device module gives way to the body that is still on the host.
// RUN: cuf-opt --cuf-transform-device-func %s | FileCheck %s --implicit-check-not=@helper

func.func @helper() attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  return
}
gpu.module @cuda_device_mod {
  func.func private @helper()
}

// CHECK:      gpu.module @cuda_device_mod
// CHECK-NEXT:   gpu.func @helper() {
