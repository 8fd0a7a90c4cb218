//! The system threads that run one cluster after another, and where each has its shared memory.

use std::cell::OnceCell;
use std::sync::{Arc, Barrier, OnceLock};

use crate::limits::OPT_IN_SHARED_BYTES;
use crate::meeting::Meeting;

pub struct Team {
    /// By rank.
    pub homes: Vec<OnceLock<Home>>,
    pub meeting: Meeting,
    /// No block starts before the last cluster has done with its shared memory.
    pub between_clusters: Barrier,
}

/// Where a system thread has its shared memory.
#[derive(Clone, Copy)]
pub struct Home {
    /// Each of its shared variables is as far from this as another thread's is from that thread's.
    pub anchor: usize,
    pub dynamic: usize,
}

thread_local! {
    /// With the thread's rank in it.
    pub static TEAM: OnceCell<(Arc<Team>, usize)> = const { OnceCell::new() };
}

impl Team {
    pub fn of(size: usize) -> Self {
        let homes = vec![OnceLock::new(); size];
        Self { homes, meeting: Meeting::of(0), between_clusters: Barrier::new(size) }
    }

    pub fn translate(&self, address: usize, [from, to]: [usize; 2]) -> Option<usize> {
        let (from, to) = (self.homes.get(from)?.get()?, self.homes.get(to)?.get()?);
        Some(match from.dynamic_offset(address) {
            Some(offset) => to.dynamic + offset,
            None => address.wrapping_sub(from.anchor).wrapping_add(to.anchor),
        })
    }

    /// A variable's counterpart is only a guess, which may by chance lie in any other memory of `own`.
    fn holds(
        &self,
        address: usize,
        [rank, own]: [usize; 2],
        is_variable: impl Fn(usize) -> bool,
    ) -> bool {
        self.homes[rank].get().is_some_and(|home| home.dynamic_offset(address).is_some())
            || self.translate(address, [rank, own]).is_some_and(is_variable)
    }
}

impl Home {
    fn dynamic_offset(&self, address: usize) -> Option<usize> {
        Some(address.wrapping_sub(self.dynamic)).filter(|&offset| offset <= OPT_IN_SHARED_BYTES)
    }
}

pub fn with_team<R>(action: impl FnOnce(&Team, usize) -> R) -> Option<R> {
    TEAM.with(|own| own.get().map(|(team, rank)| action(team, *rank)))
}

/// That of the calling thread's block, if its cluster runs together.
pub fn own_rank() -> Option<usize> {
    with_team(|_, rank| rank)
}

/// The rank of another block whose shared memory has the address. `is_variable` knows this block's own variables.
pub fn rank_holding(address: usize, is_variable: impl Fn(usize) -> bool) -> Option<usize> {
    with_team(|team, own| {
        let mut others = (0..team.homes.len()).filter(|&rank| rank != own);
        others.find(|&rank| team.holds(address, [rank, own], &is_variable))
    })?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_not_taken_for_its_neighbour_where_their_memory_alternates() {
        const STEP: usize = 1 << 20;
        let team = Team::of(2);
        // The step from the neighbour's variable to ours also leads from ours to our dynamic memory.
        _ = team.homes[0].set(Home { anchor: 2 * STEP, dynamic: 3 * STEP });
        _ = team.homes[1].set(Home { anchor: STEP, dynamic: 5 * STEP });
        let is_neighbours = |address| team.holds(address, [1, 0], |it| it == 2 * STEP);
        assert_eq!([1, 2, 3, 5].map(|it| is_neighbours(it * STEP)), [true, false, false, true]);
    }
}
