//! What a target makes, and the host code that must come with it.

use cuf_abi::cpu::PROVIDE_FUNCTION;
use cuf_abi::runtime::{EARLY_PRIORITY, EXPECT_OUTPUT, NEED_PER_THREAD};
use cuf_diagnostics::Rejection;
use cuf_llvm_ir::{Cursor, Module, Node};

/// What the vendor's runtime is given.
pub struct Image {
    pub bytes: Vec<u8>,
    /// The host functions that it calls.
    pub imports: Vec<String>,
    pub needs: Needs,
}

/// What a GPU's image needs of the runtime.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Needs {
    /// For each thread, of the two limits that CUDA leaves to the program. Zero stands for CUDA's default.
    pub stack_bytes: u64,
    pub heap_bytes: u64,
    pub prints: bool,
}

impl Needs {
    pub fn or(self, other: Self) -> Self {
        Self {
            stack_bytes: self.stack_bytes.max(other.stack_bytes),
            heap_bytes: self.heap_bytes.max(other.heap_bytes),
            prints: self.prints || other.prints,
        }
    }
}

impl Image {
    /// Has the host code that registers this image first offer its imports, and announce its needs.
    pub fn add_support(&self, host: &mut Module<'_>) -> Result<(), Rejection> {
        if self.imports.is_empty() && self.needs == Needs::default() {
            return Ok(());
        }
        host.extend(|code| {
            let cursor = Cursor::defining(code.constructor("prepare_device", EARLY_PRIORITY));
            for name in &self.imports {
                let provide = code.declare(PROVIDE_FUNCTION, &[code.pointer(); 2], None);
                cursor
                    .call(provide, &[code.c_string(name), Node::of(code.declare(name, &[], None))]);
            }
            let Needs { stack_bytes, heap_bytes, prints } = self.needs;
            if stack_bytes > 0 || heap_bytes > 0 {
                let bytes = [stack_bytes, heap_bytes].map(|it| code.integer(64, it));
                cursor.call(code.declare(NEED_PER_THREAD, &bytes.map(Node::ty), None), &bytes);
            }
            if prints {
                cursor.call(code.declare(EXPECT_OUTPUT, &[], None), &[]);
            }
            cursor.return_nothing();
        })
    }
}
