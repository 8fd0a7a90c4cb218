// The module carries the file's bytes, NULs and all, and not its path.
// RUN: python3 -c "import sys; sys.stdout.buffer.write(b'\0A\0\0\xff\r\n\x22\0')" > %t.image
// RUN: cuf-opt --cuf-device-binary=%t.image %s | FileCheck %s --implicit-check-not=.image
// RUN: cuf-opt --cuf-device-binary=%t.image --emit-bytecode %s -o %t.bytecode
// RUN: rm %t.image
// RUN: cuf-opt %t.bytecode | FileCheck %s
// RUN: cuf-opt --cuf-lower --cuf-lower-registration %t.bytecode | %to_llvm_ir | FileCheck %s --check-prefix=LLVM

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @x(1 : i32) {data_attr = #cuf.cuda<device>} : i32
}

// CHECK: cuf.device_binary = "\00A\00\00\FF\0D\0A\22\00"
// LLVM: @__cuda_fatbin = private constant [9 x i8] c"\00A\00\00\FF\0D\0A\22\00"
