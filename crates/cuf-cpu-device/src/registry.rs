//! From the host addresses that a program registers to the kernels and variables of its images.

use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::sync::{Arc, OnceLock};

use cuf_abi::cpu::{Kernel, Variable};
use cuf_runtime::cuda::{CopyKind, MemoryType, Status};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::image::{self, Image};
use crate::settings::{DEVICES, MAX_DEVICES};
use crate::sync::Shared;
use crate::{devices, ending, memory, pages, shared_pages};

/// One registered image. It is never freed, since its kernels may be running when it is unregistered.
pub struct Module {
    container: usize,
    /// Each device has its own, and so its own variables.
    images: [OnceLock<Result<Image, Status>>; MAX_DEVICES],
    /// The address of the table of a copy that never runs, and so keeps the initial values.
    untouched: OnceLock<Result<usize, Status>>,
    constants: Shared<Vec<CString>>,
    /// The address of the host's pointer to each managed variable, with its name.
    managed: Shared<Vec<(usize, CString)>>,
}

/// Names by host address.
type Symbols = Shared<FxHashMap<usize, (&'static Module, Arc<CStr>)>>;

static KERNELS: Symbols = Shared::new(FxHashMap::with_hasher(FxBuildHasher));
static VARIABLES: Symbols = Shared::new(FxHashMap::with_hasher(FxBuildHasher));

impl Module {
    /// # Safety
    /// `container` suits [`Image::load`] for as long as the module is registered.
    pub unsafe fn unloaded(container: *const u8) -> &'static Self {
        Self::leak(container.expose_provenance(), OnceLock::new())
    }

    pub fn loaded(image: Result<Image, Status>) -> &'static Self {
        Self::leak(0, image.into())
    }

    fn leak(container: usize, first: OnceLock<Result<Image, Status>>) -> &'static Self {
        let mut images = [const { OnceLock::new() }; MAX_DEVICES];
        images[0] = first;
        Box::leak(Box::new(Self {
            container,
            images,
            untouched: OnceLock::new(),
            constants: Shared::new(Vec::new()),
            managed: Shared::new(Vec::new()),
        }))
    }

    /// The current device's.
    fn image(&self) -> Result<&Image, Status> {
        self.image_of(devices::current().number)
    }

    fn image_of(&self, device: i32) -> Result<&Image, Status> {
        let load = || {
            let mut image = Err(Status::INVALID_KERNEL_IMAGE);
            devices::as_current(device, || {
                // SAFETY: the promise made to `unloaded`.
                image = unsafe { Image::load(ptr::with_exposed_provenance(self.container)) }
            });
            image.and_then(|image| self.prepare(&image, device).map(|()| image))
        };
        self.images[device as usize].get_or_init(load).as_ref().map_err(|&status| status)
    }

    fn prepare(&self, new: &Image, device: i32) -> Result<(), Status> {
        let constants = self.constants.read();
        constants
            .iter()
            .filter_map(|name| new.variables.get(name.as_c_str()))
            .for_each(|it| pages::set_constant(it.address.addr()));
        for (_, name) in self.managed.read().iter() {
            let Some(variable) = new.variables.get(name.as_c_str()).filter(|it| it.size > 0) else {
                continue;
            };
            memory::add_variable(variable.address, variable.size as usize, MemoryType::MANAGED);
            // SAFETY: the image is new, and the first device's is loaded before another's.
            unsafe {
                match device {
                    _ if *DEVICES == 1 => {}
                    0 => shared_pages::make_shareable(variable),
                    _ => {
                        shared_pages::share(self.image_of(0)?.variables[name.as_c_str()], variable)
                    }
                }
            }
        }
        Ok(())
    }

    /// So that a debugger knows the kernels' lines before the program starts. A failure shows at the first use.
    pub fn load_if_debugged(&self) {
        // SAFETY: the promise made to `unloaded`.
        if unsafe { image::is_for_debugging(ptr::with_exposed_provenance(self.container)) } {
            _ = self.image_of(0);
        }
    }

    pub fn add_constant(&self, name: &CStr) {
        self.constants.write().push(name.into());
    }

    pub fn add_kernel(&'static self, key: *const c_void, name: &CStr) {
        KERNELS.write().insert(key.addr(), (self, name.into()));
    }

    pub fn add_variable(&'static self, key: *const c_void, name: &CStr) {
        VARIABLES.write().insert(key.addr(), (self, name.into()));
    }

    /// # Safety
    /// `slot` can be written for as long as the module is registered.
    pub unsafe fn add_managed(&'static self, slot: *mut *mut c_void, name: &CStr) {
        self.add_variable(slot.cast(), name);
        self.managed.write().push((slot.expose_provenance(), name.into()));
    }

    /// Points each managed variable's slot at the image's copy.
    pub fn fill_managed_slots(&self) -> Result<(), Status> {
        let mut result = Ok(());
        for (slot, name) in self.managed.read().iter() {
            let Some(variable) = self.image_of(0)?.variables.get(name.as_c_str()) else {
                // Compiled code does not look at the status before it uses the null slot.
                let status = Status::INVALID_SYMBOL;
                ending::complain(format_args!(
                    "cannot find the managed variable {name:?}: {status}"
                ));
                result = Err(status);
                continue;
            };
            memory::add_variable(variable.address, variable.size as usize, MemoryType::MANAGED);
            // SAFETY: the promise made to `add_managed`.
            unsafe {
                ptr::with_exposed_provenance_mut::<*mut c_void>(*slot).write(variable.address)
            };
        }
        result
    }

    pub fn unregister(&self) {
        for symbols in [&KERNELS, &VARIABLES] {
            symbols.write().retain(|_, (module, _)| !ptr::eq(*module, self));
        }
        self.managed.write().clear();
    }
}

