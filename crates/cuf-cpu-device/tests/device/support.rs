//! Hand-made images.

use std::ffi::{CStr, c_void};
use std::ptr::{self, null, null_mut};

use cuf_abi::cpu::{Arguments, FIRST_IMAGE_VERSION, Image, Kernel, Table, Thread, Variable};
use cuf_cpu_device::api::*;
use cuf_runtime::cuda::{Dim3, Status, Stream};

pub fn kernel(run_thread: unsafe extern "C" fn(*const Thread, Arguments)) -> Kernel {
    Kernel {
        name: c"k".as_ptr(),
        run_block: None,
        run_thread,
        label: c"'k'".as_ptr(),
        static_shared_bytes: 0,
        checked_shared: Table::EMPTY,
        constant_bytes: 0,
        max_threads: 0,
        waits: true,
        waits_for_grid: false,
        has_checked_loops: false,
        uses_cluster: false,
    }
}

pub fn module(kernels: Vec<Kernel>, variables: Vec<Variable>) -> ModuleHandle {
    fn table<T>(entries: Vec<T>) -> Table<T> {
        Table { length: entries.len() as u64, entries: entries.leak().as_ptr() }
    }
    let (kernels, variables, imports) = (table(kernels), table(variables), table(Vec::new()));
    let image = Box::new(Image {
        version: FIRST_IMAGE_VERSION,
        kernels,
        variables,
        imports,
        checked_data: Table::EMPTY,
    });
    // SAFETY: the tables are leaked.
    unsafe { register_resident_image(Box::leak(image)) }
}

/// An address that nothing else is registered under.
pub fn new_key() -> *const c_void {
    Box::into_raw(Box::new(0u8)).cast()
}

pub fn register_name(module: ModuleHandle, name: &CStr) -> *const c_void {
    let (key, none) = (new_key(), null_mut());
    // SAFETY: the name is a C string.
    unsafe {
        __cudaRegisterFunction(module, key, null(), name.as_ptr(), -1, none, none, none, none, none)
    };
    key
}

pub fn register(kernel: Kernel) -> *const c_void {
    register_name(module(vec![kernel], Vec::new()), c"k")
}

pub fn launch<T>(
    key: *const c_void,
    grid: [u32; 3],
    block: [u32; 3],
    shared: usize,
    data: &T,
) -> Status {
    let mut arguments = [ptr::from_ref(data).cast_mut().cast()];
    // SAFETY: each test's kernel takes the one argument that the test gives.
    unsafe {
        cudaLaunchKernel(key, Dim3(grid), Dim3(block), arguments.as_mut_ptr(), shared, Stream(0))
    }
}

pub fn linear([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> u32 {
    x + width * (y + height * z)
}
