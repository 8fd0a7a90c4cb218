// The result prints in the generic form or with locations, and a clone has its original's location.
// RUN: cuf-opt --cuf-device-global --mlir-print-op-generic %s | FileCheck %s --check-prefix=GENERIC
// RUN: cuf-opt --cuf-device-global --mlir-print-debuginfo %s | FileCheck %s

fir.global @x(1 : i32) {data_attr = #cuf.cuda<device>} : i32 loc("m.cuf":3:7)

// GENERIC:      "gpu.module"()
// GENERIC-NEXT:   "fir.global"()

// CHECK:      gpu.module
// CHECK-NEXT:   fir.global @x{{.*}} loc(#[[PLACE:loc[0-9]*]])
// CHECK:      #[[PLACE]] = loc("m.cuf":3:7)
