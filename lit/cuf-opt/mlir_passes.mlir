// MLIR's own passes mix with ours, as flags and in a pass pipeline, where they may be nested.
// RUN: cuf-opt --symbol-dce --cuf-transform-device-func --cse --canonicalize %s \
// RUN:   | FileCheck %s --implicit-check-not=@dead
// RUN: cuf-opt %s --pass-pipeline='builtin.module(symbol-dce,cuf-transform-device-func{compute-capability=80},gpu.module(cse,canonicalize))' \
// RUN:   | FileCheck %s --implicit-check-not=@dead

func.func private @dead()
func.func @square(%x: i32) -> i32 attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %one = arith.constant 1 : i32
  %0 = arith.muli %x, %x : i32
  %1 = arith.muli %x, %x : i32
  %2 = arith.muli %1, %one : i32
  %3 = arith.addi %0, %2 : i32
  return %3 : i32
}

// CHECK:      gpu.func @square(
// CHECK-NEXT:   %[[SQUARE:.*]] = arith.muli
// CHECK-NEXT:   arith.addi %[[SQUARE]], %[[SQUARE]]
