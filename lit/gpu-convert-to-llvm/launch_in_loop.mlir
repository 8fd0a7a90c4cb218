// The argument block of a launch is allocated outside the loop, so the stack does not grow with the
// trip count.
// RUN: cuf-opt --cuf-gpu-convert-to-llvm %s | FileCheck %s

module attributes {gpu.container_module} {
  llvm.func @_QPwork(%a: !llvm.ptr) {
    llvm.return
  }
  llvm.func @_QPhost(%a: !llvm.ptr, %more: i1) {
    %one = llvm.mlir.constant(1 : i64) : i64
    llvm.br ^loop
  ^loop:
    gpu.launch_func @cuda_device_mod::@_QPwork blocks in (%one, %one, %one) threads in (%one, %one, %one) : i64 args(%a : !llvm.ptr) {cuf.proc_attr = #cuf.cuda_proc<global>}
    llvm.cond_br %more, ^loop, ^done
  ^done:
    llvm.return
  }
  gpu.module @cuda_device_mod {
    llvm.func @_QPwork(%a: !llvm.ptr) attributes {gpu.kernel} {
      llvm.return
    }
  }
}

// CHECK-LABEL: llvm.func @_QPhost
// CHECK: llvm.br
// CHECK-NOT: llvm.alloca
// CHECK: llvm.call @_FortranACUFLaunchKernel(
