// A constructor that was built before a kernel was moved is rebuilt to register it.
// RUN: cuf-opt --cuf-add-constructor --cuf-transform-device-func --cuf-add-constructor %s \
// RUN:   | FileCheck %s --implicit-check-not=@__cudaFortranConstructor

func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  return
}

// CHECK: llvm.func internal @__cudaFortranConstructor()
// CHECK:   cuf.register_kernel @cuda_device_mod::@work
// CHECK: llvm.mlir.global_ctors ctors = [@__cudaFortranConstructor],
