//! Branches between blocks.

use super::views;
use crate::{Block, Builder, Value};

views! {
    Branch = "cf.br";
    ConditionalBranch = "cf.cond_br";
}

impl<'u> Branch<'u> {
    pub fn target(self) -> Block<'u> {
        self.successors().next().expect("a branch has a target")
    }
}

impl<'u> ConditionalBranch<'u> {
    pub fn condition(self) -> Value<'u> {
        self.operand(0)
    }

    /// Where it goes when the condition has this value.
    pub fn target(self, condition: bool) -> Block<'u> {
        self.successors().nth(usize::from(!condition)).expect("it has two targets")
    }

    /// What it passes to that target.
    pub fn arguments(self, condition: bool) -> Vec<Value<'u>> {
        self.segment(1 + usize::from(!condition))
    }
}

impl<'u> Builder<'_, 'u> {
    pub fn branch(&mut self, target: Block<'u>, arguments: &[Value<'u>]) {
        self.op("cf.br").operands(arguments).successors(&[target]).build();
    }

    pub fn branch_if(&mut self, condition: Value<'u>, taken: Block<'u>, otherwise: Block<'u>) {
        self.op("cf.cond_br")
            .segments(&[&[condition], &[], &[]])
            .successors(&[taken, otherwise])
            .build();
    }
}
