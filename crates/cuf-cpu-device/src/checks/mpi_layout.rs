//! Which bytes a buffer of MPI's stands for. The installed library is asked, through its Fortran bindings.

use std::ffi::{CStr, c_void};
use std::ops::Range;
use std::ptr::{from_mut, from_ref};

use cuf_abi::mpi::BufferUse;

/// Answers `None` if the library lacks the routine, or that fails.
///
/// # Safety
/// These are the routine's arguments, without `ierror`, and there are at most seven.
unsafe fn call(name: &CStr, arguments: &[*const c_void]) -> Option<()> {
    type A = *const c_void;
    let (mut all, mut status) = ([std::ptr::null(); 8], -1);
    all[..arguments.len()].copy_from_slice(arguments);
    all[arguments.len()] = answer(&mut status);
    // SAFETY: the caller's promise; a routine ignores addresses beyond those that it takes.
    unsafe {
        let routine: Option<unsafe extern "C" fn(A, A, A, A, A, A, A, A)> =
            std::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()));
        routine?(all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7]);
    }
    (status == 0).then_some(())
}

fn given<T>(value: &T) -> *const c_void {
    from_ref(value).cast()
}

fn answer<T>(value: &mut T) -> *const c_void {
    from_mut(value).cast()
}

/// For a routine that takes a handle, and gives one integer.
fn integer(name: &CStr, handle: &i32) -> Option<i32> {
    let mut result = 0;
    // SAFETY: the callers name only such routines.
    unsafe { call(name, &[given(handle), answer(&mut result)]) }.map(|()| result)
}

/// For one that gives a datatype's lower bound and extent.
fn bounds(name: &CStr, datatype: &i32) -> Option<(isize, isize)> {
    let (mut lower, mut extent) = (0, 0);
    // SAFETY: the callers name only such routines.
    unsafe { call(name, &[given(datatype), answer(&mut lower), answer(&mut extent)]) }
        .map(|()| (lower, extent))
}

/// `None` if this rank does not use the buffer, or if that is not known.
///
/// # Safety
/// The counts and the displacements, if it has those, are arrays with an element for each rank.
pub unsafe fn runs(used: &BufferUse<'_>, storage: &Range<usize>) -> Option<Vec<Range<usize>>> {
    let group = used.comm.filter(|it| integer(c"pmpi_comm_test_inter_", it) == Some(0));
    let is_root = || Some(used.root == integer(c"pmpi_comm_rank_", group?).as_ref());
    // The ranks below zero include `MPI_PROC_NULL`, whose value the libraries do not agree on.
    if used.peer.is_some_and(|&rank| rank < 0)
        || used.root.is_some() && is_root()? != used.is_the_roots
    {
        return None;
    }
    let ranks = if used.is_for_each_rank { integer(c"pmpi_comm_size_", group?)? } else { 1 };
    let part = |rank| {
        // SAFETY: the caller's promise.
        let [count, displacement] =
            [used.counts, used.displacements].map(|it| unsafe { *it.add(rank) });
        runs_of_part(used, displacement, count, storage)
    };
    match used.displacements.is_null() {
        // SAFETY: there is one count.
        true => runs_of_part(used, 0, ranks.checked_mul(unsafe { *used.counts })?, storage),
        false => Some((0..ranks as usize).filter_map(part).flatten().collect()),
    }
}

/// Of `count` items, after so many others. `None` if there are none, or if they are not all in `storage`.
fn runs_of_part(
    used: &BufferUse<'_>,
    skipped: i32,
    count: i32,
    storage: &Range<usize>,
) -> Option<Vec<Range<usize>>> {
    let datatype = used.datatype;
    let bytes = integer(c"pmpi_type_size_", datatype)?.checked_mul(count).filter(|&it| it > 0)?;
    let (_, stride) = bounds(c"pmpi_type_get_extent_", datatype).filter(|it| it.1 >= 0)?;
    let (lower, reach) = bounds(c"pmpi_type_get_true_extent_", datatype)?;
    let start = used.start.checked_add_signed(stride.checked_mul(skipped as isize)? + lower)?;
    let span = start..start.checked_add_signed(stride.checked_mul(count as isize - 1)? + reach)?;
    if span.start < storage.start || span.end > storage.end {
        return None;
    } else if span.len() == bytes as usize {
        return Some(Vec::from_iter(Some(span)));
    }
    // Ones that are unpacked into zeros show where the gaps are.
    let (ones, mut map, mut position) =
        (vec![u8::MAX; bytes as usize], vec![0u8; span.len()], 0i32);
    let (source, target) =
        (ones.as_ptr().cast(), map.as_mut_ptr().wrapping_offset(-lower).cast_const().cast());
    let [bytes, count, datatype, comm] = [&bytes, &count, datatype, used.comm?].map(given);
    let arguments = [source, bytes, answer(&mut position), target, count, datatype, comm];
    // SAFETY: the source has the data's size, and the target its span.
    unsafe { call(c"pmpi_unpack_", &arguments) }?;
    let place = |run: &[u8]| span.start + (run.as_ptr().addr() - map.as_ptr().addr());
    let filled = map.chunk_by(|one, next| one == next).filter(|run| run[0] != 0);
    Some(filled.map(|run| place(run)..place(run) + run.len()).collect())
}
