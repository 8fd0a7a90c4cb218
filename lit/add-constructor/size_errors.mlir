// A variable whose size cannot be found is rejected, as is a malformed data layout.
// RUN: cuf-opt --cuf-device-global --cuf-add-constructor --split-input-file --verify-diagnostics %s

// expected-error @+1 {{cannot register 'x': the module has no data layout}}
fir.global @x(0 : i32) {data_attr = #cuf.cuda<device>} : i32

// -----

module attributes {llvm.data_layout = "e-i64:64"} {
  // expected-error @+1 {{cannot register 'x': the size of !fir.array<?xi32> is not known at compile time}}
  fir.global @x {data_attr = #cuf.cuda<device>} : !fir.array<?xi32> {
    %0 = fir.zero_bits !fir.array<?xi32>
    fir.has_value %0 : !fir.array<?xi32>
  }
}

// -----

module attributes {llvm.data_layout = "e-i64:64"} {
  // expected-error @+1 {{cannot register 'x': !fir.array<4611686018427387904xi32> is larger than the address space}}
  fir.global @x {data_attr = #cuf.cuda<device>} : !fir.array<4611686018427387904xi32> {
    %0 = fir.zero_bits !fir.array<4611686018427387904xi32>
    fir.has_value %0 : !fir.array<4611686018427387904xi32>
  }
}

// -----

// expected-error @+1 {{invalid data layout descriptor}}
module attributes {llvm.data_layout = "e-i64:wide"} {
  fir.global @x(0 : i32) {data_attr = #cuf.cuda<device>} : i32
}
