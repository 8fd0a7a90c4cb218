// A second run adds no second backing global.
// RUN: cuf-opt --cuf-compute-shared-memory --cuf-compute-shared-memory %s | FileCheck %s --implicit-check-not=fir.global

module attributes {llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      %a = cuf.shared_memory !fir.array<8xf32> {bindc_name = "a", uniq_name = "_QFworkEa"} -> !fir.ref<!fir.array<8xf32>>
      fir.call @keep_a(%a) : (!fir.ref<!fir.array<8xf32>>) -> ()
      gpu.return
    }
  }
}

// CHECK: fir.global
