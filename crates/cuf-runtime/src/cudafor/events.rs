//! Events. Fortran passes its `type(cudaEvent)` by address.

use crate::cuda::{self, Event, Status, Stream};

#[unsafe(no_mangle)]
extern "C" fn cufkitEventCreateWithFlags(event: Option<&mut Event>, flags: u32) -> Status {
    cuda::cudaEventCreateWithFlags(event, flags)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitStreamWaitEvent(stream: Stream, event: &Event, flags: u32) -> Status {
    // SAFETY: the program answers for its handles, as it would in C.
    unsafe { cuda::cudaStreamWaitEvent(stream, *event, flags) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitEventRecord(event: &Event, stream: Stream) -> Status {
    // SAFETY: the program answers for its handles, as it would in C.
    unsafe { cuda::cudaEventRecord(*event, stream) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitEventQuery(event: &Event) -> Status {
    // SAFETY: the program answers for its handles, as it would in C.
    unsafe { cuda::cudaEventQuery(*event) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitEventSynchronize(event: &Event) -> Status {
    // SAFETY: the program answers for its handles, as it would in C.
    unsafe { cuda::cudaEventSynchronize(*event) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitEventElapsedTime(
    time: Option<&mut f32>,
    start: &Event,
    end: &Event,
) -> Status {
    // SAFETY: the program answers for its handles, as it would in C.
    unsafe { cuda::cudaEventElapsedTime(time, *start, *end) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitEventDestroy(event: &Event) -> Status {
    // SAFETY: the program answers for its handles, as it would in C.
    unsafe { cuda::cudaEventDestroy(*event) }
}
