// A launch or a shared variable that lacks what the runtime needs is rejected.
// RUN: cuf-opt --cuf-gpu-convert-to-llvm --split-input-file --verify-diagnostics %s

module attributes {gpu.container_module} {
  func.func @host(%n: index) {
    // expected-error @+1 {{the kernel 'work' has no host symbol, whose address a launch needs}}
    gpu.launch_func @cuda_device_mod::@work blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
  gpu.module @cuda_device_mod {
    gpu.func @work() kernel {
      gpu.return
    }
  }
}

// -----

module attributes {gpu.container_module} {
  func.func private @work()
  func.func @host(%n: index, %token: !gpu.async.token) {
    // expected-error @+1 {{a launch may wait only on one cuf.stream_cast, and nothing may wait on it}}
    %done = gpu.launch_func async [%token] @cuda_device_mod::@work blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
  gpu.module @cuda_device_mod {
    gpu.func @work() kernel {
      gpu.return
    }
  }
}

// -----

gpu.module @cuda_device_mod {
  gpu.func @work() kernel {
    // expected-error @+1 {{the shared variable 's' has no place yet; run --cuf-compute-shared-memory first}}
    %s = cuf.shared_memory f32 {bindc_name = "s"} -> !fir.ref<f32>
    gpu.return
  }
}
