use melior::ContextRef;
use melior::ir::operation::{OperationLike, OperationRef, OperationRefMut};

use super::{Cx, Op, Type, TypeKind, mutate, register_dialects, string_ref};
use crate::dialect::cuf::RegisterKernel;
use crate::dialect::fir::{Dispatch, SelectType, TypeInfo};
use crate::unit::Caches;
use crate::{Diagnostic, Editor, Outcome, Rejection, Set, Severity, Side, Unit, View, limits};

/// A compilation unit, with what has been computed about it since its last change.
pub struct Module<'c> {
    pub(super) inner: melior::ir::Module<'c>,
    context: ContextRef<'c>,
    caches: Caches,
}

/// An operation of a dialect that is not loaded would be built as an unregistered one.
const DIALECTS_THAT_PASSES_BUILD: [&str; 8] =
    ["arith", "cf", "cuf", "fir", "func", "gpu", "llvm", "nvvm"];

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

#[derive(Debug, thiserror::Error)]
#[error("the name of this symbol is not UTF-8")]
struct BinaryName;

impl<'c> Module<'c> {
    /// Reads text or bytecode, and verifies it. Locations in text name the file `name`.
    pub fn parse(
        context: &'c melior::Context,
        mut source: Vec<u8>,
        name: &str,
    ) -> Result<Self, Rejection> {
        if source.starts_with(BYTE_ORDER_MARK) {
            source.drain(..BYTE_ORDER_MARK.len());
        }
        let (length, is_bytecode) = (source.len(), source.starts_with(BYTECODE_MAGIC));
        limits::check_size(&source)?;
        if !is_bytecode {
            limits::check_text(&source, name)?;
        }
        // MLIR's lexer reads one byte past the end, and stops there only if it is a NUL.
        source.push(0);
        let (text, file) = (string_ref(&source[..length]), string_ref(name.as_bytes()));
        // SAFETY: the context is live, a NUL follows the text, and a failure comes back null.
        let (parsed, reports) = Cx(context).capturing(|| unsafe {
            melior::ir::Module::from_option_raw(cuf_sys::cufModuleParse(
                context.to_raw(),
                text,
                file,
            ))
        });
        drop(source);
        let Some(module) = parsed.map(Self::from_melior) else {
            let rejection = failure(reports);
            return Err(if is_bytecode { unreadable_bytecode(name, rejection) } else { rejection });
        };
        if let Err(rejection) = limits::check_regions(module.unit().root()) {
            // Freeing it would recurse as deeply.
            std::mem::forget(module);
            return Err(rejection);
        }
        module.verify()?;
        Ok(module)
    }

    /// Takes a valid module.
    pub fn from_melior(inner: melior::ir::Module<'c>) -> Self {
        let module = Self { context: inner.context(), caches: fresh_caches(&inner), inner };
        let cx = module.cx();
        for dialect in DIALECTS_THAT_PASSES_BUILD {
            if !cx.load_dialect(dialect) {
                register_dialects(cx.0);
                cx.load_dialect(dialect);
            }
        }
        module
    }

