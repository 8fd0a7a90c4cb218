// A launch of a kernel outlined from a kernel do loop is marked once, however often the pass runs.
// RUN: cuf-opt --cuf-launch-attach-attr --cuf-launch-attach-attr %s | FileCheck %s

module attributes {gpu.container_module} {
  func.func @_QPhost() {
    %one = arith.constant 1 : index
    gpu.launch_func @cuda_device_mod::@host_cufk_1 blocks in (%one, %one, %one) threads in (%one, %one, %one)
    return
  }
  gpu.module @cuda_device_mod {
    gpu.func @host_cufk_1() kernel {
      gpu.return
    }
  }
}

// CHECK: gpu.launch_func {{.*}}cuf.proc_attr = #cuf.cuda_proc<global>
