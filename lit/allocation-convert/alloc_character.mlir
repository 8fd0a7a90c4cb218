// Five characters of kind 2 and length 7 take 70 bytes.
// RUN: cuf-opt --cuf-allocation-convert --cuf-convert --canonicalize %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  func.func @_QPhost() {
    %d = cuf.alloc !fir.array<5x!fir.char<2,7>> {bindc_name = "d", data_attr = #cuf.cuda<device>, uniq_name = "_QFEd"} -> !fir.ref<!fir.array<5x!fir.char<2,7>>>
    fir.call @keep(%d) : (!fir.ref<!fir.array<5x!fir.char<2,7>>>) -> ()
    return
  }
}

// CHECK: constant 70 :
// CHECK: call @_FortranACUFMemAlloc(
