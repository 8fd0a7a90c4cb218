// threadIdx loaded as a whole record yields the three register values.
// RUN: cuf-opt --cuf-predefined-var-to-gpu %s | FileCheck %s --implicit-check-not='address_of(@_QM__fortran_builtinsE__builtin_threadidx)'

module {
  func.func @_QPwork(%out: !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
    %t = fir.address_of(@_QM__fortran_builtinsE__builtin_threadidx) : !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    %dx = fir.declare %t {uniq_name = "_QM__fortran_builtinsE__builtin_threadidx"} : (!fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) -> !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    %v = fir.load %dx : !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    fir.store %v to %out : !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    return
  }
  fir.global @_QM__fortran_builtinsE__builtin_threadidx : !fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>
}

// CHECK-DAG: sreg.tid.x
// CHECK-DAG: sreg.tid.y
// CHECK-DAG: sreg.tid.z
