// A symbol that the constructor cannot use as it stands is rejected where it is declared.
// RUN: cuf-opt --cuf-add-constructor --split-input-file --verify-diagnostics %s

// expected-error @+1 {{'__cudaFortranConstructor' is reserved for the CUDA Fortran constructor, but this declares it as something else}}
func.func private @__cudaFortranConstructor()

// -----

// expected-error @+1 {{'_FortranACUFRegisterAllocator' is an entry point of the runtime}}
fir.global @_FortranACUFRegisterAllocator : i32

// -----

// expected-error @+1 {{'_FortranACUFRegisterVariable' is an entry point of the runtime, but this declares it as something else}}
func.func private @_FortranACUFRegisterVariable(i32)

// -----

// expected-error @+1 {{'cuda_device_mod' is the name of the device module, but here it names a func.func}}
func.func private @cuda_device_mod()

// -----

gpu.module @cuda_device_mod {
  // expected-error @+1 {{cannot register the kernel 'work': in the device module a kernel's definition is a gpu.func or an llvm.func}}
  func.func @work() attributes {gpu.kernel} {
    return
  }
}
