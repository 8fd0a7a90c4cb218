use std::ptr::{null, null_mut};

use cuf_abi::cpu::Variable;
use cuf_cpu_device::api::*;
use cuf_runtime::cuda::{CopyKind, Status};

use crate::support::*;

#[test]
fn misuse_of_device_memory_gets_cudas_code() {
    let (mut device, mut buffer) = (null_mut(), [0u8; 101]);
    assert_eq!(cudaMalloc(Some(&mut device), 1 << 60), Status::MEMORY_ALLOCATION);
    assert_eq!(cudaMalloc(Some(&mut device), 100), Status::SUCCESS);
    let host = buffer.as_mut_ptr().cast();
    // SAFETY: the host's buffer is large enough, and the device checks its own side.
    unsafe {
        assert_eq!(cudaMemcpy(device, host, 100, CopyKind::HOST_TO_DEVICE), Status::SUCCESS);
        for refused in [
            cudaMemcpy(device, host, 101, CopyKind::DEFAULT),
            cudaMemcpy(host, device, 100, CopyKind::HOST_TO_DEVICE),
            cudaMemcpy2D(device, 50, host, 1, 1, 3, CopyKind::DEFAULT),
            cudaMemset(host, 0, 1),
            cudaFree(host),
            cudaFree(device.byte_add(1)),
            cudaFreeHost(device),
        ] {
            assert_eq!(refused, Status::INVALID_VALUE);
        }
        assert_eq!(cudaFree(device), Status::SUCCESS);
    }
}

#[test]
fn variables_are_the_images_copies() {
    let copy = Box::into_raw(Box::new(0u32)).cast();
    let module = module(Vec::new(), vec![Variable { name: c"v".as_ptr(), address: copy, size: 4 }]);
    let (present, absent, slot) = (new_key(), new_key(), Box::into_raw(Box::new(null_mut())));
    // SAFETY: the names are C strings, and the slot is leaked.
    unsafe {
        __cudaRegisterVar(module, present, null(), c"v".as_ptr(), 0, 4, 0, 0);
        __cudaRegisterVar(module, absent, null(), c"w".as_ptr(), 0, 4, 0, 0);
        __cudaRegisterManagedVar(module, slot, null(), c"v".as_ptr(), 0, 4, 0, 0);
        assert_eq!((__cudaInitModule(module), *slot), (1, copy));
        assert_eq!(cudaFree(copy), Status::INVALID_VALUE);
    }
    let find = |key| {
        let mut address = null_mut();
        cudaGetSymbolAddress(Some(&mut address), key).result().map(|()| address)
    };
    assert_eq!(find(present), Ok(copy));
    assert_eq!([absent, new_key()].map(find), [Err(Status::INVALID_SYMBOL); 2]);
}
