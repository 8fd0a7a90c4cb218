// Each fault is reported once, with the chain that leads to it from a kernel.
// RUN: cuf-opt --cuf-verify-device --split-input-file --verify-diagnostics %s

func.func private @left_behind()
gpu.module @cuda_device_mod {
  gpu.func @inner() {
    // expected-error @+1 {{device code uses 'left_behind', which the device module lacks}}
    fir.call @left_behind() : () -> ()
    fir.call @left_behind() : () -> ()
    gpu.return
  }
  gpu.func @outer() {
    // expected-note @+1 {{'outer' calls 'inner'}}
    fir.call @inner() : () -> ()
    gpu.return
  }
  // expected-note @+1 {{'work' is a kernel}}
  gpu.func @work() kernel {
    // expected-note @+1 {{'work' calls 'outer'}}
    fir.call @outer() : () -> ()
    gpu.return
  }
}

// -----

// expected-error @+1 {{the device variable '_QMmEd' is defined here, but the constructor does not register it}}
fir.global @_QMmEd(0 : i32) {data_attr = #cuf.cuda<device>} : i32

// -----

// expected-note @+1 {{it is declared here}}
func.func private @plain()
func.func @host(%n: i32) {
  // expected-error @+1 {{'plain' is launched, but it is not a kernel}}
  cuf.kernel_launch @plain<<<%n, %n, %n, %n, %n, %n>>>()
  // expected-error @+1 {{'absent' is launched, but this module does not declare it}}
  cuf.kernel_launch @absent<<<%n, %n, %n, %n, %n, %n>>>()
  return
}
