//! Bindings to the shim. LLVM's handles are untyped here.

use std::ffi::{c_char, c_void};

// It links LLVM.
use cuf_sys as _;

/// Gets the caller's data, a loop's latch or null, and its blocks with their number, the header first.
pub type TakeLoop = unsafe extern "C" fn(*mut c_void, *mut c_void, *const *mut c_void, usize);

unsafe extern "C" {
    pub fn cufInitializeHostTarget();
    /// For the whole process; null restores the default. False if LLVM has no such option or value.
    pub fn cufSetLlvmOption(name: *const c_char, value: *const c_char) -> bool;
    pub fn cufPutLargeDataFar(module: *mut c_void);
    pub fn cufUseInitArray(machine: *mut c_void);

    pub fn cufHasFeatures(machine: *mut c_void, function: *mut c_void, list: *const c_char)
    -> bool;

    pub fn cufSplat(builder: *mut c_void, value: *mut c_void, lanes: u32) -> *mut c_void;
    pub fn cufNeedsScalar(instruction: *mut c_void, index: u32) -> bool;
    pub fn cufWiden(
        builder: *mut c_void,
        scalar: *mut c_void,
        operands: *const *mut c_void,
        count: usize,
        lanes: u32,
    ) -> *mut c_void;
    pub fn cufGather(
        builder: *mut c_void,
        ty: *mut c_void,
        addresses: *mut c_void,
        mask: *mut c_void,
    ) -> *mut c_void;
    pub fn cufScatter(
        builder: *mut c_void,
        values: *mut c_void,
        addresses: *mut c_void,
        mask: *mut c_void,
    );

    pub fn cufKeepOnlyLines(module: *mut c_void, as_directives: bool);
    pub fn cufShareLines(call: *mut c_void);

    /// False if a cycle can be entered in two places.
    pub fn cufFindLoops(function: *mut c_void, take: TakeLoop, data: *mut c_void) -> bool;
    pub fn cufDistinctNode(
        context: *mut c_void,
        members: *const *mut c_void,
        count: usize,
        is_loop: bool,
    ) -> *mut c_void;
    /// Whether it could run where the program would not run it, with no trap and no effect.
    pub fn cufIsSpeculatable(instruction: *mut c_void) -> bool;
    pub fn cufCopyPiece(whole: *mut c_void, roots: *const *mut c_void, count: usize)
    -> *mut c_void;
    pub fn cufCopyFunction(function: *mut c_void, name: *const c_char, length: usize);
    pub fn cufInlineCalls(function: *mut c_void, most_instructions: usize) -> bool;
    pub fn cufDeleteBody(function: *mut c_void);
    pub fn cufIsAddressTaken(function: *mut c_void) -> bool;
    pub fn cufWritePlainly(atomic: *mut c_void);
    pub fn cufKnownAlignment(access: *mut c_void) -> u64;
    pub fn cufMayTouchMemory(instruction: *mut c_void) -> bool;
    pub fn cufMayWriteMemory(instruction: *mut c_void) -> bool;
    /// Removes the attributes and the metadata that may hold only where it stood.
    pub fn cufDropPromises(instruction: *mut c_void);
    pub fn cufFixRounding(value: *mut c_void);
    pub fn cufDropFlags(instruction: *mut c_void);
    /// Whether the program's memory is touched only where the call's operands point.
    pub fn cufTouchesOnlyOperands(call: *mut c_void) -> bool;
    /// Whether it is a constant that holds the address of a thread-local variable.
    pub fn cufIsThreadDependent(value: *mut c_void) -> bool;
    /// Answers the greatest value that each phi, of at most 64 bits, gets from its block.
    pub fn cufFindGreatestIncoming(
        function: *mut c_void,
        phis: *const *mut c_void,
        sources: *const *mut c_void,
        count: usize,
        answers: *mut i64,
    );
    /// Answers, for each load, whether a writer may change any part of the object that it reads.
    /// All the instructions are in `function`.
    pub fn cufFindOverwritten(
        function: *mut c_void,
        writers: *const *mut c_void,
        writer_count: usize,
        loads: *const *mut c_void,
        load_count: usize,
        answers: *mut bool,
    );
}
