// An automatic shared array of LOGICAL is laid out like any other.
// RUN: cuf-opt --cuf-compute-shared-memory %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork(%n: index) kernel {
      %a = cuf.shared_memory !fir.array<?x!fir.logical<4>>, %n : index {bindc_name = "a", uniq_name = "_QFworkEa"} -> !fir.ref<!fir.array<?x!fir.logical<4>>>
      fir.call @keep_a(%a) : (!fir.ref<!fir.array<?x!fir.logical<4>>>) -> ()
      gpu.return
    }
  }
}

// CHECK: cuf.shared_memory[%
