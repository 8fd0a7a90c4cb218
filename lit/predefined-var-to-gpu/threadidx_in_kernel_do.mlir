// threadIdx read inside a kernel do loop of a host procedure becomes a register read.
// RUN: cuf-opt --cuf-predefined-var-to-gpu %s | FileCheck %s --implicit-check-not='address_of(@_QM__fortran_builtinsE__builtin_threadidx)'

module {
  func.func @_QPhost(%out: !fir.ref<i32>) {
    %one = arith.constant 1 : index
    cuf.kernel<<<*, *>>> (%i : index) = (%one : index) to (%one : index) step (%one : index) {
      %t = fir.address_of(@_QM__fortran_builtinsE__builtin_threadidx) : !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
      %dx = fir.declare %t {uniq_name = "_QM__fortran_builtinsE__builtin_threadidx"} : (!fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) -> !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
      %px = fir.coordinate_of %dx, x : (!fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) -> !fir.ref<i32>
      %vx = fir.load %px : !fir.ref<i32>
      fir.store %vx to %out : !fir.ref<i32>
      "fir.end"() : () -> ()
    }
    return
  }
  fir.global @_QM__fortran_builtinsE__builtin_threadidx : !fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>
}

// CHECK: nvvm.read.ptx.sreg.tid.x
