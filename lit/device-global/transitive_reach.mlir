// A global is cloned when a callee's callee uses it, or an initialiser that is itself reached.
// RUN: cuf-opt --cuf-device-global %s | FileCheck %s

fir.global @pointee(5 : i32) : i32
fir.global @link : i64 {
  %0 = fir.address_of(@pointee) : !fir.ref<i32>
  %1 = fir.convert %0 : (!fir.ref<i32>) -> i64
  fir.has_value %1 : i64
}
fir.global @for_host(6 : i32) : i32
func.func @inner() {
  %0 = fir.address_of(@link) : !fir.ref<i64>
  %1 = fir.load %0 : !fir.ref<i64>
  return
}
func.func @outer() {
  fir.call @inner() : () -> ()
  return
}
func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  fir.call @outer() : () -> ()
  return
}
func.func @host() {
  %0 = fir.address_of(@for_host) : !fir.ref<i32>
  %1 = fir.load %0 : !fir.ref<i32>
  return
}

// CHECK:     gpu.module @cuda_device_mod
// CHECK:     fir.global @pointee
// CHECK:     fir.global @link
// CHECK-NOT: @for_host
