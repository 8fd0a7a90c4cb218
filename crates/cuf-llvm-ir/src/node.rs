//! Untyped handles of values and blocks, for code that treats a function as a graph.

use std::collections::HashSet;
use std::marker::PhantomData;

use cuf_abi::builtins::{self, Builtin};
use inkwell::IntPredicate;
use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMUseRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMTypeKind, core as sys, target};
use inkwell::types::BasicTypeEnum;
use inkwell::values::{
    AsValueRef, BasicValueEnum, CallSiteValue, FunctionValue, GlobalValue, InstructionOpcode,
    InstructionValue, MetadataValue, PhiValue,
};

use crate::Code;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node<'c>(LLVMValueRef, PhantomData<&'c ()>);

// SAFETY: it is a live value.
unsafe impl AsValueRef for Node<'_> {
    fn as_value_ref(&self) -> LLVMValueRef {
        self.0
    }
}

/// The intrinsics that say when a stack slot is in use.
pub const LIFETIMES: [&str; 2] = ["llvm.lifetime.start", "llvm.lifetime.end"];

/// Those that save the stack pointer, and restore it.
pub const STACK_MARKS: [&str; 2] = ["llvm.stacksave", "llvm.stackrestore"];

/// Defines methods that each make one call on a live handle.
macro_rules! tests {
    ($($name:ident = $function:ident;)*) => {$(
        pub fn $name(self) -> bool {
            // SAFETY: the value is live.
            unsafe { !sys::$function(self.0).is_null() }
        }
    )*};
}

impl<'c> Node<'c> {
    pub fn of(value: impl AsValueRef + 'c) -> Self {
        Self(value.as_value_ref(), PhantomData)
    }

    pub(crate) fn new(raw: LLVMValueRef) -> Self {
        Self(raw, PhantomData)
    }

    pub(crate) fn raw(self) -> LLVMValueRef {
        self.0
    }

    tests! {
        is_variable = LLVMIsAGlobalVariable;
        is_constant = LLVMIsAConstant;
        is_constant_expression = LLVMIsAConstantExpr;
        is_binary = LLVMIsABinaryOperator;
        is_cast = LLVMIsACastInst;
    }

    /// Whether it is an instruction in a block. One that was erased is not.
    pub fn is_instruction(self) -> bool {
        // SAFETY: the value is live, and is asked for its block only if it is an instruction.
        unsafe {
            !sys::LLVMIsAInstruction(self.0).is_null()
                && !sys::LLVMGetInstructionParent(self.0).is_null()
        }
    }

    /// An operand that is so has no [`Self::ty`].
    pub fn is_metadata(self) -> bool {
        // SAFETY: the value is live.
        unsafe {
            sys::LLVMGetTypeKind(sys::LLVMTypeOf(self.0)) == LLVMTypeKind::LLVMMetadataTypeKind
        }
    }

