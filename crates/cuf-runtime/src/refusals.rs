//! Launches that CUDA refused. The program goes on, so one that it never asks about is reported
//! at exit: its results would otherwise be wrong in silence.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use crate::cuda::{self, Status};

/// The first refusal on a thread since it last asked, as CUDA keeps errors by thread.
struct Refusal {
    thread: libc::pthread_t,
    message: String,
}

pub fn record(status: Status, launch: impl std::fmt::Display) {
    static HANDLER: Once = Once::new();
    // SAFETY: the handler is a plain function that needs nothing to be alive.
    HANDLER.call_once(|| _ = unsafe { libc::atexit(report) });

    let (thread, mut refusals) = (this_thread(), refusals());
    if refusals.iter().all(|refusal| refusal.thread != thread) {
        let message =
            format!("the kernel launch {launch} failed: {status} (CUDA error {})", status.0);
        refusals.push(Refusal { thread, message });
    }
}

/// The program has asked for this thread's last error.
pub fn mark_collected() {
    refusals().retain(|refusal| refusal.thread != this_thread());
}

extern "C" fn report() {
    // C code in the program can collect the error without our seeing it.
    if cuda::cudaPeekAtLastError() == Status::SUCCESS {
        mark_collected();
    }
    for Refusal { message, .. } in refusals().drain(..) {
        _ = writeln!(
            std::io::stderr(),
            "cufkit: {message}; the program never called cudaGetLastError"
        );
    }
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: this call has no preconditions.
    unsafe { libc::pthread_self() }
}

fn refusals() -> MutexGuard<'static, Vec<Refusal>> {
    static REFUSALS: Mutex<Vec<Refusal>> = Mutex::new(Vec::new());
    REFUSALS.lock().unwrap_or_else(PoisonError::into_inner)
}
