//! The order in which a warp that keeps together comes to a function's steps.

use std::collections::{HashMap, HashSet};

use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Node, node};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

#[derive(Default)]
pub(super) struct Ranks<'c> {
    /// What needs a step before it. A loop that has any also ends with one, so that no lane laps another.
    pub steps: Vec<Node<'c>>,
    /// The atomic operations that a loop may repeat until it has a lock.
    pub attempts: Vec<Node<'c>>,
}

impl<'c> Ranks<'c> {
    pub(super) fn add(&mut self, function: FunctionValue<'c>, stepping: &HashSet<Node<'c>>) {
        self.add_part(&function.get_basic_blocks(), stepping, None);
    }

    /// The lanes that have left a loop must wait for one that only counts there.
    fn add_attempts(&mut self, blocks: &[BasicBlock<'c>]) {
        let nodes = Vec::from_iter(blocks.iter().copied().flat_map(node::nodes));
        for &node in &nodes {
            if super::may_take_lock(node) && !self.attempts.contains(&node) && steers(node, &nodes)
            {
                self.attempts.push(node);
            }
        }
    }

    /// `blocks` are all of a function's, or those of the loop that has this header.
    fn add_part(
        &mut self,
        blocks: &[BasicBlock<'c>],
        stepping: &HashSet<Node<'c>>,
        header: Option<BasicBlock<'c>>,
    ) {
        let mut graph = DiGraph::<_, ()>::new();
        let nodes: HashMap<_, _> = blocks.iter().map(|&it| (it, graph.add_node(it))).collect();
        for block in blocks {
            let onward = node::successors(*block).into_iter().filter(|&it| Some(it) != header);
            onward
                .filter_map(|it| nodes.get(&it))
                .for_each(|&next| _ = graph.add_edge(nodes[block], next, ()));
        }
        for part in kosaraju_scc(&graph).into_iter().rev() {
            if part.len() == 1 && !graph.contains_edge(part[0], part[0]) {
                let all = node::nodes(graph[part[0]]);
                self.steps.extend(all.iter().filter(|it| stepping.contains(it)));
                continue;
            }
            let members: HashSet<_> = part.iter().copied().collect();
            let is_entered = |&it: &_| {
                graph
                    .neighbors_directed(it, petgraph::Incoming)
                    .any(|from| !members.contains(&from))
            };
            let inner = graph[part.iter().copied().find(is_entered).unwrap_or(part[0])];
            let (blocks, before) =
                (Vec::from_iter(part.iter().map(|&it| graph[it])), self.steps.len());
            self.add_part(&blocks, stepping, Some(inner));
            self.add_attempts(&blocks);
            if self.steps.len() > before {
                let latches =
                    blocks.into_iter().filter(|&it| node::successors(it).contains(&inner));
                self.steps.extend(latches.map(node::terminator));
            }
        }
    }
}

/// Whether a branch among `nodes` depends on the value, which may be kept in a variable meanwhile.
fn steers<'c>(value: Node<'c>, nodes: &[Node<'c>]) -> bool {
    let (mut found, mut pending) = (HashSet::new(), vec![value]);
    while let Some(value) = pending.pop() {
        if !nodes.contains(&value) || !found.insert(value) {
            continue;
        }
        pending.extend(value.users());
        if value.is(Opcode::Store) {
            let variable = value.operands()[1].base_address();
            let reads_it = |it: &&Node<'c>| {
                !it.is(Opcode::Store)
                    && it.operands().iter().any(|it| it.base_address() == variable)
            };
            pending.extend(nodes.iter().filter(|it| it.may_touch_memory()).filter(reads_it));
        }
    }
    found.iter().any(|it| it.is(Opcode::Br) || it.is(Opcode::Switch))
}
