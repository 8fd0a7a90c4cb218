// Five records of an f64 and an i16 take 5 * 16 = 80 bytes.
// RUN: cuf-opt --cuf-allocation-convert --cuf-convert --canonicalize %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  func.func @_QPhost() {
    %d = cuf.alloc !fir.array<5x!fir.type<_QMpadTrec{x:f64,k:i16}>> {bindc_name = "d", data_attr = #cuf.cuda<device>, uniq_name = "_QFEd"} -> !fir.ref<!fir.array<5x!fir.type<_QMpadTrec{x:f64,k:i16}>>>
    fir.call @keep(%d) : (!fir.ref<!fir.array<5x!fir.type<_QMpadTrec{x:f64,k:i16}>>>) -> ()
    return
  }
}

// CHECK: constant 80 :
// CHECK: call @_FortranACUFMemAlloc(
