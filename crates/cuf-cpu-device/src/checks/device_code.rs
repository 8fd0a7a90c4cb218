//! What checked device code tells the checks, other than its accesses and its end.

use std::ffi::c_char;

use cuf_abi::cpu::{Site, Thread};

use super::threads::{Position, note_barrier_opens, with_watch};
use crate::image;
use crate::settings::Fault;

/// The thread loops call it. Answers whether they are to run backwards.
#[unsafe(no_mangle)]
extern "C" fn cufkitCpuCheckRound(follows_barrier: bool) -> bool {
    follows_barrier.then(note_barrier_opens);
    with_watch(|watch| watch.directions.bool()).unwrap_or(false)
}

/// Called before each call that may wait or leave the image.
#[unsafe(no_mangle)]
extern "C" fn cufkitCpuCheckCall(thread: &Thread, site: *const Site) {
    with_watch(|watch| {
        watch.judge_suspect();
        watch.running = Position { thread: thread.index, site };
    });
}

#[unsafe(no_mangle)]
extern "C" fn cufkitCpuCheckFence(thread: &Thread, is_for_device: bool) {
    with_watch(|watch| {
        watch.has_fenced = true;
        let (now, thread, (order, turn)) =
            (watch.tick(), watch.number_of(thread.index), watch.parts());
        order.fence(&mut turn.races.order, thread, is_for_device, now);
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitCpuBadSubscript(
    thread: &Thread,
    site: *const Site,
    name: *const c_char,
    dimension: i32,
    values: &[i64; 3],
) {
    // SAFETY: the name is a C string of an image's.
    let (name, [subscript, lower, upper]) = (unsafe { image::label(name) }, *values);
    with_watch(|watch| {
        watch.running = Position { thread: thread.index, site };
        watch.report(Fault::Bounds, "guard the access with the array's bounds; a grid often has more threads than elements", || {
            let upper = if upper == i64::MAX { "*".into() } else { upper.to_string() };
            format!("out of bounds: subscript {dimension} is {subscript} for '{name}', whose bounds there are {lower}:{upper}")
        });
    });
}

/// See [`cuf_abi::cpu::CHECK_UNSET`].
#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitCpuCheckUnset(name: *const c_char) {
    // SAFETY: the name is a C string of an image's.
    let name = unsafe { image::label(name) };
    with_watch(|watch| {
        watch.report(Fault::Unset, "set it in each iteration before it is read", || {
            format!("a private scalar has no value: this iteration of the kernel loop reads {name}, and has not set it")
        });
    });
}
