//! The owner of IR, from which every handle is borrowed.

use std::cell::RefCell;
use std::fmt::Display;
use std::marker::PhantomData;
use std::ptr::null_mut;

use cuf_abi::builtins::{self, Builtin};
use cuf_diagnostics::Rejection;
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::{Context, ContextRef};
use inkwell::llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use inkwell::llvm_sys::target::{self, LLVMTargetDataRef};
use inkwell::llvm_sys::{comdat, core as sys};
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::{FlagBehavior, Linkage};
use inkwell::types::{AsTypeRef, BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType};
use inkwell::values::{AsValueRef, FunctionValue, GlobalValue, MetadataValue};

type Inner<'c> = inkwell::module::Module<'c>;

pub struct Module<'c> {
    /// Its true lifetime would keep `&'m Module<'c>` from being a [`Code<'m>`].
    inner: Inner<'static>,
    /// Detached instructions, and variables that have lost their uses.
    erased: RefCell<Vec<LLVMValueRef>>,
    context: PhantomData<&'c Context>,
}

/// A module, lent for as long as its handles are needed.
pub type Code<'m> = &'m Module<'m>;

/// Marks an error from LLVM as a fault of ours.
pub fn internal(cause: impl Display) -> Rejection {
    Rejection::internal("LLVM could not compile the generated code", cause)
}

pub fn name_of(symbol: GlobalValue<'_>) -> String {
    symbol.get_name().to_string_lossy().into_owned()
}

/// One of LLVM's own attributes.
pub fn attribute(context: ContextRef<'_>, name: &str, value: u64) -> Attribute {
    let kind = Attribute::get_named_enum_kind_id(name);
    assert!(kind != 0, "LLVM has no attribute {name}");
    context.create_enum_attribute(kind, value)
}

pub fn add_attribute(function: FunctionValue<'_>, name: &str) {
    let context = function.get_type().get_context();
    function.add_attribute(AttributeLoc::Function, attribute(context, name, 0));
}

pub fn remove_attribute(function: FunctionValue<'_>, place: AttributeLoc, name: &str) {
    function.remove_enum_attribute(place, Attribute::get_named_enum_kind_id(name));
}

/// inkwell's slice includes the NUL that follows the contents.
pub(crate) fn contents(buffer: &MemoryBuffer<'_>) -> Vec<u8> {
    // SAFETY: the buffer is live.
    let size = unsafe { sys::LLVMGetBufferSize(buffer.as_mut_ptr()) };
    buffer.as_slice()[..size].to_vec()
}

/// Making, joining and giving up whole modules.
impl<'c> Module<'c> {
    pub fn new(context: &'c Context, name: &str) -> Self {
        Self::owning(context.create_module(name))
    }

    /// # Safety
    /// The caller gives up a live module, whose context lives for `'c`.
    pub unsafe fn from_raw(raw: LLVMModuleRef) -> Self {
        // SAFETY: as the caller promises.
        Self { inner: unsafe { Inner::new(raw) }, erased: RefCell::default(), context: PhantomData }
    }

    pub fn into_raw(mut self) -> LLVMModuleRef {
        let raw = self.whole().as_mut_ptr();
        std::mem::forget(self);
        raw
    }

    fn owning(module: Inner<'_>) -> Self {
        // SAFETY: each caller has made the module in this one's context, and it is not dropped here.
        unsafe { Self::from_raw(std::mem::ManuallyDrop::new(module).as_mut_ptr()) }
    }

    pub fn copy(&mut self) -> Self {
        Self::owning(self.whole().clone())
    }

    /// Reads bitcode or text into a module of the same context.
    pub fn read(&self, source: &[u8]) -> Result<Self, String> {
        // SAFETY: LLVM copies the bytes and the name, and the new buffer is ours.
        let buffer = unsafe {
            let (start, name) = (source.as_ptr().cast(), c"cufkit".as_ptr());
            MemoryBuffer::new(sys::LLVMCreateMemoryBufferWithMemoryRangeCopy(
                start,
                source.len(),
                name,
            ))
        };
        let read = self.context().create_module_from_ir(buffer);
        read.map(Self::owning).map_err(|error| error.to_string())
    }

    pub fn link(&mut self, other: Self) -> Result<(), String> {
        assert!(self.context() == other.context());
        // SAFETY: `into_raw` gives the module up.
        let other = unsafe { Inner::new(other.into_raw()) };
        self.whole().link_in_module(other).map_err(|error| error.to_string())
    }

    /// Adds a library, whatever it was compiled for.
    pub fn link_library(&mut self, bitcode: &[u8]) -> Result<(), Rejection> {
        let library = self.read(bitcode).map_err(internal)?;
        self.share_target(&library);
        self.link(library).map_err(internal)
    }

