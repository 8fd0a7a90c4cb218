// threadIdx declared in a nested region, as after inlining, is rewritten too.
// RUN: cuf-opt --cuf-predefined-var-to-gpu %s | FileCheck %s --implicit-check-not='address_of(@_QM__fortran_builtinsE__builtin_threadidx)'

module {
  func.func @_QPwork(%out: !fir.ref<i32>, %c: i1) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
    fir.if %c {
      %t = fir.address_of(@_QM__fortran_builtinsE__builtin_threadidx) : !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
      %dz = fir.declare %t {uniq_name = "_QM__fortran_builtinsE__builtin_threadidx"} : (!fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) -> !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
      %pz = fir.coordinate_of %dz, z : (!fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) -> !fir.ref<i32>
      %vz = fir.load %pz : !fir.ref<i32>
      fir.store %vz to %out : !fir.ref<i32>
    }
    return
  }
  fir.global @_QM__fortran_builtinsE__builtin_threadidx : !fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>
}

// CHECK: nvvm.read.ptx.sreg.tid.z
