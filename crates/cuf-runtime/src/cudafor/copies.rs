//! Copies and fills that count in elements.
//!
//! A buffer arrives as a descriptor, which gives its type and its first element. As in C, the
//! program answers for the count, since an element may stand for the rest of its array.

use std::ffi::c_void;
use std::io::Write;

use cuf_abi::runtime::types::ConstDescriptor;

use crate::cuda::{self, CopyKind, Status, Stream};
use crate::descriptor::Descriptor;
use crate::section::{Axis, Section};

/// `CFI_type_cptr` and `CFI_type_struct`. A `c_devptr` is one of these, and copying the pointer in
/// place of its target would be wrong.
const DERIVED_TYPES: [i32; 2] = [41, 42];

/// Programs often ignore the status, so a refusal that CUDA would not make is also printed.
fn refuse(problem: &str) -> Status {
    _ = writeln!(std::io::stderr(), "cufkit: cudaMemcpy or cudaMemset was given {problem}");
    invalid_value()
}

/// The API sets the last error only through a call that fails.
fn invalid_value() -> Status {
    cuda::cudaGetDeviceCount(None)
}

fn status(body: impl FnOnce() -> Result<(), Status>) -> Status {
    Status::of(body())
}

struct Buffer(Descriptor);

impl Buffer {
    /// # Safety
    /// `descriptor` is one that the host can read.
    unsafe fn read(descriptor: ConstDescriptor) -> Result<Self, Status> {
        // SAFETY: the caller's promise.
        let descriptor = unsafe { Descriptor::read(descriptor) };
        if DERIVED_TYPES.contains(&descriptor.header.type_code.into()) {
            return Err(refuse("a derived type or a C pointer, but takes only intrinsic types"));
        }
        Ok(Self(descriptor))
    }

    fn has_type_of(&self, other: &Self) -> bool {
        let (own, other) = (self.0.header, other.0.header);
        (own.type_code, own.element_bytes) == (other.type_code, other.element_bytes)
    }

    fn bytes(&self, count: i64) -> Result<usize, Status> {
        let count = usize::try_from(count).ok();
        count.and_then(|it| it.checked_mul(self.0.header.element_bytes)).ok_or_else(invalid_value)
    }

    /// The first element, provided that the rows do not reach into the gaps of a section.
    fn rows(&self, pitch: usize, width: usize, height: usize) -> Result<*mut c_void, Status> {
        let mut run = self.0.header.element_bytes as i64;
        let mut axes = self.0.dimensions().iter().filter(|axis| axis.extent != 1).peekable();
        // An assumed size has the extent -1, but is always last.
        while let Some(axis) = axes.next_if(|axis| axis.byte_stride == run) {
            run *= axis.extent;
        }
        let fits = axes.next().is_none_or(|axis| {
            let has_rows = axis.byte_stride == pitch as i64 && height as i64 <= axis.extent;
            width == 0 || height == 0 || width as i64 <= run && (height == 1 || has_rows)
        });
        if fits { Ok(self.0.header.base.cast()) } else { Err(refuse("a section with gaps")) }
    }
}

/// The direction is checked, but the addresses decide it: a plain 0 in its place may be a stream.
///
/// # Safety
/// Both are descriptors that the host can read.
unsafe fn sides(
    to: ConstDescriptor,
    from: ConstDescriptor,
    direction: Option<&CopyKind>,
) -> Result<(Buffer, Buffer), Status> {
    if let Some(&kind) = direction.filter(|kind| !(0..=CopyKind::DEFAULT.0).contains(&kind.0)) {
        let mut bytes = [0u8; 2];
        let first = bytes.as_mut_ptr();
        // SAFETY: both bytes are ours. The call is made for its error.
        unsafe { cuda::cudaMemcpy(first.cast(), first.add(1).cast(), 1, kind) }.result()?;
    }
    // SAFETY: the caller's promise.
    let (to, from) = unsafe { (Buffer::read(to)?, Buffer::read(from)?) };
    if to.has_type_of(&from) { Ok((to, from)) } else { Err(refuse("buffers of different types")) }
}

/// Without a stream, the copy is the one that waits.
#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitMemcpy(
    to: ConstDescriptor,
    from: ConstDescriptor,
    count: i64,
    direction: Option<&CopyKind>,
    stream: Option<&Stream>,
) -> Status {
    status(|| {
        // SAFETY: the module passes descriptors.
        let (to, from) = unsafe { sides(to, from, direction)? };
        let bytes = to.bytes(count)?;
        let (to, from) = (to.rows(bytes, bytes, 1)?, from.rows(bytes, bytes, 1)?);
        // SAFETY: the program answers for the count and the handle.
        unsafe {
            match stream {
                Some(&stream) => cuda::cudaMemcpyAsync(to, from, bytes, CopyKind::DEFAULT, stream),
                None => cuda::cudaMemcpy(to, from, bytes, CopyKind::DEFAULT),
            }
        }
        .result()
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitMemcpy2D(
    to: ConstDescriptor,
    from: ConstDescriptor,
    &[to_pitch, from_pitch, width, height]: &[i64; 4],
    direction: Option<&CopyKind>,
    stream: Option<&Stream>,
) -> Status {
    status(|| {
        // SAFETY: the module passes descriptors.
        let (to, from) = unsafe { sides(to, from, direction)? };
        let (to_pitch, from_pitch) = (to.bytes(to_pitch)?, from.bytes(from_pitch)?);
        let (width, kind) = (to.bytes(width)?, CopyKind::DEFAULT);
        let height = usize::try_from(height).map_err(|_| invalid_value())?;
        let (to, from) = (to.rows(to_pitch, width, height)?, from.rows(from_pitch, width, height)?);
        // SAFETY: the program answers for the counts and the handle.
        unsafe {
            match stream {
                Some(&stream) => cuda::cudaMemcpy2DAsync(
                    to, to_pitch, from, from_pitch, width, height, kind, stream,
                ),
                None => cuda::cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind),
            }
        }
        .result()
    })
}

/// Unlike C's, this stores whole elements.
#[unsafe(no_mangle)]
unsafe extern "C" fn cufkitMemset(
    to: ConstDescriptor,
    value: ConstDescriptor,
    count: i64,
) -> Status {
    status(|| {
        // SAFETY: the module passes descriptors.
        let (to, value) = unsafe { (Buffer::read(to)?, Buffer::read(value)?) };
        let (bytes, element_bytes) = (to.bytes(count)?, to.0.header.element_bytes);
        let base = to.rows(bytes, bytes, 1)?;
        if !value.0.is_scalar() {
            return Err(refuse("an array as the value"));
        }
        // SAFETY: the value is a live scalar.
        let element = unsafe { value.0.section().gather()? };
        // Zero has the same bits in every type.
        if element.iter().all(|&byte| byte == 0) {
            // SAFETY: the program answers for the count.
            return unsafe { cuda::cudaMemset(base, 0, bytes) }.result();
        }
        if !to.has_type_of(&value) {
            return Err(refuse("a value of another type than the array"));
        }
        let axes = vec![Axis { extent: count as usize, stride: element_bytes as isize }];
        // SAFETY: the program answers for the count, and the value has an element's size.
        unsafe { Section { base: base.cast(), element_bytes, axes }.fill(&element) }
    })
}
