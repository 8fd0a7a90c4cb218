// A unit has something to register only if it defines a kernel or a device variable.
// RUN: cuf-opt --split-input-file --cuf-report-kernels %s | FileCheck %s

// CHECK:      kernel foreign: only declared
// CHECK-NEXT: device variable theirs: only declared, not yet in the device module
// CHECK-NEXT: nothing to register
func.func private @foreign() attributes {cuf.proc_attr = #cuf.cuda_proc<global>}
fir.global @theirs {data_attr = #cuf.cuda<device>} : i32

// -----

// CHECK:      reached procedure helper
// CHECK-NEXT: nothing to register
func.func @helper() attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  return
}

// -----

// CHECK:      constant variable ours: defined here, not yet in the device module
// CHECK-NEXT: something to register
fir.global @ours(1 : i32) {data_attr = #cuf.cuda<constant>} : i32

// -----

// CHECK-NOT: stranger
// CHECK:     nothing to register
gpu.module @other {
  gpu.func @stranger() kernel {
    gpu.return
  }
}
