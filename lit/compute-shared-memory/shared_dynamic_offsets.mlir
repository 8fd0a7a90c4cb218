// Automatic shared arrays follow one another: three f64 at 0, then the next array at 24.
// RUN: cuf-opt --cuf-compute-shared-memory --canonicalize %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      %n = arith.constant 3 : index
      %a = cuf.shared_memory !fir.array<?xf64>, %n : index {bindc_name = "a", uniq_name = "_QFworkEa"} -> !fir.ref<!fir.array<?xf64>>
      fir.call @keep_a(%a) : (!fir.ref<!fir.array<?xf64>>) -> ()
      %b = cuf.shared_memory !fir.array<?xi32>, %n : index {bindc_name = "b", uniq_name = "_QFworkEb"} -> !fir.ref<!fir.array<?xi32>>
      fir.call @keep_b(%b) : (!fir.ref<!fir.array<?xi32>>) -> ()
      gpu.return
    }
  }
}

// CHECK: constant 24 :
// CHECK: cuf.shared_memory[{{.*}}"_QFworkEb"
