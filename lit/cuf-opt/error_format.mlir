// A rejection is one located error with its source line and status 1, and the output file is left alone.
// RUN: rm -rf %t && mkdir %t && echo earlier > %t/out
// RUN: sh -c 'cuf-opt --cuf-transform-device-func %s -o %t/out 2>&1; echo status $?' \
// RUN:   | FileCheck %s --implicit-check-not=error:
// RUN: echo earlier | diff %t/out -
// RUN: not cuf-opt --cuf-transform-device-func -o %t/new < %s 2>&1 | FileCheck %s --check-prefix=STDIN
// RUN: ls -A %t | count 1

func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  fir.call @absent() : () -> ()
  return
}

// CHECK:      error_format.mlir:10:3: error: device code calls 'absent'
// CHECK-NEXT: fir.call @absent() : () -> ()
// CHECK-NEXT: ^
// CHECK:      status 1{{$}}

// STDIN:      <stdin>:10:3: error: device code calls 'absent'
// STDIN-NEXT: fir.call @absent() : () -> ()
