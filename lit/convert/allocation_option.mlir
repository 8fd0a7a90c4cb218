// Allocations are lowered too, unless the option turns that off.
// RUN: cuf-opt --cuf-convert %s | FileCheck %s --check-prefix=ON
// RUN: cuf-opt --cuf-convert=allocation-conversion=false %s | FileCheck %s --check-prefix=OFF

func.func @release(%d: !fir.ref<f32>) {
  // ON:  call @_FortranACUFMemFree(
  // OFF: cuf.free
  cuf.free %d : !fir.ref<f32> {data_attr = #cuf.cuda<device>}
  return
}
