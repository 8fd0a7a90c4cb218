//! Guesses how often each block runs, for one thread and for a gang.

use cuf_llvm_ir::inkwell::IntPredicate;
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Node, node};

use super::super::flow::Loop;
use super::super::guards;
use super::forms::{self, Form};
use super::plan::Plan;

/// How often a loop goes round if it has a count that the threads share, and if each ends it for itself.
const ITERATIONS: [f64; 2] = [16.0, 4.0];
/// What LLVM gains by vectorising a thread's own loop.
const OWN_VECTORS: f64 = 8.0;
/// Where lanes may part, one in so many is taken to be at work.
const IDLING: f64 = 2.0;

/// How often a block's instructions run. A gang comes more often than any one of its threads.
pub(super) struct Visits {
    pub by_thread: f64,
    pub by_gang: f64,
}

/// How threads go through a loop.
struct Habit {
    iterations: f64,
    parts: bool,
    /// Whether each thread goes along an array, with no branch, no call, and nothing that one iteration hands to the next.
    has_own_vectors: bool,
}

impl Habit {
    fn of<'c>(plan: &Plan<'_, 'c>, repeated: &Loop) -> Self {
        let flow = &plan.flow;
        let blocks = || (0..flow.blocks.len()).filter(|&it| repeated.holds[it]);
        let is_exit = |block: usize| flow.successors(block).any(|it| !repeated.holds[it]);
        let is_counted = blocks().any(|it| is_exit(it) && !plan.parts(it));
        let is_serial =
            |it: Node<'c>| it.is(Opcode::Phi) && plan.varies(it) || plan.form(it) == Form::ByLane;
        let nodes = || flow.nodes_in(&repeated.holds);
        let walks_array = nodes().any(|it| plan.form(it) == Form::Scattered);
        let is_plain = is_counted && repeated.header == repeated.latch && !nodes().any(is_serial);
        Self {
            iterations: ITERATIONS[usize::from(!is_counted)],
            parts: blocks().any(|it| plan.parts(it)),
            has_own_vectors: walks_array && is_plain,
        }
    }
}

/// For each block.
pub(super) fn guess(plan: &Plan<'_, '_>, lanes: u32) -> Vec<Visits> {
    let flow = &plan.flow;
    // Within one iteration of each loop: the chance that a thread comes, and whether only one of a gang can.
    let (mut chances, mut is_alone) =
        (vec![0.0_f64; flow.blocks.len()], vec![true; flow.blocks.len()]);
    (chances[0], is_alone[0]) = (1.0, false);
    for block in 0..flow.blocks.len() {
        let innermost = flow.loops_around(block).last();
        let stays = |next: usize| innermost.is_none_or(|it| it.holds[next]);
        let goes_on = |&next: &usize| !forms::is_last_act(node::terminator(flow.blocks[next]));
        let ways = flow.successors(block).filter(goes_on).filter(|&it| stays(it)).count().max(1);
        let singled_out = way_of_one(plan, block);
        for next in flow.successors(block).filter(|&it| it > block).filter(goes_on) {
            let share = match singled_out {
                Some(one) if one == next => 1.0 / f64::from(lanes),
                Some(_) => 1.0,
                None => 1.0 / ways as f64,
            };
            chances[next] = (chances[next] + share * chances[block]).min(1.0);
            is_alone[next] &= is_alone[block] || singled_out == Some(next);
        }
    }
    let habits = Vec::from_iter(flow.loops.iter().map(|it| (it, Habit::of(plan, it))));
    let visits = |block: usize| {
        let around = || habits.iter().filter(|it| it.0.holds[block]).map(|it| &it.1);
        let often = chances[block] * around().map(|it| it.iterations).product::<f64>();
        let idling = match is_alone[block] {
            true => lanes.into(),
            false if around().any(|it| it.parts) => IDLING,
            false => 1.0,
        };
        let own_gain = if around().any(|it| it.has_own_vectors) { OWN_VECTORS } else { 1.0 };
        Visits { by_thread: often / own_gain, by_gang: often * idling }
    };
    (0..flow.blocks.len()).map(visits).collect()
}

/// After a test such as `threadIdx%x == 1`, the block that one thread alone goes to.
fn way_of_one(plan: &Plan<'_, '_>, block: usize) -> Option<usize> {
    fn names_one<'c>(plan: &Plan<'_, 'c>, condition: Node<'c>, outcome: bool) -> bool {
        let either =
            |parts: [Node<'c>; 2]| parts.into_iter().any(|it| names_one(plan, it, outcome));
        let wanted = if outcome { IntPredicate::EQ } else { IntPredicate::NE };
        match guards::joined(condition) {
            Some((parts, needed)) => needed == outcome && either(parts),
            None => {
                condition.instruction().and_then(|it| it.get_icmp_predicate()) == Some(wanted)
                    && condition.operands().into_iter().any(|it| is_place(plan, it))
            }
        }
    }
    let (block, flow) = (plan.flow.blocks[block], &plan.flow);
    let (ways, condition) = (node::successors(block), *node::terminator(block).operands().first()?);
    let mut outcomes = [true, false].into_iter().zip(ways.iter().filter(|_| ways.len() == 2));
    outcomes.find(|it| names_one(plan, condition, it.0)).map(|it| flow.number(*it.1))
}

/// Whether it is the thread's index, give or take what all share. LLVM joins several tests for zero by an `or`.
fn is_place<'c>(plan: &Plan<'_, 'c>, value: Node<'c>) -> bool {
    use Opcode::{Add, And, Or, SExt, Sub, Trunc, ZExt};
    let varying = Vec::from_iter(value.operands().into_iter().filter(|&it| plan.varies(it)));
    let keeps_apart = match value.opcode() {
        // As for the first lane of each warp.
        Some(And) => value.operands()[1].as_integer().is_some_and(|it| it & 15 == 15),
        opcode => matches!(opcode, Some(Add | Sub | Or | SExt | ZExt | Trunc)),
    };
    plan.flat.places_in_row().contains(&value)
        || keeps_apart && matches!(varying[..], [it] if is_place(plan, it))
}
