//! Joins the units' bitcode, and keeps what kernels and registered variables need.

use std::collections::HashSet;

use cuf_abi::builtins::{self, Class};
use cuf_abi::{OptLevel, names};
use cuf_diagnostics::{Diagnostic, Rejection, Severity, fault};
use cuf_llvm_ir::inkwell::attributes::AttributeLoc;
use cuf_llvm_ir::inkwell::context::Context;
use cuf_llvm_ir::inkwell::module::Linkage;
use cuf_llvm_ir::inkwell::values::GlobalValue;
use cuf_llvm_ir::{Backend, Module, dependent_functions, name_of};

use crate::dummies::Dummies;
use crate::{DeviceUnit, Kernel, Resolution, Settings, Variable};

/// All the device code of a program or a library, still for no particular target.
pub struct Program<'c> {
    pub code: Module<'c>,
    pub kernels: Vec<Kernel>,
    pub variables: Vec<Variable>,
    /// All that the link or any unit asked for.
    pub settings: Settings,
    /// The Fortran procedures and variables that some unit expects another to define.
    needs: HashSet<String>,
    is_one_file: bool,
}

/// What the device code of an image is linked with.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// Nothing, as under `-gpu=nordc`.
    OneFile,
    /// These objects, which may hold a `parameter` that only host code defines.
    Link(&'a Resolution),
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("cannot read the device code of an object: {0}")]
    Unreadable(String),
    #[error("{0} is defined for the device in more than one object")]
    Duplicate(String),
    #[error("undefined reference to {what} in device code{user}")]
    Undefined { what: String, user: String },
}

fault!(Error { Duplicate => Duplicate, Undefined => Undefined, _ => BadObject });

const NORDC_HINT: &str = "-gpu=nordc compiles each file's device code on its own; use -gpu=rdc to share it between files";

impl<'c> Program<'c> {
    pub fn join(
        context: &'c Context,
        units: &[&DeviceUnit],
        settings: Settings,
        scope: Scope<'_>,
    ) -> Result<Self, Rejection> {
        Dummies::check(units.iter().map(|unit| &unit.dummies))?;
        let units = || units.iter().filter(|unit| unit.has_code());
        let mut code = Module::new(context, "device");
        let read = |unit: &&DeviceUnit| code.read(&unit.bitcode).map_err(Error::Unreadable);
        let parts = units().map(read).collect::<Result<Vec<_>, _>>()?;
        check_duplicates(&parts)?;
        for part in parts {
            code.link(part).map_err(Error::Unreadable)?;
        }
        if let Scope::Link(objects) = scope {
            copy_host_constants(&mut code, objects)?;
        }
        Ok(Self {
            code,
            kernels: units().flat_map(|unit| unit.kernels.clone()).collect(),
            variables: units().flat_map(|unit| unit.variables.clone()).collect(),
            settings: units().map(|unit| unit.settings).fold(settings, Settings::joined),
            needs: units().flat_map(|unit| unit.needs.clone()).collect(),
            is_one_file: matches!(scope, Scope::OneFile),
        })
    }

    /// For a test that starts from LLVM IR. Each function that it exports is a kernel.
    pub fn of_module(code: Module<'c>, settings: Settings) -> Self {
        let exported =
            code.definitions().into_iter().filter(|it| it.get_linkage() == Linkage::External);
        let kernel = |name| Kernel { name, max_threads: None, min_blocks: None };
        let kernels = exported.map(|it| kernel(name_of(it.as_global_value()))).collect();
        Self {
            code,
            kernels,
            variables: Vec::new(),
            settings,
            needs: HashSet::new(),
            is_one_file: true,
        }
    }

    /// For one of several architectures to work on.
    pub fn copy(&mut self) -> Self {
        Self {
            code: self.code.copy(),
            kernels: self.kernels.clone(),
            variables: self.variables.clone(),
            needs: self.needs.clone(),
            ..*self
        }
    }

    /// Once a target has added its libraries: drops all that nothing needs, and fails if a Fortran
    /// symbol is left undefined.
    pub fn complete(&mut self) -> Result<(), Rejection> {
        for function in self.code.functions() {
            // A freestanding library has this, which would keep it from being inlined.
            function.remove_string_attribute(AttributeLoc::Function, "no-builtins");
        }
        let kernels = self.kernels.iter().map(|kernel| kernel.name.as_str());
        let roots: HashSet<&str> =
            kernels.chain(self.variables.iter().map(|variable| variable.name.as_str())).collect();
        self.code.internalise(|name| {
            roots.contains(name)
                || matches!(builtins::class_of(name), Some(Class::Late | Class::Check))
        });
        Backend::host(OptLevel::O0)?.run(&mut self.code, "globaldce")?;
        // The CPU device takes these from the host's library.
        let is_needed = |name: &str| self.needs.contains(name) && !cuf_abi::libm::has(name);
        let is_undefined = |it: &GlobalValue<'_>| it.is_declaration() && is_needed(&name_of(*it));
        let undefined = self.code.symbols().into_iter().filter(is_undefined);
        let hint = self.is_one_file.then(|| Diagnostic::new(Severity::Note, None, NORDC_HINT));
        Rejection::unless_empty(undefined.map(|symbol| self.undefined(symbol).into()))
            .map_err(|rejection| rejection.with_notes(hint))
    }

    fn undefined<'m>(&'m self, symbol: GlobalValue<'m>) -> Error {
        let users = dependent_functions(symbol);
        let kernel = self.kernels.iter().find(|kernel| {
            self.code.get_function(&kernel.name).is_some_and(|it| users.contains(&it))
        });
        let user = kernel.map(|kernel| format!(", from {}", names::describe_kernel(&kernel.name)));
        Error::Undefined { what: names::describe(&name_of(symbol)), user: user.unwrap_or_default() }
    }
}

fn check_duplicates(parts: &[Module<'_>]) -> Result<(), Rejection> {
    let is_strong =
        |it: &GlobalValue<'_>| !it.is_declaration() && it.get_linkage() == Linkage::External;
    let (defined, mut seen) =
        (parts.iter().flat_map(Module::symbols).filter(is_strong), HashSet::new());
    let repeated = defined.map(name_of).filter(|name| !seen.insert(name.clone()));
    Rejection::unless_empty(repeated.map(|name| Error::Duplicate(names::describe(&name)).into()))
}

/// A `parameter` array of a module that was compiled as plain Fortran has no device code to define it.
fn copy_host_constants(code: &mut Module<'_>, objects: &Resolution) -> Result<(), Rejection> {
    const ALIGNMENT: u32 = 16;
    let wanted = code.variables().into_iter().filter(|it| it.is_declaration() && it.is_constant());
    let wanted = Vec::from_iter(wanted.map(name_of));
    code.extend(|part| {
        for (name, bytes) in
            wanted.iter().filter_map(|name| Some((name, objects.host_constant(name)?)))
        {
            part.constant(name, part.bytes(&bytes)).set_alignment(ALIGNMENT);
        }
    })
}
