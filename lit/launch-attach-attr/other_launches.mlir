// A launch of a kernel that no kernel loop gave stays unmarked, and an existing mark is kept.
// RUN: cuf-opt --cuf-launch-attach-attr %s | FileCheck %s

module attributes {gpu.container_module} {
  func.func @host(%n: index) {
    // CHECK:     gpu.launch_func {{.*}}@foreign
    // CHECK-NOT: cuf.proc_attr
    gpu.launch_func @cuda_device_mod::@foreign blocks in (%n, %n, %n) threads in (%n, %n, %n)
    // CHECK:     gpu.launch_func {{.*}}@host_cufk_1 {{.*}}<grid_global>
    gpu.launch_func @cuda_device_mod::@host_cufk_1 blocks in (%n, %n, %n) threads in (%n, %n, %n) {cuf.proc_attr = #cuf.cuda_proc<grid_global>}
    return
  }
  gpu.module @cuda_device_mod {
    gpu.func @foreign() kernel {
      gpu.return
    }
    gpu.func @host_cufk_1() kernel {
      gpu.return
    }
  }
}
