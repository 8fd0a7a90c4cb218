// A program with no records links, and registers the binary alone.
// RUN: cuf-opt --cuf-device-binary=%inputs/image.txt --cuf-add-offload-wrapper %s | %to_llvm_ir > %t.ll
// DEFINE: %{link} = %link %t.ll %inputs/main.c -o %t
// RUN: %{link} -fuse-ld=lld && %t | FileCheck %s
// RUN: %{link} -fuse-ld=bfd && %t | FileCheck %s
// RUN: %{link} -fuse-ld=lld -Wl,--gc-sections && %t | FileCheck %s
// RUN: %{link} -fuse-ld=bfd -Wl,--gc-sections && %t | FileCheck %s

module {
}

// CHECK:      __cudaRegisterFatBinary magic=466243b1 version=1 prelinked=null aligned=1 image=device code
// CHECK-NEXT: __cudaRegisterFatBinaryEnd 1
// CHECK-NEXT: __cudaUnregisterFatBinary 1
