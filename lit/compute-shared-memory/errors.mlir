// A shared variable that cannot be given a place is an error that names it.
// RUN: cuf-opt --cuf-compute-shared-memory --split-input-file --verify-diagnostics %s

gpu.module @cuda_device_mod {
  gpu.func @no_layout() kernel {
    // expected-error @+1 {{cannot place the shared variable 's': the module has no data layout}}
    %s = cuf.shared_memory f32 {bindc_name = "s"} -> !fir.ref<f32>
    gpu.return
  }
}

// -----

module attributes {llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @helper(%n: index) {
      // expected-error @+1 {{the automatic shared array 's' is not in a kernel, where alone it can be given a place; make it assumed-size, or pass it from the kernel}}
      %s = cuf.shared_memory !fir.array<?xf32>, %n : index {bindc_name = "s"} -> !fir.ref<!fir.array<?xf32>>
      gpu.return
    }
  }
}

// -----

module attributes {llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @work(%n: index, %wanted: i1) kernel {
      fir.if %wanted {
        %s = cuf.shared_memory !fir.array<?xf32>, %n : index {bindc_name = "s"} -> !fir.ref<!fir.array<?xf32>>
      }
      // expected-error @+1 {{the automatic shared array 't' must be declared at the start of the kernel, with any others}}
      %t = cuf.shared_memory !fir.array<?xf32>, %n : index {bindc_name = "t"} -> !fir.ref<!fir.array<?xf32>>
      gpu.return
    }
  }
}
