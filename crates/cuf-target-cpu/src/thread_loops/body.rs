//! A kernel as a function of one thread, whose place in the grid is among its parameters.

use std::collections::{HashMap, HashSet};
use std::mem::offset_of;

use cuf_abi::builtins::{self, Builtin};
use cuf_abi::cpu::Block;
use cuf_diagnostics::Rejection;
use cuf_llvm_ir::inkwell::attributes::AttributeLoc;
use cuf_llvm_ir::inkwell::module::Linkage;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Code, Cursor, Node, attribute, kernels, node};

use super::instructions;
use crate::entry;

/// A body's first parameters. Then come [`registers`], and then the kernel's own.
#[derive(Clone, Copy)]
pub(super) enum Parameter {
    /// For a body, the place to go on from: 0 for the start, or a stop counting from 1. For a
    /// round, its version.
    Mode,
    /// Whether every thread is known to be at that place.
    AllHere,
    /// Where a round's probe puts its answer, and where the round keeps its tallies.
    Span,
    Frame,
    /// The uniform values as they were before this round, and where to put the new ones.
    Before,
    After,
    /// The thread's number in its block.
    Thread,
}

const LEADING_PARAMETERS: usize = Parameter::Thread as usize + 1;

pub(super) const THREAD_INDEX: [Builtin; 3] =
    [builtins::THREAD_X, builtins::THREAD_Y, builtins::THREAD_Z];
pub(super) const BLOCK_SIZE: [Builtin; 3] =
    [builtins::THREADS_X, builtins::THREADS_Y, builtins::THREADS_Z];

/// What a whole block shares, each with its offset in a [`Block`].
pub(super) fn block_registers() -> impl Iterator<Item = (Builtin, usize)> {
    let triples = [
        ([builtins::BLOCK_X, builtins::BLOCK_Y, builtins::BLOCK_Z], offset_of!(Block, index)),
        (BLOCK_SIZE, offset_of!(Block, size)),
        ([builtins::BLOCKS_X, builtins::BLOCKS_Y, builtins::BLOCKS_Z], offset_of!(Block, grid)),
        (
            [builtins::CLUSTER_BLOCKS_X, builtins::CLUSTER_BLOCKS_Y, builtins::CLUSTER_BLOCKS_Z],
            offset_of!(Block, cluster),
        ),
    ];
    let axes = triples
        .into_iter()
        .flat_map(|(axes, start)| axes.into_iter().zip((start..).step_by(size_of::<u32>())));
    axes.chain([(builtins::DYNAMIC_SHARED, offset_of!(Block, dynamic_shared))])
}

/// The builtins that become parameters.
pub(super) fn registers() -> impl Iterator<Item = Builtin> {
    THREAD_INDEX.into_iter().chain(block_registers().map(|(builtin, _)| builtin))
}

pub(super) struct Body<'c> {
    pub function: FunctionValue<'c>,
    parameters: Vec<Node<'c>>,
    /// The parameters that point at memory which it only reads.
    argument_memory: HashSet<Node<'c>>,
    dynamic_shared: Node<'c>,
}

/// Tells a kernel's body from its rounds.
pub(super) const WHOLE: &str = "body";

impl<'c> Body<'c> {
    /// The body of `kernel` that has this suffix, or one of its rounds, still with no code.
    pub(super) fn declare(code: Code<'c>, kernel: FunctionValue<'c>, suffix: &str) -> Self {
        let (pointer, own) = (code.pointer(), kernels::parameters(kernel));
        let [mode, all_here, thread] = [32, 1, 64].map(|bits| code.integer_type(bits));
        let mut types = vec![mode, all_here, pointer, pointer, pointer, pointer, thread];
        types.extend(registers().filter_map(|it| code.signature_of(&it).get_return_type()));
        types.extend(own.iter().map(|parameter| parameter.ty));
        let body =
            Self::of(code.declare(&entry::derived_name(kernel, suffix), &types, None), kernel);
        kernels::share_processor(kernel, body.function);
        for (index, parameter) in (types.len() - own.len()..).zip(own) {
            parameter
                .in_memory
                .into_iter()
                .for_each(|(size, align)| body.mark_readable(index, size, align));
        }
        body
    }

    pub(super) fn find(
        code: Code<'c>,
        kernel: FunctionValue<'c>,
        suffix: &str,
    ) -> Result<Self, Rejection> {
        Ok(Self::of(code.function(&entry::derived_name(kernel, suffix))?, kernel))
    }

