//! Keeps a kernel's lines after those that the host has printed, also in a file or a pipe.
//! CUDA writes them through C's stream, and Fortran's has a buffer of its own.

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::failure::Source;
use crate::flang;

static KERNELS_PRINT: AtomicBool = AtomicBool::new(false);

/// See [`cuf_abi::runtime::EXPECT_OUTPUT`].
#[unsafe(no_mangle)]
extern "C" fn cufkitExpectOutput() {
    KERNELS_PRINT.store(true, Relaxed);
}

/// A `flush` statement would end the program if a function in an output list had made the launch.
pub(crate) fn flush_before_launch() {
    if KERNELS_PRINT.load(Relaxed) && !is_in_parallel_region() {
        // SAFETY: it takes no lock, and no other thread of Fortran's is running.
        unsafe { flang::flush_standard_units(&Source::UNKNOWN) }
    }
}

fn is_in_parallel_region() -> bool {
    type Question = Option<extern "C" fn() -> i32>;
    // SAFETY: OpenMP gives the function of that name this type.
    static ASK: LazyLock<Question> = LazyLock::new(|| unsafe {
        std::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, c"omp_in_parallel".as_ptr()))
    });
    ASK.is_some_and(|ask| ask() != 0)
}
