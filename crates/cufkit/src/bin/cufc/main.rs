//! `cufc`: compiles and links CUDA Fortran, with the flags of any Unix compiler.

mod assets;
mod compile;
mod gpu_options;
mod link;
mod link_inputs;
mod loop_reporter;
mod nvfortran;
mod options;
mod products;
mod source;
mod unit;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cufkit::programs::Output;
use cufkit::programs::codegen::Tools;
use cufkit::{Rejection, Renderer};

use crate::options::{Item, Options, Stage};

/// Why a run ends early.
enum Failure {
    Rejected(Rejection),
    /// A child process has said why.
    Reported,
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let outcome = std::panic::catch_unwind(|| {
        cufkit::programs::prepare_process()?;
        match words.split_first() {
            Some((first, rest)) if first == unit::FLAG => unit::run(rest),
            _ => run(&Options::parse(&words)?),
        }
    });
    cufkit::programs::end_if_interrupted();
    match outcome.unwrap_or_else(|panic| Err(Rejection::from_panic("cufc", &*panic).into())) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Rejected(rejection)) => Renderer::new("cufc").report(&rejection),
        Err(Failure::Reported) => {}
    }
    ExitCode::FAILURE
}

fn run(options: &Options) -> Result<(), Failure> {
    if let Some(text) = options.answer() {
        let mut output = Output::create("-".as_ref())?;
        output.write(|out| out.write_all(text.as_bytes()))?;
        return Ok(output.commit()?);
    }
    options.check()?;
    let scratch = Tools::scratch_folder(&std::env::temp_dir())?;
    cufkit::programs::remove_if_interrupted(scratch.path());
    let session = Session { options, scratch: scratch.path(), assets: assets::unpack()? };

    let mut items = options.items.clone();
    for (number, item) in items.iter_mut().enumerate() {
        let Item::Source(source) = item else { continue };
        let product = compile::compile(&session, source, number)?;
        if let Some(destination) = options.destination(source).filter(|_| !options.is_dry_run) {
            Output::publish(&product, &destination)?;
        }
        *item = Item::File(product);
    }
    if options.stage == Stage::Link { link::link(&session, &items) } else { Ok(()) }
}

/// What every step of one run shares.
struct Session<'a> {
    options: &'a Options,
    scratch: &'a Path,
    /// The folder of the runtime archives and the Fortran modules.
    assets: PathBuf,
}

impl Session<'_> {
    /// What the intermediate files made from `file` are named after. `number` keeps them apart
    /// from the inputs, and from those of a file of the same name.
    fn stem(&self, file: &Path, number: usize) -> PathBuf {
        let mut name = file.file_stem().unwrap_or_default().to_owned();
        if self.options.saves_temps {
            let namesakes =
                self.options.inputs().filter(|path| path.file_stem() == file.file_stem());
            let is_taken =
                namesakes.count() > 1 || file.extension().is_some_and(|suffix| suffix == "mlir");
            name.push(if is_taken { format!("-{number}") } else { String::new() });
            return Path::new(".").join(name);
        }
        name.push(format!("-{number}"));
        self.scratch.join(name)
    }

    fn tools(&self, stem: PathBuf) -> Result<Tools, Rejection> {
        Ok(Tools::new(stem)?
            .verbose(self.options.is_verbose)
            .keeping_files(self.options.saves_temps)
            .with_gpu_tools(self.options.gpu.tools.clone()))
    }
}
