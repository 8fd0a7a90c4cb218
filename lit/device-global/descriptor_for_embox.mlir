// Boxing a derived-type scalar in a kernel brings its type descriptor, and what that refers to, to
// the device.
// RUN: cuf-opt --cuf-device-global %s | FileCheck %s

module {
  fir.global linkonce_odr @_QMgeoE.dt.pt constant : i64 {
    %p0 = fir.address_of(@_QMgeoE.n.pt) : !fir.ref<i64>
    %v = fir.convert %p0 : (!fir.ref<i64>) -> i64
    fir.has_value %v : i64
  }
  fir.global linkonce_odr @_QMgeoE.n.pt(7 : i64) constant : i64
  func.func @_QPwork(%a: !fir.ref<!fir.type<_QMgeoTpt{x:f32}>>) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
    %0 = fir.embox %a : (!fir.ref<!fir.type<_QMgeoTpt{x:f32}>>) -> !fir.box<!fir.type<_QMgeoTpt{x:f32}>>
    return
  }
  gpu.module @cuda_device_mod {
  }
}

// CHECK-LABEL: gpu.module @cuda_device_mod
// CHECK-DAG: fir.global {{.*}}@_QMgeoE.dt.pt{{[ (]}}
// CHECK-DAG: fir.global {{.*}}@_QMgeoE.n.pt{{[ (]}}
