//! Gives each allocation pages of its own between wide margins, and keeps the host out of them.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use std::ptr::{self, null_mut};
use std::sync::OnceLock;

use cuf_abi::cpu::{MARGIN_BYTES, PAGE_BYTES};
use cuf_runtime::cuda::MemoryType;

use crate::ending;
use crate::sync::Shared;

/// Addresses cost nothing, and an index that overshoots must not land in the next allocation.
const ALLOCATION_MARGIN_BYTES: usize = 4 << 20;

/// Freed addresses stay out of use until this many have gathered, or this much.
const QUARANTINE_AREAS: usize = 4096;
const QUARANTINE_BYTES: usize = 1 << 40;

const MAPPING: i32 = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
const OPEN: i32 = libc::PROT_READ | libc::PROT_WRITE;

#[derive(Clone)]
pub struct Area {
    pub data: Range<usize>,
    margin: usize,
    /// `UNREGISTERED` for an image's constants and saved variables.
    pub memory_type: MemoryType,
    /// Of static data.
    label: Option<&'static str>,
    pub is_freed: bool,
    pub is_constant: bool,
    /// Of managed memory, to the host or to one stream.
    is_attached: bool,
    /// While there are any, the host may touch it.
    loans: usize,
}

struct Pages {
    /// By the start of their data.
    areas: BTreeMap<usize, Area>,
    quarantine: VecDeque<usize>,
    quarantined_bytes: usize,
    /// The starts and ends of what is open until no [`DeviceWork`] is left.
    open: BTreeMap<usize, usize>,
    workers: usize,
}

static PAGES: Shared<Pages> = Shared::new(Pages {
    areas: BTreeMap::new(),
    quarantine: VecDeque::new(),
    quarantined_bytes: 0,
    open: BTreeMap::new(),
    workers: 0,
});

impl Pages {
    /// The live allocation or variable that holds `address`, or that ends there as an empty section may.
    fn lendable(&mut self, address: usize) -> Option<&mut Area> {
        let (_, area) = self.areas.range_mut(..=address).next_back()?;
        let is_live = area.memory_type != MemoryType::UNREGISTERED && !area.is_freed;
        (is_live && address <= area.data.end).then_some(area)
    }
}

impl Area {
    pub fn is_the_hosts_too(&self) -> bool {
        matches!(self.memory_type, MemoryType::MANAGED | MemoryType::PINNED) && !self.is_freed
    }

    pub fn is_managed_by_all_streams(&self) -> bool {
        self.memory_type == MemoryType::MANAGED && !self.is_attached && !self.is_freed
    }

    pub fn has_page_of(&self, address: usize) -> bool {
        whole_pages(&self.data).contains(&address)
    }

    fn with_margins(&self) -> Range<usize> {
        self.data.start - self.margin..whole_pages(&self.data).end + self.margin
    }
}

impl Display for Area {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let kind = match self.memory_type {
            MemoryType::MANAGED => "managed",
            MemoryType::PINNED => "pinned",
            _ => "device",
        };
        match self.label {
            Some("") => f.write_str("a constant or a saved variable"),
            Some(label) => write!(f, "the {kind} variable {label}"),
            None => write!(f, "a {kind} allocation"),
        }
    }
}

fn whole_pages(bytes: &Range<usize>) -> Range<usize> {
    bytes.start / PAGE_BYTES * PAGE_BYTES..bytes.end.next_multiple_of(PAGE_BYTES)
}

fn protect(bytes: &Range<usize>, access: i32) {
    let pages = whole_pages(bytes);
    // SAFETY: only an area's own pages come here.
    if unsafe { libc::mprotect(ptr::with_exposed_provenance_mut(pages.start), pages.len(), access) }
        != 0
    {
        give_up_guarding();
    }
}

/// Asks for huge pages, which save most of the faults and the TLB's misses. Only whole ones are given.
pub fn prefer_huge(bytes: Range<usize>) {
    const HUGE_BYTES: usize = 2 << 20;
    let whole = bytes.start.next_multiple_of(HUGE_BYTES)..bytes.end - bytes.end % HUGE_BYTES;
    if !whole.is_empty() {
        // SAFETY: the advice changes no contents.
        unsafe { libc::madvise(whole.start as *mut c_void, whole.len(), libc::MADV_HUGEPAGE) };
    }
}

