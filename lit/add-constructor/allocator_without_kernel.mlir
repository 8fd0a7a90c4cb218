// A unit that allocates device memory registers the allocators from a listed constructor even if
// its gpu.module is empty.
// RUN: cuf-opt --cuf-add-constructor %s | FileCheck %s

module {
  func.func @_QPgrow(%a: !fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>>>) {
    %0 = cuf.allocate %a : !fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>>> {data_attr = #cuf.cuda<device>} -> i32
    return
  }
  gpu.module @cuda_device_mod {
  }
}

// CHECK-LABEL: llvm.func {{.*}}@__cudaFortranConstructor
// CHECK: call @_FortranACUFRegisterAllocator()
// CHECK: llvm.mlir.global_ctors {{.*}}@__cudaFortranConstructor
