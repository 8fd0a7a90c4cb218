// Two fixed variables of one name in one kernel get a backing global each.
// RUN: cuf-opt --cuf-compute-shared-memory %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @work() kernel {
      %first = cuf.shared_memory f32 {bindc_name = "s"} -> !fir.ref<f32>
      %second = cuf.shared_memory f64 {bindc_name = "s"} -> !fir.ref<f64>
      gpu.return
    }
  }
}

// CHECK: fir.global internal @[[NAME:[^ ]+]] {{.*}} : !fir.array<4xi8>
// CHECK: fir.global internal @[[NAME]]_2 {{.*}} : !fir.array<8xi8>
