//! What stands for each of a round's values in a gang.
//!
//! A gang's blocks do not dominate one another as the round's do. So a value passes between them through a
//! slot, of which LLVM makes phis.

use std::collections::HashMap;

use cuf_llvm_ir::inkwell::types::BasicTypeEnum;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Cursor, Node, vector_type};

use super::super::body::Body;
use super::super::frame::ALIGNMENT;
use super::forms;
use super::plan::Plan;

pub(super) struct Values<'a, 'c> {
    code: Code<'c>,
    plan: &'a Plan<'a, 'c>,
    pub cursor: &'a Cursor<'c>,
    pub lanes: u32,
    /// For parameters and locals, which are at hand everywhere. A varying value that fits no lane has an array.
    fixed: HashMap<Node<'c>, Node<'c>>,
    /// For each value that is used outside its block.
    slots: HashMap<Node<'c>, Node<'c>>,
    /// For each phi, what the lanes that wait at its block have brought.
    brought: HashMap<Node<'c>, Node<'c>>,
    /// For the values of the block that is being written.
    here: HashMap<Node<'c>, Node<'c>>,
}

impl<'a, 'c> Values<'a, 'c> {
    /// The cursor is in the gang's first block.
    pub(super) fn new(
        code: Code<'c>,
        plan: &'a Plan<'a, 'c>,
        cursor: &'a Cursor<'c>,
        gang: &Body<'c>,
        lanes: u32,
    ) -> Self {
        let (flat, none) = (plan.flat, HashMap::new);
        let fixed = flat.parameters().iter().copied().zip(gang.parameters().iter().copied());
        let (fixed, slots, brought, here) = (fixed.collect(), none(), none(), none());
        let mut values = Self { code, plan, cursor, lanes, fixed, slots, brought, here };
        for place in flat.places_in_row() {
            let first = cursor.splat(values.fixed[&place], lanes);
            let own = cursor.binary(Opcode::Add, first, cursor.ramp(place.ty(), 1, lanes));
            values.fixed.insert(place, own);
        }
        plan.flow.nodes().filter(|it| !it.users().is_empty()).for_each(|it| values.make_room(it));
        values
    }

    fn make_room(&mut self, node: Node<'c>) {
        let (code, cursor, lanes) = (self.code, self.cursor, self.lanes);
        let array = |ty| cursor.aligned_slots(ty, code.integer(32, lanes.into()), ALIGNMENT);
        let is_distant = |user: &Node<'c>| user.is(Opcode::Phi) || user.block() != node.block();
        if let Some(local) = self.plan.locals.get(&node) {
            let all = array(code.bytes_type(local.bytes));
            let offsets = cursor.ramp(code.integer_type(64), local.bytes, lanes);
            self.fixed.insert(
                node,
                local.woven_by.map_or_else(|| cursor.displace(all, offsets), |_| all),
            );
        } else if forms::is_marker(node) {
            self.fixed.insert(node, code.null());
        } else if self.plan.varies(node) && !forms::fits_lane(node) {
            self.fixed.insert(node, array(node.ty()));
        } else if node.users().iter().any(is_distant) {
            self.slots.insert(node, cursor.alloca(self.type_of(node)));
        }
        if node.is(Opcode::Phi) {
            self.brought.insert(node, cursor.alloca(self.type_of(node)));
        }
    }

    fn type_of(&self, node: Node<'c>) -> BasicTypeEnum<'c> {
        if self.plan.varies(node) { vector_type(node.ty(), self.lanes) } else { node.ty() }
    }

    /// A vector if it varies.
    pub(super) fn get(&self, node: Node<'c>) -> Node<'c> {
        let at_hand = self.here.get(&node).or(self.fixed.get(&node)).copied();
        let load = || Some(self.cursor.load(self.type_of(node), *self.slots.get(&node)?));
        at_hand.or_else(load).unwrap_or(node)
    }

    pub(super) fn vector(&self, node: Node<'c>) -> Node<'c> {
        self.cursor.splat(self.get(node), self.lanes)
    }

    pub(super) fn set(&mut self, node: Node<'c>, value: Node<'c>) {
        self.slots.get(&node).map(|&slot| self.cursor.store(value, slot));
        self.here.insert(node, value);
    }

    pub(super) fn of_lane(&self, node: Node<'c>, lane: Node<'c>) -> Node<'c> {
        match self.plan.varies(node) {
            false => self.get(node),
            true if forms::fits_lane(node) => self.cursor.lane(self.get(node), lane),
            true => self.cursor.load(node.ty(), self.place_in_array(node, lane)),
        }
    }

    /// For a value that fits no lane.
    pub(super) fn place_in_array(&self, node: Node<'c>, lane: Node<'c>) -> Node<'c> {
        self.cursor.element(self.fixed[&node], 0, node.ty(), lane)
    }

    /// Starts on a block that has these instructions.
    pub(super) fn enter(&mut self, nodes: &[Node<'c>]) {
        self.here.clear();
        for &phi in nodes {
            if let Some(&slot) = self.brought.get(&phi) {
                self.set(phi, self.cursor.load(self.type_of(phi), slot));
            }
        }
    }

    /// Gives a phi its value for the lanes that set out for its block: those of `among`, if others may be there already.
    pub(super) fn bring(&self, phi: Node<'c>, value: Node<'c>, among: Option<Node<'c>>) {
        let Some(&slot) = self.brought.get(&phi) else { return };
        let (cursor, ty) = (self.cursor, self.type_of(phi));
        let value = if self.plan.varies(phi) { self.vector(value) } else { self.get(value) };
        cursor
            .store(among.map_or(value, |it| cursor.blend(it, value, cursor.load(ty, slot))), slot);
    }

    /// Ends the life of a value from an earlier iteration, which would otherwise take a register all round its loop.
    pub(super) fn forget(&self, node: Node<'c>) {
        let poison = || self.cursor.poison(self.type_of(node));
        self.slots.get(&node).map(|&slot| self.cursor.store(poison(), slot));
    }

    /// The same for what was brought to a phi. Idle lanes get zeros, as stray bits may be slow to compute with.
    pub(super) fn forget_brought(&self, phi: Node<'c>) {
        let zeros = || Node::of(self.type_of(phi).const_zero());
        self.brought.get(&phi).map(|&slot| self.cursor.store(zeros(), slot));
    }
}
