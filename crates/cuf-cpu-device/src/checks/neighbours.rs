//! The shared memory of the other blocks of a cluster, which is there only between its first barrier and their ends.

use std::collections::BTreeMap;

use super::report;
use super::tracked::SharedMemory;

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

/// `barriers` counts those of the cluster that the running block has passed.
impl Neighbours {
    pub fn join(&mut self, rank: usize, memory: *mut SharedMemory) {
        self.0.insert(rank, Neighbour { memory, visit: None });
    }

    pub fn leave(&mut self, rank: usize, barriers: u64) {
        let visit = self.0.remove(&rank).and_then(|it| it.visit);
        if let Some((place, _)) = visit.filter(|it| it.1 >= barriers) {
            report::stop(TOO_LATE, place);
        }
    }

    /// The program stops unless that block is sure to be running.
    pub fn visit(&mut self, rank: usize, barriers: u64, place: String) -> *mut SharedMemory {
        if barriers == 0 {
            report::stop(
                "a block uses the shared memory of another that may not have started; call syncthreads(cluster) first",
                place,
            );
        }
        let Some(neighbour) = self.0.get_mut(&rank) else { report::stop(TOO_LATE, place) };
        neighbour.visit = Some((place, barriers));
        neighbour.memory
    }
}