    pub fn into_melior(self) -> melior::ir::Module<'c> {
        self.inner
    }

    /// Lends the module to code that is written against melior, and forgets what was computed.
    pub fn with_melior<T>(
        &mut self,
        work: impl for<'m> FnOnce(&'m melior::Context, OperationRefMut<'m, 'm>) -> T,
    ) -> T {
        self.forget();
        // SAFETY: the module is live, and nothing else can use it during this borrow.
        let root = unsafe { OperationRefMut::from_raw(self.inner.as_operation().to_raw()) };
        work(self.cx().0, root)
    }

    pub(super) fn cx(&self) -> Cx<'_> {
        // SAFETY: `to_ref` points at this field, which lives as long as the borrow of `self`.
        Cx(unsafe { self.context.to_ref() })
    }

    pub fn unit(&self) -> Unit<'_> {
        Unit::new(self.cx(), &self.caches)
    }

    pub fn verify(&self) -> Result<(), Rejection> {
        let (valid, reports) = self.cx().capturing(|| self.inner.as_operation().verify());
        if !valid {
            return Err(failure(reports));
        }
        let mut symbols = self.unit().symbols();
        match symbols.find(|symbol| symbol.name().contains('\u{fffd}')) {
            Some(symbol) => Err(symbol.op().reject(BinaryName)),
            None => Ok(()),
        }
    }

    /// Verifies each top-level operation by itself, and not the registrations of kernels. What is
    /// left out looks symbols up by a search each time, which is quadratic in the kernels.
    pub fn verify_each_symbol(&self) -> Result<(), Rejection> {
        let unit = self.unit();
        let registering: Set<_> =
            unit.all::<RegisterKernel>().filter_map(|it| it.parent()).collect();
        let mut ops = unit.root().region(0).entry().into_iter().flat_map(|body| body.ops());
        let (valid, reports) =
            self.cx().capturing(|| ops.all(|op| registering.contains(&op) || op.0.verify()));
        if valid { Ok(()) } else { Err(failure(reports)) }
    }

    /// Lends the module to `change`, then frees what it erased and forgets what was computed.
    pub fn edit(
        &mut self,
        change: impl for<'u> FnOnce(Unit<'u>, &mut Editor<'u>) -> Result<(), Rejection>,
    ) -> Result<Outcome, Rejection> {
        let mut editor = Editor::new(self.unit());
        let result = change(self.unit(), &mut editor);
        let (outcome, erased) = editor.finish();
        let freed = mutate::free(&erased);
        if outcome == Outcome::Changed {
            self.forget();
        }
        freed.unwrap_or_else(|name| panic!("an erased {name} is still in use"));
        result.map(|()| outcome)
    }

    /// A top-level module with this one's attributes and a copy of the device module's contents.
    ///
    /// It does not verify until its `gpu.func`s have been turned into something else.
    pub fn copy_device_module(&self) -> Option<Module<'c>> {
        let unit = self.unit();
        let device = unit.device_module()?;
        let copy =
            Module::from_melior(melior::ir::Module::new(self.inner.as_operation().location()));
        let (root, copied) =
            (copy.unit().root(), device.region(0).entry().into_iter().flat_map(|body| body.ops()));
        let body = root.region(0).entry().expect("a module has a block");
        for (name, value) in
            unit.root().attrs().into_iter().filter(|(name, _)| !name.starts_with("cuf."))
        {
            mutate::set_attr(root, name, value);
        }
        // Polymorphic code is compiled from these, and they vanish in code generation.
        let type_infos = unit.each::<TypeInfo>(Side::Host).map(View::op);
        let is_polymorphic =
            device.descendants().any(|op| op.is::<Dispatch>() || op.is::<SelectType>());
        for op in copied.chain(type_infos.filter(|_| is_polymorphic)) {
            mutate::insert(body, None, mutate::copy(op));
        }
        Some(copy)
    }

    pub(super) fn forget(&mut self) {
        self.caches = fresh_caches(&self.inner);
    }
}

fn fresh_caches(module: &melior::ir::Module<'_>) -> Caches {
    // SAFETY: the caches die with the module, are replaced whenever it changes, and lend their
    // handles only for a borrow of it.
    Caches::new(Op(unsafe { OperationRef::from_raw(module.as_operation().to_raw()) }))
}

/// Bytecode has no lines, and MLIR's message does not say that it is about bytecode.
fn unreadable_bytecode(file: &str, rejection: Rejection) -> Rejection {
    let cause = rejection.first_error_only().diagnostics.pop().map(|error| error.message);
    Rejection::unlocated(format!(
        "cannot read the bytecode in '{file}': {}",
        cause.unwrap_or_default()
    ))
}

/// MLIR can fail without saying why.
pub(super) fn failure(reports: Vec<Diagnostic>) -> Rejection {
    if reports.iter().any(|report| report.severity == Severity::Error) {
        return Rejection { diagnostics: reports };
    }
    Diagnostic::new(Severity::Error, None, "MLIR failed without a message").into()
}

impl<'u> Unit<'u> {
    /// The alignment that the module's `dlti.dl_spec` gives an integer, a float or a pointer.
    pub(crate) fn dlti_alignment(self, ty: Type<'u>) -> u64 {
        let is_scalar = matches!(ty.kind(), TypeKind::Integer { .. } | TypeKind::Float { .. });
        assert!((is_scalar && ty.dialect() == "builtin") || ty == self.cx().llvm_pointer());
        // SAFETY: the root is a live module, and the type is one that has a layout.
        unsafe { cuf_sys::cufDltiAlignment(self.root().raw(), ty.raw()) }
    }
}
