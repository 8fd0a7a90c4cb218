//! The child process: Flang's frontend, the scheduled passes on its module, and code generation.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cuf_codegen::{Exceptions, Interface, Payload, Tuning, compile_host};
use cuf_diagnostics::{Code, Rejection, Renderer};
use cuf_frontend::{Compilation, FrontendJob, Memory, Product, blame_flang};
use cuf_ir::{Context, Format, Module, OptLevel};
use cuf_link::{Architecture, DeviceUnit, Scope, Settings};
use cuf_pipeline::DeviceBinary;
use cuf_tools::{GpuTools, Output, Tools};
use serde::{Deserialize, Serialize};

use crate::dependencies::Dependencies;
use crate::options::Stage;
use crate::passes::{Choices, Passes};
use crate::session::Failure;
use crate::{images, opening};

/// Followed by a job, the stem of intermediate files, the folder of cufkit's Fortran modules,
/// and the frontend's arguments.
pub const CHILD_FLAG: &str = "--compile-unit";

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub stage: Stage,
    pub reads_ir: bool,
    pub emits_llvm: bool,
    #[serde(with = "cuf_link::level_as_number")]
    pub level: OptLevel,
    pub device: Settings,
    pub architectures: Vec<String>,
    pub is_self_contained: bool,
    pub memory: Memory,
    pub tuning: Tuning,
    pub exceptions: Exceptions,
    pub checks_subscripts: bool,
    pub expects_openacc: bool,
    pub dependencies: Dependencies,
    pub reports_loops: bool,
    pub is_verbose: bool,
    pub saves_temps: bool,
    pub gpu_tools: GpuTools,
}

impl Job {
    pub fn encode(&self) -> String {
        serde_json::to_string(self).expect("a job is plain data")
    }
}

/// `words` are those after [`CHILD_FLAG`].
pub fn run_child(words: &[OsString]) -> Result<(), Failure> {
    let misuse = || Rejection::new(Code::Usage, format!("{CHILD_FLAG} is for cufc's own use"));
    let [job, stem, modules, arguments @ ..] = words else { return Err(misuse().into()) };
    let job: Job = serde_json::from_slice(job.as_encoded_bytes()).map_err(|_| misuse())?;
    let unit = Unit {
        tools: Tools::new(stem.into())?
            .verbose(job.is_verbose)
            .keeping_files(job.saves_temps)
            .with_gpu_tools(job.gpu_tools.clone()),
        architectures: job
            .architectures
            .iter()
            .map(|name| name.parse().map_err(|_| misuse()))
            .collect::<Result<_, _>>()?,
        job,
    };
    let mut arguments = arguments.to_vec();
    if let Some(source) = arguments.last_mut().filter(|_| unit.job.reads_ir) {
        *source = checked_copy(source.as_ref(), &unit.tools)?.into();
    }
    let read = Rc::default();
    let opener = opening::opener(&arguments, modules.into(), unit.tools.clone(), Rc::clone(&read));
    let frontend = FrontendJob {
        arguments,
        module_folders: vec![PathBuf::from(modules), unit.tools.flang_modules()],
        product: match (unit.job.stage, unit.job.emits_llvm) {
            (Stage::Assembly, true) => Product::LlvmIr,
            (Stage::Assembly, false) => Product::Assembly,
            (_, true) => Product::Bitcode,
            (_, false) => Product::Object,
        },
        memory: unit.job.memory,
        only_preprocesses: unit.job.stage == Stage::Preprocess,
        refuses_openacc: unit.job.expects_openacc,
    };
    let mut renderer = unit.renderer();
    match frontend.run(Box::new(move |it| renderer.show(it)), opener, |compilation, module| {
        unit.compile(compilation, module)
    }) {
        Ok(true) => return Ok(unit.job.dependencies.write(&read.borrow())?),
        Ok(false) => {}
        Err(mut rejection) => {
            rejection.diagnostics.iter_mut().filter(|_| !unit.job.reads_ir).for_each(blame_flang);
            unit.renderer().report(&rejection);
        }
    }
    Err(Failure::Reported)
}

