//! The order in which a gang goes through a round's blocks.
//!
//! Lanes that part at a branch wait at their next steps, and the gang always goes on with the first step at which
//! any waits. A loop's steps follow one another, so lanes meet again as early as they can, and in one iteration.

use std::collections::{BTreeSet, HashMap};

use super::super::flow::Flow;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Block(usize),
    /// Where lanes wait to go round the loop that has this header.
    Repeat(usize),
}

/// A step is known by its number.
pub(super) struct Schedule {
    pub steps: Vec<Step>,
    numbers: HashMap<Step, usize>,
    /// For each step, the others at which lanes may be waiting while it runs.
    waiting: Vec<BTreeSet<usize>>,
}

impl Schedule {
    /// `parts` says whether lanes may disagree at the end of a block.
    pub(super) fn of(flow: &Flow<'_>, parts: impl Fn(usize) -> bool) -> Self {
        let repeats = flow.loops.iter().map(|it| Step::Repeat(it.header));
        let mut steps = Vec::from_iter((0..flow.blocks.len()).map(Step::Block).chain(repeats));
        steps.sort_by_cached_key(|&step| match step {
            Step::Block(block) => flow.rank(block, block),
            Step::Repeat(header) => flow.rank(header, usize::MAX),
        });
        let numbers = steps.iter().copied().zip(0..).collect();
        let mut schedule = Self { waiting: vec![BTreeSet::new(); steps.len()], steps, numbers };
        while schedule.spread(flow, &parts) {}
        schedule
    }

    pub(super) fn number(&self, step: Step) -> usize {
        self.numbers[&step]
    }

    /// The step that lanes come to by an edge between two blocks.
    pub(super) fn target(&self, from: usize, to: usize) -> usize {
        self.number(if to > from { Step::Block(to) } else { Step::Repeat(to) })
    }

    /// The step to look at after `step`, once its lanes have gone to `targets`. `None` at the round's end.
    pub(super) fn next(&self, step: usize, targets: &[usize]) -> Option<usize> {
        self.waiting[step].first().into_iter().chain(targets).copied().min()
    }

    /// Whether lanes that take this edge may find others waiting at its end.
    pub(super) fn joins(&self, from: usize, to: usize) -> bool {
        self.waiting[self.number(Step::Block(from))].contains(&self.target(from, to))
    }

    /// Passes on what each step leaves waiting. Answers whether any of that was new.
    fn spread(&mut self, flow: &Flow<'_>, parts: impl Fn(usize) -> bool) -> bool {
        let mut has_grown = false;
        for number in 0..self.steps.len() {
            let mut outcomes = match self.steps[number] {
                Step::Repeat(header) => vec![vec![self.number(Step::Block(header))]],
                Step::Block(block) => {
                    let targets = flow.successors(block).map(|to| self.target(block, to));
                    match parts(block) {
                        true => vec![targets.collect()],
                        false => targets.map(|it| vec![it]).collect(),
                    }
                }
            };
            // No lane may have come, or all may return.
            outcomes.push(Vec::new());
            for targets in outcomes {
                let Some(next) = self.next(number, &targets) else { continue };
                let left = Vec::from_iter(self.waiting[number].iter().copied().chain(targets));
                for step in left.into_iter().filter(|&it| it != next) {
                    has_grown |= self.waiting[next].insert(step);
                }
            }
        }
        has_grown
    }
}
