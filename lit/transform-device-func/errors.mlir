// Each rejection points at its cause.
// RUN: cuf-opt --cuf-transform-device-func --split-input-file --verify-diagnostics %s

// expected-note @+1 {{'helper' is a device procedure}}
func.func @helper() attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  // expected-error @+1 {{device code calls 'absent', which this module does not declare}}
  fir.call @absent() : () -> ()
  return
}

// -----

// expected-error @+1 {{the kernel 'work' returns a value}}
func.func @work(%v: i32) -> i32 attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  return %v : i32
}

// -----

// expected-error @+1 {{'work' cannot go to the device: a fir.global there has its name}}
func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  return
}
gpu.module @cuda_device_mod {
  // expected-note @+1 {{the name is taken here}}
  fir.global @work(0 : i32) : i32
}

// -----

// expected-error @+1 {{'cuda_device_mod' is the name of the device module, but here it names a func.func}}
func.func @cuda_device_mod() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  return
}

// -----

// expected-error @+1 {{'_FortranAReportFatalUserError' is an entry point of the runtime, but this declares it as something else}}
func.func private @_FortranAReportFatalUserError()
