// The image's section in the object file equals the file, for every value of a byte.
// RUN: python3 -c "import sys; sys.stdout.buffer.write(bytes(range(256)) * 3)" > %t.image
// RUN: cuf-opt --cuf-device-binary=%t.image --cuf-lower --cuf-lower-registration %s | %to_llvm_ir | llc -filetype=obj -o %t.o
// RUN: llvm-objcopy --dump-section=.nv_fatbin=%t.section %t.o
// RUN: cmp %t.image %t.section

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @x(1 : i32) {data_attr = #cuf.cuda<device>} : i32
}
