// A thread variable of another type than dim3 is rejected where its address is taken.
// RUN: cuf-opt --cuf-predefined-var-to-gpu --verify-diagnostics %s

func.func @work() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  // expected-error @+1 {{must be a record of three 32-bit integers}}
  %0 = fir.address_of(@_QM__fortran_builtinsE__builtin_threadidx) : !fir.ref<i32>
  return
}
