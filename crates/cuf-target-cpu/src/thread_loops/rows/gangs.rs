//! Runs a row in [gangs](super::super::gangs), where its length and the processor allow.

use cuf_abi::builtins;
use cuf_llvm_ir::Node;
use cuf_llvm_ir::inkwell::IntPredicate::SGE;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;

use super::super::body::Parameter;
use super::super::guards::Version;
use super::{Row, Rows};

impl<'c> Rows<'_, 'c> {
    /// For the threads between two bounds. `singly` runs them otherwise.
    pub(super) fn in_gangs(&self, row: Row<'c>, [from, to]: [Node<'c>; 2], singly: impl FnOnce()) {
        if self.round.gangs.is_empty() {
            return singly();
        }
        let (code, cursor) = (self.code, self.cursor);
        let (done, narrow) = (cursor.new_block(""), |it| cursor.resize(it, row.y.ty()));
        for gang in &self.round.gangs {
            let (otherwise, length) = (cursor.new_block(""), cursor.binary(Opcode::Sub, to, from));
            cursor.require(cursor.compare(SGE, length, cursor.wide(gang.fewest.into())), otherwise);
            if let Some(needed) = gang.needed_bits {
                let bits = cursor.call_builtin(code, builtins::VECTOR_BITS, &[]);
                cursor
                    .require(cursor.compare(SGE, bits, code.integer(32, needed.into())), otherwise);
            }
            cursor.count("gang", [from, to], gang.lanes.into(), |x| {
                let thread = cursor.exact(Opcode::Add, row.first_thread, x);
                let mut arguments =
                    self.arguments(Version::General, thread, [narrow(x), row.y, row.z]);
                arguments[Parameter::Mode as usize] = narrow(cursor.binary(Opcode::Sub, to, x));
                cursor.call_apart(gang.body.function, &arguments);
            });
            cursor.branch(done);
            cursor.move_to(otherwise);
        }
        singly();
        cursor.enter(done);
    }
}
