//! Why the thread loops leave a kernel to the fibers.

use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Node, node};

use super::flow::{Flow, Loop};
use super::instructions::{self, Wait};
use super::stops::Stop;
use super::variation::Variation;
use crate::lock_step;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it may wait, or use shared or volatile data, in a procedure that cannot be inlined")]
    HiddenWait,
    #[error("it waits, and has a loop that can be entered in two places")]
    TangledFlow,
    #[error("it waits, and its local variables are too large, or of a size that varies")]
    LargeLocals,
    #[error("a loop polls volatile data, which another thread of the block may set")]
    Polling,
    #[error("its lanes keep in step, and a loop may wait for a lock")]
    Locking,
    #[error("threads that have parted at a branch may wait for one another on both of its sides")]
    WaitsOnBothSides,
    #[error("the checks must see each of its threads wait")]
    Checked,
}

/// One thread's loop runs to its end before the next thread starts, so it must not wait for that.
pub(super) fn check_loops(flow: &Flow<'_>) -> Result<(), Refusal> {
    let has_steps = flow.nodes().any(|node| instructions::wait_of(node) == Some(Wait::Step));
    for repeated in &flow.loops {
        let nodes = Vec::from_iter(flow.nodes_in(&repeated.holds));
        if nodes.iter().any(|&node| instructions::wait_of(node) == Some(Wait::Block)) {
            continue;
        }
        let may_wait_for = |is_source: fn(Node<'_>) -> bool| {
            !ends_without(
                flow,
                repeated,
                nodes.iter().copied().filter(|&it| is_source(it)).collect(),
            )
        };
        if may_wait_for(|node| node.is(Opcode::Load) && node.is_volatile()) {
            return Err(Refusal::Polling);
        } else if has_steps && may_wait_for(lock_step::may_take_lock) {
            return Err(Refusal::Locking);
        }
    }
    Ok(())
}

/// Whether each iteration has a way out that owes nothing to `sources`.
fn ends_without<'c>(flow: &Flow<'c>, repeated: &Loop, mut sources: Vec<Node<'c>>) -> bool {
    if sources.is_empty() {
        return true;
    }
    let blocks = || (0..flow.blocks.len()).filter(|&it| repeated.holds[it]);
    let (mut owed, mut joined_from) =
        (node::computed_from(sources.iter().copied()), flow.blocks.len());
    // What is chosen after a branch that is owed to them is owed too.
    while let Some(branch) =
        blocks().find(|&it| it < joined_from && owed.contains(&node::terminator(flow.blocks[it])))
    {
        let later = blocks().filter(|&it| it > branch).flat_map(|it| node::nodes(flow.blocks[it]));
        sources.extend(later.filter(|&it| it.is(Opcode::Phi) && flow.recurrence(it).is_none()));
        (owed, joined_from) = (node::computed_from(sources.iter().copied()), branch);
    }
    let is_owed = |block: usize| owed.contains(&node::terminator(flow.blocks[block]));
    // A `cycle` may pass it by, if that owes nothing to them either.
    let is_unavoidable = |exit: usize| {
        let avoids = |branch: usize| {
            branch == repeated.latch || flow.reached_after(branch, Some(exit))[repeated.latch]
        };
        exit == repeated.header || !blocks().filter(|&it| is_owed(it)).any(avoids)
    };
    let is_exit = |block: usize| flow.successors(block).any(|next| !repeated.holds[next]);
    blocks().any(|block| is_exit(block) && !is_owed(block) && is_unavoidable(block))
}

/// Stops are served one at a time. Lanes at two of them could not meet, and a barrier would open
/// before the threads on the other side had finished.
pub(super) fn check_sides(
    flow: &Flow<'_>,
    variation: &Variation<'_>,
    stops: &[Stop<'_>],
) -> Result<(), Refusal> {
    for region in variation.divergences.values() {
        let parted = stops.iter().filter(|it| region[it.block]);
        let parted = Vec::from_iter(
            parted.filter_map(|it| Some((it.block, instructions::wait_of(it.call?)?))),
        );
        for (index, &(block, wait)) in parted.iter().enumerate().filter(|it| it.1.1 != Wait::Step) {
            let onward = flow.onward_from(block);
            let is_missed = |&(other, kind): &(usize, Wait)| {
                !onward[other]
                    && matches!(
                        (wait, kind),
                        (Wait::Warp, Wait::Warp) | (Wait::Block, Wait::Warp | Wait::Step)
                    )
            };
            if parted[index..].iter().any(is_missed) {
                return Err(Refusal::WaitsOnBothSides);
            }
        }
    }
    Ok(())
}
