// The allocators, the module and each defined kernel are registered, in that order, and nothing else.
// RUN: cuf-opt --cuf-add-constructor %s | FileCheck %s

fir.global @not_cloned(0 : i32) {data_attr = #cuf.cuda<device>} : i32
gpu.module @cuda_device_mod {
  gpu.func @moved() kernel {
    gpu.return
  }
  gpu.func @helper() {
    gpu.return
  }
  llvm.func @foreign() attributes {gpu.kernel}
  llvm.func @lowered() attributes {gpu.kernel} {
    llvm.return
  }
}

// CHECK:      llvm.call @_FortranACUFRegisterAllocator()
// CHECK-NEXT: %[[MODULE:.*]] = cuf.register_module @cuda_device_mod
// CHECK-NEXT: cuf.register_kernel @cuda_device_mod::@moved(%[[MODULE]]
// CHECK-NEXT: cuf.register_kernel @cuda_device_mod::@lowered(%[[MODULE]]
// CHECK-NEXT: llvm.return
