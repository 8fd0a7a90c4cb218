// Each side keeps only its own branch of a test of on_device(), even a negated one.
// RUN: cuf-opt --cuf-transform-device-func --cuf-function-rewrite %s | FileCheck %s --implicit-check-not=fir.call --implicit-check-not=fir.if

func.func private @on_device() -> !fir.logical<4>
func.func private @for_host()
func.func private @for_device()
func.func @both() attributes {cuf.proc_attr = #cuf.cuda_proc<host_device>} {
  %true = arith.constant true
  %answer = fir.call @on_device() : () -> !fir.logical<4>
  %is_device = fir.convert %answer : (!fir.logical<4>) -> i1
  %is_host = arith.xori %is_device, %true : i1
  fir.if %is_host {
    fir.call @for_host() : () -> ()
  } else {
    fir.call @for_device() : () -> ()
  }
  return
}

// CHECK-LABEL: func.func @both
// CHECK:       fir.call @for_host
// CHECK-LABEL: gpu.func @both
// CHECK:       fir.call @for_device
