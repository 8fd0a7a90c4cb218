// Initialisers that refer to each other, as those of a self-referential type do, are each cloned
// once.
// RUN: cuf-opt --cuf-device-global %s | FileCheck %s

module {
  fir.global linkonce_odr @_QMlistE.dt.node constant : i64 {
    %p0 = fir.address_of(@_QMlistE.c.node) : !fir.ref<i64>
    %v = fir.convert %p0 : (!fir.ref<i64>) -> i64
    fir.has_value %v : i64
  }
  fir.global linkonce_odr @_QMlistE.c.node constant : i64 {
    %p0 = fir.address_of(@_QMlistE.dt.node) : !fir.ref<i64>
    %v = fir.convert %p0 : (!fir.ref<i64>) -> i64
    fir.has_value %v : i64
  }
  fir.global @_QMlistEhead {data_attr = #cuf.cuda<device>} : !fir.type<_QMlistTnode{key:i32}> {
    %0 = fir.zero_bits !fir.type<_QMlistTnode{key:i32}>
    fir.has_value %0 : !fir.type<_QMlistTnode{key:i32}>
  }
  gpu.module @cuda_device_mod {
  }
}

// CHECK-LABEL: gpu.module @cuda_device_mod
// CHECK-DAG: fir.global {{.*}}@_QMlistE.dt.node{{[ (]}}
// CHECK-DAG: fir.global {{.*}}@_QMlistE.c.node{{[ (]}}
