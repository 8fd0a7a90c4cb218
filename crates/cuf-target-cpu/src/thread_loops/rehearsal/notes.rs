//! What a rehearsal does in place of each of a round's checks.

use std::collections::HashSet;
use std::mem::offset_of;

use cuf_abi::builtins::{self, Builtin};
use cuf_abi::cpu::{Rehearsal, Sweep};
use cuf_llvm_ir::inkwell::IntPredicate::EQ;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Cursor, Node, inspect};

use super::super::body::{Body, Parameter};
use super::super::instructions;
use super::slopes::Slopes;
use crate::marks;

/// Every value that comes into the round is searched for the mark of unset memory, so none of those
/// that it computes with need be.
pub(super) enum Duty<'c> {
    None,
    Branch,
    /// The subscript, and its bounds.
    Subscript([Node<'c>; 3]),
    /// With no site, the memory is the threads' own.
    Access {
        site: Option<Node<'c>>,
        address: Node<'c>,
        bytes: i64,
    },
    /// Of a variable with so many elements, which no thread writes.
    QuietRead {
        variable: Node<'c>,
        elements: i64,
        address: Node<'c>,
        bytes: i64,
    },
    /// Of the same value for every thread.
    SteadyLoad,
}

impl<'c> Duty<'c> {
    /// `None` for an instruction that no rehearsal can stand in for.
    pub(super) fn of(
        code: Code<'c>,
        round: &Body<'c>,
        steady: &HashSet<Node<'c>>,
        node: Node<'c>,
    ) -> Option<Self> {
        let operands = node.operands();
        let is_own = |address: Node<'c>| {
            let base = address.base_address();
            base == round.parameter(Parameter::Frame) || round.is_argument_memory(base)
        };
        Some(match node.builtin().copied() {
            Some(builtins::CHECK_VALUE | builtins::CHECK_VISIT) => Self::None,
            Some(builtins::SUBSCRIPT) => Self::Subscript([operands[3], operands[4], operands[5]]),
            Some(builtins::CHECK_READ | builtins::CHECK_WRITE | builtins::CHECK_BYTES) => {
                match operands[1] {
                    own if own.has_fixed_offset() && is_own(own) => Self::None,
                    address => Self::Access {
                        site: Some(operands[0]),
                        address,
                        bytes: operands[2].as_integer().filter(|&it| it > 0)?,
                    },
                }
            }
            Some(builtins::CHECK_WITHIN) => Self::QuietRead {
                variable: operands[0],
                elements: operands[1].as_integer()?,
                address: operands[3],
                bytes: operands[4].as_integer()?,
            },
            _ if instructions::is_opaque_call(node)
                || node.is_signal()
                || node.is(Opcode::Unreachable) =>
            {
                return None;
            }
            _ if node.is(Opcode::Alloca) => operands[0].as_integer().map(|_| Self::None)?,
            _ if node.is(Opcode::Br) || node.is(Opcode::Switch) => Self::Branch,
            _ if steady.contains(&node) && is_scalar(node) => Self::SteadyLoad,
            _ => match inspect::accesses(code, node)
                .iter()
                .find(|it| !it.is_write && is_own(it.address))
            {
                Some(read) => Self::Access {
                    site: None,
                    address: read.address,
                    bytes: read.bytes.as_integer()?,
                },
                None => Self::None,
            },
        })
    }

    /// What the rehearsal must work out for it.
    pub(super) fn values(&self, node: Node<'c>) -> Vec<Node<'c>> {
        match *self {
            Self::None => Vec::new(),
            Self::Branch => node.operands(),
            Self::Subscript(values) => values.into(),
            Self::Access { site, address, .. } => site.into_iter().chain([address]).collect(),
            Self::QuietRead { address, .. } => vec![address],
            Self::SteadyLoad => vec![node],
        }
    }

    /// Those of them that must be the same for every thread.
    pub(super) fn flat_values(&self, node: Node<'c>) -> Vec<Node<'c>> {
        match *self {
            Self::Branch => node.operands(),
            Self::Subscript([_, lower, upper]) => vec![lower, upper],
            _ => Vec::new(),
        }
    }
}

fn is_scalar(value: Node<'_>) -> bool {
    value.ty().is_int_type() || value.ty().is_float_type() || value.ty().is_pointer_type()
}

pub(super) struct Notes<'a, 'c> {
    code: Code<'c>,
    cursor: &'a Cursor<'c>,
    rehearsal: &'a Body<'c>,
    /// The [`Sweep`]s that a later iteration may continue.
    open: Vec<Node<'c>>,
}

impl<'a, 'c> Notes<'a, 'c> {
    pub(super) fn new(
        code: Code<'c>,
        cursor: &'a Cursor<'c>,
        rehearsal: &'a Body<'c>,
        slopes: &Slopes<'_, 'c>,
    ) -> Self {
        let notes = Self { code, cursor, rehearsal, open: Vec::new() };
        cursor.copy_bytes(
            slopes.size,
            notes.field(offset_of!(Rehearsal, size)),
            size_of::<[usize; 2]>() as u64,
        );
        cursor.store(cursor.wide(0), notes.field(offset_of!(Rehearsal, count)));
        rehearsal.kernel_parameters().iter().for_each(|&it| notes.require_no_mark(slopes, it));
        notes
    }

    fn field(&self, offset: usize) -> Node<'c> {
        self.cursor.offset(self.rehearsal.parameter(Parameter::Span), offset as u64)
    }

    fn call(&self, builtin: Builtin, arguments: &[Node<'c>]) -> Node<'c> {
        self.cursor.call_builtin(self.code, builtin, arguments)
    }

    pub(super) fn take(
        &mut self,
        slopes: &Slopes<'_, 'c>,
        node: Node<'c>,
        duty: &Duty<'c>,
        is_repeated: bool,
    ) {
        let (cursor, wide) = (self.cursor, self.code.integer_type(64));
        match *duty {
            Duty::None | Duty::Branch => {}
            Duty::Subscript([value, lower, upper]) => {
                let [first, lower, upper] = [value, lower, upper].map(|it| slopes.first(it));
                self.require_within(slopes, first, slopes.of(value), [lower, upper]);
            }
            Duty::Access { site, address, bytes } => {
                self.sweep(slopes, site, address, bytes, is_repeated)
            }
            Duty::QuietRead { variable, elements, address, bytes } => {
                let [first, start] = [slopes.first(address), variable]
                    .map(|it| cursor.reinterpret(cursor.freeze(it), wide));
                let (offset, strides) =
                    (cursor.binary(Opcode::Sub, first, start), slopes.of(address));
                let bits =
                    strides.into_iter().fold(offset, |all, it| cursor.binary(Opcode::Or, all, it));
                let excess = cursor.binary(Opcode::And, bits, cursor.wide(bytes - 1));
                cursor.require(cursor.compare(EQ, excess, cursor.wide(0)), slopes.lost);
                self.require_within(
                    slopes,
                    offset,
                    strides,
                    [0, (elements - 1) * bytes].map(|it| cursor.wide(it)),
                );
                self.sweep(slopes, None, address, bytes, is_repeated);
            }
            Duty::SteadyLoad => self.require_no_mark(slopes, slopes.first(node)),
        }
    }

    fn require_within(
        &self,
        slopes: &Slopes<'_, 'c>,
        first: Node<'c>,
        [x, y]: [Node<'c>; 2],
        [least, most]: [Node<'c>; 2],
    ) {
        let arguments = [slopes.size, first, x, y, least, most];
        self.cursor.require(self.call(builtins::REHEARSE_WITHIN, &arguments), slopes.lost);
    }

    fn require_no_mark(&self, slopes: &Slopes<'_, 'c>, value: Node<'c>) {
        let (code, cursor) = (self.code, self.cursor);
        if marks::has_room_for_mark(code, value) {
            let has_mark = marks::has_mark(code, cursor, cursor.freeze(value));
            cursor.require(cursor.compare(EQ, has_mark, code.integer(1, 0)), slopes.lost);
        }
    }

    fn sweep(
        &mut self,
        slopes: &Slopes<'_, 'c>,
        site: Option<Node<'c>>,
        address: Node<'c>,
        bytes: i64,
        is_repeated: bool,
    ) {
        let (code, cursor) = (self.code, self.cursor);
        let entry = Cursor::entering(self.rehearsal.function);
        let open = entry
            .aligned_slot(code.bytes_type(size_of::<Sweep>() as u64), align_of::<Sweep>() as u64);
        entry.store(cursor.wide(0), entry.offset(open, offset_of!(Sweep, repeats) as u64));
        let (site, [x, y]) = (site.map_or(code.null(), |it| slopes.first(it)), slopes.of(address));
        let arguments =
            [self.field(0), open, site, slopes.first(address), cursor.wide(bytes), x, y];
        cursor.require(self.call(builtins::REHEARSE_ACCESS, &arguments), slopes.lost);
        if is_repeated { self.open.push(open) } else { self.keep(open) }
    }

    fn keep(&self, sweep: Node<'c>) {
        self.call(builtins::REHEARSE_KEEP, &[self.field(0), sweep]);
    }

    /// Ends the rehearsal, whether it came through or gave up.
    pub(super) fn finish(&self, slopes: &Slopes<'_, 'c>) {
        let cursor = self.cursor;
        self.open.iter().for_each(|&sweep| self.keep(sweep));
        let arguments = [self.field(0), slopes.size, self.rehearsal.parameter(Parameter::Thread)];
        cursor.require(self.call(builtins::REHEARSE_END, &arguments), slopes.lost);
        cursor.return_nothing();
        cursor.move_to(slopes.lost);
        cursor.store(cursor.wide(0), self.field(offset_of!(Rehearsal, size)));
        cursor.return_nothing();
    }
}
