//! Changes to globals, constants and instructions that need LLVM's C API itself.

use std::collections::HashSet;

use cuf_diagnostics::Rejection;
use inkwell::llvm_sys::prelude::{LLVMTypeRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMLinkage, LLVMTypeKind, core as sys};
use inkwell::values::{AsValueRef, FunctionValue, GlobalValue, InstructionOpcode};

use crate::node::{self, Node, members, variables_in};
use crate::{Code, Cursor, Module, name_of};

fn instructions<'c>(module: Code<'c>, opcodes: &[InstructionOpcode]) -> Vec<Node<'c>> {
    let all = module.definitions().into_iter().flat_map(node::all);
    all.filter(|node| opcodes.iter().any(|&opcode| node.is(opcode))).collect()
}

/// Adds a function that is the same but for its name.
pub fn copy_function(function: FunctionValue<'_>, name: &str) {
    // SAFETY: the function is live, and the name is copied.
    unsafe {
        crate::shim::cufCopyFunction(
            function.as_value_ref().cast(),
            name.as_ptr().cast(),
            name.len(),
        )
    }
}

/// Inlines all that the function calls, but what asks not to be. False, with the work half done, if that
/// would add more than so many instructions, as recursion always would.
pub fn inline_calls(
    module: &mut Module<'_>,
    function: &str,
    most_instructions: usize,
) -> Result<bool, Rejection> {
    module.whole();
    let function = module.function(function)?.as_value_ref();
    // SAFETY: the function is live, and no handle into the module is lent out.
    Ok(unsafe { crate::shim::cufInlineCalls(function.cast(), most_instructions) })
}

/// Defines a variable, with no first value.
pub fn leave_unset(variable: GlobalValue<'_>) {
    let raw = variable.as_value_ref();
    // SAFETY: the variable is live, and the value is of its type.
    unsafe { sys::LLVMSetInitializer(raw, sys::LLVMGetUndef(sys::LLVMGlobalGetValueType(raw))) }
}

/// Replaces a variable by one in another address space, which its users reach through a cast.
/// An empty one gets a byte, since a GPU's assembler refuses it otherwise.
pub fn move_to_address_space<'c>(
    module: Code<'c>,
    variable: GlobalValue<'c>,
    space: u32,
) -> GlobalValue<'c> {
    let (old, name, is_empty) =
        (variable.as_value_ref(), name_of(variable), module.size_of(variable) == 0);
    assert!(!variable.is_declaration());
    // SAFETY: the variable is a live definition in the module.
    let moved = unsafe {
        let byte = sys::LLVMInt8TypeInContext(sys::LLVMGetModuleContext(module.raw()));
        let ty = if is_empty { byte } else { sys::LLVMGlobalGetValueType(old) };
        let new = sys::LLVMAddGlobalInAddressSpace(module.raw(), ty, c"".as_ptr(), space);
        sys::LLVMSetInitializer(
            new,
            if is_empty { sys::LLVMGetUndef(ty) } else { sys::LLVMGetInitializer(old) },
        );
        sys::LLVMSetGlobalConstant(new, sys::LLVMIsGlobalConstant(old));
        sys::LLVMSetAlignment(new, sys::LLVMGetAlignment(old));
        let is_external = sys::LLVMGetLinkage(old) == LLVMLinkage::LLVMExternalLinkage;
        sys::LLVMSetLinkage(
            new,
            if is_external {
                LLVMLinkage::LLVMExternalLinkage
            } else {
                LLVMLinkage::LLVMInternalLinkage
            },
        );
        sys::LLVMReplaceAllUsesWith(old, sys::LLVMConstAddrSpaceCast(new, sys::LLVMTypeOf(old)));
        GlobalValue::new(new)
    };
    module.erase(variable);
    moved.set_name(&name);
    moved
}

/// Replaces an empty variable by one that has a byte, and so an address of its own.
pub fn give_a_byte<'c>(module: Code<'c>, empty: GlobalValue<'c>) {
    let (name, new) = (name_of(empty), module.add_variable("", module.integer_type(8), 0));
    new.set_initializer(&module.integer(8, 0).value());
    new.set_linkage(empty.get_linkage());
    new.set_visibility(empty.get_visibility());
    new.set_alignment(empty.get_alignment());
    Node::of(empty).replace_uses(Node::of(new));
    module.erase(empty);
    new.set_name(&name);
}

/// Moves a variable into the middle of a larger one, which has at least `margin` unused bytes on
/// each side. `margin` is a multiple of `alignment`, and so is the whole.
pub fn surround<'c>(module: Code<'c>, variable: GlobalValue<'c>, margin: u64, alignment: u32) {
    let (old, size) = (variable.as_value_ref(), module.size_of(variable));
    let name = format!("{}.surrounded", name_of(variable));
    assert!(!variable.is_declaration());
    // SAFETY: the variable is a live definition in the module.
    unsafe {
        let context = sys::LLVMGetModuleContext(module.raw());
        let byte = sys::LLVMInt8TypeInContext(context);
        let zeros = |count| sys::LLVMConstNull(sys::LLVMArrayType2(byte, count));
        let after = margin + size.next_multiple_of(alignment.into()) - size;
        let mut parts = [zeros(margin), sys::LLVMGetInitializer(old), zeros(after)];
        let whole = sys::LLVMConstStructInContext(context, parts.as_mut_ptr(), 3, 1);
        let new = sys::LLVMAddGlobal(module.raw(), sys::LLVMTypeOf(whole), c"".as_ptr());
        sys::LLVMSetInitializer(new, whole);
        sys::LLVMSetAlignment(new, alignment);
        sys::LLVMSetThreadLocal(new, sys::LLVMIsThreadLocal(old));
        let mut offset = sys::LLVMConstInt(sys::LLVMInt64TypeInContext(context), margin, 0);
        sys::LLVMReplaceAllUsesWith(old, sys::LLVMConstGEP2(byte, new, &mut offset, 1));
        GlobalValue::new(new).set_name(&name);
    }
    module.erase(variable);
}

