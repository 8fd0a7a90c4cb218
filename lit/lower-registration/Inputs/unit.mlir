module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @counts(dense<0> : tensor<3xi32>) {data_attr = #cuf.cuda<device>} : !fir.array<3xi32>
  fir.global @factor(0.0 : f64) {data_attr = #cuf.cuda<constant>} : f64
  fir.global @total(dense<7> : tensor<2xi64>) {data_attr = #cuf.cuda<managed>} : !fir.array<2xi64>
  fir.global @theirs {data_attr = #cuf.cuda<device>} : i32
  func.func @fill(%n: i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
    return
  }
}
