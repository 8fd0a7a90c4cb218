//! The memory that device code allocates, itself or through Flang's runtime.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::sync::Shared;

/// Sizes by address, and their sum.
static LIVE: Shared<(BTreeMap<usize, usize>, usize)> = Shared::new((BTreeMap::new(), 0));

pub fn extent(address: usize) -> Option<Range<usize>> {
    let live = LIVE.read();
    let (&start, &bytes) = live.0.range(..=address).next_back()?;
    Some(start..start + bytes).filter(|extent| extent.contains(&address))
}

/// Answers how much is now in use.
pub fn note(address: usize, bytes: usize) -> usize {
    let (live, total) = &mut *LIVE.write();
    *total = *total + bytes - live.insert(address, bytes).unwrap_or(0);
    *total
}

/// Answers its size.
pub fn forget(address: usize) -> usize {
    let (live, total) = &mut *LIVE.write();
    live.remove(&address).inspect(|bytes| *total -= bytes).unwrap_or(0)
}
