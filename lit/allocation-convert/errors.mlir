// Storage whose size cannot be found is an error that names the variable.
// RUN: cuf-opt --cuf-allocation-convert --split-input-file --verify-diagnostics %s

func.func @no_layout() {
  // expected-error @+1 {{cannot allocate 'd': the module has no data layout}}
  %d = cuf.alloc f32 {bindc_name = "d", data_attr = #cuf.cuda<device>} -> !fir.ref<f32>
  return
}

// -----

module attributes {llvm.data_layout = "e-i64:64"} {
  func.func @no_extent() {
    // expected-error @+1 {{cannot allocate 'd': the size of !fir.array<?xf32> is not known at compile time}}
    %d = cuf.alloc !fir.array<?xf32> {bindc_name = "d", data_attr = #cuf.cuda<device>} -> !fir.ref<!fir.array<?xf32>>
    return
  }
}
