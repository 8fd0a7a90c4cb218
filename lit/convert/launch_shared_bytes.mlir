// The third chevron argument becomes the dynamic shared-memory size of the launch.
// RUN: cuf-opt --cuf-convert %s | FileCheck %s

module {
  func.func @_QPwork() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
    return
  }
  func.func @_QPhost() {
    %one = arith.constant 1 : i32
    %bytes = arith.constant 768 : i32
    cuf.kernel_launch @_QPwork<<<%one, %one, %one, %one, %one, %one, %bytes>>>()
    return
  }
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      gpu.return
    }
  }
}

// CHECK: %[[BYTES:[^ ]+]] = arith.constant 768 : i32
// CHECK: gpu.launch_func {{.*}} dynamic_shared_memory_size %[[BYTES]]
