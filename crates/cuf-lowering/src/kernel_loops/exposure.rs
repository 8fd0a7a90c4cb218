//! Which reads of a variable can see a value from before the region that they are in.

use std::collections::BTreeSet;

use cuf_ir::dialect::fir::{DoLoop, If, Unreachable};
use cuf_ir::{Block, Map, Op, Region, Set, Value};

use super::accesses::{Access, Effect};

pub(super) struct Exposure<'u> {
    /// The reads that some path reaches with no write before.
    pub exposed_reads: Set<Op<'u>>,
    /// The writes that some path reaches with no write before.
    pub first_writes: Set<Op<'u>>,
    is_written_at_exit: bool,
}

/// The parts of the variable that are not sure to have been written, among those ever written.
type Stale<'a> = BTreeSet<&'a [usize]>;

impl<'u> Exposure<'u> {
    /// `jumps` gives the one successor of terminators that are about to be replaced.
    pub(super) fn of(
        region: Region<'u>,
        accesses: &[Access<'u>],
        jumps: &Map<Op<'u>, Block<'u>>,
    ) -> Self {
        let mut by_op: Map<Op<'u>, Vec<&Access<'u>>> = Map::default();
        accesses.iter().for_each(|access| by_op.entry(access.op).or_default().push(access));
        let holders = accesses.iter().flat_map(|access| access.op.ancestors()).collect();
        let exposure = Self {
            exposed_reads: Set::default(),
            first_writes: Set::default(),
            is_written_at_exit: false,
        };
        let mut walk = Walk { by_op, holders, jumps, exposure };
        let written = accesses.iter().filter(|access| access.effect.writes());
        let at_exit = walk.region(region, written.map(|access| &access.part[..]).collect());
        Self { is_written_at_exit: at_exit.is_empty(), ..walk.exposure }
    }

    /// Whether the region sets the variable on every path, and never sees its earlier value.
    pub(super) fn is_always_defined(&self) -> bool {
        self.exposed_reads.is_empty() && self.is_written_at_exit
    }
}

struct Walk<'a, 'u> {
    by_op: Map<Op<'u>, Vec<&'a Access<'u>>>,
    /// The operations that have an access inside them.
    holders: Set<Op<'u>>,
    jumps: &'a Map<Op<'u>, Block<'u>>,
    exposure: Exposure<'u>,
}

impl<'a, 'u> Walk<'a, 'u> {
    /// Answers what is stale when the region is left.
    fn region(&mut self, region: Region<'u>, on_entry: Stale<'a>) -> Stale<'a> {
        let Some(entry) = region.entry() else { return on_entry };
        let mut at_start: Map<Block<'u>, Stale<'a>> = [(entry, on_entry)].into_iter().collect();
        let (mut pending, mut at_exit) = (vec![entry], Stale::new());
        while let Some(block) = pending.pop() {
            let stale = block.ops().fold(at_start[&block].clone(), |stale, op| self.op(op, stale));
            let terminator = block.terminator();
            let successors: Vec<_> =
                match terminator.and_then(|terminator| self.jumps.get(&terminator)) {
                    Some(&target) => vec![target],
                    None => terminator.into_iter().flat_map(Op::successors).collect(),
                };
            if successors.is_empty() && !terminator.is_some_and(Op::is::<Unreachable>) {
                at_exit.extend(&stale);
            }
            for successor in successors {
                if !at_start.get(&successor).is_some_and(|known| known.is_superset(&stale)) {
                    at_start.entry(successor).or_default().extend(&stale);
                    pending.push(successor);
                }
            }
        }
        at_exit
    }

    fn op(&mut self, op: Op<'u>, mut stale: Stale<'a>) -> Stale<'a> {
        if stale.is_empty() {
            return stale;
        }
        if self.holders.contains(&op) {
            let exits: Vec<Stale<'a>> =
                op.regions().map(|region| self.region(region, stale.clone())).collect();
            return if op.is::<If>() || runs_at_least_once(op) {
                exits.into_iter().flatten().collect()
            } else {
                stale
            };
        }
        let accesses = self.by_op.get(&op).map(Vec::as_slice).unwrap_or_default();
        for access in accesses {
            if stale
                .iter()
                .any(|part| part.starts_with(&access.part) || access.part.starts_with(part))
            {
                self.exposure.exposed_reads.extend(access.effect.reads().then_some(op));
                self.exposure.first_writes.extend(access.effect.writes().then_some(op));
            }
        }
        for write in accesses.iter().filter(|access| access.effect == Effect::Write) {
            stale.retain(|part| !part.starts_with(&write.part));
        }
        stale
    }
}

fn runs_at_least_once(op: Op<'_>) -> bool {
    match op.cast::<DoLoop>().map(|repeated| repeated.bounds().map(Value::as_constant)) {
        Some([Some(first), Some(last), Some(step)]) => {
            if step > 0 {
                first <= last
            } else {
                first >= last
            }
        }
        _ => false,
    }
}
