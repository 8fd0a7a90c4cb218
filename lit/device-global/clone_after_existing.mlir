// A device global already in the gpu.module is left alone and all the others are still cloned.
// RUN: cuf-opt --cuf-device-global %s | FileCheck %s

module {
  fir.global @_QMgridEp {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  fir.global @_QMgridEq {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  fir.global @_QMgridEr {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  fir.global @_QMgridEs {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  fir.global @_QMgridEt {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  fir.global @_QMgridEu {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  fir.global @_QMgridEv {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  fir.global @_QMgridEw {data_attr = #cuf.cuda<device>} : f32 {
    %0 = fir.zero_bits f32
    fir.has_value %0 : f32
  }
  gpu.module @cuda_device_mod {
    fir.global @_QMgridEp {data_attr = #cuf.cuda<device>} : f32 {
      %0 = fir.zero_bits f32
      fir.has_value %0 : f32
    }
    fir.global @_QMgridEr {data_attr = #cuf.cuda<device>} : f32 {
      %0 = fir.zero_bits f32
      fir.has_value %0 : f32
    }
    fir.global @_QMgridEt {data_attr = #cuf.cuda<device>} : f32 {
      %0 = fir.zero_bits f32
      fir.has_value %0 : f32
    }
    fir.global @_QMgridEv {data_attr = #cuf.cuda<device>} : f32 {
      %0 = fir.zero_bits f32
      fir.has_value %0 : f32
    }
  }
}

// CHECK-LABEL: gpu.module @cuda_device_mod
// CHECK-DAG: fir.global {{.*}}@_QMgridEp{{[ (]}}
// CHECK-DAG: fir.global {{.*}}@_QMgridEq{{[ (]}}
// CHECK-DAG: fir.global {{.*}}@_QMgridEr{{[ (]}}
// CHECK-DAG: fir.global {{.*}}@_QMgridEs{{[ (]}}
// CHECK-DAG: fir.global {{.*}}@_QMgridEt{{[ (]}}
// CHECK-DAG: fir.global {{.*}}@_QMgridEu{{[ (]}}
// CHECK-DAG: fir.global {{.*}}@_QMgridEv{{[ (]}}
// CHECK-DAG: fir.global {{.*}}@_QMgridEw{{[ (]}}
