//! Runs a row in [gangs](super::super::gangs), where its length and the processor allow.

use cuf_abi::builtins;
use cuf_llvm_ir::Node;
use cuf_llvm_ir::inkwell::IntPredicate::SGE;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;

use super::super::body::Parameter;
use super::super::gangs::Gang;
use super::super::guards::Version;
use super::{Block, Row, Rows};

impl<'c> Rows<'_, 'c> {
    /// For the threads between two bounds. `singly` runs them otherwise.
    pub(super) fn in_gangs(&self, row: Row<'c>, [from, to]: [Node<'c>; 2], singly: impl FnOnce()) {
        if self.round.gangs.is_empty() {
            return singly();
        }
        let (code, cursor) = (self.code, self.cursor);
        let done = cursor.new_block("");
        for gang in &self.round.gangs {
            let (otherwise, length) = (cursor.new_block(""), cursor.binary(Opcode::Sub, to, from));
            cursor.require(cursor.compare(SGE, length, cursor.wide(gang.fewest.into())), otherwise);
            if let Some(needed) = gang.needed_bits {
                let bits = cursor.call_builtin(code, builtins::VECTOR_BITS, &[]);
                cursor
                    .require(cursor.compare(SGE, bits, code.integer(32, needed.into())), otherwise);
            }
            self.run_gangs(gang, row, [from, to]);
            cursor.branch(done);
            cursor.move_to(otherwise);
        }
        singly();
        cursor.enter(done);
    }

    /// A gang is a call, so it gets copies of the driver's words and no span. Those must become registers: in memory,
    /// a loop that is marked parallel would keep only its last lane's bits.
    fn run_gangs(&self, gang: &Gang<'c>, row: Row<'c>, [from, to]: [Node<'c>; 2]) {
        let (cursor, &Block { before, after, lent: (lent, bytes), .. }) = (self.cursor, self.block);
        cursor.copy_bytes(lent[0], before, bytes);
        cursor.copy_bytes(lent[1], after, bytes);
        cursor.count("gang", [from, to], gang.lanes.into(), |x| {
            let thread = cursor.exact(Opcode::Add, row.first_thread, x);
            let [x, left] =
                [x, cursor.binary(Opcode::Sub, to, x)].map(|it| cursor.resize(it, row.y.ty()));
            let mut arguments = self.arguments(Version::General, thread, [x, row.y, row.z]);
            arguments[Parameter::Mode as usize] = left;
            arguments[Parameter::Span as usize] = self.code.null();
            arguments[Parameter::Before as usize] = lent[0];
            arguments[Parameter::After as usize] = lent[1];
            cursor.call_apart(gang.body.function, &arguments);
        });
        cursor.copy_bytes(after, lent[1], bytes);
    }
}
