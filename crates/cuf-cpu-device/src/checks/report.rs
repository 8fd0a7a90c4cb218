//! The words for each fault, and the end of the program.

use std::cell::Cell;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use cuf_abi::cpu::PAGE_BYTES;

use super::places::NO_LINE;
use crate::{ending, pages};

pub fn stop(fault: impl Display, place: impl Display) -> ! {
    ending::stop_from_signal(format_args!("check failed: {fault}\n  {place}"))
}

/// For a fault that is found with or without the checks.
pub fn stop_at_host_line(fault: impl Display) -> ! {
    let prefix = if pages::are_guarded() { "check failed: " } else { "" };
    ending::give_up(format_args!("{prefix}{fault}\n  {}", host_line()))
}

/// `action` is like "a kernel's read of 4 bytes".
pub fn out_of_bounds(
    action: &str,
    address: usize,
    extent: &Range<usize>,
    name: impl Display,
) -> String {
    let (distance, side) = match address.checked_sub(extent.start) {
        None => (extent.start - address, "before the start"),
        Some(_) => (address.saturating_sub(extent.end), "past the end"),
    };
    let distance = if distance == 0 { "just".into() } else { format!("{distance} bytes") };
    format!("out of bounds: {action} is {distance} {side} of {name} of {} bytes", extent.len())
}

/// For an access that is not within any live allocation or variable.
pub fn stray(action: &str, address: usize) -> String {
    match pages::area_near(address) {
        Some(area) if area.is_freed => {
            format!(
                "use after free: {action} is in {area} of {} bytes that has been freed",
                area.data.len()
            )
        }
        Some(area) => out_of_bounds(action, address, &area.data, &area),
        None if is_mapped(address) => {
            format!("a kernel touches host memory: {action} is at {address:#x}")
        }
        None if address < PAGE_BYTES << 8 => {
            format!(
                "out of bounds: {action} is at {address:#x}, in a variable that is not allocated or associated"
            )
        }
        None => {
            format!("out of bounds: {action} is at {address:#x}, outside any device allocation")
        }
    }
}

fn is_mapped(address: usize) -> bool {
    let page = std::ptr::without_provenance_mut(address / PAGE_BYTES * PAGE_BYTES);
    // SAFETY: this only asks about the page, and writes one byte for it.
    unsafe { libc::mincore(page, 1, &mut 0) == 0 }
}

thread_local! {
    static FAULTING: Cell<usize> = const { Cell::new(0) };
}

/// For what is reported while this instruction faults.
pub fn at_instruction<R>(address: usize, action: impl FnOnce() -> R) -> R {
    let outer = FAULTING.replace(address);
    let result = action();
    FAULTING.set(outer);
    result
}

/// The innermost Fortran statement on this thread's stack.
pub fn host_line() -> String {
    let is_fortran = |file: &Path| {
        let suffix = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        suffix == "cuf" || suffix == "inc" || suffix.starts_with('f')
    };
    let (mut line, folder) = (None, std::env::current_dir().unwrap_or_default());
    backtrace::trace(|frame| {
        // Any other address follows its call, so the byte before it is what gets looked up.
        let is_faulting = frame.ip().addr() == FAULTING.get();
        backtrace::resolve(frame.ip().wrapping_byte_add(is_faulting.into()), |symbol| {
            let file = symbol.filename().filter(|file| line.is_none() && is_fortran(file));
            if let (Some(file), Some(number)) = (file, symbol.lineno()) {
                let file = file.strip_prefix(&folder).unwrap_or(file);
                line = Some(format!("{}:{number}", file.display()));
            }
        });
        line.is_none()
    });
    format!("in host code, at {}", line.as_deref().unwrap_or(NO_LINE))
}