    /// Builds in a module apart and links that, so that lists such as `llvm.used` add up.
    pub fn extend(&mut self, build: impl FnOnce(Code<'_>)) -> Result<(), Rejection> {
        let part = Self::owning(self.context().create_module("part"));
        self.share_target(&part);
        build(&part);
        self.link(part).map_err(internal)
    }

    fn share_target(&self, other: &Self) {
        other.inner.set_triple(&self.inner.get_triple());
        // SAFETY: both are live, and the string is copied. inkwell's own copy dangles after a link.
        unsafe { sys::LLVMSetDataLayout(other.raw(), sys::LLVMGetDataLayoutStr(self.raw())) };
    }

    pub fn to_bitcode(&mut self) -> Vec<u8> {
        contents(&self.whole().write_bitcode_to_memory())
    }

    pub fn to_text(&mut self) -> Vec<u8> {
        self.whole().print_to_string().to_bytes().into()
    }

    /// Frees what was erased, now that no handle is lent out.
    pub(crate) fn whole(&mut self) -> &Inner<'static> {
        let erased = self.erased.take();
        // SAFETY: each is live and listed once. One that has been given a use again is left alone.
        unsafe {
            for value in erased.into_iter().filter(|&it| sys::LLVMGetFirstUse(it).is_null()) {
                if sys::LLVMIsAInstruction(value).is_null() {
                    sys::LLVMDeleteGlobal(value);
                } else if sys::LLVMGetInstructionParent(value).is_null() {
                    sys::LLVMDeleteInstruction(value);
                }
            }
        }
        &self.inner
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        self.whole();
    }
}

