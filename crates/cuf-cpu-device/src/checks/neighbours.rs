//! The shared memory of the other blocks of a cluster, which is there only between its first barrier and their ends.

use std::collections::BTreeMap;
use std::ptr;

use super::report;
use super::storage::SharedMemory;
use super::threads::Watch;

/// The blocks of the running cluster that have started and not ended, by rank.
#[derive(Default)]
pub struct Neighbours(BTreeMap<usize, Neighbour>);

struct Neighbour {
    /// Its watch's, which is idle while another block has the turn.
    memory: *mut SharedMemory,
    /// Where another block has used that since the cluster's last barrier, and which barrier that was.
    visit: Option<(String, u64)>,
}

const TOO_LATE: &str = "a block may end while another uses its shared memory; call syncthreads(cluster) before the end";

impl Watch {
    pub(super) fn join_cluster(&mut self, rank: usize) {
        let memory = ptr::from_mut(&mut self.shared[..]);
        self.parts().1.neighbours.0.insert(rank, Neighbour { memory, visit: None });
    }

    pub(super) fn leave_cluster(&mut self, rank: usize) {
        let (order, turn) = self.parts();
        let visit = turn.neighbours.0.remove(&rank).and_then(|it| it.visit);
        if let Some((place, _)) = visit.filter(|it| it.1 >= order.grid_barriers) {
            report::stop(TOO_LATE, place);
        }
    }

    /// The program stops unless that block is sure to be running.
    pub(super) fn visit(&mut self, rank: usize) -> *mut SharedMemory {
        let (place, (order, turn)) = (self.place(self.running), self.parts());
        if order.grid_barriers == 0 {
            report::stop(
                "a block uses the shared memory of another that may not have started; call syncthreads(cluster) first",
                place,
            );
        }
        let Some(neighbour) = turn.neighbours.0.get_mut(&rank) else {
            report::stop(TOO_LATE, place)
        };
        neighbour.visit = Some((place, order.grid_barriers));
        neighbour.memory
    }
}
