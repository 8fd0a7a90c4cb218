//! Builds and runs `tests/programs`, `tests/language`, `tests/libraries` and the benchmarks' programs. A folder is one program, its files
//! compiled in name order. A line `! flags:` in the first gives flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{root, run, seeds, sorted_entries};

/// The compiler that `CUFKIT_TEST_CUFC` names, to be tested in place of this build's.
pub fn other_compiler() -> Option<OsString> {
    std::env::var_os("CUFKIT_TEST_CUFC")
}

pub fn cufc(folder: &Path, flags: &[&str]) -> Command {
    let mut command = Command::new(other_compiler().unwrap_or(env!("CARGO_BIN_EXE_cufc").into()));
    command
        .current_dir(folder)
        .env("CUFKIT_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"))
        .args(flags);
    command
}

/// A warning from any tool counts as a failure.
fn quietly(command: &mut Command) -> Result<(), String> {
    let output = command.output().unwrap();
    if output.status.success() && output.stderr.is_empty() {
        return Ok(());
    }
    Err(format!("{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr)))
}

pub fn build(program: &Path, folder: &Path, flags: &[&str]) -> Result<(), String> {
    build_with(program, folder, flags, None)
}

/// `setting` is a variable of the compiler's environment, with its value.
pub fn build_with(
    program: &Path,
    folder: &Path,
    flags: &[&str],
    setting: Option<(&str, String)>,
) -> Result<(), String> {
    let sources = if program.is_dir() { sorted_entries(program) } else { vec![program.into()] };
    let text = std::fs::read_to_string(&sources[0]).unwrap();
    let own = text
        .lines()
        .filter_map(|line| line.strip_prefix("! flags: "))
        .flat_map(str::split_whitespace);
    let flags = &Vec::from_iter(own.chain(flags.iter().copied()));
    let mut link = cufc(folder, flags);
    for source in sources {
        quietly(cufc(folder, flags).envs(setting.clone()).arg("-c").arg(&source))?;
        link.arg(source.with_extension("o").file_name().unwrap());
    }
    quietly(link.envs(setting))
}

/// Has the passes run in an order that the seed picks, and every fact rechecked after each.
fn order(seed: u64) -> (&'static str, String) {
    ("CUFKIT_ORDER", seed.to_string())
}

/// The lines that it prints, which threads may give in any order.
fn passes(program: &Path, flags: &[&str], seed: Option<u64>) -> Result<Vec<String>, String> {
    let folder = tempfile::tempdir().unwrap();
    build_with(
        program,
        folder.path(),
        &[&["--offload-arch=cpu"], flags].concat(),
        seed.map(order),
    )?;
    let mut runs = Vec::new();
    // Work that is done as late as CUDA allows shows a missing wait.
    for work in ["late", "now"] {
        let settings = [
            ("CUFKIT_WORK", work),
            ("CUFKIT_DEVICES", if program.ends_with("devices.cuf") { "2" } else { "1" }),
        ];
        let printed = run(Command::new(folder.path().join("a.out")).envs(settings))?;
        if printed.lines().last().map(str::trim) != Some("PASS") {
            return Err(format!(
                "with {flags:?}, order {seed:?} and CUFKIT_WORK={work} it printed:\n{printed}"
            ));
        }
        let steady = printed.lines().filter(|it| !it.starts_with("seconds"));
        let mut lines = Vec::from_iter(steady.map(String::from));
        lines.sort();
        runs.push(lines);
    }
    if runs[0] != runs[1] {
        return Err(format!("with {flags:?}, the late mode changes what it prints: {runs:?}"));
    }
    Ok(runs.remove(0))
}

fn tests() -> Vec<PathBuf> {
    sorted_entries(&root().join("tests/programs"))
}

/// These try the frontend, so they are built in fewer ways.
fn language_tests() -> Vec<PathBuf> {
    sorted_entries(&root().join("tests/language"))
}

fn library_tests() -> Vec<PathBuf> {
    Vec::from_iter(
        sorted_entries(&root().join("tests/libraries")).into_iter().filter(|it| it.is_file()),
    )
}

pub fn all_tests() -> Vec<PathBuf> {
    [tests(), language_tests(), library_tests()].concat()
}

/// With no arguments, each runs once at a small size.
fn benchmarks() -> Vec<PathBuf> {
    let kinds =
        ["barriers", "libraries", "loops", "overheads", "polybench", "stream", "warps"].into_iter();
    kinds.flat_map(|kind| sorted_entries(&root().join("benchmarks/programs").join(kind))).collect()
}

/// `check` gets each program, and a seed of its own.
fn check_all(programs: Vec<PathBuf>, check: impl Fn(&Path, u64) -> Result<(), String>) {
    assert!(programs.len() > 5);
    let failure = |(program, seed): (&PathBuf, u64)| {
        Some(format!("{}: {}", program.display(), check(program, seed).err()?))
    };
    let failures = Vec::from_iter(programs.iter().zip(seeds().start * 1000..).filter_map(failure));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// `other` is built in a random order. A missing edge between two passes shows here.
fn agree(program: &Path, usual: &[&str], other: &[&str], seed: u64) -> Result<(), String> {
    let (expected, printed) = (passes(program, usual, None)?, passes(program, other, Some(seed))?);
    (printed == expected)
        .then_some(())
        .ok_or(format!("with {other:?} and order {seed}, {printed:?} for {expected:?}"))
}

#[test]
fn every_program_passes_unoptimised() {
    check_all([tests(), language_tests()].concat(), |program, _| {
        passes(program, &["-O0", "-g"], None).map(drop)
    });
}

#[test]
fn every_language_test_passes_optimised_and_checked_in_a_random_order() {
    check_all(language_tests(), |program, seed| {
        agree(program, &["-O2"], &["-O2", "-gpu=check"], seed)
    });
}

#[test]
fn every_program_prints_the_same_optimised_and_in_a_random_order_with_an_image_of_its_own() {
    let linking = |program: &Path| if program.is_file() { "-gpu=nordc" } else { "-gpu=rdc" };
    check_all(tests(), |program, seed| agree(program, &["-O2"], &["-O1", linking(program)], seed));
}

/// The evidence, with no GPU, that the lowering never mixes up host and device addresses.
#[test]
fn every_program_passes_the_checks_and_prints_the_same_in_a_random_order() {
    check_all(tests(), |program, seed| {
        agree(program, &["-O2", "-gpu=check"], &["-O0", "-gpu=check"], !seed)
    });
}

#[test]
fn every_library_test_passes_plain_and_checked_and_links_for_nvidia() {
    check_all(library_tests(), |program, seed| {
        agree(program, &["-O0"], &["-O0", "-gpu=check"], seed)?;
        build(program, tempfile::tempdir().unwrap().path(), &["-O0", "--offload-arch=sm_90"])
    });
}

#[test]
fn every_benchmark_passes_optimised_and_checked() {
    let both = |program: &Path, _| {
        passes(program, &["-O2"], None).and(passes(program, &["-O2", "-gpu=check"], None))
    };
    check_all(benchmarks(), |program, seed| both(program, seed).map(drop));
}

#[test]
fn every_program_builds_for_nvidia() {
    check_all([tests(), language_tests(), benchmarks()].concat(), |program, _| {
        build(program, tempfile::tempdir().unwrap().path(), &["-O2", "--offload-arch=sm_90"])
    });
}

#[test]
fn every_program_builds_for_amd_in_a_random_order() {
    check_all([tests(), language_tests()].concat(), |program, seed| {
        // The first has wavefronts of 64 lanes, and the second of 32.
        let flags = ["-O2", "--offload-arch=gfx90a", "--offload-arch=gfx1030"];
        build_with(program, tempfile::tempdir().unwrap().path(), &flags, Some(order(seed)))
    });
}