    pub fn ty(self) -> BasicTypeEnum<'c> {
        self.value().get_type()
    }

    pub fn instruction(self) -> Option<InstructionValue<'c>> {
        // SAFETY: it is a live instruction.
        self.is_instruction().then(|| unsafe { InstructionValue::new(self.0) })
    }

    pub fn opcode(self) -> Option<InstructionOpcode> {
        self.instruction().map(InstructionValue::get_opcode)
    }

    pub fn is(self, opcode: InstructionOpcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn block(self) -> Option<BasicBlock<'c>> {
        self.instruction()?.get_parent()
    }

    /// Panics if it is a block, or an instruction with no result.
    pub fn value(self) -> BasicValueEnum<'c> {
        // SAFETY: the value is live, and inkwell checks its type.
        unsafe { BasicValueEnum::new(self.0) }
    }

    pub fn as_integer(self) -> Option<i64> {
        // SAFETY: the value is live, and is asked for a number only if it is one that fits.
        unsafe {
            let fits = !sys::LLVMIsAConstantInt(self.0).is_null()
                && sys::LLVMGetTypeKind(sys::LLVMTypeOf(self.0))
                    == LLVMTypeKind::LLVMIntegerTypeKind
                && sys::LLVMGetIntTypeWidth(sys::LLVMTypeOf(self.0)) <= 64;
            fits.then(|| sys::LLVMConstIntGetSExtValue(self.0))
        }
    }

    /// None unless it is an instruction or a constant expression.
    pub fn operands(self) -> Vec<Self> {
        let has_operands = self.is_instruction() || self.is_constant_expression();
        // SAFETY: the value is live, and its operands are counted first.
        unsafe {
            let count = if has_operands { sys::LLVMGetNumOperands(self.0) as u32 } else { 0 };
            (0..count).map(|index| Self::new(sys::LLVMGetOperand(self.0, index))).collect()
        }
    }

    pub fn set_operand(self, index: usize, value: Self) {
        assert!(index < self.operands().len());
        // SAFETY: both are live, and the operand exists.
        unsafe { sys::LLVMSetOperand(self.0, index as u32, value.0) };
    }

    pub fn users(self) -> Vec<Self> {
        let present = |used: LLVMUseRef| Some(used).filter(|used| !used.is_null());
        // SAFETY: the value is live, and nothing changes while its uses are listed.
        unsafe {
            let first = present(sys::LLVMGetFirstUse(self.0));
            let uses = std::iter::successors(first, |&used| present(sys::LLVMGetNextUse(used)));
            uses.map(|used| Self::new(sys::LLVMGetUser(used))).collect()
        }
    }

    /// For a phi, the block that each operand comes from.
    pub fn incoming_blocks(self) -> Vec<BasicBlock<'c>> {
        let count = if self.is(InstructionOpcode::Phi) { self.operands().len() as u32 } else { 0 };
        // SAFETY: it is a live phi with so many operands.
        (0..count)
            .filter_map(|index| unsafe {
                BasicBlock::new(sys::LLVMGetIncomingBlock(self.0, index))
            })
            .collect()
    }

    pub fn add_incoming(self, value: Self, block: BasicBlock<'c>) {
        let phi =
            PhiValue::try_from(self.instruction().expect("it is a phi")).expect("it is a phi");
        phi.add_incoming(&[(&value.value(), block)]);
    }

    /// `None` unless it calls a function by its name.
    pub fn callee(self) -> Option<FunctionValue<'c>> {
        let called = self.operands().pop().filter(|_| self.is(InstructionOpcode::Call))?;
        // SAFETY: the value is live, and the answer is null unless it is a function.
        unsafe { FunctionValue::new(sys::LLVMIsAFunction(called.0)) }
    }

    /// Has the call inlined, whatever its callee asks for.
    pub fn ask_to_inline(self) {
        self.mark_call("alwaysinline");
    }

    pub fn ask_not_to_inline(self) {
        self.mark_call("noinline");
    }

    fn mark_call(self, attribute: &str) {
        let call = CallSiteValue::try_from(self.instruction().expect("it is a call"));
        let (call, context) = (call.expect("it is a call"), self.block().expect("it is placed"));
        call.add_attribute(
            AttributeLoc::Function,
            crate::attribute(context.get_context(), attribute, 0),
        );
    }

    /// The row of the builtin that it calls.
    pub fn builtin(self) -> Option<&'static Builtin> {
        builtins::find(self.callee()?.get_name().to_str().ok()?)
    }

    /// Whether it calls one of these intrinsics, of any types.
    pub fn calls_intrinsic(self, names: &[&str]) -> bool {
        let id = self.callee().map_or(0, FunctionValue::get_intrinsic_id);
        // SAFETY: the name is only read.
        let id_of =
            |name: &str| unsafe { sys::LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        id != 0 && names.iter().any(|name| id_of(name) == id)
    }

    pub fn set_metadata(self, kind: &str, node: MetadataValue<'c>) {
        let (instruction, block) =
            self.instruction().zip(self.block()).expect("it is an instruction");
        instruction
            .set_metadata(node, block.get_context().get_kind_id(kind))
            .expect("it is a node");
    }

    pub fn is_volatile(self) -> bool {
        self.instruction().is_some_and(|it| it.get_volatile().unwrap_or(false))
    }

    /// Of a load, a store or a stack slot.
    pub fn set_alignment(self, bytes: u64) {
        let instruction = self.instruction().expect("it is an instruction");
        instruction.set_alignment(bytes as u32).expect("it can have that one");
    }

    /// Of a load or a store.
    pub fn drop_volatile(self) {
        assert!(self.is(InstructionOpcode::Load) || self.is(InstructionOpcode::Store));
        // SAFETY: it is a live instruction of a kind that has the flag.
        unsafe { sys::LLVMSetVolatile(self.0, 0) };
    }

    /// Whether it is atomic, volatile or a fence, and so may be how threads signal to one another.
    pub fn is_signal(self) -> bool {
        use InstructionOpcode::{AtomicCmpXchg, AtomicRMW, Fence, Load, Store};
        match self.opcode() {
            Some(AtomicCmpXchg | AtomicRMW | Fence) => true,
            // SAFETY: it is a live load or store.
            Some(Load | Store) => unsafe {
                sys::LLVMGetVolatile(self.0) != 0
                    || sys::LLVMGetOrdering(self.0)
                        != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
            },
            _ => false,
        }
    }

    /// For a `zext`, whether a negative operand is undefined.
    pub fn extends_no_sign(self) -> bool {
        // SAFETY: it is a live instruction of the kind that has the flag.
        self.is(InstructionOpcode::ZExt) && unsafe { sys::LLVMGetNNeg(self.0) != 0 }
    }

    /// Whether it is a sum or a difference that does not overflow with a sign, or an `or` that is such a sum.
    pub fn adds_exactly(self) -> bool {
        // SAFETY: it is a live instruction of a kind that has the flag.
        unsafe {
            match self.opcode() {
                Some(InstructionOpcode::Add | InstructionOpcode::Sub) => {
                    sys::LLVMGetNSW(self.0) != 0
                }
                Some(InstructionOpcode::Or) => sys::LLVMGetIsDisjoint(self.0) != 0,
                _ => false,
            }
        }
    }

    /// For an `add`, whether a carry out of the top bit is undefined.
    pub fn never_carries(self) -> bool {
        // SAFETY: it is a live instruction of a kind that has the flag.
        self.is(InstructionOpcode::Add) && unsafe { sys::LLVMGetNUW(self.0) != 0 }
    }

    /// `None` unless it is a comparison that is undefined for operands of different signs.
    pub fn same_sign_predicate(self) -> Option<IntPredicate> {
        let predicate = self.instruction()?.get_icmp_predicate()?;
        // SAFETY: it is a live instruction of the kind that has the flag.
        (unsafe { sys::LLVMGetICmpSameSign(self.0) } != 0).then_some(predicate)
    }

    /// `None` unless it is a variable that has one.
    pub fn variable_name(self) -> Option<String> {
        // SAFETY: it is a live variable.
        let variable = self.is_variable().then(|| unsafe { GlobalValue::new(self.0) })?;
        Some(crate::name_of(variable)).filter(|name| !name.is_empty())
    }

    pub fn is_thread_local(self) -> bool {
        // SAFETY: it is a live variable.
        self.is_variable() && unsafe { sys::LLVMIsThreadLocal(self.0) != 0 }
    }

    /// The width of an integer.
    pub fn bits(self) -> u32 {
        self.value().into_int_value().get_type().get_bit_width()
    }

    /// For a `getelementptr`, the bytes by which each index moves it; zero for a field's number.
    pub fn index_scales(self, module: Code<'c>) -> Vec<u64> {
        assert!(self.is(InstructionOpcode::GetElementPtr));
        // SAFETY: the instruction is live and valid, so each index selects within the type so far.
        unsafe {
            let layout = module.layout();
            let mut ty = sys::LLVMGetGEPSourceElementType(self.0);
            let mut scales = vec![target::LLVMABISizeOfType(layout, ty)];
            for index in self.operands().into_iter().skip(2) {
                let is_field = sys::LLVMGetTypeKind(ty) == LLVMTypeKind::LLVMStructTypeKind;
                ty = match is_field {
                    true => {
                        sys::LLVMStructGetTypeAtIndex(ty, index.as_integer().unwrap_or(0) as u32)
                    }
                    false => sys::LLVMGetElementType(ty),
                };
                scales.push(if is_field { 0 } else { target::LLVMABISizeOfType(layout, ty) });
            }
            scales
        }
    }

    /// The address from which this one is an offset.
    pub fn base_address(self) -> Self {
        let is_offset = self.is(InstructionOpcode::GetElementPtr) || self.is_constant_expression();
        if is_offset { self.operands()[0].base_address() } else { self }
    }

    /// Whether it is a constant distance from [`Self::base_address`].
    pub fn has_fixed_offset(self) -> bool {
        match &self.operands()[..] {
            [base, indices @ ..] if self.is(InstructionOpcode::GetElementPtr) => {
                base.has_fixed_offset() && indices.iter().all(|it| it.is_constant())
            }
            _ => true,
        }
    }

    /// The variables whose addresses this is an offset from or, as a constant, holds.
    pub fn variables(self) -> Vec<Self> {
        match self.opcode() {
            Some(InstructionOpcode::GetElementPtr) => self.operands()[0].variables(),
            _ if self.is_constant() => variables_in(self.0).into_iter().map(Self::new).collect(),
            _ => Vec::new(),
        }
    }

    pub fn replace_uses(self, new: Self) {
        assert!(self != new && self.ty() == new.ty());
        // SAFETY: both are live.
        unsafe { sys::LLVMReplaceAllUsesWith(self.0, new.0) };
    }
}

