// A call to a symbol that does not exist gets a diagnostic, not a crash.
// RUN: not cuf-opt --cuf-transform-device-func %s 2>&1 | FileCheck %s

module {
  func.func @_QPwork() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
    fir.call @_QPmissing() : () -> ()
    return
  }
}

// CHECK: error: {{.*}}_QPmissing
