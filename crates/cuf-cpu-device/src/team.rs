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
        Some(match address.wrapping_sub(from.dynamic) {
            offset @ 0..=OPT_IN_SHARED_BYTES => to.dynamic + offset,
            _ => address.wrapping_sub(from.anchor).wrapping_add(to.anchor),
        })
    }
}

pub fn with_team<R>(action: impl FnOnce(&Team, usize) -> R) -> Option<R> {
    TEAM.with(|own| own.get().map(|(team, rank)| action(team, *rank)))
}

/// That of the calling thread's block, if its cluster runs together.
pub fn own_rank() -> Option<usize> {
    with_team(|_, rank| rank)
}

/// The rank of another block, if the address is its counterpart of one that `is_own`.
pub fn rank_holding(address: usize, is_own: impl Fn(usize) -> bool) -> Option<usize> {
    with_team(|team, own| {
        let mut others = (0..team.homes.len()).filter(|&rank| rank != own);
        others.find(|&rank| team.translate(address, [rank, own]).is_some_and(&is_own))
    })?
}
