//! All that the checks remember from one piece of work to the next. Work holds it while it runs.

use std::cell::Cell;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, PoisonError};

use cuf_abi::cpu::AccessSite;

use super::findings;
use super::places::{self, Index, Line};
use super::shadow::{Record, Shadow, Time};
use super::stream_order::{Clock, Operation, Started, StreamOrder};
use super::tracked::TrackedMemory;
use crate::launch::index_of;
use crate::pages::{self, DeviceWork, Reach};
use crate::queue::{self, Lane};
use crate::settings::{CHECKS, Fault};
use crate::trace::Activity;

pub struct Running {
    pub operation: Arc<Operation>,
    pub start: Time,
    /// Whatever was done before this comes before the operation.
    pub settled: Time,
}

pub struct Tracker {
    pub time: Time,
    pub order: StreamOrder,
    pub running: Option<Running>,
    pub memory: TrackedMemory,
    /// The last kernel of each stream, while the host is kept from all managed memory.
    kernels: Vec<Arc<Operation>>,
    /// A record's site counts from 1. Those past the greatest number get 0.
    sites: Vec<NonNull<AccessSite>>,
}

// SAFETY: the sites are an image's, which is never unloaded.
unsafe impl Send for Tracker {}

static TRACKER: Mutex<Tracker> = Mutex::new(Tracker {
    time: 0,
    order: StreamOrder::new(),
    running: None,
    memory: TrackedMemory::new(),
    kernels: Vec::new(),
    sites: Vec::new(),
});

/// While work runs, for the threads that do it. They take turns.
static LENT: AtomicPtr<Tracker> = AtomicPtr::new(null_mut());

thread_local! {
    static IS_HOLDING: Cell<bool> = const { Cell::new(false) };
}

/// `None` with no checks, and for what work does in passing, as the runtime's copies for a kernel or an exit handler's.
pub fn with_tracker<R>(action: impl FnOnce(&mut Tracker) -> R) -> Option<R> {
    if !pages::are_guarded() || queue::is_in_kernel() || IS_HOLDING.replace(true) {
        return None;
    }
    let result = action(&mut TRACKER.lock().unwrap_or_else(PoisonError::into_inner));
    IS_HOLDING.set(false);
    Some(result)
}

/// For the running work alone.
pub fn lent() -> Option<NonNull<Tracker>> {
    NonNull::new(LENT.load(Acquire))
}

pub fn clock_of(is_wanted: impl Fn(Lane) -> bool) -> Clock {
    with_tracker(|it| it.order.clock_of(is_wanted)).unwrap_or_default()
}

pub fn stream_waits(lane: Lane, clock: &Clock) {
    with_tracker(|it| it.order.wait(lane, clock));
}

pub fn host_waits(clock: &Clock) {
    with_tracker(|Tracker { order, memory, kernels, .. }| {
        order.host_waits(clock);
        if kernels.extract_if(.., |it| order.host.has(it)).count() > 0 && kernels.is_empty() {
            pages::let_host_at_managed(Reach::All);
            memory.guard_again();
        }
        memory.release(&order.host, kernels.is_empty());
    });
}

/// Of memory that is about to be freed.
pub fn forget(is_freed: impl Fn(usize) -> bool) {
    with_tracker(|it| it.memory.forget(is_freed));
}

pub fn issue(lane: Lane, activity: Activity) -> Option<Arc<Operation>> {
    with_tracker(|it| Arc::new(it.order.issue(lane, activity)))
}

pub fn perform(operation: Option<Arc<Operation>>, run: impl FnOnce()) {
    let (_open, mut run) = (DeviceWork::begin(), Some(run));
    operation.and_then(|operation| {
        with_tracker(|tracker| {
            tracker.begin(operation);
            LENT.store(tracker, Release);
            run.take().into_iter().for_each(|run| run());
            // SAFETY: it is the one that was just lent, and the work has done with it.
            unsafe { &mut *LENT.swap(null_mut(), Acquire) }.end();
        })
    });
    run.into_iter().for_each(|run| run());
}

impl Tracker {
    pub fn tick(&mut self) -> Time {
        self.time += 1;
        self.time
    }

    pub fn running(&self) -> &Running {
        self.running.as_ref().expect("work is running")
    }

    pub fn kernel_that_excludes_host(&self) -> Option<&Operation> {
        self.kernels.last().map(|it| &**it)
    }

    fn begin(&mut self, operation: Arc<Operation>) {
        let start = self.tick();
        let unordered = self
            .order
            .first_unordered(&operation.clock)
            .filter(|_| findings::is_sought(Fault::Waits));
        self.order.start(operation.clone(), start);
        self.running = Some(Running { operation, start, settled: unordered.unwrap_or(start) });
    }

    fn end(&mut self) {
        let Some(Running { operation, .. }) = self.running.take() else { return };
        self.memory.await_work(&operation);
        if CHECKS.keeps_host_from_managed
            && matches!(operation.activity, Activity::Kernel(_) | Activity::Library(_))
        {
            self.kernels.retain(|it| it.stream != operation.stream);
            self.kernels.push(operation);
        }
        if !self.kernels.is_empty() {
            pages::let_host_at_managed(Reach::None);
        }
    }

    pub fn number(&mut self, site: NonNull<AccessSite>) -> u16 {
        self.sites.push(site);
        self.sites.len().try_into().unwrap_or(0)
    }

    pub fn site(&self, record: Record) -> Option<&'static AccessSite> {
        // SAFETY: it is an image's.
        Some(unsafe { self.sites[usize::from(record.site()).checked_sub(1)?].as_ref() })
    }

    /// What tells the access from others, in a list of distinct faults.
    pub fn line_of(&self, record: Record) -> String {
        self.site(record).map(|site| Line(&site.place).to_string()).unwrap_or_default()
    }

    /// An access of earlier work, in two lines or one.
    pub fn describe(
        &self,
        record: Record,
        is_write: bool,
        Started { operation, block, .. }: &Started,
    ) -> String {
        let (site, action) = (self.site(record), places::action(is_write));
        let access =
            format!("an earlier {action}{} by {operation}", places::of_element(site, None));
        match block.zip(site) {
            Some((size, site)) => {
                format!(
                    "{access}, thread {} of a block\n    at {}",
                    Index(index_of(record.thread() as u64, size)),
                    Line(&site.place)
                )
            }
            None => access,
        }
    }

    /// The first access of a cell that does not come before the clock.
    pub fn rival(
        &self,
        shadow: &Shadow,
        cell: usize,
        is_write: bool,
        clock: &Clock,
    ) -> Option<(Record, bool, &Started)> {
        let unordered = |(record, was_write): (Record, bool)| {
            Some((record, was_write, self.order.unordered_at(record.time(), clock)?))
        };
        shadow.rivals(cell, is_write).find_map(unordered)
    }

    /// Keeps a read that is about to be replaced, if later work of its stream need not follow the running work.
    pub fn spare_read(&self, shadow: &mut Shadow, cell: usize, read: Record) {
        if let Some(reader) = self.order.unordered_at(read.time(), &self.running().operation.clock)
        {
            shadow.displace_read(cell, reader.operation.stream);
        }
    }
}
