// Pass flags run in the order given, and no other pass runs.
// RUN: cuf-opt --cuf-transform-device-func --cuf-add-constructor %s | FileCheck %s
// RUN: cuf-opt --cuf-add-constructor --cuf-transform-device-func %s \
// RUN:   | FileCheck %s --check-prefix=LATE --implicit-check-not=cuf.register_kernel

func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  return
}

// CHECK: cuf.register_kernel @cuda_device_mod::@work
// LATE: gpu.func @work
