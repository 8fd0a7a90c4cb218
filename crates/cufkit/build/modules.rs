//! The Fortran modules.
//!
//! Device procedures use `cudadevice` without saying so, and Flang's lacks the shuffles. A module
//! file is valid Fortran, so ours is the installed one with those added.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{run, variable};

/// Each generic, with its mode in the device library's `shuffles.h`, and its second argument.
const SHUFFLES: [(&str, &str, &str); 4] = [
    ("__shfl", "index", "srcLane"),
    ("__shfl_up", "up", "delta"),
    ("__shfl_down", "down", "delta"),
    ("__shfl_xor", "xor", "laneMask"),
];

const SHUFFLED_TYPES: [(&str, &str); 4] =
    [("i4", "integer(4)"), ("i8", "integer(8)"), ("r4", "real(4)"), ("r8", "real(8)")];

pub fn build(sources: &Path, out: &Path, assets: &Path) -> Result<(), Box<dyn Error>> {
    let llvm = variable("DEP_CUFSHIM_PREFIX");
    let installed =
        |module: &str| fs::read_to_string(llvm.join(format!("include/flang/{module}.mod")));
    let flang = |action: &str| {
        let mut flang = Command::new(llvm.join("bin/flang"));
        flang.args(["-fc1", "-x", "cuda", action, "-module-dir"]).arg(assets);
        flang
    };

    let device = installed("cudadevice")?;
    let (declarations, procedures) =
        device.split_once("\ncontains\n").ok_or("Flang's cudadevice has no CONTAINS")?;
    let source = out.join("cudadevice.cuf");
    fs::write(&source, format!("{declarations}\n{}contains\n{procedures}", additions()))?;
    run(flang("-fsyntax-only").arg(source))?;

    // It names the checksum of Flang's cudadevice, and uses nothing from it.
    let groups = installed("cooperative_groups")?;
    let kept = groups.split_inclusive('\n').filter(|line| !line.ends_with(" i cudadevice\n"));
    fs::write(assets.join("cooperative_groups.mod"), with_new_checksum(&kept.collect::<String>()))?;

    let object = out.join("cudafor.o");
    let flags = ["-cpp", "-O2", "-mrelocation-model", "pic", "-pic-level", "2", "-o"];
    run(flang("-emit-obj").args(flags).arg(&object).arg("cudafor.cuf").current_dir(sources))?;
    // Here it found our cudadevice as an ordinary module. To cufc that one is intrinsic.
    let cudafor = assets.join("cudafor.mod");
    fs::write(
        &cudafor,
        with_new_checksum(
            &fs::read_to_string(&cudafor)?.replace(" n cudadevice\n", " i cudadevice\n"),
        ),
    )?;
    Ok(run(Command::new(llvm.join("bin/llvm-ar"))
        .arg("rcsD")
        .arg(assets.join("libcudafor.a"))
        .arg(object))?)
}

/// A module file's first line holds the 64-bit FNV-1a hash of the rest.
fn with_new_checksum(module: &str) -> String {
    let (_, rest) = module.split_once('\n').unwrap_or_default();
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("\u{feff}!mod$ v1 sum:{:016x}\n{rest}", rest.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

fn additions() -> String {
    let shuffles = SHUFFLES.map(|(name, mode, step)| {
        let specifics = SHUFFLED_TYPES.iter().flat_map(|&(suffix, ty)| {
            let builtin = format!("shuffle_{mode}_{suffix}");
            [(format!("{builtin}_in"), ty, format!("{step}, width")), (builtin, ty, step.into())]
        });
        generic(
            name,
            specifics.map(|(builtin, ty, integers)| Specific {
                builtin,
                result: ty,
                dummies: format!("var, {integers}"),
                declarations: format!("{ty}, value :: var\ninteger(4), value :: {integers}"),
            }),
        )
    });
    let ballot = Specific {
        builtin: "vote_whole_warp".into(),
        result: "integer(4)",
        dummies: "pred".into(),
        declarations: "logical(4), value :: pred".into(),
    };
    shuffles.concat() + &generic("ballot", [ballot])
}

struct Specific {
    builtin: String,
    result: &'static str,
    dummies: String,
    declarations: String,
}

fn generic(name: &str, specifics: impl IntoIterator<Item = Specific>) -> String {
    let (mut bodies, mut private) = (String::new(), String::new());
    for Specific { builtin, result, dummies, declarations } in specifics {
        let function = format!("__cufkit_{builtin}");
        let _ = writeln!(
            bodies,
            "attributes(device) {result} function {function}({dummies}) bind(c)\n{declarations}\nend function"
        );
        let _ = writeln!(private, "private :: {function}");
    }
    format!("interface {name}\n{bodies}end interface\n{private}")
}
