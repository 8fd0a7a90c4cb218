// A kernel with a fixed and an assumed-size shared array gets a separate backing global for each.
// RUN: cuf-opt --cuf-compute-shared-memory %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      %n = fir.assumed_size_extent : index
      %a = cuf.shared_memory !fir.array<8xf32> {bindc_name = "a", uniq_name = "_QFworkEa"} -> !fir.ref<!fir.array<8xf32>>
      fir.call @keep_a(%a) : (!fir.ref<!fir.array<8xf32>>) -> ()
      %b = cuf.shared_memory !fir.array<?xf32>, %n : index {bindc_name = "b", uniq_name = "_QFworkEb"} -> !fir.ref<!fir.array<?xf32>>
      fir.call @keep_b(%b) : (!fir.ref<!fir.array<?xf32>>) -> ()
      gpu.return
    }
  }
}

// CHECK-DAG: fir.global {{.*}}#cuf.cuda<shared>{{.*}}!fir.array<32xi8>
// CHECK-DAG: fir.global {{.*}}#cuf.cuda<shared>{{.*}}!fir.array<0xi8>
