// --cuf-why prints the shortest chain from a kernel to a symbol, given by either of its names.
// RUN: cuf-opt --cuf-why=_QMmElimit %s | FileCheck %s
// RUN: cuf-opt --cuf-why=LIMIT %s | FileCheck %s
// RUN: cuf-opt --cuf-why=idle %s | FileCheck %s --check-prefix=HOST
// RUN: not cuf-opt --cuf-why=absent %s 2>&1 | FileCheck %s --check-prefix=ABSENT

// HOST: 'idle' stays on the host: no device code reaches it
// ABSENT: error: the module has no symbol 'absent'
fir.global @idle(0 : i32) : i32
fir.global @_QMmElimit(9 : i32) constant : i32

// CHECK: 'work' is a kernel
func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  fir.call @detour() : () -> ()
  // CHECK-NEXT: 'work' calls 'reader' at {{.*}}why.mlir:[[#@LINE+1]]:3
  fir.call @reader() : () -> ()
  return
}
func.func @detour() {
  fir.call @reader() : () -> ()
  return
}
func.func @reader() {
  // CHECK-NEXT: 'reader' uses '_QMmElimit' at {{.*}}why.mlir:[[#@LINE+1]]:8
  %0 = fir.address_of(@_QMmElimit) : !fir.ref<i32>
  %1 = fir.load %0 : !fir.ref<i32>
  return
}
