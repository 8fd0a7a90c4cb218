// Every assumed-size shared array starts at offset 0 of the dynamic area.
// RUN: cuf-opt --cuf-compute-shared-memory --canonicalize %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      %n = fir.assumed_size_extent : index
      %a = cuf.shared_memory !fir.array<?xi16>, %n : index {bindc_name = "a", uniq_name = "_QFworkEa"} -> !fir.ref<!fir.array<?xi16>>
      fir.call @keep_a(%a) : (!fir.ref<!fir.array<?xi16>>) -> ()
      %b = cuf.shared_memory !fir.array<?xi64>, %n : index {bindc_name = "b", uniq_name = "_QFworkEb"} -> !fir.ref<!fir.array<?xi64>>
      fir.call @keep_b(%b) : (!fir.ref<!fir.array<?xi64>>) -> ()
      gpu.return
    }
  }
}

// CHECK-DAG: %[[OFF0:[^ ]+]] = arith.constant 0 : i32
// CHECK-DAG: cuf.shared_memory[%[[OFF0]] : i32] {{.*}}"_QFworkEa"
// CHECK-DAG: cuf.shared_memory[%[[OFF0]] : i32] {{.*}}"_QFworkEb"
