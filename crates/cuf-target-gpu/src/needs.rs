//! What an image needs of the runtime: a larger stack or heap, and order among its output.

use cuf_abi::builtins::{BEGIN_PRINT, FRAME_TAKE};
use cuf_device_library::MALLOC;
use cuf_link::Needs;
use cuf_llvm_ir::{Code, callers};

use crate::stacks::unknown_stack;

/// A guess for each thread, where automatic arrays overflow their frame, and for temporaries.
const ARRAY_BYTES: u64 = 16 << 10;
const TEMPORARY_BYTES: u64 = 4 << 10;

/// What is seen only before the code is optimised, which dissolves the calls.
pub(crate) struct Uses {
    automatic_arrays: bool,
    print: bool,
}

impl Uses {
    pub(crate) fn of(code: Code<'_>) -> Self {
        let [automatic_arrays, print] =
            [FRAME_TAKE, BEGIN_PRINT].map(|it| !callers(code, &[it.symbol]).is_empty());
        Self { automatic_arrays, print }
    }

    pub(crate) fn needs(&self, optimised: Code<'_>) -> Needs {
        let heap_bytes = match self.automatic_arrays {
            _ if callers(optimised, &[MALLOC]).is_empty() => 0,
            true => ARRAY_BYTES,
            false => TEMPORARY_BYTES,
        };
        Needs { stack_bytes: unknown_stack(optimised).unwrap_or(0), heap_bytes, prints: self.print }
    }
}
