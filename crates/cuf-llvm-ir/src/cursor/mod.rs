//! Builds instructions from [`Node`]s.

mod calls;
mod control;
mod vectors;

use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::context::ContextRef;
use inkwell::{AtomicOrdering, IntPredicate};

use inkwell::llvm_sys::{LLVMOpcode, core as sys};
use inkwell::types::{AsTypeRef, BasicTypeEnum};
use inkwell::values::{
    AggregateValueEnum, AsValueRef, BasicValueEnum, FunctionValue, InstructionOpcode,
};

pub use self::vectors::vector_type;
use crate::{Code, Node};

pub struct Cursor<'c> {
    builder: Builder<'c>,
    pub context: ContextRef<'c>,
}

const PLACED: &str = "a cursor has a place";

impl<'c> Cursor<'c> {
    pub fn at_end(block: BasicBlock<'c>) -> Self {
        let context = block.get_context();
        let builder = context.create_builder();
        builder.position_at_end(block);
        Self { builder, context }
    }

    /// What is built gets the source line of `node`.
    pub fn on_line_of(node: Node<'c>) -> Self {
        let cursor = Self::at_end(node.block().expect("it is an instruction"));
        cursor.builder.position_before(&node.instruction().expect("it has a block"));
        cursor
    }

    /// What is built has no source line.
    pub fn before(node: Node<'c>) -> Self {
        let cursor = Self::on_line_of(node);
        cursor.builder.unset_current_debug_location();
        cursor
    }

    /// Before all that is in the function so far.
    pub fn entering(function: FunctionValue<'c>) -> Self {
        Self::at_start(function.get_first_basic_block().expect("the function has a body"))
    }

    /// After the block's phis.
    pub fn at_start(block: BasicBlock<'c>) -> Self {
        let first =
            block.get_instructions().map(Node::of).find(|node| !node.is(InstructionOpcode::Phi));
        Self::before(first.expect("a block ends with a terminator"))
    }

    /// After an instruction, and after any phis that follow it.
    pub fn after(node: Node<'c>) -> Self {
        let following =
            std::iter::successors(node.instruction(), |it| it.get_next_instruction()).skip(1);
        let next = following.map(Node::of).find(|next| !next.is(InstructionOpcode::Phi));
        Self::before(next.expect("a terminator follows"))
    }

    pub fn integer(&self, ty: BasicTypeEnum<'c>, value: u64) -> Node<'c> {
        Node::of(ty.into_int_type().const_int(value, false))
    }

    pub fn alloca(&self, ty: BasicTypeEnum<'c>) -> Node<'c> {
        Node::of(self.builder.build_alloca(ty, "").expect(PLACED))
    }

    pub fn aligned_slot(&self, ty: BasicTypeEnum<'c>, alignment: u64) -> Node<'c> {
        self.aligned_slots(ty, self.integer(self.context.i32_type().into(), 1), alignment)
    }

    pub fn aligned_slots(
        &self,
        ty: BasicTypeEnum<'c>,
        count: Node<'c>,
        alignment: u64,
    ) -> Node<'c> {
        let slots = self.builder.build_array_alloca(ty, count.value().into_int_value(), "");
        let slots = Node::of(slots.expect(PLACED));
        slots.set_alignment(alignment);
        slots
    }

    /// To a pointer of another address space, or of the same.
    pub fn cast_address(&self, address: Node<'c>, to: BasicTypeEnum<'c>) -> Node<'c> {
        let (address, to) = (address.value().into_pointer_value(), to.into_pointer_type());
        Node::of(self.builder.build_pointer_cast(address, to, "").expect(PLACED))
    }

    pub fn copy_bytes(&self, to: Node<'c>, from: Node<'c>, bytes: u64) {
        let [to, from] = [to, from].map(|it| it.value().into_pointer_value());
        let bytes = self.wide(bytes as i64).value().into_int_value();
        self.builder.build_memcpy(to, 1, from, 1, bytes).expect(PLACED);
    }

    /// `scope` is as the target names it; the empty one is the whole system.
    pub fn fence(&self, ordering: AtomicOrdering, scope: &str) {
        // SAFETY: the builder is placed, and the name is copied.
        unsafe {
            let scope =
                sys::LLVMGetSyncScopeID(self.context.raw(), scope.as_ptr().cast(), scope.len());
            sys::LLVMBuildFenceSyncScope(
                self.builder.as_mut_ptr(),
                ordering.into(),
                scope,
                c"".as_ptr(),
            );
        }
    }

    /// A member of a record or of an array. That of a constant is a constant.
    pub fn member(&self, whole: Node<'c>, index: u32) -> Node<'c> {
        Node::of(
            self.builder
                .build_extract_value(aggregate(whole), index, "")
                .expect("it has that member"),
        )
    }

    pub fn with_member(&self, whole: Node<'c>, index: u32, member: Node<'c>) -> Node<'c> {
        let changed = self.builder.build_insert_value(aggregate(whole), member.value(), index, "");
        Node::of(changed.expect("it has that member"))
    }

    pub fn load(&self, ty: BasicTypeEnum<'c>, address: Node<'c>) -> Node<'c> {
        Node::of(
            self.builder.build_load(ty, address.value().into_pointer_value(), "").expect(PLACED),
        )
    }

