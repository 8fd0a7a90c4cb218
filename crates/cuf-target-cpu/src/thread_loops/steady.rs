//! Which loads read memory that no thread changes.

use std::collections::HashSet;

use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;

use super::body::{Body, Parameter};
use super::instructions;
use cuf_link::Program;
use cuf_link::VariableKind;
use cuf_llvm_ir::node::Node;
use cuf_llvm_ir::{alias_tags, analysis};

/// The variables that the rules of the language keep a kernel from changing.
pub(super) struct FixedVariables(HashSet<String>);

impl FixedVariables {
    /// Those that are `constant`, and those that are no `target` and that the kernel names only to
    /// read them. `body` is not yet cut, since an address may be taken in one round and used in another.
    pub(super) fn of<'c>(program: &Program<'_>, body: &Body<'c>) -> Self {
        let mut fixed = HashSet::new();
        if !body.nodes().any(instructions::is_opaque_call) {
            fixed
                .extend(plain_loads(body).filter(|&load| alias_tags::has_one_name(load)).map(base));
            let only_reads =
                |node: &Node<'c>| node.is(Opcode::Load) || node.is(Opcode::GetElementPtr);
            let operands = body.nodes().filter(|node| !only_reads(node)).flat_map(Node::operands);
            operands.flat_map(Node::variables).for_each(|variable| _ = fixed.remove(&variable));
        }
        let constants = program.variables.iter().filter(|it| it.kind == VariableKind::Constant);
        let read = fixed.into_iter().filter_map(Node::variable_name);
        Self(read.chain(constants.map(|it| it.name.clone())).collect())
    }

    /// The loads of a body or a round that read these, an argument that is passed in memory, or
    /// another variable that LLVM finds nothing there to write.
    pub(super) fn steady_loads<'c>(&self, body: &Body<'c>) -> HashSet<Node<'c>> {
        let (mut steady, mut others) = (HashSet::new(), Vec::new());
        for load in plain_loads(body) {
            match base(load) {
                base if body.is_argument_memory(base) => _ = steady.insert(load),
                base if !base.is_variable() => {}
                base if base.variable_name().is_some_and(|name| self.0.contains(&name)) => {
                    _ = steady.insert(load)
                }
                _ => others.push(load),
            }
        }
        // A barrier shows a thread only what the kernel's other instructions wrote.
        let own_records = [Parameter::Frame, Parameter::After].map(|it| body.parameter(it));
        let is_ours = |node: Node<'c>| {
            instructions::is_wait(node)
                || instructions::is_check(node)
                || node.is(Opcode::Store)
                    && own_records.contains(&node.operands()[1].base_address())
        };
        let writers: Vec<_> =
            body.nodes().filter(|&node| node.may_write_memory() && !is_ours(node)).collect();
        steady.extend(analysis::never_overwritten(body.function, &others, &writers));
        steady
    }
}

fn plain_loads<'c>(body: &Body<'c>) -> impl Iterator<Item = Node<'c>> + use<'c> {
    body.nodes().filter(|node| node.is(Opcode::Load) && !node.is_signal())
}

fn base(load: Node<'_>) -> Node<'_> {
    load.operands()[0].base_address()
}
