// Each rejection points at its cause, with notes that say how device code gets there.
// RUN: cuf-opt --cuf-device-global --split-input-file --verify-diagnostics %s

func.func @reader() {
  // expected-error @+1 {{device code uses 'absent', which this module does not declare}}
  %0 = fir.address_of(@absent) : !fir.ref<i32>
  %1 = fir.load %0 : !fir.ref<i32>
  return
}
// expected-note @+1 {{'work' is a kernel}}
func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  // expected-note @+1 {{'work' calls 'reader'}}
  fir.call @reader() : () -> ()
  return
}

// -----

// expected-error @+1 {{'taken' cannot go to the device: a func.func there has its name}}
fir.global @taken(0 : i32) {data_attr = #cuf.cuda<device>} : i32
gpu.module @cuda_device_mod {
  // expected-note @+1 {{the name is taken here}}
  func.func private @taken()
}

// -----

// expected-error @+1 {{'cuda_device_mod' is the name of the device module, but here it names a fir.global}}
fir.global @cuda_device_mod(0 : i32) {data_attr = #cuf.cuda<device>} : i32
