//! Writes a gang's blocks and branches, as its [schedule](super::schedule) has them.

use std::collections::HashMap;

use cuf_llvm_ir::inkwell::IntPredicate::SLT;
use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::module::Linkage;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Cursor, Node, node};

use super::super::body::{Body, Parameter};
use super::operations::Operations;
use super::plan::Plan;
use super::processors::Processor;
use super::schedule::Step;
use super::values::Values;

/// What the gang has for each step.
struct Place<'c> {
    /// The slot for the mask of the lanes that wait there.
    waiting: Node<'c>,
    /// Goes on to the work if any do.
    test: BasicBlock<'c>,
    work: BasicBlock<'c>,
}

struct Writer<'a, 'c> {
    plan: &'a Plan<'a, 'c>,
    cursor: &'a Cursor<'c>,
    values: Values<'a, 'c>,
    operations: Operations<'a, 'c>,
    places: Vec<Place<'c>>,
    /// The slot for the mask of the lanes that run, which is never empty.
    running: Node<'c>,
    /// For each loop's header, the mask of the lanes that began the iteration.
    iterating: HashMap<usize, Node<'c>>,
    no_lanes: Node<'c>,
    end: BasicBlock<'c>,
}

pub(super) fn write<'c>(
    code: Code<'c>,
    plan: &Plan<'_, 'c>,
    gang: &Body<'c>,
    processor: Processor,
) {
    gang.function.set_linkage(Linkage::Internal);
    let (cursor, lanes) = (&Cursor::defining(gang.function), processor.lanes());
    let left = gang.parameter(Parameter::Mode);
    let in_row = cursor.compare(SLT, cursor.ramp(left.ty(), 1, lanes), cursor.splat(left, lanes));
    let no_lanes = Node::of(in_row.ty().const_zero());
    let slot_of = |mask: Node<'c>| {
        let slot = cursor.alloca(mask.ty());
        cursor.store(mask, slot);
        slot
    };
    let place = |_| Place {
        waiting: slot_of(no_lanes),
        test: cursor.new_block("test"),
        work: cursor.new_block("work"),
    };
    let mut writer = Writer {
        plan,
        cursor,
        values: Values::new(code, plan, cursor, gang, lanes),
        operations: Operations::new(code, plan, cursor, processor),
        places: plan.schedule.steps.iter().map(place).collect(),
        running: slot_of(in_row),
        iterating: HashMap::new(),
        no_lanes,
        end: cursor.new_block("end"),
    };
    writer.begin_iteration(None);
    cursor.branch(writer.places[0].work);
    (0..plan.schedule.steps.len()).for_each(|step| writer.write_step(step));
    cursor.move_to(writer.end);
    cursor.return_nothing();
}

impl<'c> Writer<'_, 'c> {
    fn write_step(&mut self, step: usize) {
        let (cursor, schedule) = (self.cursor, &self.plan.schedule);
        let Place { waiting, test, work } = self.places[step];
        cursor.move_to(test);
        let mask = self.mask_in(waiting);
        cursor.store(self.no_lanes, waiting);
        cursor.store(mask, self.running);
        cursor.branch_if(cursor.has_any(mask), work, self.test_of(schedule.next(step, &[])));

        cursor.move_to(work);
        match schedule.steps[step] {
            Step::Repeat(header) => {
                cursor.branch(self.places[schedule.number(Step::Block(header))].work);
            }
            Step::Block(block) => self.write_block(step, block),
        }
    }

    fn write_block(&mut self, step: usize, block: usize) {
        let (cursor, plan) = (self.cursor, self.plan);
        let (nodes, mask) = (node::nodes(plan.flow.blocks[block]), self.mask_in(self.running));
        if plan.flow.loop_headed_by(block).is_some() {
            self.begin_iteration(Some(block));
            self.iterating.insert(block, mask);
        }
        self.values.enter(&nodes);
        self.operations.write(&mut self.values, &nodes, mask);

        let ways = node::successors(plan.flow.blocks[block]);
        let ways = Vec::from_iter(ways.into_iter().map(|it| plan.flow.number(it)));
        let &[taken, otherwise] = &ways[..] else {
            return self.leave(step, block, &Vec::from_iter(ways.iter().map(|&to| (to, mask))));
        };
        let condition = self.values.get(node::terminator(plan.flow.blocks[block]).operands()[0]);
        if plan.parts(block) {
            let taking = cursor.blend(mask, condition, self.no_lanes);
            let others = cursor.binary(Opcode::Xor, mask, taking);
            return self.leave(step, block, &[(taken, taking), (otherwise, others)]);
        }
        let edges = [taken, otherwise].map(|to| (to, cursor.new_block("")));
        cursor.branch_if(condition, edges[0].1, edges[1].1);
        for (to, edge) in edges {
            cursor.move_to(edge);
            self.leave(step, block, &[(to, mask)]);
        }
    }

    /// Sends each mask's lanes from `block` to another, and goes on with the first step at which any may wait.
    fn leave(&self, step: usize, block: usize, ways: &[(usize, Node<'c>)]) {
        let (cursor, Plan { flow, schedule, .. }) = (self.cursor, self.plan);
        for &(to, mask) in ways {
            let among = schedule.joins(block, to).then_some(mask);
            for phi in node::nodes(flow.blocks[to]).into_iter().take_while(|it| it.is(Opcode::Phi))
            {
                let index = phi.incoming_blocks().iter().position(|&it| it == flow.blocks[block]);
                let value = phi.operands()[index.expect("the edge exists")];
                if to <= block && self.plan.may_dwindle(phi) {
                    // With this block's mask, the next iteration would wait for the test that ends this one.
                    self.values.forget_brought(phi);
                    self.values.bring(phi, value, Some(self.iterating[&to]));
                } else {
                    self.values.bring(phi, value, among);
                }
            }
        }
        let targets = Vec::from_iter(ways.iter().map(|&(to, _)| schedule.target(block, to)));
        let next = schedule.next(step, &targets);
        if let (&[(to, _)], Some(next)) = (ways, next)
            && next == targets[0]
            && !schedule.joins(block, to)
        {
            cursor.branch(self.places[next].work);
            return;
        }
        for (&target, &(_, mask)) in targets.iter().zip(ways) {
            let slot = self.places[target].waiting;
            cursor.store(cursor.binary(Opcode::Or, self.mask_in(slot), mask), slot);
        }
        cursor.branch(self.test_of(next));
    }

    /// Forgets the values of the loop with this header, or of no loop, but not those of loops inside.
    fn begin_iteration(&self, header: Option<usize>) {
        let flow = &self.plan.flow;
        for (block, &instructions) in flow.blocks.iter().enumerate() {
            let around = || flow.loops_around(block).map(|it| it.header);
            if around().last() == header {
                node::nodes(instructions).into_iter().for_each(|it| self.values.forget(it));
            }
            // What is brought to a header comes from outside its loop too.
            if around().filter(|&it| it != block).last() == header {
                node::nodes(instructions).into_iter().for_each(|it| self.values.forget_brought(it));
            }
        }
    }

    fn mask_in(&self, slot: Node<'c>) -> Node<'c> {
        self.cursor.load(self.no_lanes.ty(), slot)
    }

    fn test_of(&self, step: Option<usize>) -> BasicBlock<'c> {
        step.map_or(self.end, |it| self.places[it].test)
    }
}