fn give_up_guarding() -> ! {
    let error = std::io::Error::last_os_error();
    ending::complain(format_args!(
        "-gpu=check cannot guard so many allocations ({error}); raise vm.max_map_count"
    ));
    // The lock is held, so no exit handler may run.
    std::process::abort();
}

pub fn allocate(memory_type: MemoryType, bytes: usize) -> Option<*mut c_void> {
    let margin = ALLOCATION_MARGIN_BYTES;
    let size = bytes.next_multiple_of(PAGE_BYTES) + 2 * margin;
    // SAFETY: a new anonymous mapping disturbs nothing.
    let mapping = unsafe { libc::mmap(null_mut(), size, libc::PROT_NONE, MAPPING, -1, 0) };
    let start = (mapping != libc::MAP_FAILED).then(|| mapping.expose_provenance() + margin)?;
    let area = Area {
        data: start..start + bytes,
        margin,
        memory_type,
        label: None,
        is_freed: false,
        is_constant: false,
        is_attached: false,
        loans: 0,
    };
    match memory_type {
        MemoryType::DEVICE => prefer_huge(area.data.clone()),
        _ => protect(&area.data, OPEN),
    }
    PAGES.write().areas.insert(start, area);
    Some(mapping.with_addr(start))
}

/// Answers whether [`allocate`] gave this address. Its memory goes back to the system.
pub fn retire(start: usize) -> bool {
    if !are_guarded() {
        return false;
    }
    let pages = &mut *PAGES.write();
    let Some(area) = pages.areas.get_mut(&start) else { return false };
    let data = whole_pages(&area.data);
    area.is_freed = true;
    // SAFETY: the pages are the area's, and the program has done with them.
    let closed = unsafe {
        let address = ptr::with_exposed_provenance_mut(start);
        libc::mmap(address, data.len(), libc::PROT_NONE, MAPPING | libc::MAP_FIXED, -1, 0)
    };
    if closed == libc::MAP_FAILED && !data.is_empty() {
        give_up_guarding();
    }
    pages.open.retain(|start, _| !data.contains(start));
    pages.quarantine.push_back(start);
    pages.quarantined_bytes += data.len();
    while pages.quarantine.len() > QUARANTINE_AREAS || pages.quarantined_bytes > QUARANTINE_BYTES {
        let oldest = pages.quarantine.pop_front().and_then(|start| pages.areas.remove(&start));
        let oldest = oldest.expect("what is in quarantine is an area");
        let mapping = oldest.with_margins();
        pages.quarantined_bytes -= whole_pages(&oldest.data).len();
        // SAFETY: this is the mapping that `allocate` made.
        unsafe { libc::munmap(ptr::with_exposed_provenance_mut(mapping.start), mapping.len()) };
    }
    true
}

/// For data of a checked image. A registered variable has a label, and its margins already.
pub fn add_static(start: usize, bytes: usize, label: &'static str) {
    let (data, memory_type) = (start..start + bytes, MemoryType::UNREGISTERED);
    let margin = if label.is_empty() { 0 } else { MARGIN_BYTES };
    let area = Area {
        data,
        margin,
        memory_type,
        label: Some(label),
        is_freed: false,
        is_constant: false,
        is_attached: false,
        loans: 0,
    };
    PAGES.write().areas.insert(start, area);
}

/// Says what kind of variable some static data is.
pub fn set_type(start: usize, memory_type: MemoryType) {
    if let Some(area) = PAGES.write().areas.get_mut(&start) {
        area.memory_type = memory_type;
        protect(&area.data, if memory_type == MemoryType::DEVICE { libc::PROT_NONE } else { OPEN });
    }
}

pub fn set_constant(start: usize) {
    PAGES.write().areas.get_mut(&start).into_iter().for_each(|area| area.is_constant = true);
}

pub fn set_attached(start: usize, is_attached: bool) {
    if let Some(area) = PAGES.write().areas.get_mut(&start) {
        area.is_attached = is_attached;
        protect(&area.data, OPEN);
    }
}

