// A unit with nothing to register does not read the file, which need not exist.
// RUN: cuf-opt --cuf-device-binary=%t.absent --cuf-lower --cuf-lower-registration %s | FileCheck %s
// RUN: cuf-opt --cuf-device-binary=%s %s | FileCheck %s

func.func private @foreign() attributes {cuf.proc_attr = #cuf.cuda_proc<global>}
fir.global @theirs {data_attr = #cuf.cuda<device>} : i32
func.func @helper() attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  return
}

// CHECK-NOT: cuf.device_binary
// CHECK:     fir.global @theirs
