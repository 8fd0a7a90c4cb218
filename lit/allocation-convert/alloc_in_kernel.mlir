// A local device variable of a kernel lives on its stack.
// RUN: cuf-opt --cuf-allocation-convert --cuf-convert --canonicalize %s | FileCheck %s --implicit-check-not=CUFMemAlloc

module {
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      %d = cuf.alloc !fir.array<6xf32> {bindc_name = "d", data_attr = #cuf.cuda<device>, uniq_name = "_QFEd"} -> !fir.ref<!fir.array<6xf32>>
      fir.call @keep(%d) : (!fir.ref<!fir.array<6xf32>>) -> ()
      gpu.return
    }
  }
}

// CHECK: fir.alloca !fir.array<6xf32>
