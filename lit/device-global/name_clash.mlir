// A global whose name a function of the gpu.module already has is an error; a renamed copy could
// never be found by the runtime.
// RUN: not cuf-opt --cuf-device-global %s 2>&1 | FileCheck %s

module {
  fir.global @taken {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  gpu.module @cuda_device_mod {
    gpu.func @taken() kernel {
      gpu.return
    }
  }
}

// CHECK: error: {{.*}}taken
