//! Which of a round's values differ between the lanes of a mask, and so how a gang does each instruction.

use std::collections::{HashMap, HashSet};

use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Node, node};

use super::super::body::{Body, Parameter};
use super::super::flow::Flow;
use super::forms::{self, Form};
use super::locals::{self, Local};
use super::schedule::Schedule;

/// The time to compile a gang grows faster than their number.
const MOST_BLOCKS: usize = 200;

pub(super) struct Plan<'a, 'c> {
    pub code: Code<'c>,
    pub flat: &'a Body<'c>,
    pub flow: Flow<'c>,
    pub schedule: Schedule,
    pub locals: HashMap<Node<'c>, Local>,
    varying: HashSet<Node<'c>>,
}

impl<'a, 'c> Plan<'a, 'c> {
    /// `None` unless it has a loop, and a gang can do all of it.
    pub(super) fn of(code: Code<'c>, flat: &'a Body<'c>) -> Option<Self> {
        let flow = Flow::of(flat.function)
            .filter(|it| !it.loops.is_empty() && it.blocks.len() <= MOST_BLOCKS)?;
        let is_known = flow.nodes().all(forms::is_possible) && has_plain_words(flat);
        let locals = locals::of(code, flat).filter(|_| is_known)?;
        let schedule = Schedule::of(&flow, |_| false);
        let mut plan = Self { code, flat, flow, schedule, locals, varying: HashSet::new() };
        plan.find_varying();
        let is_held =
            |it: Node<'c>| !it.is(Opcode::Phi) || !plan.varies(it) || forms::fits_lane(it);
        flat.nodes().all(is_held).then_some(plan)
    }

    pub(super) fn varies(&self, node: Node<'c>) -> bool {
        self.varying.contains(&node)
    }

    /// Whether lanes may disagree on where to go from a block.
    pub(super) fn parts(&self, block: usize) -> bool {
        self.varies(node::terminator(self.flow.blocks[block]))
    }

    pub(super) fn form(&self, node: Node<'c>) -> Form {
        use Opcode::{Alloca, Br, Phi, Return, Store, Unreachable};
        let access = forms::access_of(node);
        let is_word = |(address, _): (Node<'c>, _)| {
            node.is(Store) && address.base_address() == self.flat.parameter(Parameter::After)
        };
        if let Some(bytes) = self.woven_by(node) {
            Form::Woven(bytes)
        } else if access.is_some_and(is_word) {
            Form::Merged
        } else if matches!(node.opcode(), Some(Alloca | Br | Phi | Return | Unreachable))
            || forms::is_marker(node)
        {
            Form::Unwritten
        } else if !self.varies(node) {
            Form::Once
        } else if access.is_some_and(|(_, value)| forms::fits_lane(value)) {
            Form::Scattered
        } else if forms::can_widen(node, |it| self.varies(it)) {
            Form::Widened
        } else {
            Form::ByLane
        }
    }

    /// For a phi of a loop's header, whether it is a real that each iteration works out from its last value. In an
    /// idle lane that could become subnormal, and slow the others.
    pub(super) fn may_dwindle(&self, phi: Node<'c>) -> bool {
        let repeated = self.flow.place(phi).and_then(|it| self.flow.loop_headed_by(it));
        let is_inside = |it: &Node<'c>| {
            repeated
                .zip(self.flow.place(*it))
                .is_some_and(|(repeated, block)| repeated.holds[block])
        };
        let is_real = self.varies(phi) && phi.ty().is_float_type();
        // Each with whether the way to it does more than choose.
        let (mut pending, mut seen) =
            (Vec::from_iter(is_real.then_some((phi, false))), HashSet::new());
        while let Some((value, is_changed)) = pending.pop() {
            for user in value.users().into_iter().filter(|it| is_inside(it) && !it.is(Opcode::FCmp))
            {
                let next = (user, is_changed || !(user.is(Opcode::Phi) || user.is(Opcode::Select)));
                pending.extend(seen.insert(next).then_some(next));
            }
        }
        seen.contains(&(phi, true))
    }

    fn woven_by(&self, access: Node<'c>) -> Option<u64> {
        self.locals.get(&forms::access_of(access)?.0.base_address())?.woven_by
    }

    /// A value that varies may make a branch do so, and that the phis where its lanes meet again.
    fn find_varying(&mut self) {
        let varies_itself = |&node: &Node<'c>| match node.opcode() {
            Some(Opcode::Alloca) => self.locals[&node].woven_by.is_none(),
            Some(Opcode::Call) => !forms::is_pure(node) && !forms::is_marker(node),
            Some(Opcode::AtomicRMW) => true,
            _ => self.woven_by(node).is_some(),
        };
        let mut sources = Vec::from_iter(
            self.flow.nodes().filter(varies_itself).chain(self.flat.places_in_row()),
        );
        while !sources.is_empty() {
            self.varying.extend(node::computed_from(sources));
            self.schedule = Schedule::of(&self.flow, |block| self.parts(block));
            let edges = (0..self.flow.blocks.len())
                .flat_map(|from| self.flow.successors(from).map(move |to| (from, to)));
            let joins = edges.filter(|&(from, to)| self.schedule.joins(from, to));
            let joined = joins.flat_map(|(_, to)| node::nodes(self.flow.blocks[to]));
            sources = joined.filter(|&it| it.is(Opcode::Phi) && !self.varies(it)).collect();
        }
    }
}

/// Whether each access to the round's words is at a fixed place, and of an integer.
fn has_plain_words(flat: &Body<'_>) -> bool {
    let mut pending = vec![flat.parameter(Parameter::After)];
    while let Some(address) = pending.pop() {
        for user in address.users() {
            match forms::access_of(user) {
                Some((at, value)) if at == address && value.ty().is_int_type() => {}
                None if user.is(Opcode::GetElementPtr) && user.has_fixed_offset() => {
                    pending.push(user)
                }
                _ => return false,
            }
        }
    }
    true
}
