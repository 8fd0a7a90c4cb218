//! The tests across crates, in one binary since each would link all of LLVM.

mod api;
mod builtins;
mod cloning;
mod documents;
mod engines;
mod faults;
mod handles;
mod kernel_loops;
mod layering;
mod layout;
mod module_graph;
mod mutants;
mod programs;
mod rehearsals;
mod schedules;
mod tables;
mod twins;

use std::path::{Path, PathBuf};
use std::process::Command;

use cufkit::{Context, Format, Module, Pipeline, Registry};
use proptest::test_runner::{Config, RngSeed};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() }
}

/// For the generators that take no strategy. `CUFKIT_TEST_SEEDS` is a count, or a range `A..B`.
fn seeds() -> std::ops::Range<u64> {
    let setting = std::env::var("CUFKIT_TEST_SEEDS").unwrap_or("2".into());
    let (first, end) = setting.split_once("..").unwrap_or(("0", &setting));
    let [first, end] = [first, end].map(|it| it.parse().expect("CUFKIT_TEST_SEEDS is N or A..B"));
    assert!(first < end, "CUFKIT_TEST_SEEDS names no seed");
    first..end
}

/// A new folder under the one that `CUFKIT_TEST_KEEP` names, for a generated program that the GPU
/// bundle is to hold, and for what it should print.
fn kept_for_gpu(name: &str) -> Option<PathBuf> {
    let folder = Path::new(&std::env::var_os("CUFKIT_TEST_KEEP")?).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    Some(folder)
}

/// Of a source that needs no module of ours.
fn hlfir(source: &Path) -> String {
    let folder = tempfile::tempdir().unwrap();
    run(Command::new("flang")
        .current_dir(&folder)
        .args(["-fc1", "-emit-hlfir", "-D_CUDA", "-o", "-"])
        .arg(source))
    .unwrap()
}

fn parse<'c>(context: &'c Context, source: &str) -> Module<'c> {
    Module::parse(context.as_melior(), source.into(), "test.mlir")
        .unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn text(module: &Module) -> String {
    let mut bytes = Vec::new();
    module.write(Format::PLAIN, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn pipeline(passes: &[&str]) -> Pipeline {
    let mut pipeline = Pipeline::default();
    for &pass in passes {
        pipeline.push(Registry::standard().instantiate(pass.into()).unwrap());
    }
    pipeline
}

/// The standard output of a command that must succeed.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() {
        Ok(stdout)
    } else {
        Err(format!("{command:?}: {}\n{stdout}{stderr}", output.status))
    }
}

fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}
