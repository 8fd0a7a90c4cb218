//! Keeps a GPU's memory from an MPI that would take it for the host's, and crash.

use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

use crate::cuda::{self, MemoryType, PointerAttributes};
use crate::failure::Source;

/// Open MPI and MPICH answer these.
const QUESTIONS: &[&CStr] = if cfg!(feature = "hip") {
    &[c"MPIX_Query_rocm_support", c"MPIX_Query_hip_support"]
} else {
    &[c"MPIX_Query_cuda_support"]
};

/// Our own switch, and those by which Cray's MPICH and MVAPICH are told to take device memory.
const SWITCHES: [&str; 4] =
    ["CUFKIT_MPI_GPU_AWARE", "MPICH_GPU_SUPPORT_ENABLED", "MV2_USE_CUDA", "MV2_USE_ROCM"];

static IS_AWARE: LazyLock<bool> = LazyLock::new(|| {
    // SAFETY: a function of such a name takes nothing, and answers an integer.
    let says_so = |question: &&CStr| unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, question.as_ptr());
        std::mem::transmute::<*mut c_void, Option<extern "C" fn() -> i32>>(address)
            .is_some_and(|ask| ask() != 0)
    };
    SWITCHES.iter().any(|name| std::env::var_os(name).is_some_and(|value| value == "1"))
        || QUESTIONS.iter().any(says_so) && !is_turned_off()
});

/// Open MPI 4 answers for how it was built. conda-forge's is built for CUDA, and has that turned off.
fn is_turned_off() -> bool {
    // SAFETY: a variable of that name is a C `bool`.
    let is_on = unsafe {
        libc::dlsym(libc::RTLD_DEFAULT, c"opal_cuda_support".as_ptr()).cast::<bool>().as_ref()
    };
    !cfg!(feature = "hip") && is_on == Some(&false)
}

/// See [`cuf_abi::mpi::ADMIT`].
#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitMpiAdmit(buffer: *const c_void, routine: *const c_char) {
    let mut found = PointerAttributes::default();
    if !*IS_AWARE
        && cuda::quietly(|| cuda::cudaPointerGetAttributes(Some(&mut found), buffer)).is_ok()
        && found.memory_type == MemoryType::DEVICE
    {
        // SAFETY: the thunk passes a C string.
        let routine = unsafe { CStr::from_ptr(routine) }.to_string_lossy();
        Source::UNKNOWN.fail(format_args!(
            "{routine} was given device memory, but this MPI is not GPU-aware, or has that turned off; use one that is, \
             or pass a host or managed array (CUFKIT_MPI_GPU_AWARE=1 overrules this)"
        ));
    }
}
