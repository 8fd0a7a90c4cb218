// The 48-byte descriptor of a managed allocatable is registered as an ordinary device variable.
// RUN: cuf-opt --cuf-device-global --cuf-add-constructor %s | FileCheck %s

module attributes {llvm.data_layout = "e-i64:64"} {
  fir.global @_QMuniEfield {data_attr = #cuf.cuda<managed>} : !fir.box<!fir.heap<!fir.array<?xf32>>> {
    %c0 = arith.constant 0 : index
    %0 = fir.zero_bits !fir.heap<!fir.array<?xf32>>
    %1 = fir.shape %c0 : (index) -> !fir.shape<1>
    %2 = fir.embox %0(%1) {allocator_idx = 3 : i32} : (!fir.heap<!fir.array<?xf32>>, !fir.shape<1>) -> !fir.box<!fir.heap<!fir.array<?xf32>>>
    fir.has_value %2 : !fir.box<!fir.heap<!fir.array<?xf32>>>
  }
  gpu.module @cuda_device_mod {
    gpu.func @_QPwork() kernel {
      gpu.return
    }
  }
}

// CHECK-LABEL: llvm.func {{.*}}@__cudaFortranConstructor
// CHECK-DAG: constant{{[ (]}}48 :
// CHECK-DAG: call @_FortranACUFRegisterVariable(
