// A unit that only launches another file's kernel has nothing to register.
// RUN: cuf-opt --cuf-add-constructor %s | FileCheck %s

module {
  func.func private @_QMotherPwork() attributes {cuf.proc_attr = #cuf.cuda_proc<global>}
  gpu.module @cuda_device_mod {
    func.func nested @_QMotherPwork() attributes {gpu.kernel}
  }
}

// CHECK-LABEL: llvm.func internal @__cudaFortranConstructor
// CHECK-NEXT: llvm.call @_FortranACUFRegisterAllocator()
// CHECK-NEXT: llvm.return
// CHECK: llvm.mlir.global_ctors {{.*}}@__cudaFortranConstructor
