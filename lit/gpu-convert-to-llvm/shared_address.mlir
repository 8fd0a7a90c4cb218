// A shared variable becomes the address of its backing global plus its offset in bytes.
// RUN: cuf-opt --cuf-compute-shared-memory --cuf-gpu-convert-to-llvm --canonicalize %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @work(%x: f64) kernel {
      %n = arith.constant 3 : index
      %a = cuf.shared_memory !fir.array<?xi32>, %n : index {bindc_name = "a"} -> !fir.ref<!fir.array<?xi32>>
      %b = cuf.shared_memory !fir.array<?xf64>, %n : index {bindc_name = "b"} -> !fir.ref<!fir.array<?xf64>>
      fir.call @keep(%b) : (!fir.ref<!fir.array<?xf64>>) -> ()
      gpu.return
    }
  }
}

// CHECK:      fir.address_of(@work__shared_mem
// CHECK:      %[[BYTE:[0-9]+]] = fir.coordinate_of %{{[0-9]+}}, %c16_i32
// CHECK-NEXT: %[[B:[0-9]+]] = fir.convert %[[BYTE]]
// CHECK-NEXT: fir.call @keep(%[[B]])
