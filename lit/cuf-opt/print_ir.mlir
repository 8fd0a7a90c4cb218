// The IR is dumped to standard error around the passes that are named, or around all.
// DEFINE: %{run} = cuf-opt --cuf-device-global --cse %s -o %t
// DEFINE: %{check} = FileCheck %s --implicit-check-not='IR Dump' --implicit-check-not=gpu.module
// RUN: %{run} --mlir-print-ir-before=cuf-device-global 2>&1 | %{check} --check-prefix=BEFORE
// RUN: %{run} --mlir-print-ir-after=cuf-device-global 2>&1 | %{check} --check-prefix=AFTER
// RUN: %{run} --mlir-print-ir-before-all 2>&1 | %{check} --check-prefixes=BEFORE,BEFORE-ALL
// RUN: %{run} --mlir-print-ir-after-all 2>&1 | %{check} --check-prefixes=AFTER,AFTER-ALL

fir.global @x(1 : i32) {data_attr = #cuf.cuda<device>} : i32

// BEFORE:     IR Dump Before {{.*}} (cuf-device-global)
// BEFORE:     fir.global @x
// BEFORE-ALL: IR Dump Before {{.*}} (cse)
// BEFORE-ALL: gpu.module

// AFTER:     IR Dump After {{.*}} (cuf-device-global)
// AFTER:     gpu.module
// AFTER-ALL: IR Dump After {{.*}} (cse)
// AFTER-ALL: gpu.module
