//! What a GPU has less room for than the CPU does.

use cuf_abi::cpu::Kernel;

use super::{findings, report};
use crate::settings::Fault;
use crate::{image, pages};

const MAX_PARAMETER_BYTES: u64 = 32_764;
const MAX_CONSTANT_BYTES: u64 = 64 << 10;

pub fn check_launch(kernel: &Kernel) {
    if !pages::are_guarded() {
        return;
    }
    let parameter_bytes = image::additions(kernel).map_or(0, |it| it.parameter_bytes.iter().sum());
    for (what, bytes, limit, remedy) in [
        (
            "arguments",
            parameter_bytes,
            MAX_PARAMETER_BYTES,
            "pass the large ones in device memory, not by value",
        ),
        (
            "constant memory",
            kernel.constant_bytes,
            MAX_CONSTANT_BYTES,
            "make the large variables `device`",
        ),
    ] {
        if bytes > limit {
            // SAFETY: the label is an image's.
            let kernel = unsafe { image::label(kernel.label) };
            findings::report(Fault::Limits, format!("{kernel}{what}"), remedy, || {
                format!(
                    "past a GPU's limit: {kernel} has {bytes} bytes of {what}, and may have {limit}\n  {}",
                    report::host_line()
                )
            });
        }
    }
}
