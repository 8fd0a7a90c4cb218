// The clone of a registered variable loses internal linkage; the original and other clones keep it.
// RUN: cuf-opt --cuf-device-global %s | FileCheck %s

fir.global internal @registered(1 : i32) {data_attr = #cuf.cuda<device>} : i32
fir.global internal @literal(2 : i32) constant : i32
func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %0 = fir.address_of(@literal) : !fir.ref<i32>
  %1 = fir.load %0 : !fir.ref<i32>
  return
}

// CHECK:      fir.global internal @registered
// CHECK:      gpu.module @cuda_device_mod
// CHECK-NEXT:   fir.global @registered
// CHECK-NEXT:   fir.global internal @literal