/// Finding and adding symbols.
impl Module<'_> {
    pub(crate) fn inner(&self) -> &Inner<'_> {
        // SAFETY: only the lifetime changes, to one for which the context lives.
        unsafe { &*std::ptr::from_ref(&self.inner).cast() }
    }

    pub(crate) fn raw(&self) -> LLVMModuleRef {
        self.inner.as_mut_ptr()
    }

    pub(crate) fn layout(&self) -> LLVMTargetDataRef {
        // SAFETY: the module is live, and keeps its layout.
        unsafe { target::LLVMGetModuleDataLayout(self.raw()) }
    }

    pub fn context(&self) -> ContextRef<'_> {
        self.inner().get_context()
    }

    pub fn pointer(&self) -> BasicTypeEnum<'_> {
        self.context().ptr_type(AddressSpace::default()).into()
    }

    pub fn get_function(&self, name: &str) -> Option<FunctionValue<'_>> {
        self.inner().get_function(name)
    }

    /// One that must be there.
    pub fn function(&self, name: &str) -> Result<FunctionValue<'_>, Rejection> {
        self.get_function(name).ok_or_else(|| internal(format!("the function {name} was lost")))
    }

    pub fn get_variable(&self, name: &str) -> Option<GlobalValue<'_>> {
        self.inner().get_global(name)
    }

    pub fn get_symbol(&self, name: &str) -> Option<GlobalValue<'_>> {
        self.get_function(name).map(FunctionValue::as_global_value).or(self.get_variable(name))
    }

    pub fn functions(&self) -> Vec<FunctionValue<'_>> {
        self.inner().get_functions().collect()
    }

    pub fn definitions(&self) -> Vec<FunctionValue<'_>> {
        self.inner().get_functions().filter(|it| it.count_basic_blocks() > 0).collect()
    }

    /// Without LLVM's own, such as `llvm.used`.
    pub fn variables(&self) -> Vec<GlobalValue<'_>> {
        let erased = self.erased.borrow();
        let erased = std::collections::HashSet::<&LLVMValueRef>::from_iter(erased.iter());
        let is_kept = |it: &GlobalValue<'_>| {
            !erased.contains(&it.as_value_ref()) && it.get_linkage() != Linkage::Appending
        };
        self.inner().get_globals().filter(is_kept).collect()
    }

    pub fn symbols(&self) -> Vec<GlobalValue<'_>> {
        let functions = self.functions().into_iter().map(FunctionValue::as_global_value);
        functions.chain(self.variables()).collect()
    }

    /// The function of this name, declared if there is none.
    pub fn declare<'m>(
        &'m self,
        name: &str,
        parameters: &[BasicTypeEnum<'m>],
        result: Option<BasicTypeEnum<'m>>,
    ) -> FunctionValue<'m> {
        let add = || self.inner().add_function(name, self.signature(parameters, result), None);
        self.get_function(name).unwrap_or_else(add)
    }

    pub fn builtin(&self, builtin: Builtin) -> FunctionValue<'_> {
        let add = || self.inner().add_function(builtin.symbol, self.signature_of(&builtin), None);
        self.get_function(builtin.symbol).unwrap_or_else(add)
    }

    pub fn signature_of(&self, builtin: &Builtin) -> FunctionType<'_> {
        use builtins::Type::*;

        let context = self.context();
        let passed = |ty: &builtins::Type| -> BasicTypeEnum<'_> {
            match ty {
                Bool => context.bool_type().into(),
                I32 | Logical => context.i32_type().into(),
                I64 => context.i64_type().into(),
                F16 => context.f16_type().into(),
                F32 => context.f32_type().into(),
                F64 => context.f64_type().into(),
                Complex(8) => context.f32_type().vec_type(2).into(),
                Complex(_) => context.struct_type(&[context.f64_type().into(); 2], false).into(),
                Address | OutI64 | Shared | Group(_) | State(_) => self.pointer(),
            }
        };
        let result = builtin.result.map(|ty| match ty {
            Group(_) => context.struct_type(&[self.pointer(), passed(&I64)], false).into(),
            _ => passed(&ty),
        });
        self.signature(&Vec::from_iter(builtin.parameters.iter().map(passed)), result)
    }

    pub fn signature<'m>(
        &'m self,
        parameters: &[BasicTypeEnum<'m>],
        result: Option<BasicTypeEnum<'m>>,
    ) -> FunctionType<'m> {
        let parameters =
            Vec::from_iter(parameters.iter().map(|&it| BasicMetadataTypeEnum::from(it)));
        match result {
            Some(result) => result.fn_type(&parameters, false),
            None => self.context().void_type().fn_type(&parameters, false),
        }
    }

    pub fn add_variable<'m>(
        &'m self,
        name: &str,
        ty: BasicTypeEnum<'m>,
        space: u16,
    ) -> GlobalValue<'m> {
        self.inner().add_global(ty, Some(space.into()), name)
    }

    pub fn annotate<'m>(&'m self, list: &str, node: MetadataValue<'m>) {
        self.inner().add_global_metadata(list, &node).expect("it is a node");
    }

    /// A flag that no module which is linked in may contradict.
    pub fn require_flag(&self, name: &str, value: u32) {
        let value = self.context().i32_type().const_int(value.into(), false);
        self.inner().add_basic_value_flag(name, FlagBehavior::Error, value);
    }

    /// Makes every definition internal but those to `keep`.
    pub fn internalise(&self, keep: impl Fn(&str) -> bool) {
        for symbol in self.symbols().into_iter().filter(|symbol| !symbol.is_declaration()) {
            if !keep(&name_of(symbol)) && symbol.get_linkage() != Linkage::Private {
                symbol.set_linkage(Linkage::Internal);
                // SAFETY: the symbol is live, and null stands for no group.
                unsafe { comdat::LLVMSetComdat(symbol.as_value_ref(), null_mut()) };
            }
        }
    }

    /// Removes an instruction or a variable that nothing uses. Its handles stay valid, but an
    /// instruction is then in no block and has no operands.
    pub fn erase(&self, value: impl AsValueRef) {
        let raw = value.as_value_ref();
        // SAFETY: the value is live. An instruction may have null operands while it is in no block.
        unsafe {
            assert!(sys::LLVMGetFirstUse(raw).is_null(), "an erased value is still in use");
            if sys::LLVMIsAInstruction(raw).is_null() {
                assert!(!sys::LLVMIsAGlobalVariable(raw).is_null(), "it cannot be erased");
                sys::LLVMSetValueName2(raw, c"".as_ptr(), 0);
                sys::LLVMSetInitializer(raw, null_mut());
                if self.erased.borrow().contains(&raw) {
                    return;
                }
            } else {
                assert!(!sys::LLVMGetInstructionParent(raw).is_null(), "it is erased twice");
                sys::LLVMInstructionRemoveFromParent(raw);
                let operands = 0..sys::LLVMGetNumOperands(raw) as u32;
                operands.for_each(|index| sys::LLVMSetOperand(raw, index, null_mut()));
            }
        }
        self.erased.borrow_mut().push(raw);
    }

    /// The size and the alignment of a type.
    pub fn footprint(&self, ty: BasicTypeEnum<'_>) -> (u64, u64) {
        let (layout, ty) = (self.layout(), ty.as_type_ref());
        // SAFETY: both are live.
        unsafe {
            (
                target::LLVMABISizeOfType(layout, ty),
                target::LLVMABIAlignmentOfType(layout, ty).into(),
            )
        }
    }

    /// The size in bytes of a variable.
    pub fn size_of(&self, variable: GlobalValue<'_>) -> u64 {
        self.footprint(variable.get_value_type().try_into().expect("it is a variable")).0
    }
}