/// Gives every variable of the current device its initial value again, from a second copy of its image.
/// Managed ones keep their values, as on a GPU.
pub fn restore_variables(
    copy: unsafe extern "C" fn(*mut c_void, *const c_void, usize, CopyKind) -> Status,
) -> Result<(), Status> {
    let registered = VARIABLES
        .read()
        .values()
        .map(|&(module, _)| (module.container, module))
        .collect::<FxHashMap<_, _>>();
    for module in registered.into_values().filter(|module| module.container != 0) {
        let Some(Ok(image)) = module.images[devices::current().number as usize].get() else {
            continue;
        };
        let fresh = module.untouched.get_or_init(|| {
            // SAFETY: the promise made to `unloaded`.
            let table =
                unsafe { image::open_table(ptr::with_exposed_provenance(module.container)) };
            table.map(|table| ptr::from_ref(table).expose_provenance())
        });
        // SAFETY: an image is never unloaded.
        let fresh: &cuf_abi::cpu::Image = unsafe { &*ptr::with_exposed_provenance((*fresh)?) };
        // SAFETY: the tables are an image's, and each pair of variables is alike.
        unsafe {
            for initial in image::entries(&fresh.variables) {
                let name = CStr::from_ptr(initial.name);
                if module.managed.read().iter().any(|it| *it.1 == *name) {
                    continue;
                }
                let (live, bytes) = (image.variables[name], initial.size as usize);
                copy(live.address, initial.address, bytes, CopyKind::DEFAULT).result()?;
            }
        }
    }
    Ok(())
}

pub fn kernel(key: *const c_void) -> Result<&'static Kernel, Status> {
    find(&KERNELS, key, |image| &image.kernels)?.ok_or(Status::INVALID_DEVICE_FUNCTION)
}

pub fn variable(key: *const c_void) -> Result<&'static Variable, Status> {
    find(&VARIABLES, key, |image| &image.variables)?.ok_or(Status::INVALID_SYMBOL)
}

fn find<T>(
    symbols: &Symbols,
    key: *const c_void,
    table: impl Fn(&Image) -> &FxHashMap<&'static CStr, &'static T>,
) -> Result<Option<&'static T>, Status> {
    // The lock is let go before loading: a library that registers holds the loader's own lock.
    let Some((module, name)) = symbols.read().get(&key.addr()).cloned() else { return Ok(None) };
    Ok(table(module.image()?).get(&*name).copied())
}