    fn of(function: FunctionValue<'c>, kernel: FunctionValue<'c>) -> Self {
        let parameters = node::parameters(function);
        let own = kernels::parameters(kernel)
            .into_iter()
            .zip(&parameters[LEADING_PARAMETERS + registers().count()..]);
        let in_memory = own.filter_map(|(parameter, &value)| parameter.in_memory.map(|_| value));
        let argument_memory = in_memory.chain([parameters[Parameter::Before as usize]]).collect();
        let dynamic_shared = parameters[position_of(builtins::DYNAMIC_SHARED)];
        Self { function, parameters, argument_memory, dynamic_shared }
    }

    /// Says that so many bytes can be read through a parameter at any time.
    pub(super) fn mark_readable(&self, index: usize, bytes: u64, align: u64) {
        let (context, place) =
            (self.function.get_type().get_context(), AttributeLoc::Param(index as u32));
        for (name, value) in
            [("align", align), ("dereferenceable", bytes)].into_iter().filter(|_| bytes > 0)
        {
            self.function.add_attribute(place, attribute(context, name, value));
        }
    }

    pub(super) fn parameters(&self) -> &[Node<'c>] {
        &self.parameters
    }

    pub(super) fn kernel_parameters(&self) -> &[Node<'c>] {
        &self.parameters[LEADING_PARAMETERS + registers().count()..]
    }

    pub(super) fn parameter(&self, which: Parameter) -> Node<'c> {
        self.parameters[which as usize]
    }

    /// One of the [`registers`].
    pub(super) fn register(&self, builtin: Builtin) -> Node<'c> {
        self.parameters[position_of(builtin)]
    }

    /// The one that a value is, if any.
    pub(super) fn register_of(&self, value: Node<'c>) -> Option<Builtin> {
        registers()
            .zip(&self.parameters[LEADING_PARAMETERS..])
            .find(|it| *it.1 == value)
            .map(|it| it.0)
    }

    /// `x`, `y` and `z`.
    pub(super) fn thread_index(&self) -> [Node<'c>; 3] {
        THREAD_INDEX.map(|axis| self.register(axis))
    }

    /// The parameters that grow by one from each thread of a row to the next.
    pub(super) fn places_in_row(&self) -> [Node<'c>; 2] {
        [self.register(builtins::THREAD_X), self.parameter(Parameter::Thread)]
    }

    pub(super) fn is_shared_memory(&self, address: Node<'c>) -> bool {
        let base = address.base_address();
        base.is_thread_dependent() || base == self.dynamic_shared
    }

    /// As against a scalar, a module variable or the frame.
    pub(super) fn is_of_passed_array(&self, address: Node<'c>) -> bool {
        let base = address.base_address();
        !address.has_fixed_offset()
            && !base.is_variable()
            && !self.parameters[..LEADING_PARAMETERS].contains(&base)
    }

    pub(super) fn is_argument_memory(&self, address: Node<'c>) -> bool {
        self.argument_memory.contains(&address)
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'c>> + use<'c> {
        node::all(self.function).into_iter()
    }

    /// Works out here a value of `other`, which has the same parameters. `None` unless that comes from
    /// the parameters alone, by steps that can do no harm.
    pub(super) fn copy_of(
        &self,
        other: &Self,
        cursor: &Cursor<'c>,
        value: Node<'c>,
        made: &mut HashMap<Node<'c>, Option<Node<'c>>>,
    ) -> Option<Node<'c>> {
        if !value.is_instruction() {
            let position = other.parameters.iter().position(|&it| it == value);
            return Some(position.map_or(value, |it| self.parameters[it]));
        } else if let Some(&known) = made.get(&value) {
            return known;
        }
        let operands = value.operands().into_iter();
        let is_harmless = match value.opcode()? {
            Opcode::Load => {
                other.is_argument_memory(value.operands()[0].base_address())
                    && value.is_speculatable()
            }
            opcode => opcode == Opcode::Freeze || instructions::is_cheap_arithmetic(value),
        };
        let operands: Option<Vec<_>> = is_harmless
            .then(|| operands.map(|it| self.copy_of(other, cursor, it, made)).collect())?;
        let copied = operands.map(|operands| {
            let copied = cursor.copy(value);
            copied.drop_promises();
            operands.into_iter().enumerate().for_each(|(index, it)| copied.set_operand(index, it));
            copied
        });
        *made.entry(value).or_insert(copied)
    }

    /// Leaves it for the optimiser to drop.
    pub(super) fn discard(&self) {
        self.function.set_linkage(Linkage::Private);
    }
}

/// Of one of the [`registers`], among a body's parameters.
pub(super) fn position_of(register: Builtin) -> usize {
    LEADING_PARAMETERS
        + registers().position(|it| it.symbol == register.symbol).expect("it is listed")
}
