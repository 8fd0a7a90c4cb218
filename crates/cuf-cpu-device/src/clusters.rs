//! Launches whose blocks work together in clusters.

use std::sync::Arc;

use crate::launch::{Launch, index_of, number_of};
use crate::settings::THREADS;
use crate::team::{Home, TEAM, Team, with_team};
use crate::workspace::side_by_side;
use crate::{checks, ending, image};

/// # Safety
/// The arguments are those that the kernel takes, and the launch is within the limits.
pub unsafe fn run(launch: &Launch) {
    let size: u64 = launch.cluster.into_iter().map(u64::from).product();
    let locate_anchor = image::additions(launch.kernel).map(|it| it.locate_anchor);
    let Some(locate_anchor) = locate_anchor.filter(|_| launch.kernel.uses_cluster && size > 1)
    else {
        // SAFETY: the caller's promise.
        return unsafe { launch.run() };
    };
    let (clusters, grid) =
        (launch.blocks() / size, [0, 1, 2].map(|axis| launch.grid[axis] / launch.cluster[axis]));
    let count = if checks::are_on() { 1 } else { (*THREADS as u64).div_ceil(size).min(clusters) };
    let teams = Vec::from_iter((0..count).map(|_| Arc::new(Team::of(size as usize))));
    side_by_side(count * size, |number, workspace| {
        let (team, rank) = (&teams[(number / size) as usize], number % size);
        let home =
            Home { anchor: locate_anchor().addr(), dynamic: workspace.dynamic_shared().addr() };
        _ = team.homes[rank as usize].set(home);
        TEAM.with(|own| _ = own.set((team.clone(), rank as usize)));
        for cluster in (number / size..clusters).step_by(count as usize) {
            let (first, offset) = (index_of(cluster, grid), index_of(rank, launch.cluster));
            let block = number_of(
                [0, 1, 2].map(|it| first[it] * launch.cluster[it] + offset[it]),
                launch.grid,
            );
            team.meeting.join();
            team.between_clusters.wait();
            // SAFETY: the caller's promise.
            unsafe { launch.run_blocks(block..block + 1, workspace) };
            team.meeting.leave();
            team.between_clusters.wait();
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn cufkitCpuClusterBarrier() {
    with_team(|team, _| checks::while_waiting_for_blocks(|| team.meeting.wait()));
}

#[unsafe(no_mangle)]
extern "C" fn cufkitCpuMapShared(address: usize, rank: i32) -> usize {
    let mapped =
        with_team(|team, own| team.translate(address, [own, (rank as usize).wrapping_sub(1)]));
    mapped.unwrap_or((rank == 1).then_some(address)).unwrap_or_else(|| {
        let fault = format!(
            "cluster_map_shared_rank is given the rank {rank}, which the cluster does not have"
        );
        checks::stop_in_kernel(fault.clone());
        ending::give_up(fault)
    })
}