/// What the host may do with managed or pinned memory and not fault.
#[derive(Clone, Copy)]
pub enum Reach {
    None = libc::PROT_NONE as isize,
    Reading = libc::PROT_READ as isize,
    All = OPEN as isize,
}

/// The bytes are an area's. One that is lent stays open.
pub fn let_host(bytes: &Range<usize>, reach: Reach) {
    if area_near(bytes.start).is_none_or(|area| area.loans == 0) {
        protect(bytes, reach as i32);
    }
}

pub fn let_host_at_managed(reach: Reach) {
    let pages = PAGES.read();
    pages
        .areas
        .values()
        .filter(|area| area.is_managed_by_all_streams() && area.loans == 0)
        .for_each(|area| protect(&area.data, reach as i32));
}

/// The area that holds `address`, in its data or in its margins.
pub fn area_near(address: usize) -> Option<Area> {
    let areas = &PAGES.read().areas;
    let neighbours =
        areas.range(..=address).next_back().into_iter().chain(areas.range(address..).next());
    let is_near = |area: &&Area| {
        area.data.contains(&address) || area.margin > 0 && area.with_margins().contains(&address)
    };
    neighbours.map(|(_, area)| area).find(is_near).cloned()
}

/// Lets the current [`DeviceWork`] at some of a live area.
pub fn open(area: &Area, bytes: Range<usize>) {
    let open = &mut PAGES.write().open;
    let is_open = open.range(..=bytes.start).next_back().is_some_and(|(_, &end)| end >= bytes.end);
    if area.memory_type == MemoryType::DEVICE && !is_open {
        protect(&bytes, OPEN);
        open.insert(bytes.start, bytes.end);
    }
}

/// Opens the allocation at `address` to the host and the system.
pub fn lend(address: usize) {
    if let Some(area) = PAGES.write().lendable(address) {
        area.loans += 1;
        protect(&area.data, OPEN);
    }
}

pub fn is_lent(address: usize) -> bool {
    PAGES.write().lendable(address).is_some_and(|area| area.loans > 0)
}

/// Ends one loan. A kernel that is running gets the pages back by a fault.
pub fn reclaim(address: usize) {
    let pages = &mut *PAGES.write();
    let Some(area) = pages.lendable(address).filter(|area| area.loans > 0) else { return };
    area.loans -= 1;
    if area.loans == 0 && area.memory_type == MemoryType::DEVICE {
        let data = area.data.clone();
        protect(&data, libc::PROT_NONE);
        pages.open.retain(|start, _| !data.contains(start));
    }
}

/// Set once pages are guarded. It installs the handler of their faults.
static CATCH_FAULTS: OnceLock<fn()> = OnceLock::new();

/// For `-gpu=check`. Answers false if they are guarded already.
pub fn start_guarding(catch_faults: fn()) -> bool {
    CATCH_FAULTS.set(catch_faults).inspect(|()| catch_faults()).is_ok()
}

pub fn are_guarded() -> bool {
    CATCH_FAULTS.get().is_some()
}

thread_local! {
    static IS_WORKING: Cell<bool> = const { Cell::new(false) };
}

/// While this lives, the thread is the device's: it is copying, or running a kernel.
pub struct DeviceWork(());

impl DeviceWork {
    pub fn begin() -> Option<Self> {
        (are_guarded() && !IS_WORKING.replace(true)).then(|| {
            // The checks live on faults, so they must have the signal back from any library that took it.
            CATCH_FAULTS.get().into_iter().for_each(|catch| catch());
            PAGES.write().workers += 1;
            Self(())
        })
    }

    pub fn is_under_way() -> bool {
        IS_WORKING.get()
    }
}

impl Drop for DeviceWork {
    fn drop(&mut self) {
        IS_WORKING.set(false);
        let mut pages = PAGES.write();
        pages.workers -= 1;
        if pages.workers == 0 {
            for (start, end) in std::mem::take(&mut pages.open) {
                if pages.lendable(start).is_none_or(|area| area.loans == 0) {
                    protect(&(start..end), libc::PROT_NONE);
                }
            }
        }
    }
}
