//! The CPU device's engines against unoptimised code, on generated kernels that have no race.

mod expressions;
mod meetings;
mod memory;
mod program;
mod statements;
mod walks;

use std::path::Path;
use std::process::Command;

use crate::programs::{build, build_with, other_compiler};
use crate::{kept_for_gpu, run, seeds};

#[test]
fn optimised_kernels_agree_with_unoptimised_ones_on_both_engines() {
    let failure = |seed| {
        let folder = tempfile::tempdir().unwrap();
        let problem = compare(seed, folder.path()).err()?;
        Some(format!("seed {seed}: {problem}; see {}", folder.keep().display()))
    };
    let failures: Vec<_> = seeds().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} seeds failed:\n{}", failures.len(), failures.join("\n"));
}

fn compare(seed: u64, folder: &Path) -> Result<(), String> {
    let source = folder.join("generated.cuf");
    std::fs::write(&source, program::text(seed)).unwrap();
    let printed = |engine| run(Command::new(folder.join("a.out")).env("CUFKIT_ENGINE", engine));

    // The checks stop at a bad access or barrier, and shuffle the threads, so that a race would show.
    build(&source, folder, &["--offload-arch=cpu", "-O0", "-gpu=check"])?;
    let right = printed("reference")?;
    assert_eq!(right.lines().count(), program::LAUNCHES);
    if let Some(kept) = kept_for_gpu(&format!("engines{seed}")) {
        std::fs::copy(&source, kept.join("generated.cuf")).unwrap();
        std::fs::write(kept.join("0.expected"), &right).unwrap();
    }

    let processor = ["-march=native", "-march=x86-64"][seed as usize % 2];
    build(&source, folder, &["--offload-arch=cpu", "-O2", processor])?;
    // Another compiler's runtime may have no way to insist on thread loops.
    let loops = if other_compiler().is_some() { "loops" } else { "loops-only" };
    let difference = |engine| match printed(engine) {
        Ok(ours) if ours == right => None,
        Ok(ours) => {
            Some(match ours.lines().zip(right.lines()).find(|(ours, right)| ours != right) {
                Some((ours, right)) => format!("{engine} printed '{ours}' for '{right}'"),
                None => format!("{engine} printed {} lines", ours.lines().count()),
            })
        }
        Err(problem) => Some(format!("{engine} failed: {}", problem.lines().last().unwrap())),
    };
    let mut differences: Vec<_> = [loops, "reference"].into_iter().filter_map(difference).collect();

    // Wherever they can be, of either width, and chosen as the program runs or by its flags.
    let narrow = ["-Xflang", "-mprefer-vector-width=256"];
    let vectors = [&[][..], &narrow, &["-march=native"]][seed as usize % 3];
    let always = Some(("CUFKIT_GANGS", "always".into()));
    build_with(&source, folder, &[&["--offload-arch=cpu", "-O2"], vectors].concat(), always)?;
    differences.extend(difference(loops).map(|it| format!("in gangs, {it}")));
    let program = std::fs::read(folder.join("a.out")).unwrap();
    if other_compiler().is_none() && !program.windows(5).any(|it| it == b".gang") {
        differences.push("it has no gang".into());
    }

    build(&source, folder, &["-O2", "-gpu=check"])?;
    differences.extend(difference("loops").map(|it| format!("under the checks, {it}")));
    if differences.is_empty() { Ok(()) } else { Err(differences.join(", and ")) }
}
