// Text and bytecode are read from a file or standard input, and flags take one dash or two.
// RUN: cuf-opt --cuf-device-global %s -o %t
// RUN: FileCheck %s < %t
// RUN: cuf-opt -cuf-device-global < %s | diff %t -
// RUN: cuf-opt --cuf-device-global - -o - < %s | diff %t -
// RUN: cuf-opt -emit-bytecode %s -o %t.bc
// RUN: head -c 4 %t.bc | od -An -tx1 | FileCheck %s --check-prefix=MAGIC
// RUN: cuf-opt --cuf-device-global %t.bc | diff %t -
// RUN: cuf-opt --cuf-device-global < %t.bc | diff %t -

fir.global @x(1 : i32) {data_attr = #cuf.cuda<device>} : i32

// CHECK:      gpu.module @cuda_device_mod
// CHECK-NEXT:   fir.global @x(1 : i32)
// MAGIC: 4d 4c ef 52
