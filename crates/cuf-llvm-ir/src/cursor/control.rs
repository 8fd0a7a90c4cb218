//! Blocks, branches and loops.

use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{AsValueRef, FunctionValue, InstructionOpcode, MetadataValue};

use super::{Cursor, PLACED};
use crate::{Node, shim};

impl<'c> Cursor<'c> {
    /// Starts the body of a function that has none.
    pub fn defining(function: FunctionValue<'c>) -> Self {
        assert_eq!(function.count_basic_blocks(), 0);
        Self::at_end(function.get_type().get_context().append_basic_block(function, ""))
    }

    pub fn block(&self) -> BasicBlock<'c> {
        self.builder.get_insert_block().expect(PLACED)
    }

    /// An empty one, at the end of the function.
    pub fn new_block(&self, name: &str) -> BasicBlock<'c> {
        self.context.append_basic_block(self.block().get_parent().expect(PLACED), name)
    }

    pub fn move_to(&self, block: BasicBlock<'c>) {
        self.builder.position_at_end(block);
    }

    /// Branches to `block`, and goes on there.
    pub fn enter(&self, block: BasicBlock<'c>) {
        self.branch(block);
        self.move_to(block);
    }

    /// Branches to `otherwise` unless the condition holds, and goes on in a new block where it does.
    pub fn require(&self, condition: Node<'c>, otherwise: BasicBlock<'c>) {
        let next = self.new_block("");
        self.branch_if(condition, next, otherwise);
        self.move_to(next);
    }

    /// A loop that runs for `from`, and then for each further step that is below `to`. None of these is
    /// negative. Answers the branch back, and goes on after the loop.
    pub fn count(
        &self,
        name: &str,
        [from, to]: [Node<'c>; 2],
        step: u64,
        body: impl FnOnce(Node<'c>),
    ) -> Node<'c> {
        let (before, header) = (self.block(), self.new_block(name));
        self.enter(header);
        let counter = self.phi(&[(from, before)]);
        body(counter);
        let next = self.exact(InstructionOpcode::Add, counter, self.integer(from.ty(), step));
        counter.add_incoming(next, self.block());
        let after = self.new_block("");
        let back = self.branch_if(self.compare(IntPredicate::SLT, next, to), header, after);
        self.move_to(after);
        back
    }

    pub fn phi(&self, incoming: &[(Node<'c>, BasicBlock<'c>)]) -> Node<'c> {
        let phi = self.empty_phi(incoming[0].0.ty());
        incoming.iter().for_each(|&(value, block)| phi.add_incoming(value, block));
        phi
    }

    pub fn empty_phi(&self, ty: BasicTypeEnum<'c>) -> Node<'c> {
        Node::of(self.builder.build_phi(ty, "").expect(PLACED))
    }

    pub fn branch(&self, target: BasicBlock<'c>) -> Node<'c> {
        Node::of(self.builder.build_unconditional_branch(target).expect(PLACED))
    }

    pub fn branch_if(
        &self,
        condition: Node<'c>,
        taken: BasicBlock<'c>,
        otherwise: BasicBlock<'c>,
    ) -> Node<'c> {
        let condition = condition.value().into_int_value();
        Node::of(self.builder.build_conditional_branch(condition, taken, otherwise).expect(PLACED))
    }

    /// Goes to the target that `number` counts to from 0, or else to `otherwise`.
    pub fn switch(&self, number: Node<'c>, targets: &[BasicBlock<'c>], otherwise: BasicBlock<'c>) {
        let number = number.value().into_int_value();
        let cases: Vec<_> = (0..)
            .zip(targets)
            .map(|(case, &target)| (number.get_type().const_int(case, false), target))
            .collect();
        self.builder.build_switch(number, otherwise, &cases).expect(PLACED);
    }

    /// For `llvm.access.group`.
    pub fn access_group(&self) -> MetadataValue<'c> {
        self.distinct(&[], false)
    }

    /// For `llvm.loop`.
    pub fn loop_properties(&self, properties: &[MetadataValue<'c>]) -> MetadataValue<'c> {
        self.distinct(properties, true)
    }

    fn distinct(&self, members: &[MetadataValue<'c>], is_loop: bool) -> MetadataValue<'c> {
        let members = Vec::from_iter(members.iter().map(|it| it.as_value_ref().cast()));
        // SAFETY: the context and the members are live, and the answer is metadata.
        unsafe {
            let node = shim::cufDistinctNode(
                self.context.raw().cast(),
                members.as_ptr(),
                members.len(),
                is_loop,
            );
            MetadataValue::new(node.cast())
        }
    }
}
