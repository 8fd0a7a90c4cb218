// The constructor joins the list that is there, whose entries keep their priorities.
// RUN: cuf-opt --cuf-add-constructor %s | FileCheck %s --implicit-check-not=llvm.mlir.global_ctors

llvm.func @setup() {
  llvm.return
}
llvm.mlir.global_ctors ctors = [@setup], priorities = [300 : i32], data = [#llvm.zero]

// CHECK:      llvm.mlir.global_ctors ctors = [@setup, @__cudaFortranConstructor],
// CHECK-SAME: priorities = [300 : i32, 0 : i32]
