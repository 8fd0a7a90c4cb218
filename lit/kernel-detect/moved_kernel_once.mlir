// The host symbol that a moved kernel leaves behind is not a second kernel.
// RUN: cuf-opt --cuf-transform-device-func --cuf-report-kernels %s \
// RUN:   | FileCheck %s --implicit-check-not=work

func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  return
}

// CHECK: kernel work: defined here, in the device module
