//! Loads an image, as `cuf_abi::cpu` describes it.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_void};
use std::{ptr, slice};

use cuf_abi::cpu::{
    self, CONTAINER_MAGIC, FIRST_IMAGE_VERSION, FOR_DEBUGGING, IMAGE_SYMBOL, IMAGE_VERSION, Kernel,
    Table, Variable,
};
use cuf_runtime::cuda::{MemoryType, Status};
use rustc_hash::FxHashMap;

use crate::ending;
use crate::sync::Shared;
use crate::{loader, memory, pages};

/// The host functions that images may import.
static PROVIDED: Shared<BTreeMap<CString, usize>> = Shared::new(BTreeMap::new());

pub fn provide(name: &CStr, address: *const c_void) {
    PROVIDED.write().insert(name.into(), address.expose_provenance());
}

/// What an image says of a kernel from version 3 on. See [`cpu::WholeImage`].
#[derive(Clone, Copy)]
pub struct Additions {
    pub parameter_bytes: &'static [u64],
    pub locate_anchor: extern "C" fn() -> *mut c_void,
}

/// By the address of a kernel's record.
static ADDITIONS: Shared<BTreeMap<usize, Additions>> = Shared::new(BTreeMap::new());

pub fn additions(kernel: &Kernel) -> Option<Additions> {
    ADDITIONS.read().get(&ptr::from_ref(kernel).addr()).copied()
}

pub struct Image {
    pub kernels: FxHashMap<&'static CStr, &'static Kernel>,
    pub variables: FxHashMap<&'static CStr, &'static Variable>,
}

// SAFETY: the records are constants of an object that is never unloaded.
unsafe impl Send for Image {}
// SAFETY: as for `Send`.
unsafe impl Sync for Image {}

impl Image {
    /// # Safety
    /// `container` leads to at least eight bytes, and to a whole container if they are its magic.
    pub unsafe fn load(container: *const u8) -> Result<Self, Status> {
        // SAFETY: the caller's promise; an image's table is as the ABI describes it.
        unsafe { Self::bind(open_table(container)?) }
    }

    /// Fills the image's imports and indexes its tables.
    ///
    /// # Safety
    /// The tables are as `cuf_abi::cpu` describes them, and last for ever.
    pub unsafe fn bind(table: &'static cpu::Image) -> Result<Self, Status> {
        if !(FIRST_IMAGE_VERSION..=IMAGE_VERSION).contains(&table.version) {
            ending::complain("the device code is from another version of cufc; rebuild it");
            return Err(Status::INVALID_KERNEL_IMAGE);
        }
        // SAFETY: the caller's promise.
        unsafe {
            for import in entries(&table.imports) {
                let name = CStr::from_ptr(import.name);
                let Some(&address) = PROVIDED.read().get(name) else {
                    ending::complain(format_args!(
                        "device code calls {name:?}, which the host did not provide"
                    ));
                    return Err(Status::SHARED_OBJECT_SYMBOL_NOT_FOUND);
                };
                import.slot.write(ptr::with_exposed_provenance(address));
            }
            for data in entries(&table.checked_data) {
                pages::add_static(data.address.addr(), data.size as usize, label(data.name));
            }
            let (kernels, variables) = (entries(&table.kernels), entries(&table.variables));
            if table.version > FIRST_IMAGE_VERSION {
                let whole =
                    &*ptr::with_exposed_provenance::<cpu::WholeImage>(ptr::from_ref(table).addr());
                let additions = entries(&whole.parameter_bytes).iter().map(|sizes| Additions {
                    parameter_bytes: entries(sizes),
                    locate_anchor: whole.locate_anchor,
                });
                ADDITIONS
                    .write()
                    .extend(kernels.iter().map(|it| ptr::from_ref(it).addr()).zip(additions));
            }
            for variable in variables {
                memory::add_variable(variable.address, variable.size as usize, MemoryType::DEVICE);
            }
            Ok(Self {
                kernels: kernels.iter().map(|it| (CStr::from_ptr(it.name), it)).collect(),
                variables: variables.iter().map(|it| (CStr::from_ptr(it.name), it)).collect(),
            })
        }
    }
}

/// # Safety
/// As for [`Image::load`].
unsafe fn object_in<'c>(container: *const u8) -> Result<&'c [u8], Status> {
    // SAFETY: the caller's promise.
    unsafe {
        if container.is_null() || container.cast::<[u8; 8]>().read() != CONTAINER_MAGIC {
            return Err(Status::NO_KERNEL_IMAGE_FOR_DEVICE);
        }
        let size = u64::from_le_bytes(container.add(8).cast::<[u8; 8]>().read());
        Ok(slice::from_raw_parts(container.add(16), size as usize))
    }
}

/// # Safety
/// As for [`Image::load`].
pub unsafe fn is_for_debugging(container: *const u8) -> bool {
    // SAFETY: the caller's promise.
    unsafe { object_in(container) }.is_ok_and(|object| object.ends_with(&FOR_DEBUGGING))
}

/// Loads a copy of the image, whose variables have their initial values.
///
/// # Safety
/// As for [`Image::load`].
pub unsafe fn open_table(container: *const u8) -> Result<&'static cpu::Image, Status> {
    // SAFETY: the caller's promise.
    let (object, is_for_debugging) =
        unsafe { (object_in(container)?, is_for_debugging(container)) };
    let library = loader::load(object, is_for_debugging).map_err(|error| {
        ending::complain(format_args!("cannot load the program's device code: {error}"));
        Status::SHARED_OBJECT_INIT_FAILED
    })?;
    let symbol = CString::new(IMAGE_SYMBOL).expect("a symbol has no NUL");
    // SAFETY: the library is open for good, and this symbol names its table.
    let table = unsafe { libc::dlsym(library, symbol.as_ptr()).cast::<cpu::Image>().as_ref() };
    table.ok_or(Status::INVALID_KERNEL_IMAGE)
}

/// # Safety
/// The table is empty, or has as many entries as it says.
pub unsafe fn entries<T>(table: &Table<T>) -> &[T] {
    match table.length {
        0 => &[],
        // SAFETY: the caller's promise.
        length => unsafe { slice::from_raw_parts(table.entries, length as usize) },
    }
}

/// # Safety
/// The text is a C string of an image's.
pub unsafe fn label(text: *const c_char) -> &'static str {
    // SAFETY: the caller's promise; an image is never unloaded.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap_or("?")
}
