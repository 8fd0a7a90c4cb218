// A kernel's host symbol pops the configuration and launches itself with the addresses of its arguments.
// DEFINE: %{lower} = cuf-opt %s --cuf-lower --cuf-lower-registration
// RUN: %{lower} | FileCheck %s --check-prefix=MLIR
// RUN: %{lower} | %to_llvm_ir | FileCheck %s -DPOP=__cudaPop -DLAUNCH=cudaLaunchKernel
// RUN: %{lower}=abi=hip | %to_llvm_ir | FileCheck %s -DPOP=__hipPop -DLAUNCH=hipLaunchKernel
// RUN: %{lower}=default-stream=per-thread | %to_llvm_ir | FileCheck %s -DPOP=__cudaPop -DLAUNCH=cudaLaunchKernel_ptsz
// RUN: %{lower}='abi=hip default-stream=per-thread' | %to_llvm_ir | FileCheck %s -DPOP=__hipPop -DLAUNCH=hipLaunchKernel_spt

func.func @work(%a: !fir.ref<f32>, %n: i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  return
}
func.func private @foreign() attributes {cuf.proc_attr = #cuf.cuda_proc<global>}

// MLIR: func.func @work(
// MLIR:   llvm.call @__cudaPopCallConfiguration(
// MLIR:   fir.address_of(@work)
// MLIR:   llvm.call @cudaLaunchKernel(
// MLIR: func.func private @foreign() attributes {cuf.proc_attr = #cuf.cuda_proc<global>}{{$}}

// CHECK:      define void @work(ptr %0, i32 %1)
// CHECK:        store ptr %0, ptr [[A:%[0-9]+]]
// CHECK-NEXT:   store ptr [[A]], ptr [[ARGUMENTS:%[0-9]+]]
// CHECK-NEXT:   store i32 %1, ptr [[N:%[0-9]+]]
// CHECK-NEXT:   [[SECOND:%.*]] = getelementptr ptr, ptr [[ARGUMENTS]], i32 1
// CHECK-NEXT:   store ptr [[N]], ptr [[SECOND]]
// CHECK:        call i32 @[[POP]]CallConfiguration(
// CHECK:        call i32 @[[LAUNCH]](ptr @work, i64 %{{[0-9]+}}, i32 %{{[0-9]+}}, i64 %{{[0-9]+}}, i32 %{{[0-9]+}}, ptr [[ARGUMENTS]],
// CHECK-NEXT:   ret void
