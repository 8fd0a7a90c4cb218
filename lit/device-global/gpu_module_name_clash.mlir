// A host symbol that has the name of the device module is an error; a renamed module would never be
// registered.
// RUN: not cuf-opt --cuf-device-global --cuf-add-constructor %s 2>&1 | FileCheck %s

module {
  func.func private @cuda_device_mod()
  fir.global @_QMmEx {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
}

// CHECK: error: {{.*}}cuda_device_mod