pub(crate) fn members(constant: LLVMValueRef) -> Vec<LLVMValueRef> {
    // SAFETY: the constant is live, and its operands are counted first.
    unsafe {
        let indices = 0..sys::LLVMGetNumOperands(constant) as u32;
        indices.map(|index| sys::LLVMGetOperand(constant, index)).collect()
    }
}

/// The variables whose addresses are in a constant.
pub(crate) fn variables_in(constant: LLVMValueRef) -> Vec<LLVMValueRef> {
    let (mut pending, mut found) = (vec![constant], Vec::new());
    while let Some(value) = pending.pop() {
        // SAFETY: the value is live.
        let is_symbol = unsafe { !sys::LLVMIsAGlobalValue(value).is_null() };
        if Node::new(value).is_variable() {
            found.push(value);
        } else if !is_symbol {
            pending.extend(members(value));
        }
    }
    found
}

pub fn parameters<'c>(function: FunctionValue<'c>) -> Vec<Node<'c>> {
    function.get_param_iter().map(Node::of).collect()
}

/// Every instruction of a function.
pub fn all<'c>(function: FunctionValue<'c>) -> Vec<Node<'c>> {
    function.get_basic_blocks().into_iter().flat_map(nodes).collect()
}

pub fn nodes<'c>(block: BasicBlock<'c>) -> Vec<Node<'c>> {
    block.get_instructions().map(Node::of).collect()
}

