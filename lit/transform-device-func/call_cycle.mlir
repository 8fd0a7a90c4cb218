// Procedures that call each other are each placed once, and an unreached one is not placed.
// RUN: cuf-opt --cuf-transform-device-func %s | FileCheck %s --implicit-check-not=gpu.func

func.func @ping() {
  fir.call @pong() : () -> ()
  return
}
func.func @pong() {
  fir.call @ping() : () -> ()
  return
}
func.func @unreached() {
  fir.call @ping() : () -> ()
  return
}
func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  fir.call @pong() : () -> ()
  return
}

// CHECK: gpu.func @ping() {
// CHECK: gpu.func @pong() {
// CHECK: gpu.func @work() kernel
