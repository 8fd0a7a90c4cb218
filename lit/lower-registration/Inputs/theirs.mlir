// Defines the variable that unit.mlir only declares.
module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @theirs(1 : i32) {data_attr = #cuf.cuda<device>} : i32
}
