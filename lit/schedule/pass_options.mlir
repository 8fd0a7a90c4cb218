// A scheduled pass takes its options in braces.
// RUN: cuf-opt --cuf-schedule=cuf-add-constructor %s | FileCheck %s --check-prefix=DEFAULT
// RUN: cuf-opt '--cuf-schedule=cuf-add-constructor{kernels-only}' %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @x(0 : i32) {data_attr = #cuf.cuda<device>} : i32
}

// DEFAULT: fir.call @_FortranACUFRegisterVariable(

// CHECK:      llvm.call @_FortranACUFRegisterAllocator()
// CHECK-NEXT: llvm.return
