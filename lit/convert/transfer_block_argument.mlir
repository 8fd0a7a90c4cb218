// The operands of a transfer may be function arguments.
// RUN: cuf-opt --cuf-convert %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  func.func @_QPhost(%h: !fir.ref<!fir.array<5xf32>>, %d: !fir.ref<!fir.array<5xf32>>) {
    cuf.data_transfer %h to %d {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<!fir.array<5xf32>>, !fir.ref<!fir.array<5xf32>>
    return
  }
}

// CHECK: call @_FortranACUFDataTransferPtrPtr(
