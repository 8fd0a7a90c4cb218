// A module with no data layout gets a diagnostic and a failing exit status, not a crash.
// RUN: not cuf-opt --cuf-device-global --cuf-add-constructor %s 2>&1 | FileCheck %s

module {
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

// CHECK: error: {{.*}}data layout
