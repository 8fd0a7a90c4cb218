//! What LLVM's own analyses say about instructions.

use std::collections::HashSet;
use std::ffi::c_void;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, FunctionValue, InstructionOpcode as Opcode};

use crate::{Node, shim};

pub struct Loop<'m> {
    pub latch: BasicBlock<'m>,
    /// The header is first.
    pub blocks: Vec<BasicBlock<'m>>,
}

/// `None` unless each cycle of the function has one way in and one way back.
pub fn loops<'m>(function: FunctionValue<'m>) -> Option<Vec<Loop<'m>>> {
    unsafe extern "C" fn take(
        found: *mut c_void,
        latch: *mut c_void,
        blocks: *const *mut c_void,
        count: usize,
    ) {
        // SAFETY: `found` is the vector below, and the shim gives so many live blocks.
        unsafe {
            let blocks = std::slice::from_raw_parts(blocks, count).iter();
            let blocks = blocks.filter_map(|block| BasicBlock::new(block.cast())).collect();
            let simple = BasicBlock::new(latch.cast()).map(|latch| Loop { latch, blocks });
            (*found.cast::<Vec<Option<Loop<'_>>>>()).push(simple);
        }
    }

    assert!(function.count_basic_blocks() > 0);
    let mut found: Vec<Option<Loop<'m>>> = Vec::new();
    // SAFETY: the function is live and has a body, and `take` gets the vector that it expects.
    let is_reducible = unsafe {
        shim::cufFindLoops(function.as_value_ref().cast(), take, (&raw mut found).cast())
    };
    found.into_iter().collect::<Option<_>>().filter(|_| is_reducible)
}

impl Node<'_> {
    /// Whether it could run where the program would not run it, with no trap and no effect.
    pub fn is_speculatable(self) -> bool {
        // SAFETY: it is a live instruction.
        self.is_instruction() && unsafe { shim::cufIsSpeculatable(self.raw().cast()) }
    }

    pub fn may_touch_memory(self) -> bool {
        // SAFETY: it is a live instruction.
        self.is_instruction() && unsafe { shim::cufMayTouchMemory(self.raw().cast()) }
    }

    pub fn may_write_memory(self) -> bool {
        // SAFETY: it is a live instruction.
        self.is_instruction() && unsafe { shim::cufMayWriteMemory(self.raw().cast()) }
    }

    /// For a call, whether it touches the program's memory only where its operands point.
    pub fn touches_only_operands(self) -> bool {
        // SAFETY: it is a live call.
        self.is(Opcode::Call) && unsafe { shim::cufTouchesOnlyOperands(self.raw().cast()) }
    }

    /// For a load or a store, in bytes. It may be more than the instruction states.
    pub fn known_alignment(self) -> u64 {
        assert!(self.is(Opcode::Load) || self.is(Opcode::Store));
        // SAFETY: it is a live instruction of one of those kinds.
        unsafe { shim::cufKnownAlignment(self.raw().cast()) }
    }

    /// Whether its version for vectors takes this operand only as a scalar.
    pub fn needs_scalar(self, index: usize) -> bool {
        // SAFETY: it is a live instruction.
        self.is_instruction() && unsafe { shim::cufNeedsScalar(self.raw().cast(), index as u32) }
    }

    /// Whether it is a constant that holds the address of a thread-local variable.
    pub fn is_thread_dependent(self) -> bool {
        // SAFETY: the value is live.
        unsafe { shim::cufIsThreadDependent(self.raw().cast()) }
    }

    /// Forgets what may hold only under the conditions that the instruction stood under.
    pub fn drop_promises(self) {
        assert!(self.is_instruction());
        // SAFETY: it is a live instruction.
        unsafe { shim::cufDropPromises(self.raw().cast()) };
    }

    /// Has it give a value for any operands, as where it overflows.
    pub fn drop_flags(self) {
        assert!(self.is_instruction());
        // SAFETY: it is a live instruction.
        unsafe { shim::cufDropFlags(self.raw().cast()) };
    }

    /// Makes every copy of the instruction round alike: LLVM could fuse or reorder only some.
    pub fn fix_rounding(self) {
        // SAFETY: the value is live.
        unsafe { shim::cufFixRounding(self.raw().cast()) }
    }
}

/// For each integer phi of `function`, with one of the blocks that lead to it, the most that it can get from there.
pub fn greatest_incoming<'c>(
    function: FunctionValue<'c>,
    edges: &[(Node<'c>, BasicBlock<'c>)],
) -> Vec<i64> {
    assert!(
        edges.iter().all(|(phi, from)| phi.incoming_blocks().contains(from) && phi.bits() <= 64)
    );
    let (phis, sources): (Vec<*mut c_void>, Vec<*mut c_void>) = edges
        .iter()
        .map(|(phi, from)| (phi.raw().cast::<c_void>(), from.as_mut_ptr().cast::<c_void>()))
        .unzip();
    let mut answers = vec![i64::MAX; edges.len()];
    // SAFETY: all are live and of those kinds, and there is room for each answer.
    unsafe {
        shim::cufFindGreatestIncoming(
            function.as_value_ref().cast(),
            phis.as_ptr(),
            sources.as_ptr(),
            edges.len(),
            answers.as_mut_ptr(),
        );
    }
    answers
}

/// Those of `loads` that read an object of which `writers` can change no part. All are in `function`.
pub fn never_overwritten<'c>(
    function: FunctionValue<'c>,
    loads: &[Node<'c>],
    writers: &[Node<'c>],
) -> HashSet<Node<'c>> {
    assert!(loads.iter().all(|load| load.is(Opcode::Load)));
    assert!(writers.iter().all(|writer| writer.is_instruction()));
    let handles = |nodes: &[Node<'c>]| -> Vec<*mut c_void> {
        nodes.iter().map(|node| node.raw().cast()).collect()
    };
    let mut is_overwritten = vec![true; loads.len()];
    // SAFETY: the instructions are live and of those kinds, and there is an answer for each load.
    unsafe {
        shim::cufFindOverwritten(
            function.as_value_ref().cast(),
            handles(writers).as_ptr(),
            writers.len(),
            handles(loads).as_ptr(),
            loads.len(),
            is_overwritten.as_mut_ptr(),
        );
    }
    let answers = loads.iter().zip(is_overwritten);
    answers.filter_map(|(&load, is_overwritten)| (!is_overwritten).then_some(load)).collect()
}