/// Makes each stack slot in the address space that the module's data layout asks for.
pub fn move_allocas(module: &Module<'_>) {
    // These name slots by their old type, and only save space.
    let calls = instructions(module, &[InstructionOpcode::Call]);
    for marker in node::LIFETIMES.into_iter().chain(node::STACK_MARKS.into_iter().rev()) {
        let is_unused =
            |call: &&Node<'_>| call.calls_intrinsic(&[marker]) && call.users().is_empty();
        calls.iter().filter(is_unused).for_each(|&call| module.erase(call));
    }
    for old in instructions(module, &[InstructionOpcode::Alloca]) {
        let (slot, cursor) = (old.instruction().expect("it is one"), Cursor::before(old));
        let ty = slot.get_allocated_type().expect("it is an alloca");
        let new =
            cursor.aligned_slots(ty, old.operands()[0], slot.get_alignment().unwrap_or(1).into());
        old.replace_uses(cursor.cast_address(new, old.ty()));
        module.erase(old);
    }
}

/// CUDA's atomics order nothing and reach the whole device. Flang asks for far more than that.
pub fn relax_atomics(module: &Module<'_>, device_scope: &str) {
    let relaxed = LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
    for atomic in
        instructions(module, &[InstructionOpcode::AtomicRMW, InstructionOpcode::AtomicCmpXchg])
    {
        let raw = atomic.as_value_ref();
        // SAFETY: the instruction is live, and each setter is the one for its opcode.
        unsafe {
            let context = sys::LLVMGetModuleContext(module.raw());
            sys::LLVMSetAtomicSyncScopeID(
                raw,
                sys::LLVMGetSyncScopeID(context, device_scope.as_ptr().cast(), device_scope.len()),
            );
            if atomic.is(InstructionOpcode::AtomicRMW) {
                sys::LLVMSetOrdering(raw, relaxed);
            } else {
                sys::LLVMSetCmpXchgSuccessOrdering(raw, relaxed);
            }
        }
    }
}

/// `constant`, with a null wherever it has the address of one of `variables`.
fn without(constant: LLVMValueRef, variables: &HashSet<LLVMValueRef>) -> LLVMValueRef {
    if variables_in(constant).iter().all(|variable| !variables.contains(variable)) {
        return constant;
    }
    // SAFETY: the constant is live, and an aggregate is rebuilt from members of the same types.
    unsafe {
        let ty: LLVMTypeRef = sys::LLVMTypeOf(constant);
        let members = || {
            members(constant)
                .into_iter()
                .map(|member| without(member, variables))
                .collect::<Vec<_>>()
        };
        match sys::LLVMGetTypeKind(ty) {
            LLVMTypeKind::LLVMStructTypeKind => sys::LLVMConstNamedStruct(
                ty,
                members().as_mut_ptr(),
                sys::LLVMCountStructElementTypes(ty),
            ),
            LLVMTypeKind::LLVMArrayTypeKind => sys::LLVMConstArray2(
                sys::LLVMGetElementType(ty),
                members().as_mut_ptr(),
                sys::LLVMGetArrayLength2(ty),
            ),
            _ => sys::LLVMConstNull(ty),
        }
    }
}

/// Nulls each address that closes a cycle among the initialisers of constants. These are the links
/// from a recursive type's components back to the type. Answers a variable that is on a cycle and
/// cannot be cut, since the program could see the difference.
pub fn cut_initialiser_cycles(module: &Module<'_>) -> Result<(), String> {
    let initialiser = |variable| {
        // SAFETY: only live variables are passed.
        Some(unsafe { sys::LLVMGetInitializer(variable) }).filter(|constant| !constant.is_null())
    };
    let (mut on_path, mut seen) = (HashSet::new(), HashSet::new());
    let mut pending: Vec<(LLVMValueRef, bool)> =
        module.variables().into_iter().map(|variable| (variable.as_value_ref(), false)).collect();
    pending.reverse();
    while let Some((variable, is_leaving)) = pending.pop() {
        if is_leaving {
            on_path.remove(&variable);
        } else if let Some(constant) = initialiser(variable).filter(|_| seen.insert(variable)) {
            on_path.insert(variable);
            let cut = without(constant, &on_path);
            // SAFETY: the variable is live, and the new constant has the old one's type.
            unsafe {
                let handle = GlobalValue::new(variable);
                if cut != constant && !cuf_abi::names::is_type_information(&name_of(handle)) {
                    return Err(name_of(handle));
                }
                sys::LLVMSetInitializer(variable, cut);
            }
            pending.push((variable, true));
            pending.extend(variables_in(cut).into_iter().map(|next| (next, false)));
        }
    }
    Ok(())
}

/// Replaces an atomic operation by a load and a store.
pub fn drop_atomicity<'c>(code: Code<'c>, atomic: Node<'c>) {
    assert!(crate::inspect::is_atomic(atomic));
    // SAFETY: it is a live instruction of one of the two kinds.
    unsafe { crate::shim::cufWritePlainly(atomic.raw().cast()) };
    code.erase(atomic);
}

/// Lets the host's variables take more than 2 GiB together.
pub fn put_large_data_far(module: &mut Module<'_>) {
    // SAFETY: the module is live, and no handle into it is lent out.
    unsafe { crate::shim::cufPutLargeDataFar(module.whole().as_mut_ptr().cast()) };
}