    pub fn store(&self, value: Node<'c>, address: Node<'c>) -> Node<'c> {
        Node::of(
            self.builder
                .build_store(address.value().into_pointer_value(), value.value())
                .expect(PLACED),
        )
    }

    /// The address of an element of the array that starts `offset` bytes after `base`.
    pub fn element(
        &self,
        base: Node<'c>,
        offset: u64,
        ty: BasicTypeEnum<'c>,
        index: Node<'c>,
    ) -> Node<'c> {
        let (base, index) = (
            self.offset(base, offset).value().into_pointer_value(),
            index.value().into_int_value(),
        );
        // SAFETY: one index is valid for any type.
        Node::of(unsafe { self.builder.build_in_bounds_gep(ty, base, &[index], "") }.expect(PLACED))
    }

    pub fn offset(&self, base: Node<'c>, bytes: u64) -> Node<'c> {
        let (byte, bytes) =
            (self.context.i8_type(), self.context.i64_type().const_int(bytes, false));
        // SAFETY: one index is valid for any type.
        Node::of(
            unsafe {
                self.builder.build_in_bounds_gep(
                    byte,
                    base.value().into_pointer_value(),
                    &[bytes],
                    "",
                )
            }
            .expect(PLACED),
        )
    }

    /// So many bytes further, which may be outside the object. A vector of distances gives one of addresses.
    pub fn displace(&self, base: Node<'c>, bytes: Node<'c>) -> Node<'c> {
        assert!(base.ty().is_pointer_type());
        let (builder, byte) = (self.builder.as_mut_ptr(), self.context.i8_type().as_type_ref());
        // SAFETY: all are live, and one index is valid for any type.
        Node::new(unsafe {
            sys::LLVMBuildGEP2(builder, byte, base.raw(), &mut bytes.raw(), 1, c"".as_ptr())
        })
    }

    /// Instructions for a thread-local variable, or for a constant offset from one.
    pub fn thread_local_address(&self, module: Code<'c>, address: Node<'c>) -> Option<Node<'c>> {
        if address.is_thread_local() {
            return Some(self.intrinsic(module, "llvm.threadlocal.address", &[address]));
        }
        let (raw, operands) = (address.value().as_value_ref(), address.operands());
        // SAFETY: it is a live constant expression; a `getelementptr` keeps its type and its indices.
        unsafe {
            let base = (sys::LLVMGetConstOpcode(raw) == LLVMOpcode::LLVMGetElementPtr)
                .then(|| self.thread_local_address(module, operands[0]))??;
            let mut indices: Vec<_> =
                operands[1..].iter().map(|index| index.value().as_value_ref()).collect();
            let (ty, base) = (sys::LLVMGetGEPSourceElementType(raw), base.value().as_value_ref());
            let offset = sys::LLVMBuildGEP2(
                self.builder.as_mut_ptr(),
                ty,
                base,
                indices.as_mut_ptr(),
                indices.len() as u32,
                c"".as_ptr(),
            );
            Some(Node::of(BasicValueEnum::new(offset)))
        }
    }

    pub fn binary(&self, opcode: InstructionOpcode, left: Node<'c>, right: Node<'c>) -> Node<'c> {
        Node::of(self.builder.build_binop(opcode, left.value(), right.value(), "").expect(PLACED))
    }

    /// A sum or a product that overflows neither with a sign nor without.
    pub fn exact(&self, opcode: InstructionOpcode, left: Node<'c>, right: Node<'c>) -> Node<'c> {
        assert!(matches!(opcode, InstructionOpcode::Add | InstructionOpcode::Mul));
        never_wrapping(self.binary(opcode, left, right))
    }

    /// To an integer of another width, which holds it. It is not negative.
    pub fn resize(&self, value: Node<'c>, to: BasicTypeEnum<'c>) -> Node<'c> {
        let resized = self.reinterpret(value, to);
        if resized != value && resized.is(InstructionOpcode::ZExt) {
            // SAFETY: it is a live instruction of the kind that has the flag.
            unsafe { sys::LLVMSetNNeg(resized.raw(), 1) };
        }
        if resized != value && resized.is(InstructionOpcode::Trunc) {
            never_wrapping(resized)
        } else {
            resized
        }
    }

    pub fn compare(&self, predicate: IntPredicate, left: Node<'c>, right: Node<'c>) -> Node<'c> {
        let ty = match left.ty() {
            BasicTypeEnum::VectorType(vector) => vector.get_element_type(),
            scalar => scalar,
        };
        assert!(left.ty() == right.ty() && (ty.is_int_type() || ty.is_pointer_type()));
        let (builder, name) = (self.builder.as_mut_ptr(), c"".as_ptr());
        // SAFETY: both are live, and of one type that can be compared.
        Node::new(unsafe {
            sys::LLVMBuildICmp(builder, predicate.into(), left.raw(), right.raw(), name)
        })
    }

    pub fn select(&self, condition: Node<'c>, taken: Node<'c>, otherwise: Node<'c>) -> Node<'c> {
        let condition = condition.value().into_int_value();
        Node::of(
            self.builder
                .build_select(condition, taken.value(), otherwise.value(), "")
                .expect(PLACED),
        )
    }

    /// `left` if it stands in this relation to `right`, or else `right`.
    pub fn extreme(&self, predicate: IntPredicate, left: Node<'c>, right: Node<'c>) -> Node<'c> {
        self.select(self.compare(predicate, left, right), left, right)
    }

    /// To an `i64`.
    pub fn sign_extend(&self, value: Node<'c>) -> Node<'c> {
        let (value, wide) = (value.value().into_int_value(), self.context.i64_type());
        Node::of(self.builder.build_int_s_extend_or_bit_cast(value, wide, "").expect(PLACED))
    }

    pub fn wide(&self, value: i64) -> Node<'c> {
        self.integer(self.context.i64_type().into(), value as u64)
    }

    /// Between an integer and a scalar that is no wider, keeping the bits; or from a vector of addresses to one of integers.
    pub fn reinterpret(&self, value: Node<'c>, to: BasicTypeEnum<'c>) -> Node<'c> {
        let (builder, raw, ty) =
            (self.builder.as_mut_ptr(), value.value().as_value_ref(), to.as_type_ref());
        let opcode = match (value.value().get_type(), to) {
            (BasicTypeEnum::PointerType(_), _) => LLVMOpcode::LLVMPtrToInt,
            (BasicTypeEnum::VectorType(from), _) if from.get_element_type().is_pointer_type() => {
                LLVMOpcode::LLVMPtrToInt
            }
            (_, BasicTypeEnum::PointerType(_)) => LLVMOpcode::LLVMIntToPtr,
            (BasicTypeEnum::IntType(from), BasicTypeEnum::IntType(to)) => {
                if from.get_bit_width() < to.get_bit_width() {
                    LLVMOpcode::LLVMZExt
                } else {
                    LLVMOpcode::LLVMTrunc
                }
            }
            _ => LLVMOpcode::LLVMBitCast,
        };
        // SAFETY: all are live, and LLVM makes no cast between equal types.
        Node::of(unsafe {
            BasicValueEnum::new(sys::LLVMBuildCast(builder, opcode, raw, ty, c"".as_ptr()))
        })
    }

    /// What may stand for any value of the type, and must not be used.
    pub fn poison(&self, ty: BasicTypeEnum<'c>) -> Node<'c> {
        // SAFETY: the type is live.
        Node::new(unsafe { sys::LLVMGetPoison(ty.as_type_ref()) })
    }

    /// Some value in place of one that may be poison.
    pub fn freeze(&self, value: Node<'c>) -> Node<'c> {
        // SAFETY: both are live.
        Node::of(unsafe {
            BasicValueEnum::new(sys::LLVMBuildFreeze(
                self.builder.as_mut_ptr(),
                value.value().as_value_ref(),
                c"".as_ptr(),
            ))
        })
    }

    pub fn copy(&self, node: Node<'c>) -> Node<'c> {
        let copy = node.instruction().expect("it is an instruction").explicit_clone();
        self.builder.insert_instruction(&copy, None);
        Node::of(copy)
    }

    /// Moves an instruction here.
    #[expect(clippy::disallowed_methods, reason = "it is put back at once")]
    pub fn adopt(&self, node: Node<'c>) {
        let instruction = node.instruction().expect("it is an instruction");
        instruction.remove_from_basic_block();
        self.builder.insert_instruction(&instruction, None);
    }
}

/// `result` is of an addition, a multiplication or a truncation, which may have been folded.
fn never_wrapping(result: Node<'_>) -> Node<'_> {
    if result.is_instruction() {
        // SAFETY: it is a live instruction of a kind that has the flags.
        unsafe {
            sys::LLVMSetNSW(result.raw(), 1);
            sys::LLVMSetNUW(result.raw(), 1);
        }
    }
    result
}

fn aggregate(whole: Node<'_>) -> AggregateValueEnum<'_> {
    match whole.value() {
        BasicValueEnum::StructValue(record) => record.into(),
        other => other.into_array_value().into(),
    }
}
