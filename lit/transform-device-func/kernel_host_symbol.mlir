// A kernel's body moves to the device, and the host keeps an empty procedure of the same type.
// RUN: cuf-opt --cuf-transform-device-func %s | FileCheck %s

func.func @work(%a: !fir.ref<i32>, %v: i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  fir.store %v to %a : !fir.ref<i32>
  return
}

// CHECK:      func.func @work(%{{.*}}: !fir.ref<i32>, %{{.*}}: i32)
// CHECK-NEXT:   return
// CHECK:      gpu.module @cuda_device_mod
// CHECK-NEXT:   gpu.func @work(%[[A:.*]]: !fir.ref<i32>, %[[V:.*]]: i32) kernel
// CHECK-NEXT:     fir.store %[[V]] to %[[A]]
// CHECK-NEXT:     gpu.return
