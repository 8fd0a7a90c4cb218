// An explicit request for a device address becomes a call of the runtime.
// RUN: cuf-opt --cuf-convert %s | FileCheck %s --implicit-check-not=cuf.device_address

fir.global @_QMmEd(0 : i32) {data_attr = #cuf.cuda<device>} : i32
func.func @where() -> !fir.ref<i32> {
  %d = cuf.device_address @_QMmEd -> !fir.ref<i32>
  return %d : !fir.ref<i32>
}

// CHECK:      %[[RAW:[0-9]+]] = fir.call @_FortranACUFGetDeviceAddress(
// CHECK-NEXT: %[[TYPED:[0-9]+]] = fir.convert %[[RAW]]
// CHECK-NEXT: return %[[TYPED]]
