// Allocating or holding an array of records brings the element's type descriptor, and no other.
// RUN: cuf-opt --cuf-device-global %s | FileCheck %s

fir.global linkonce_odr @_QMmE.dt.held(1 : i64) constant : i64
fir.global linkonce_odr @_QMmE.dt.unused(2 : i64) constant : i64
fir.global linkonce_odr @_QMmE.dt.stack(3 : i64) constant : i64
fir.global linkonce_odr @_QMmE.dt.heap(4 : i64) constant : i64
fir.global @table {data_attr = #cuf.cuda<device>} : !fir.array<2x3x!fir.type<_QMmTheld{i:i32}>>
func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %0 = fir.alloca !fir.array<4x!fir.type<_QMmTstack{i:i32}>>
  %1 = fir.allocmem !fir.array<4x!fir.type<_QMmTheap{i:i32}>>
  return
}

// CHECK:      gpu.module @cuda_device_mod
// CHECK-NEXT:   @_QMmE.dt.held
// CHECK-NEXT:   @_QMmE.dt.stack
// CHECK-NEXT:   @_QMmE.dt.heap
// CHECK-NEXT:   @table
