// An operation of an unknown dialect is rejected unless it is allowed.
// RUN: not cuf-opt %s 2>&1 | FileCheck %s --check-prefix=REJECTED
// RUN: cuf-opt --allow-unregistered-dialect --cuf-transform-device-func %s | FileCheck %s

func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  // REJECTED: unregistered_dialect.mlir:[[#@LINE+1]]:{{[0-9]+}}: error: {{.*}}unregistered dialect
  "unknown.step"() : () -> ()
  return
}

// CHECK:      gpu.func @work
// CHECK-NEXT:   "unknown.step"()
