// Launch bounds carry over, but for the bound on clusters where the GPU has none.
// RUN: cuf-opt --cuf-transform-device-func %s | FileCheck %s --check-prefixes=CHECK,CLUSTERS
// RUN: cuf-opt --cuf-transform-device-func=compute-capability=90 %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CLUSTERS
// RUN: cuf-opt --cuf-transform-device-func=compute-capability=89 %s \
// RUN:   | FileCheck %s --implicit-check-not=nvvm.cluster_max_blocks

func.func @work() attributes {
  cuf.proc_attr = #cuf.cuda_proc<global>,
  cuf.launch_bounds = #cuf.launch_bounds<maxTPB = 96 : i64, minBPM = 5 : i64, upperBoundClusterSize = 7 : i64>
} {
  return
}

// CHECK:         gpu.func @work() kernel
// CLUSTERS-SAME: nvvm.cluster_max_blocks = 7
// CHECK-SAME:    nvvm.maxntid = array<i32: 96, 1, 1>, nvvm.minctasm = 5
