// CUFKIT_LOG=debug says, within each pass, why a symbol was placed, cloned or skipped.
// RUN: env CUFKIT_LOG=debug cuf-opt --cuf-transform-device-func --cuf-device-global %s -o %t 2>&1 \
// RUN:   | FileCheck %s
// RUN: cuf-opt --cuf-transform-device-func --cuf-device-global %s -o %t 2>&1 | count 0
// RUN: env CUFKIT_LOG=cufkit=loud not cuf-opt %s 2>&1 | FileCheck %s --check-prefix=BAD

fir.global @there(1 : i32) {data_attr = #cuf.cuda<device>} : i32
fir.global @fresh(2 : i32) {data_attr = #cuf.cuda<device>} : i32
fir.global @limit(3 : i32) constant : i32
func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %0 = fir.address_of(@limit) : !fir.ref<i32>
  %1 = fir.load %0 : !fir.ref<i32>
  return
}
gpu.module @cuda_device_mod {
  fir.global @there(1 : i32) {data_attr = #cuf.cuda<device>} : i32
}

// CHECK: cuf-transform-device-func{{.*}} placed 'work': a kernel
// CHECK: cuf-device-global{{.*}} skipped 'there': it is in the device module already
// CHECK: cuf-device-global{{.*}} cloned 'fresh': a device variable
// CHECK: cuf-device-global{{.*}} cloned 'limit': used by 'work'

// BAD: error: CUFKIT_LOG:
