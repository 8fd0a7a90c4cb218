// A host temporary of no fixed size cannot be staged.
// RUN: cuf-opt --cuf-stage-kernel-arguments --verify-diagnostics %s

module attributes {llvm.data_layout = "e-i64:64"} {
  func.func @host(%n: i32, %extent: index) {
    %h = fir.alloca !fir.array<?xf32>, %extent
    // expected-error @+1 {{an argument of the kernel 'work' is a temporary, which is in host memory and has no fixed size; assign it to a device variable and pass that}}
    cuf.kernel_launch @work<<<%n, %n, %n, %n, %n, %n>>>(%h) : (!fir.ref<!fir.array<?xf32>>)
    return
  }
}
