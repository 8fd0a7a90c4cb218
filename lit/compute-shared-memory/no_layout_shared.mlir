// A module with no data layout gets a diagnostic and a failing exit status, not a crash.
// RUN: not cuf-opt --cuf-compute-shared-memory %s 2>&1 | FileCheck %s

module {
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      %a = cuf.shared_memory !fir.array<8xf64> {bindc_name = "a", uniq_name = "_QFworkEa"} -> !fir.ref<!fir.array<8xf64>>
      fir.call @keep_a(%a) : (!fir.ref<!fir.array<8xf64>>) -> ()
      gpu.return
    }
  }
}

// CHECK: error: {{.*}}data layout
