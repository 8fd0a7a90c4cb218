// A kernel loop in a form that cannot be outlined is rejected at the loop.
// RUN: cuf-opt --cuf-outline-kernel-loops --split-input-file --verify-diagnostics %s

func.func @both(%n: index) attributes {cuf.proc_attr = #cuf.cuda_proc<host_device>} {
  // expected-error @+1 {{a kernel loop must be in a procedure that runs only on the host}}
  cuf.kernel<<<*, *>>> (%i : index) = (%n : index) to (%n : index) step (%n : index) {
    "fir.end"() : () -> ()
  }
  return
}

// -----

func.func @no_index(%n: index) {
  // expected-error @+1 {{a kernel loop needs a body with one index for each of its loops}}
  "cuf.kernel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 1, 1, 0>}> ({
    "fir.end"() : () -> ()
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @high_level(%n: index, %x: f32, %to: !fir.ref<f32>) {
  // expected-error @+1 {{a kernel loop can be outlined only from FIR; use --cuf-schedule=cuf-outline-kernel-loops on HLFIR}}
  cuf.kernel<<<*, *>>> (%i : index) = (%n : index) to (%n : index) step (%n : index) {
    hlfir.assign %x to %to : f32, !fir.ref<f32>
    "fir.end"() : () -> ()
  }
  return
}

// -----

func.func @host_array(%n: index, %x: f32, %arg: !fir.ref<!fir.array<8xf32>>) {
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %table = fir.declare %arg(%shape) {uniq_name = "_QFEtable"} : (!fir.ref<!fir.array<8xf32>>, !fir.shape<1>) -> !fir.ref<!fir.array<8xf32>>
  cuf.kernel<<<*, *>>> (%i : index) = (%n : index) to (%n : index) step (%n : index) {
    // expected-error @+1 {{the kernel loop uses 'table', which is in host memory and cannot go by value; give it the device or managed attribute}}
    %element = fir.coordinate_of %table, %i : (!fir.ref<!fir.array<8xf32>>, index) -> !fir.ref<f32>
    fir.store %x to %element : !fir.ref<f32>
    "fir.end"() : () -> ()
  }
  return
}

// -----

func.func @no_layout(%n: index, %x: f32, %arg: !fir.ref<f32>) {
  %s = fir.declare %arg {uniq_name = "_QFEs"} : (!fir.ref<f32>) -> !fir.ref<f32>
  // expected-error @+1 {{cannot reduce 's': the module has no data layout}}
  cuf.kernel<<<*, *>>> (%i : index) = (%n : index) to (%n : index) step (%n : index) {
    %old = fir.load %s : !fir.ref<f32>
    %new = arith.addf %old, %x : f32
    fir.store %new to %s : !fir.ref<f32>
    "fir.end"() : () -> ()
  }
  return
}

// -----

func.func @bits_of_a_real(%n: index, %x: f32, %arg: !fir.ref<f32>) {
  %s = fir.declare %arg {uniq_name = "_QFEs"} : (!fir.ref<f32>) -> !fir.ref<f32>
  // expected-error @+1 {{the reduce clause names 's', but a reduction needs a scalar of a type that its operator applies to}}
  cuf.kernel<<<*, *>>> reduce(%s : !fir.ref<f32> : [#fir.reduce_attr<iand>]) (%i : index) = (%n : index) to (%n : index) step (%n : index) {
    fir.store %x to %s : !fir.ref<f32>
    "fir.end"() : () -> ()
  }
  return
}
