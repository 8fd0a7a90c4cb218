// A part that fails does not stop the others, and its error has its line in the whole file.
// RUN: not cuf-opt --split-input-file %s > %t.out 2> %t.err
// RUN: FileCheck %s < %t.out
// RUN: FileCheck %s --check-prefix=ERROR < %t.err

// CHECK: fir.global @x(1 : i32)
fir.global @x(1 : i32) : i32

// -----

// ERROR: split_input.mlir:[[#@LINE+1]]:1: error:
nonsense

// -----

// CHECK: {{^// -{5}$}}
// CHECK: fir.global @x(3 : i32)
fir.global @x(3 : i32) : i32
