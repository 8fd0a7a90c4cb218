// With no kernel and no variable of its own on the device, a listed constructor only registers the allocators.
// RUN: cuf-opt --cuf-add-constructor %s | FileCheck %s

fir.global @not_cloned(0 : i32) {data_attr = #cuf.cuda<device>} : i32
fir.global @theirs {data_attr = #cuf.cuda<device>} : i32
gpu.module @cuda_device_mod {
  fir.global @theirs {data_attr = #cuf.cuda<device>} : i32
  gpu.func @helper() {
    gpu.return
  }
}

// CHECK:      llvm.func internal @__cudaFortranConstructor() {
// CHECK-NEXT:   llvm.call @_FortranACUFRegisterAllocator()
// CHECK-NEXT:   llvm.return
// CHECK-NEXT: }
// CHECK:      llvm.mlir.global_ctors ctors = [@__cudaFortranConstructor]
