//! NVIDIA: PTX from LLVM, machine code from `ptxas`, and a fat binary that holds both.

use std::path::PathBuf;
use std::process::Command;

use cuf_ir::Rejection;
use inkwell::attributes::AttributeLoc;
use inkwell::targets::FileType;
use inkwell::values::GlobalValue;

use super::Target;
use super::toolkit::cuda_part;
use crate::llvm::{self, Backend, LlvmModule};
use crate::tools::write_file;
use crate::unit::{Kernel, VariableKind};
use crate::{Architecture, Tools};

pub(super) struct Nvidia;

#[derive(Debug, thiserror::Error)]
#[error("this CUDA toolkit cannot build for {0}; give one that can with --cuda-path=DIR")]
struct NotInToolkit(Architecture);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} cannot be a name in PTX, which has only ASCII letters, digits, '_' and '$'")]
struct NotAName(String);

const PTX_KERNEL_CONVENTION: u32 = 71;

fn number(architecture: Architecture) -> &'static str {
    architecture.name().trim_start_matches("sm_")
}

/// LLVM respells private names, but the runtime finds the others by their spelling.
fn check_name(name: &str) -> Result<(), Rejection> {
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c))
        && !name.starts_with(|c: char| c.is_ascii_digit());
    if is_name { Ok(()) } else { Err(Rejection::unlocated(NotAName(name.into()))) }
}

impl Target for Nvidia {
    const TRIPLE: &'static str = "nvptx64-nvidia-cuda";
    const NAME: &'static str = "NVIDIA";
    const LIBRARY: &'static [u8] = include_bytes!(concat!(env!("OUT_DIR"), "/nvidia.bc"));
    const DEVICE_SCOPE: &'static str = "device";

    /// Automatic arrays need a later PTX than the older GPUs get by default. This is CUDA 12.0's.
    fn features(architecture: Architecture) -> &'static str {
        if number(architecture).trim_end_matches('a').len() == 2 { "+ptx80" } else { "" }
    }

    fn vendor_libraries(_: Architecture, tools: &Tools) -> Result<Vec<Vec<u8>>, Rejection> {
        cuda_part(tools, "bin/ptxas")?;
        Ok(vec![tools.read(&cuda_part(tools, "nvvm/libdevice/libdevice.10.bc")?)?])
    }

    fn export_kernel(code: &LlvmModule<'_>, kernel: &Kernel) -> Result<(), Rejection> {
        check_name(&kernel.name)?;
        let function = llvm::function(code, &kernel.name)?;
        function.set_call_conventions(PTX_KERNEL_CONVENTION);
        for (key, bound) in
            [("nvvm.maxntid", kernel.max_threads), ("nvvm.minctasm", kernel.min_blocks)]
        {
            let attribute = bound
                .map(|bound| code.get_context().create_string_attribute(key, &bound.to_string()));
            attribute
                .into_iter()
                .for_each(|attribute| function.add_attribute(AttributeLoc::Function, attribute));
        }
        Ok(())
    }

    fn export_variable<'c>(
        code: &LlvmModule<'c>,
        variable: GlobalValue<'c>,
        kind: VariableKind,
    ) -> Result<(), Rejection> {
        check_name(&llvm::name_of(variable))?;
        if kind != VariableKind::Managed {
            return Ok(());
        }
        let context = code.get_context();
        let annotation = [
            variable.as_pointer_value().into(),
            context.metadata_string("managed").into(),
            context.i32_type().const_int(1, false).into(),
        ];
        code.add_global_metadata("nvvm.annotations", &context.metadata_node(&annotation))
            .map_err(llvm::internal)
    }

    fn assemble(
        code: &LlvmModule<'_>,
        backend: &Backend,
        architecture: Architecture,
        tools: &Tools,
    ) -> Result<Vec<PathBuf>, Rejection> {
        let ptx = tools
            .write(&format!("{architecture}.ptx"), &backend.emit(code, FileType::Assembly)?)?;
        let cubin = tools.intermediate(&format!("{architecture}.cubin"));
        let mut ptxas = Command::new(cuda_part(tools, "bin/ptxas")?);
        ptxas
            .arg(format!("-arch={architecture}"))
            .args(tools.reports_resources().then_some("-v"))
            .arg(&ptx)
            .arg("-o")
            .arg(&cubin);
        let remarks = tools.run("ptxas", &mut ptxas).map_err(|failure| {
            let is_unknown =
                failure.diagnostics.iter().any(|it| it.message.contains("option 'gpu-name'"));
            if is_unknown { Rejection::unlocated(NotInToolkit(architecture)) } else { failure }
        })?;
        if !remarks.is_empty() {
            eprintln!("{remarks}");
        }
        Ok(vec![cubin, ptx])
    }

    /// `fatbinary` splits file names at commas and quotes, so it gets plain ones in a folder of its own.
    fn bundle(parts: &[(Architecture, Vec<PathBuf>)], tools: &Tools) -> Result<Vec<u8>, Rejection> {
        let folder = Tools::scratch_folder(tools.folder())?;
        let program = std::path::absolute(cuda_part(tools, "bin/fatbinary")?)
            .map_err(Rejection::unlocated)?;
        let mut command = Command::new(program);
        command.current_dir(&folder).args(["-64", "--create=fatbin"]);
        for (architecture, files) in parts {
            for (kind, file) in ["elf", "ptx"].into_iter().zip(files) {
                let name = format!("{architecture}.{kind}");
                write_file(&folder.path().join(&name), &tools.read(file)?)?;
                command
                    .arg(format!("--image3=kind={kind},sm={},file={name}", number(*architecture)));
            }
        }
        tools.run("fatbinary", &mut command)?;
        let image = tools.read(&folder.path().join("fatbin"))?;
        tools.write("fatbin", &image)?;
        Ok(image)
    }
}
