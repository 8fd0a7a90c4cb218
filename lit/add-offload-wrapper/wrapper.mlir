// An empty module gets the binary and a constructor that walks the table.
// DEFINE: %{wrap} = cuf-opt --cuf-device-binary=%inputs/image.txt %s --cuf-add-offload-wrapper
// RUN: %{wrap}=abi=cuda -o %t.cuda
// RUN: %{wrap}=abi=hip -o %t.hip
// RUN: FileCheck %s --check-prefix=MLIR -DV=cuda --implicit-check-not=cuf.device_binary < %t.cuda
// RUN: FileCheck %s --check-prefix=MLIR -DV=hip --implicit-check-not=cuf.device_binary < %t.hip
// RUN: cat %t.cuda | %to_llvm_ir | FileCheck %s --check-prefixes=CHECK,CUDA -DV=cuda --implicit-check-not=Surface --implicit-check-not=Texture
// RUN: cat %t.hip | %to_llvm_ir | FileCheck %s --check-prefixes=CHECK,HIP -DV=hip --implicit-check-not=FatBinaryEnd --implicit-check-not=InitModule

module {
}

// MLIR: external hidden constant @__start_llvm_offload_entries()
// MLIR: external hidden constant @__stop_llvm_offload_entries()
// MLIR: llvm.func internal @__[[V]]_register_globals(
// MLIR:   llvm.switch
// MLIR:   llvm.call @__[[V]]RegisterManagedVar(
// MLIR: @__[[V]]_fatbin("device code\0A")
// MLIR: ctors = [@__[[V]]_module_ctor], priorities = [101 : i32]

// CUDA:  c"device code\0A", section ".nv_fatbin", align 8
// HIP:   c"device code\0A", section ".hip_fatbin", align 4096
// CHECK: @llvm.global_ctors = {{.*}} { i32 101, ptr @__[[V]]_module_ctor, ptr null }
// CHECK: define internal i1 @__[[V]]_register_globals(
// CHECK:   phi ptr {{.*}}@__start_llvm_offload_entries
// CHECK:   icmp ult ptr %{{.*}}, @__stop_llvm_offload_entries
// CUDA:  declare void @__cudaRegisterManagedVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)
// HIP:   declare void @__hipRegisterManagedVar(ptr, ptr, ptr, ptr, i64, i32)
// HIP:   declare void @__hipRegisterSurface(ptr, ptr, ptr, ptr, i32, i32)
// HIP:   declare void @__hipRegisterTexture(ptr, ptr, ptr, ptr, i32, i32, i32)
// CHECK: define internal void @__[[V]]_module_ctor()
// CHECK:   @__[[V]]RegisterFatBinary(ptr @__[[V]]_fatbin_wrapper)
// CHECK:   @__[[V]]_register_globals(
// CUDA:    @__cudaRegisterFatBinaryEnd(
// CHECK:   @atexit(ptr @__[[V]]_module_dtor)
