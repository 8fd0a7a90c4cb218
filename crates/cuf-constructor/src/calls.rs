//! The vendor's calls that register one kernel or variable, whether its details are constants or
//! were read from a table.

use cuf_abi::registration::{ManagedForm, Vendor};
use cuf_ir::{Builder, Rejection, Unit, Value};

/// A vendor's runtime, and the handle of an image that it has been given.
#[derive(Clone, Copy)]
pub(crate) struct Registrar<'u> {
    pub vendor: Vendor,
    pub handle: Value<'u>,
}

/// The flags are `i32`s that are 0 or 1.
#[derive(Clone, Copy)]
pub(crate) struct Entity<'u> {
    pub key: Value<'u>,
    pub name: Value<'u>,
    pub size: Value<'u>,
    pub is_extern: Value<'u>,
    pub is_constant: Value<'u>,
}

/// Fails if the unit declares one of the vendor's functions as something else.
pub(crate) fn check_declarations(unit: Unit<'_>, vendor: Vendor) -> Result<(), Rejection> {
    const FUNCTIONS: [&str; 10] = [
        "RegisterFatBinary",
        "RegisterFatBinaryEnd",
        "UnregisterFatBinary",
        "InitModule",
        "RegisterFunction",
        "RegisterVar",
        "RegisterManagedVar",
        "RegisterSurface",
        "RegisterTexture",
        "PopCallConfiguration",
    ];
    FUNCTIONS
        .into_iter()
        .try_for_each(|name| cuf_ir::runtime::check_llvm_declaration(unit, &vendor.function(name)))
}

impl<'u> Registrar<'u> {
    fn call(self, b: &mut Builder<'_, 'u>, function: &str, arguments: &[Value<'u>]) {
        b.llvm_call(&self.vendor.function(function), &[&[self.handle], arguments].concat(), None);
    }

    pub(crate) fn kernel(self, b: &mut Builder<'_, 'u>, key: Value<'u>, name: Value<'u>) {
        let (no_thread_limit, null) = (b.llvm_integer(32, -1), b.llvm_null());
        let arguments =
            [self.handle, key, name, name, no_thread_limit, null, null, null, null, null];
        // Clang gives it this result, and a declaration must agree with Clang's in one link.
        b.llvm_call(
            &self.vendor.function("RegisterFunction"),
            &arguments,
            Some(b.cx().integer(32)),
        );
    }

    pub(crate) fn variable(self, b: &mut Builder<'_, 'u>, variable: Entity<'u>) {
        self.like_variable(b, "RegisterVar", variable);
    }

    /// The variable's key is the address of its first value; `alignment` is an `i32`.
    pub(crate) fn managed(
        self,
        b: &mut Builder<'_, 'u>,
        variable: Entity<'u>,
        slot: Value<'u>,
        alignment: Value<'u>,
    ) {
        match self.vendor.managed {
            ManagedForm::LikeVariable => {
                self.like_variable(b, "RegisterManagedVar", Entity { key: slot, ..variable })
            }
            ManagedForm::WithInitialValue => {
                self.call(
                    b,
                    "RegisterManagedVar",
                    &[slot, variable.key, variable.name, variable.size, alignment],
                );
            }
        }
    }

    fn like_variable(self, b: &mut Builder<'_, 'u>, function: &str, variable: Entity<'u>) {
        let Entity { key, name, size, is_extern, is_constant } = variable;
        let is_global = b.llvm_integer(32, 0);
        self.call(b, function, &[key, name, name, is_extern, size, is_constant, is_global]);
    }

    pub(crate) fn surface(
        self,
        b: &mut Builder<'_, 'u>,
        surface: Entity<'u>,
        dimension: Value<'u>,
    ) {
        self.call(
            b,
            "RegisterSurface",
            &[surface.key, surface.name, surface.name, dimension, surface.is_extern],
        );
    }

    pub(crate) fn texture(
        self,
        b: &mut Builder<'_, 'u>,
        texture: Entity<'u>,
        dimension: Value<'u>,
        is_normalized: Value<'u>,
    ) {
        let Entity { key, name, is_extern, .. } = texture;
        self.call(b, "RegisterTexture", &[key, name, name, dimension, is_normalized, is_extern]);
    }

    pub(crate) fn end(self, b: &mut Builder<'_, 'u>) {
        if self.vendor.ends_registration {
            self.call(b, "RegisterFatBinaryEnd", &[]);
        }
    }

    /// Whether [`Self::fill_slots`] must follow the end if there are managed variables.
    pub(crate) fn needs_slots_filled(self) -> bool {
        self.vendor.managed == ManagedForm::LikeVariable
    }

    pub(crate) fn fill_slots(self, b: &mut Builder<'_, 'u>) {
        b.llvm_call(&self.vendor.function("InitModule"), &[self.handle], Some(b.cx().integer(8)));
    }
}
