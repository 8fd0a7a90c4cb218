// A transfer that cannot be made is rejected where it stands.
// RUN: cuf-opt --cuf-convert --split-input-file --verify-diagnostics %s

func.func @work(%h: !fir.ref<f32>, %d: !fir.ref<f32>) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  // expected-error @+1 {{a transfer between host and device is not supported in device code}}
  cuf.data_transfer %h to %d {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<f32>, !fir.ref<f32>
  return
}

// -----

func.func @types(%h: !fir.ref<f64>, %d: !fir.ref<f32>) {
  // expected-error @+1 {{cannot transfer f64 to f32: a transfer converts neither types nor ranks}}
  cuf.data_transfer %h to %d {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<f64>, !fir.ref<f32>
  return
}

// -----

func.func @foreign_type(%h: !fir.ref<!fir.boxchar<1>>, %d: !fir.ref<!fir.array<4xf32>>) {
  // expected-error @+1 {{cannot transfer a value of the type !fir.boxchar<1>; lower HLFIR first}}
  cuf.data_transfer %h to %d {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<!fir.boxchar<1>>, !fir.ref<!fir.array<4xf32>>
  return
}

// -----

module attributes {llvm.data_layout = "e-i64:64"} {
  func.func @no_extent(%h: !fir.ref<!fir.array<?xf32>>, %d: !fir.ref<!fir.array<?xf32>>) {
    // expected-error @+1 {{cannot transfer a temporary: the size of !fir.array<?xf32> is not known at compile time}}
    cuf.data_transfer %h to %d {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<!fir.array<?xf32>>, !fir.ref<!fir.array<?xf32>>
    return
  }
}

// -----

fir.global @_QMmEd(0 : i32) {data_attr = #cuf.cuda<device>} : i32
func.func @no_layout() -> i32 {
  %d = fir.address_of(@_QMmEd) : !fir.ref<i32>
  // expected-error @+1 {{cannot transfer 'd': the module has no data layout}}
  %value = fir.load %d : !fir.ref<i32>
  return %value : i32
}

// -----

fir.global @_QMmEd {data_attr = #cuf.cuda<device>} : !fir.char<1>
func.func @opaque(%n: index, %h: !fir.ref<!fir.char<4>>) {
  %d = fir.address_of(@_QMmEd) : !fir.ref<!fir.char<1>>
  // expected-error @+1 {{host code uses the device data of 'd' in a way that no transfer can replace (fir.char_convert); assign it to a host variable first}}
  fir.char_convert %d for %n to %h : !fir.ref<!fir.char<1>>, index, !fir.ref<!fir.char<4>>
  return
}

// -----

func.func @no_global() {
  // expected-error @+1 {{'absent' is not a global of this module}}
  cuf.sync_descriptor @absent
  return
}
