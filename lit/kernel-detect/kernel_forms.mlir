// A kernel is found in each form that it takes, and a device function is not one.
// RUN: cuf-opt --cuf-report-kernels %s | FileCheck %s --implicit-check-not=kernel

func.func @marked() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  return
}
func.func @cooperative() attributes {cuf.proc_attr = #cuf.cuda_proc<grid_global>} {
  return
}
func.func private @foreign() attributes {cuf.proc_attr = #cuf.cuda_proc<global>}
gpu.module @cuda_device_mod {
  gpu.func @moved() kernel {
    gpu.return
  }
  func.func private @declared() attributes {gpu.kernel}
  llvm.func @lowered() attributes {gpu.kernel} {
    llvm.return
  }
  llvm.func @lowered_elsewhere() attributes {gpu.kernel}
  gpu.func @plain() {
    gpu.return
  }
}

// CHECK:      kernel marked: defined here, not yet in the device module
// CHECK-NEXT: kernel cooperative: defined here, not yet in the device module
// CHECK-NEXT: kernel foreign: only declared, not yet in the device module
// CHECK-NEXT: kernel moved: defined here, in the device module
// CHECK-NEXT: kernel declared: only declared, in the device module
// CHECK-NEXT: kernel lowered: defined here, in the device module
// CHECK-NEXT: kernel lowered_elsewhere: only declared, in the device module
// CHECK-NEXT: reached procedure plain
// CHECK-NEXT: something to register
