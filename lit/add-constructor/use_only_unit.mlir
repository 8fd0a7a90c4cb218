// A unit that defines no kernel and no device variable registers neither a module nor a variable.
// RUN: cuf-opt --cuf-add-constructor %s | FileCheck %s --implicit-check-not=cuf.register_module --implicit-check-not=CUFRegisterVariable

module {
  fir.global @_QMotherEfar {data_attr = #cuf.cuda<device>} : f32
  gpu.module @cuda_device_mod {
  }
}

// CHECK: gpu.module @cuda_device_mod
