// The byte count of a 3 GB array is not truncated.
// RUN: cuf-opt --cuf-allocation-convert --cuf-convert --canonicalize %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  func.func @_QPhost() {
    %d = cuf.alloc !fir.array<3000000000xi8> {bindc_name = "d", data_attr = #cuf.cuda<device>, uniq_name = "_QFEd"} -> !fir.ref<!fir.array<3000000000xi8>>
    fir.call @keep(%d) : (!fir.ref<!fir.array<3000000000xi8>>) -> ()
    return
  }
}

// CHECK: constant 3000000000 :
// CHECK: call @_FortranACUFMemAlloc(