pub fn terminator(block: BasicBlock<'_>) -> Node<'_> {
    Node::of(block.get_terminator().expect("a block ends with a terminator"))
}

pub fn successors(block: BasicBlock<'_>) -> Vec<BasicBlock<'_>> {
    let last = terminator(block).0;
    // SAFETY: it is a live terminator, and its successors are counted first.
    unsafe {
        (0..sys::LLVMGetNumSuccessors(last))
            .filter_map(|index| BasicBlock::new(sys::LLVMGetSuccessor(last, index)))
            .collect()
    }
}

/// `position` is as in [`successors`].
pub fn set_successor<'c>(terminator: Node<'c>, position: usize, block: BasicBlock<'c>) {
    assert!(position < terminator.block().map_or(0, |it| successors(it).len()));
    // SAFETY: it is a live terminator that has so many.
    unsafe { sys::LLVMSetSuccessor(terminator.0, position as u32, block.as_mut_ptr()) }
}

/// Sends every branch to `old` to `new` instead. Phis are left as they are.
pub fn redirect_branches<'c>(old: BasicBlock<'c>, new: BasicBlock<'c>) {
    let as_node = |block: LLVMBasicBlockRef| {
        // SAFETY: the block is live.
        Node::new(unsafe { sys::LLVMBasicBlockAsValue(block) })
    };
    let (old, new) = (as_node(old.as_mut_ptr()), as_node(new.as_mut_ptr()));
    for branch in old.users() {
        let targets = branch.operands().into_iter().enumerate();
        targets
            .filter(|&(_, target)| target == old)
            .for_each(|(index, _)| branch.set_operand(index, new));
    }
}

/// These values, and every instruction that depends on one through its operands.
pub fn computed_from<'c>(sources: impl IntoIterator<Item = Node<'c>>) -> HashSet<Node<'c>> {
    let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(sources));
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            pending.extend(value.users());
        }
    }
    found
}
