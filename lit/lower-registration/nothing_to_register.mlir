// A unit that defines no kernel and no device variable gets nothing, even if it carries a binary.
// DEFINE: %{check} = FileCheck %s --implicit-check-not=payload --implicit-check-not=__cuda_ --implicit-check-not=__hip --implicit-check-not=offloading --implicit-check-not=LaunchKernel
// RUN: cuf-opt --cuf-lower --cuf-lower-registration=abi=cuda %s -o %t.cuda
// RUN: cuf-opt --cuf-lower --cuf-lower-registration=abi=hip %s | diff %t.cuda -
// RUN: cuf-opt --cuf-lower --cuf-lower-registration=abi=offload-entries %s | diff %t.cuda -
// RUN: cat %t.cuda | %{check}
// RUN: cat %t.cuda | %to_llvm_ir | %{check}

module attributes {cuf.device_binary = "payload"} {
  func.func private @foreign() attributes {cuf.proc_attr = #cuf.cuda_proc<global>}
  fir.global @theirs {data_attr = #cuf.cuda<device>} : i32
}

// CHECK: call {{.*}}@_FortranACUFRegisterAllocator()
