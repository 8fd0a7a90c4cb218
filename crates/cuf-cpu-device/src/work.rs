//! The way into a stream, and the waits for it. Work goes to the graph that is being captured, or
//! else to the queue; the checks and the trace are told of all.

use std::collections::BTreeMap;
use std::sync::Arc;

use cuf_runtime::cuda::Status;

use crate::capture::{self, Graph};
use crate::checks::{self, Clock, Operation};
use crate::queue::{self, Lane, LaneKind, Ticket};
use crate::trace::{self, Activity};
use crate::{devices, turns};

/// Some work, with all that comes before it.
#[derive(Clone, Default)]
pub struct Mark {
    tickets: Vec<Ticket>,
    clock: Clock,
}

impl Mark {
    /// What new work in the stream would wait for.
    pub fn of(lane: Lane) -> Self {
        Self {
            tickets: queue::ahead_of(lane),
            clock: checks::clock_of(|other| lane.waits_for(other)),
        }
    }

    pub fn of_device(number: i32) -> Self {
        Self::of_lanes(|lane| lane.device == number)
    }

    pub fn of_everything() -> Self {
        Self::of_lanes(|lane| !lane.is_request())
    }

    fn of_lanes(is_wanted: impl Fn(Lane) -> bool + Copy) -> Self {
        Self { tickets: queue::last_of(is_wanted), clock: checks::clock_of(is_wanted) }
    }

    pub fn is_pending(&self) -> bool {
        self.tickets.iter().copied().any(queue::is_pending)
    }

    /// The host waits for it.
    pub fn finish(&self) {
        queue::finish(self.tickets.iter().copied());
        checks::host_waits(&self.clock);
    }

    /// The stream does.
    pub fn precede(&self, lane: Lane) {
        queue::submit(lane, &self.tickets, || ());
        checks::stream_waits(lane, &self.clock);
    }
}

pub fn submit(lane: Lane, activity: Activity, run: impl Fn() + 'static) -> Result<(), Status> {
    if capture::is_capturing(lane)? {
        capture::add(lane, activity, run);
    } else {
        turns::take(lane, || {
            let operation = checks::issue(lane, activity);
            // Only lent, since what it owns may call the checks as it is dropped, which it cannot while they run it.
            queue::submit(lane, &[], move || perform(lane, activity, operation, &run))
        });
    }
    Ok(())
}

/// The checks see each branch as a stream of its own, and so find those that lack an order.
pub fn submit_graph(lane: Lane, steps: &Graph) -> Result<(), Status> {
    let submit_step = |lane, index: usize| {
        let steps = steps.clone();
        submit(lane, steps[index].activity, move || (steps[index].run)())
    };
    let has_branches = steps.iter().any(|step| step.lane != steps[0].lane);
    if !has_branches || !checks::are_on() || capture::is_capturing(lane)? {
        return (0..steps.len()).try_for_each(|index| submit_step(lane, index));
    }
    let (start, mut ends) = (Mark::of(lane), BTreeMap::<Lane, Vec<Mark>>::new());
    let mut numbers = BTreeMap::new();
    for (index, step) in steps.iter().enumerate() {
        let unused = numbers.len();
        let branch =
            Lane { kind: LaneKind::Branch(*numbers.entry(step.lane).or_insert(unused)), ..lane };
        let before = step.clock.iter().filter_map(|(it, count)| ends.get(it)?.get(count - 1));
        before.chain([&start]).for_each(|mark| mark.precede(branch));
        submit_step(branch, index)?;
        ends.entry(step.lane).or_default().push(Mark::of(branch));
    }
    ends.values().filter_map(|marks| marks.last()).for_each(|mark| mark.precede(lane));
    Ok(())
}

/// For work that cannot be put off.
pub fn do_now(lane: Lane, activity: Activity, run: impl FnOnce()) {
    turns::take(lane, || {
        queue::finish(queue::ahead_of(lane));
        perform(lane, activity, checks::issue(lane, activity), run);
    });
}

fn perform(lane: Lane, activity: Activity, operation: Option<Arc<Operation>>, run: impl FnOnce()) {
    devices::as_current(lane.device, || {
        checks::perform(operation, || trace::record(activity, lane, run))
    })
}
