// A launch must come from the host, name a kernel, and match its parameters.
// RUN: cuf-opt --cuf-convert --split-input-file --verify-diagnostics %s

func.func @work(%n: i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  // expected-error @+1 {{launching a kernel is not supported in device code}}
  cuf.kernel_launch @work<<<%n, %n, %n, %n, %n, %n>>>(%n) : (i32)
  return
}

// -----

func.func @host(%n: i32) {
  // expected-error @+1 {{'absent' is launched, but this module does not declare it}}
  cuf.kernel_launch @absent<<<%n, %n, %n, %n, %n, %n>>>()
  return
}

// -----

// expected-note @+1 {{it is declared here}}
func.func private @plain()
func.func @host(%n: i32) {
  // expected-error @+1 {{'plain' is launched, but it is not a kernel}}
  cuf.kernel_launch @plain<<<%n, %n, %n, %n, %n, %n>>>()
  return
}

// -----

func.func private @work(i32, i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>}
func.func @host(%n: i32) {
  // expected-error @+1 {{the kernel 'work' takes 2 arguments, but the launch gives 1}}
  cuf.kernel_launch @work<<<%n, %n, %n, %n, %n, %n>>>(%n) : (i32)
  return
}

// -----

func.func private @work(i32, f32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>}
func.func @host(%n: i32) {
  // expected-error @+1 {{argument 2 of the kernel 'work' has the type f32, but the launch gives i32}}
  cuf.kernel_launch @work<<<%n, %n, %n, %n, %n, %n>>>(%n, %n) : (i32, i32)
  return
}
