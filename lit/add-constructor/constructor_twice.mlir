// A second run adds nothing.
// RUN: cuf-opt --cuf-device-global --cuf-add-constructor --cuf-add-constructor %s | FileCheck %s --implicit-check-not=cuf.register_module

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @_QMmEx {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      gpu.return
    }
  }
}

// CHECK: cuf.register_module
