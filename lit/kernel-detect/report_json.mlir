// The JSON report holds the kernels, the variables, what they reach and the verdict.
// RUN: cuf-opt --cuf-report-kernels=json %s | FileCheck %s

fir.global @total(0 : i32) {data_attr = #cuf.cuda<managed>} : i32
fir.global @limit(9 : i32) constant : i32
func.func private @consume(!fir.ref<i32>)
func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %0 = fir.address_of(@limit) : !fir.ref<i32>
  fir.call @consume(%0) : (!fir.ref<i32>) -> ()
  return
}

// CHECK:      "kernels": [
// CHECK-NEXT:   {
// CHECK-NEXT:     "name": "work",
// CHECK-NEXT:     "defined": true,
// CHECK-NEXT:     "in_device_module": false,
// CHECK-NEXT:     "location": "{{.*}}report_json.mlir:7:1"
// CHECK-NEXT:   }
// CHECK-NEXT: ],
// CHECK-NEXT: "kernel_loops": [],
// CHECK-NEXT: "device_variables": [
// CHECK-NEXT:   {
// CHECK-NEXT:     "name": "total",
// CHECK-NEXT:     "attribute": "managed",
// CHECK-NEXT:     "defined": true,
// CHECK-NEXT:     "in_device_module": false
// CHECK-NEXT:   }
// CHECK-NEXT: ],
// CHECK-NEXT: "reached_procedures": [
// CHECK-NEXT:   "consume"
// CHECK-NEXT: ],
// CHECK-NEXT: "reached_globals": [
// CHECK-NEXT:   "limit"
// CHECK-NEXT: ],
// CHECK-NEXT: "needs_registration": true
