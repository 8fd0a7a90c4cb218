//! The control flow of one function: its order, its loops, and where branches meet again.

use std::collections::HashMap;

use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode};
use petgraph::algo::dominators::{self, Dominators};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Reversed, Walker};

use cuf_llvm_ir::{Node, analysis, node};

/// A block is known by its number. Every edge but a loop's back edge goes to a higher one.
pub(super) struct Flow<'c> {
    pub blocks: Vec<BasicBlock<'c>>,
    numbers: HashMap<BasicBlock<'c>, usize>,
    /// Its last node stands for the function's return.
    graph: DiGraph<(), ()>,
    post_dominators: Dominators<NodeIndex>,
    /// Outer loops come before those inside them.
    pub loops: Vec<Loop>,
}

pub(super) struct Loop {
    pub header: usize,
    pub latch: usize,
    pub holds: Vec<bool>,
}

impl<'c> Flow<'c> {
    /// `None` unless each loop has one way in and one way back.
    pub(super) fn of(function: FunctionValue<'c>) -> Option<Self> {
        let unordered = function.get_basic_blocks();
        let (unordered_graph, _) = graph_of(&unordered);
        let finished = DfsPostOrder::new(&unordered_graph, 0.into()).iter(&unordered_graph);
        let mut blocks: Vec<_> =
            finished.filter_map(|node| unordered.get(node.index()).copied()).collect();
        blocks.reverse();
        if blocks.len() != unordered.len() {
            return None;
        }
        let (graph, numbers) = graph_of(&blocks);
        // LLVM's would let no ways meet after a branch to `unreachable`, which every `stop` has.
        let post_dominators =
            dominators::simple_fast(Reversed(&graph), NodeIndex::new(blocks.len()));
        let numbered = |found: analysis::Loop<'c>| {
            let mut holds = vec![false; blocks.len()];
            found.blocks.iter().for_each(|block| holds[numbers[block]] = true);
            Loop { header: numbers[&found.blocks[0]], latch: numbers[&found.latch], holds }
        };
        let mut loops = Vec::from_iter(analysis::loops(function)?.into_iter().map(numbered));
        loops.sort_by_key(|it| it.header);
        Some(Self { blocks, numbers, graph, post_dominators, loops })
    }

    /// The number of the block that an instruction is in.
    pub(super) fn place(&self, node: Node<'c>) -> Option<usize> {
        self.numbers.get(&node.block()?).copied()
    }

    pub(super) fn number(&self, block: BasicBlock<'c>) -> usize {
        self.numbers[&block]
    }

    /// The outermost first.
    pub(super) fn loops_around(&self, block: usize) -> impl Iterator<Item = &Loop> {
        self.loops.iter().filter(move |it| it.holds[block])
    }

    /// Sorts what is in the loops around `block` so that each loop's members are together, and there by `within`.
    pub(super) fn rank(&self, block: usize, within: usize) -> Vec<usize> {
        self.loops_around(block).map(|it| it.header).chain([within]).collect()
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'c>> {
        self.blocks.iter().copied().flat_map(node::nodes)
    }

    pub(super) fn nodes_in(&self, holds: &[bool]) -> impl Iterator<Item = Node<'c>> {
        self.blocks
            .iter()
            .zip(holds)
            .filter(|(_, holds)| **holds)
            .flat_map(|(&block, _)| node::nodes(block))
    }

    pub(super) fn loop_headed_by(&self, block: usize) -> Option<&Loop> {
        self.loops.binary_search_by_key(&block, |it| it.header).ok().map(|index| &self.loops[index])
    }

    /// For a phi of a loop's header: its first value, and its value on the back edge.
    pub(super) fn recurrence(&self, phi: Node<'c>) -> Option<[Node<'c>; 2]> {
        let latch = self.blocks[self.loop_headed_by(self.place(phi)?)?.latch];
        let back = phi.incoming_blocks().iter().position(|&from| from == latch)?;
        Some([1 - back, back].map(|index| phi.operands()[index]))
    }

    /// The blocks that may run after the branch that ends `block` and before its ways meet, and the
    /// block where they meet, in the same iteration of every loop.
    pub(super) fn after_branch(&self, block: usize) -> (Vec<bool>, Option<usize>) {
        let region = |meeting| self.reached_after(block, meeting);
        let later = self.post_dominators.strict_dominators(NodeIndex::new(block));
        let later = later.into_iter().flatten().map(NodeIndex::index);
        // A way that goes round a loop first, as `cycle` does, meets the other only after that loop.
        for meeting in later.filter(|&meeting| meeting < self.blocks.len()) {
            let region = region(Some(meeting));
            if !self.loops.iter().any(|it| it.holds[meeting] && region[it.latch]) {
                return (region, Some(meeting));
            }
        }
        (region(None), None)
    }

    /// The blocks that can follow this one before any loop around it goes round again. A way out of
    /// such a loop counts as following.
    pub(super) fn onward_from(&self, start: usize) -> Vec<bool> {
        let around = Vec::from_iter(self.loops_around(start));
        let mut onward = vec![false; self.blocks.len()];
        onward[start] = true;
        for block in 0..self.blocks.len() {
            let is_left = |next: usize| around.iter().any(|it| it.holds[block] && !it.holds[next]);
            for next in self.successors(block).filter(|&next| next > block) {
                onward[next] |= onward[block] || is_left(next);
            }
        }
        onward
    }

    pub(super) fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.graph
            .neighbors(NodeIndex::new(block))
            .map(NodeIndex::index)
            .filter(|&next| next < self.blocks.len())
    }

    /// The blocks that can follow `start` by a way that does not pass `stop`.
    pub(super) fn reached_after(&self, start: usize, stop: Option<usize>) -> Vec<bool> {
        let (mut reached, mut pending) =
            (vec![false; self.blocks.len()], Vec::from_iter(self.successors(start)));
        while let Some(block) = pending.pop() {
            if Some(block) != stop && !std::mem::replace(&mut reached[block], true) {
                pending.extend(self.successors(block));
            }
        }
        reached
    }
}

fn graph_of<'c>(blocks: &[BasicBlock<'c>]) -> (DiGraph<(), ()>, HashMap<BasicBlock<'c>, usize>) {
    let numbers: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
    let mut graph = DiGraph::new();
    (0..=blocks.len()).for_each(|_| _ = graph.add_node(()));
    for (from, &block) in blocks.iter().enumerate() {
        let returns = node::terminator(block).is(InstructionOpcode::Return).then_some(blocks.len());
        for to in node::successors(block).iter().map(|next| numbers[next]).chain(returns) {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }
    (graph, numbers)
}
