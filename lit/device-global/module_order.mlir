// Clones follow the order of the module, not that of their uses or names, and host data stays behind.
// RUN: cuf-opt --cuf-device-global %s | FileCheck %s

fir.global @d(1 : i32) {data_attr = #cuf.cuda<managed>} : i32
fir.global @b(2 : i32) constant : i32
fir.global @plain(0 : i32) : i32
fir.global @a(3 : i32) {data_attr = #cuf.cuda<constant>} : i32
fir.global @locked(0 : i32) {data_attr = #cuf.cuda<pinned>} : i32
fir.global @c(4 : i32) {data_attr = #cuf.cuda<device>} : i32
func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %0 = fir.address_of(@c) : !fir.ref<i32>
  %1 = fir.address_of(@b) : !fir.ref<i32>
  %2 = fir.load %1 : !fir.ref<i32>
  fir.store %2 to %0 : !fir.ref<i32>
  return
}

// CHECK:      gpu.module @cuda_device_mod
// CHECK-NEXT:   fir.global @d(1 : i32)
// CHECK-NEXT:   fir.global @b(2 : i32)
// CHECK-NEXT:   fir.global @a(3 : i32)
// CHECK-NEXT:   fir.global @c(4 : i32) {data_attr = #cuf.cuda<device>}
// CHECK-NEXT: }
