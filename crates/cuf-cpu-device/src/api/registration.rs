//! What a program's constructor calls. Except for a debugger, nothing is loaded until a kernel or a variable is needed.

use std::ffi::{CStr, c_char, c_void};

use cuf_abi::cpu;
use cuf_abi::registration::CUDA;
use cuf_runtime::cuda::Status;

use super::errors::call;
use crate::image::{self, Image};
use crate::registry::Module;

/// CUDA's `void **`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct ModuleHandle(&'static Module);

#[repr(C)]
pub struct FatBinaryWrapper {
    pub magic: u32,
    pub version: u32,
    pub container: *const u8,
    pub unused: *const c_void,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cufkitCpuProvide(name: *const c_char, address: *const c_void) {
    // SAFETY: the name is a C string.
    image::provide(unsafe { CStr::from_ptr(name) }, address);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __cudaRegisterFatBinary(wrapper: &FatBinaryWrapper) -> ModuleHandle {
    ModuleHandle(if wrapper.magic == CUDA.wrapper_magic {
        // SAFETY: the wrapper points at constant data of the object that is registering.
        unsafe { Module::unloaded(wrapper.container) }
    } else {
        Module::loaded(Err(Status::INVALID_KERNEL_IMAGE))
    })
}

/// Stands for [`__cudaRegisterFatBinary`] where the kernels are already part of the process.
///
/// # Safety
/// The tables are as `cuf_abi::cpu` describes them.
pub unsafe fn register_resident_image(table: &'static cpu::Image) -> ModuleHandle {
    // SAFETY: the caller's promise.
    ModuleHandle(Module::loaded(unsafe { Image::bind(table) }))
}

/// Each call before this one took effect at once.
#[unsafe(no_mangle)]
pub extern "C" fn __cudaRegisterFatBinaryEnd(module: ModuleHandle) {
    module.0.load_if_debugged();
}

#[unsafe(no_mangle)]
pub extern "C" fn __cudaUnregisterFatBinary(module: ModuleHandle) {
    module.0.unregister();
}

/// LLVM declares a result, which no one reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __cudaRegisterFunction(
    module: ModuleHandle,
    key: *const c_void,
    _device_function: *const c_char,
    name: *const c_char,
    _thread_limit: i32,
    _thread_index: *mut c_void,
    _block_index: *mut c_void,
    _block_size: *mut c_void,
    _grid_size: *mut c_void,
    _warp_size: *mut c_void,
) -> i32 {
    // SAFETY: the name is a C string.
    module.0.add_kernel(key, unsafe { CStr::from_ptr(name) });
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __cudaRegisterVar(
    module: ModuleHandle,
    key: *const c_void,
    _device_address: *const c_char,
    name: *const c_char,
    _is_extern: i32,
    _bytes: usize,
    is_constant: i32,
    _is_global: i32,
) {
    // SAFETY: the name is a C string.
    let name = unsafe { CStr::from_ptr(name) };
    module.0.add_variable(key, name);
    (is_constant != 0).then(|| module.0.add_constant(name));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __cudaRegisterManagedVar(
    module: ModuleHandle,
    slot: *mut *mut c_void,
    _device_address: *const c_char,
    name: *const c_char,
    _is_extern: i32,
    _bytes: usize,
    _is_constant: i32,
    _is_global: i32,
) {
    // SAFETY: the name is a C string, and the slot a global of the object that is registering.
    unsafe { module.0.add_managed(slot, CStr::from_ptr(name)) };
}

#[unsafe(no_mangle)]
pub extern "C" fn __cudaInitModule(module: ModuleHandle) -> c_char {
    (call(|| module.0.fill_managed_slots()) == Status::SUCCESS).into()
}

/// # Safety
/// No other thread is running Fortran yet.
#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitCpuEnableChecks() {
    if crate::pages::start_guarding(crate::signals::catch) {
        cuf_runtime::report_shapes_to(crate::checks::report_shapes);
        crate::checks::watch_host();
        // SAFETY: the caller's promise.
        unsafe { crate::checks::watch_flang() };
    }
}
