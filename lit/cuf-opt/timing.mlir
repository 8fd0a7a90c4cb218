// --mlir-timing reports a time for each pass on standard error.
// RUN: cuf-opt --mlir-timing --cuf-device-global --cse %s -o %t 2>&1 | FileCheck %s

module {}

// CHECK:      Execution time report
// CHECK:      %) Parser
// CHECK-NEXT: %) cuf-device-global
// CHECK-NEXT: %) cse
// CHECK:      (100.0%) Total
