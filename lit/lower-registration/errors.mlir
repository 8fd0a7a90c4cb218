// A unit whose registration cannot be lowered is rejected where the obstacle is.
// RUN: cuf-opt --cuf-lower-registration --split-input-file --verify-diagnostics %s

// expected-error @+1 {{the registration has been lowered to hip already}}
module attributes {cuf.lowered_abi = "hip"} {
}

// -----

// expected-error @+1 {{the registration has been lowered already, without a device binary; attach the binary before lowering}}
module attributes {cuf.lowered_abi = "cuda", cuf.device_binary = "late"} {
}

// -----

module attributes {cuf.device_binary = "image"} {
  // expected-error @+1 {{'__cuda_gpubin_handle' is reserved for the code that registers the device binary, and the module has it already}}
  fir.global @__cuda_gpubin_handle : i64
  gpu.module @cuda_device_mod {
    gpu.func @work() kernel {
      gpu.return
    }
  }
}

// -----

// expected-error @+1 {{'__cudaRegisterManagedVar' is an entry point of the runtime, but this declares it as something else}}
fir.global @__cudaRegisterManagedVar : i32

// -----

// expected-error @+1 {{'cudaLaunchKernel' is an entry point of the runtime, but this declares it as something else}}
fir.global @cudaLaunchKernel : i32

// -----

// expected-error @+1 {{'__cudaFortranConstructor' is reserved for the CUDA Fortran constructor, but this declares it as something else}}
fir.global @__cudaFortranConstructor : i32

// -----

// expected-error @+1 {{the kernel 'work' needs its name on the host, for the stub that launches it}}
fir.global @work : i32
gpu.module @cuda_device_mod {
  gpu.func @work() kernel {
    gpu.return
  }
}

// -----

gpu.module @cuda_device_mod {
  // expected-error @+1 {{cannot register the kernel 'work': in the device module a kernel's definition is a gpu.func or an llvm.func}}
  func.func @work() attributes {gpu.kernel} {
    return
  }
}

// -----

// expected-error @+1 {{cannot register 'text': }}
fir.global @text {data_attr = #cuf.cuda<device>} : !fir.char<1,?> {
  %0 = fir.undefined !fir.char<1,?>
  fir.has_value %0 : !fir.char<1,?>
}
gpu.module @cuda_device_mod {
  fir.global @text {data_attr = #cuf.cuda<device>} : !fir.char<1,?>
}

// -----

// expected-error @+1 {{the constructor registers 'work', which the device module does not define}}
module attributes {gpu.container_module} {
  gpu.module @cuda_device_mod {
    llvm.func @work() attributes {gpu.kernel}
  }
  llvm.func @_FortranACUFRegisterAllocator()
  llvm.func internal @__cudaFortranConstructor() {
    llvm.call @_FortranACUFRegisterAllocator() : () -> ()
    %0 = cuf.register_module @cuda_device_mod -> !llvm.ptr
    cuf.register_kernel @cuda_device_mod::@work(%0 : !llvm.ptr)
    llvm.return
  }
}

// -----

// expected-error @+1 {{the unit has device code that is not in its device module yet; run --cuf-lower first}}
module {
  func.func @_QPwork() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
    return
  }
}