/// Flang's own reader of IR knows neither the limits nor a byte-order mark.
fn checked_copy(source: &Path, tools: &Tools) -> Result<PathBuf, Rejection> {
    let (context, mut copy) = (Context::new(), Vec::new());
    let input = cuf_pipeline::read_input(source)?;
    let module = cuf_tools::within(cuf_ir::limits::reading_time(&input), || {
        Module::parse(context.as_melior(), input, &source.to_string_lossy())
    });
    module
        .map_err(Rejection::first_error_only)?
        .write(Format::Bytecode, &mut copy)
        .map_err(|error| Rejection::internal("cannot copy the IR", error))?;
    tools.write("input.mlirbc", &copy)
}

struct Unit {
    job: Job,
    tools: Tools,
    architectures: Vec<Architecture>,
}

impl Unit {
    fn renderer(&self) -> Renderer {
        if self.job.reads_ir { Renderer::new("cufc") } else { Renderer::new("cufc").for_fortran() }
    }

    fn compile<'c>(
        &self,
        compilation: &mut Compilation<'c>,
        mut module: Module<'c>,
    ) -> Result<(), Rejection> {
        let job = &self.job;

        let mut passes = Passes::new(Choices {
            device: self.architectures[0].device(),
            level: job.level,
            device_level: job.device.level,
            is_checked: job.device.is_checked,
            is_debugged: job.device.is_debugged,
            is_self_contained: job.is_self_contained,
            reports_loops: job.reports_loops,
            checks_subscripts: job.checks_subscripts,
            is_verbose: job.is_verbose,
            is_from_source: !job.reads_ir,
        })?;
        let is_cuda = cuf_kernel_detect::has_cuda_fortran(module.unit());
        if is_cuda {
            passes.lower(&mut module)?
        } else {
            passes.mend_plain_fortran(&mut module)?
        }
        if job.stage == Stage::Mlir || job.saves_temps {
            self.write_ir(&module)?;
        }
        match job.stage {
            // The passes hold the rules of CUDA Fortran, so they are part of checking a source.
            Stage::Syntax | Stage::Mlir => Ok(()),
            _ if is_cuda => self.generate(compilation, module, &mut passes),
            _ => compile_host(
                compilation,
                module,
                Payload::Nothing,
                job.exceptions,
                job.device.is_checked,
            ),
        }
    }

    fn write_ir(&self, module: &Module<'_>) -> Result<(), Rejection> {
        module.abbreviate_builtin_types();
        let mut output = Output::create(&self.tools.intermediate("mlir"))?;
        output.write(|out| module.write(Format::Text { generic: false, locations: true }, out))?;
        output.commit()
    }

    fn generate<'c>(
        &self,
        compilation: &mut Compilation<'c>,
        mut module: Module<'c>,
        passes: &mut Passes,
    ) -> Result<(), Rejection> {
        let device = self.compile_device(compilation, &module, passes)?;
        let own_image = |device| {
            images::make(
                &[device],
                &self.architectures,
                self.job.device,
                Scope::OneFile,
                &self.tools,
            )
        };
        let image =
            device.as_ref().filter(|_| self.job.is_self_contained).map(own_image).transpose()?;
        if let Some(image) = &image {
            DeviceBinary::Bytes(image.bytes.as_slice().into()).attach(&mut module)?;
        }
        passes.prepare_host(&mut module)?;
        let payload = match (&device, &image) {
            (Some(device), Some(image)) => Payload::Image(device, image),
            (Some(device), None) => Payload::Code(device),
            (None, _) => Payload::Nothing,
        };
        compile_host(compilation, module, payload, self.job.exceptions, self.job.device.is_checked)
    }

    fn compile_device<'c>(
        &self,
        compilation: &mut Compilation<'c>,
        lowered: &Module<'c>,
        passes: &mut Passes,
    ) -> Result<Option<DeviceUnit>, Rejection> {
        let Some(interface) = Interface::of(lowered.unit())? else { return Ok(None) };
        let mut device = lowered.duplicate();
        passes.prepare_device(&mut device)?;
        interface
            .compile(compilation, device, &self.architectures, self.job.device, self.job.tuning)
            .map(Some)
    }
}
