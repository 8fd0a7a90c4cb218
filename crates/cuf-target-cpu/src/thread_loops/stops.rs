//! Where threads stop for the others, and in which order the stops are served.
//!
//! The driver always serves the first stop at which any thread waits. That is the order of the
//! source, but with a loop's header after its body. So the threads that will come to a stop have all
//! done so when it is served, each in the same iteration of every loop.

use super::flow::Flow;
use super::instructions;
use super::variation::Variation;
use cuf_llvm_ir::node::Node;

pub(super) struct Stop<'c> {
    /// None at the header of a loop.
    pub call: Option<Node<'c>>,
    pub block: usize,
    /// Whether some threads may be elsewhere.
    pub is_partial: bool,
}

/// The waits, and the headers of the loops in `interleaved`, in the order of service.
pub(super) fn find<'c>(
    flow: &Flow<'c>,
    variation: &Variation<'c>,
    interleaved: &[usize],
) -> Vec<Stop<'c>> {
    let calls: Vec<_> = flow
        .nodes()
        .filter(|&node| instructions::is_wait(node))
        .filter_map(|it| Some((it, flow.place(it)?)))
        .collect();
    let stopping: Vec<usize> =
        calls.iter().map(|&(_, block)| block).chain(interleaved.iter().copied()).collect();
    let partings: Vec<_> = variation
        .divergences
        .iter()
        .filter(|(_, region)| stopping.iter().any(|&block| region[block]))
        .collect();

    // Where threads can part inside a loop that has a stop, none may start an iteration before the
    // rest have finished theirs. Any other loop runs to its end, since its thread may hold a lock.
    let headed = flow.loops.iter().filter(|it| {
        interleaved.contains(&it.header)
            || stopping.iter().any(|&block| it.holds[block])
                && partings.iter().any(|&(&branch, _)| it.holds[branch])
    });
    let headers = headed.map(|it| (None, it.header, usize::MAX));
    let mut stops: Vec<_> =
        calls.iter().map(|&(call, block)| (Some(call), block, block)).chain(headers).collect();
    stops.sort_by_cached_key(|&(_, block, last)| flow.rank(block, last));
    let stop = |(call, block, _)| Stop {
        call,
        block,
        is_partial: partings.iter().any(|(_, region)| region[block]),
    };
    stops.into_iter().map(stop).collect()
}
