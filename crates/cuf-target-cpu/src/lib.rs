//! The image of the CPU device: a shared object with a table of its kernels and variables.
//!
//! - `cuf_abi::cpu` states the image's records, and the tables take their layout from there.
//! - Every kernel has an entry that runs one thread. [`thread_loops`] adds one that runs a block.

mod checks;
mod entry;
mod imports;
mod lock_step;
mod marks;
mod objects;
mod own;
mod quiet_reads;
mod stand_ins;
mod tables;
mod thread_loops;

use std::path::Path;

use cuf_abi::cpu::{CONTAINER_MAGIC, FOR_DEBUGGING, IMAGE_SYMBOL, MARGIN_BYTES, PAGE_BYTES};
use cuf_abi::{Device, OptLevel, names};
use cuf_diagnostics::Rejection;
use cuf_link::{Image, Program, Settings, VariableKind};
use cuf_llvm_ir::inkwell::attributes::AttributeLoc;
use cuf_llvm_ir::{Backend, Code, internal, name_of, node, rewrite};
use cuf_tools::{Tools, write_file};

pub use crate::checks::turn_checks_on;
use crate::lock_step::Reach;

/// gdb 13 trusts LLVM's index, and then does not find `threadidx`.
const NO_INDEX_OF_NAMES: &[u8] =
    b"SECTIONS { /DISCARD/ : { *(.debug_names) } } INSERT AFTER .text;";

/// `report` is told, under `-Minfo`, of each kernel that the fast engine cannot take.
pub fn make_image(
    mut program: Program<'_>,
    tools: &Tools,
    cache: Option<&Path>,
    report: impl Fn(String),
) -> Result<Image, Rejection> {
    let (backend, reach) = add_library(&mut program)?;
    let survey = tables::Survey::of(&program)?;
    let Settings { level, is_checked, is_reported, .. } = program.settings;
    // A debugger needs each thread to run as it was written.
    if level > OptLevel::O0 {
        let refused = thread_loops::define(&mut program, &reach, &backend, tools)?;
        for (kernel, refusal) in refused.into_iter().filter(|_| is_reported && !is_checked) {
            let kernel = names::describe_kernel(&kernel);
            report(format!("{kernel} runs thread by thread on the CPU, since {refusal}"));
        }
    }
    thread_loops::allow_inlining(&program.code);
    if is_checked && level > OptLevel::O1 {
        checks::inline(&program);
    }
    let imports = imports::redirect(&program.code);
    tables::define(&program, &survey, &imports)?;
    set_variables_apart(&program);
    thread_loops::locate_shared_variables(&program);
    program.code.internalise(|name| name == IMAGE_SYMBOL);
    rewrite::put_large_data_far(&mut program.code);
    probe_stacks(&program.code);
    let objects = objects::compile(&mut program, &reach, &backend, tools, cache)?;

    let folder = Tools::scratch_folder(tools.folder())?;
    let library = tools.intermediate("device.so");
    let mut link = tools.flang();
    link.args(["-shared", "-Wl,-Bsymbolic,-z,defs,--as-needed", "-o"]).arg(&library);
    for (number, object) in objects.iter().enumerate() {
        let path = folder.path().join(format!("{number}.o"));
        write_file(&path, object)?;
        link.arg(path);
    }
    if program.settings.is_debugged {
        link.args(["-Xlinker", "-T", "-Xlinker"]).arg(tools.write("device.ld", NO_INDEX_OF_NAMES)?);
    }
    tools.run("linking the device code", &mut link)?;
    let mut library = tools.read(&library)?;
    library.extend(program.settings.is_debugged.then_some(FOR_DEBUGGING).into_iter().flatten());
    Ok(Image {
        bytes: [&CONTAINER_MAGIC[..], &(library.len() as u64).to_le_bytes(), &library].concat(),
        imports,
        needs: Default::default(),
    })
}

/// The program's LLVM IR with its thread loops, before they are optimised.
pub fn show_thread_loops(mut program: Program<'_>, tools: &Tools) -> Result<Vec<u8>, Rejection> {
    let (backend, reach) = add_library(&mut program)?;
    thread_loops::define(&mut program, &reach, &backend, tools)?;
    thread_loops::locate_shared_variables(&program);
    Backend::verify(&mut program.code).map_err(internal)?;
    Ok(program.code.to_text())
}

fn add_library(program: &mut Program<'_>) -> Result<(Backend, Reach), Rejection> {
    // Only level 3 moves a condition that a whole row of threads shares out of their loop.
    let level = program.settings.level;
    let backend = Backend::host(if level == OptLevel::O2 { OptLevel::O3 } else { level })?;
    backend.adopt(&mut program.code);
    let own =
        Vec::from_iter(program.code.definitions().iter().map(|it| name_of(it.as_global_value())));
    program.code.link_library(cuf_device_library::bitcode(Device::Cpu))?;

    let code = &program.code;
    let reach = Reach::of(code, own);
    let own = Vec::from_iter(reach.functions(code).into_iter().flat_map(node::all));
    lock_step::add_for_fibers(code, &reach, program.settings.is_checked);
    if program.settings.is_checked {
        checks::instrument(code, own);
    } else {
        stand_ins::call(code, &own);
    }
    program.complete().map(|()| (backend, reach))
}

/// Gives pages of its own to each variable that the checks guard or that devices share, once the tables refer to it.
fn set_variables_apart(program: &Program<'_>) {
    let (code, is_checked) = (&program.code, program.settings.is_checked);
    let registered =
        program.variables.iter().filter(|it| is_checked || it.kind == VariableKind::Managed);
    let registered = registered.filter_map(|it| code.get_variable(&it.name));
    let margin = if is_checked { MARGIN_BYTES } else { 0 };
    for variable in
        Vec::from_iter(registered.chain(tables::shared_variables(code).filter(|_| is_checked)))
    {
        rewrite::surround(code, variable, margin as u64, PAGE_BYTES as u32);
    }
}

/// A large frame would otherwise step over the guard page, into another thread's stack.
fn probe_stacks(code: Code<'_>) {
    let probe = code.context().create_string_attribute("probe-stack", "inline-asm");
    for function in code.definitions() {
        function.add_attribute(AttributeLoc::Function, probe);
    }
}
