// A procedure of the program's own that is named on_device is still called.
// RUN: cuf-opt --cuf-function-rewrite %s | FileCheck %s

func.func @_QPon_device() -> i1 {
  %true = arith.constant true
  return %true : i1
}
func.func @host() -> i1 {
  // CHECK: fir.call @_QPon_device
  %answer = fir.call @_QPon_device() : () -> i1
  return %answer : i1
}
