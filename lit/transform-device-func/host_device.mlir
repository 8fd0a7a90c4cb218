// A host-and-device procedure has its body on both sides; a device procedure leaves the host.
// RUN: cuf-opt --cuf-transform-device-func %s | FileCheck %s --implicit-check-not=@device_only

func.func @both() -> i32 attributes {cuf.proc_attr = #cuf.cuda_proc<host_device>} {
  %0 = arith.constant 7 : i32
  return %0 : i32
}
func.func @device_only() attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  return
}

// CHECK:      func.func @both() -> i32
// CHECK-NEXT:   arith.constant 7
// CHECK:      gpu.module @cuda_device_mod
// CHECK-NEXT:   gpu.func @both() -> i32 {
// CHECK-NEXT:     %[[SEVEN:.*]] = arith.constant 7
// CHECK-NEXT:     gpu.return %[[SEVEN]]
// CHECK:        gpu.func @device_only() {
