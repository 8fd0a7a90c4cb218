//! The image of the CPU device: a shared object with a table of its kernels and variables.
//! `cuf_abi::cpu` describes it.

mod entry;
mod imports;

use std::collections::HashMap;
use std::fmt::Write;

use cuf_abi::cpu::{CONTAINER_MAGIC, IMAGE_SYMBOL, IMAGE_VERSION};
use cuf_ir::Rejection;
use inkwell::targets::FileType;
use inkwell::values::FunctionValue;

pub(crate) use self::imports::provider;
use crate::link::Program;
use crate::llvm::{self, Backend, LlvmModule, c_string, quoted};
use crate::{Image, Tools};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cpu.bc"));

/// The imports through which a thread waits for others.
const MEETINGS: [&str; 2] = ["cufkitCpuBarrier", "cufkitCpuExchange"];

pub(crate) fn make_image(program: &Program<'_, '_>, tools: &Tools) -> Result<Image, Rejection> {
    let (code, backend) = (&program.code, Backend::host(program.level)?);
    backend.adopt(code);
    program.complete(&[LIBRARY])?;

    let mut text = String::from(entry::DECLARATIONS);
    let tables = [kernel_table(program, &mut text)?, variable_table(program, &mut text)];
    let imports = imports::redirect(code)?;
    let tables = [tables[0].as_str(), &tables[1], &imports::table(&imports, &mut text)].join(", ");
    let _ = writeln!(
        text,
        "@{IMAGE_SYMBOL} = constant {{ i64, ptr, i64, ptr, i64, ptr, i64 }} {{ i64 {IMAGE_VERSION}, {tables} }}"
    );
    llvm::link_source(code, text)?;
    llvm::internalise(code, |name| name == IMAGE_SYMBOL);
    backend.optimise(code)?;
    tools.keep_ir("device.ll", code)?;

    let object = tools.write("device.o", &backend.emit(code, FileType::Object)?)?;
    let library = tools.intermediate("device.so");
    let mut link = tools.flang();
    link.args(["-shared", "-Wl,-Bsymbolic,-z,defs,--as-needed", "-o"]).arg(&library).arg(object);
    tools.run("linking the device code", &mut link)?;
    let library = tools.read(&library)?;
    Ok(Image {
        bytes: [&CONTAINER_MAGIC[..], &(library.len() as u64).to_le_bytes(), &library].concat(),
        imports,
    })
}

/// Defines an array in `text`, and answers the two fields that describe it.
fn table(text: &mut String, name: &str, row_type: &str, rows: &[String]) -> String {
    let (count, rows) = (
        rows.len(),
        rows.iter().map(|row| format!("{row_type} {{ {row} }}")).collect::<Vec<_>>().join(", "),
    );
    let _ = writeln!(text, "@{name} = private constant [{count} x {row_type}] [{rows}]");
    format!("ptr @{name}, i64 {count}")
}

/// Defines a string in `text`, and answers the field that points at it.
fn name_field(text: &mut String, name: &str) -> String {
    let symbol = quoted(format!("{name}.name"));
    let _ = writeln!(text, "@{symbol} = private constant {}", c_string(name));
    format!("ptr @{symbol}")
}

fn kernel_table(program: &Program<'_, '_>, text: &mut String) -> Result<String, Rejection> {
    let code = &program.code;
    let meetings = MEETINGS.iter().filter_map(|name| code.get_function(name));
    let waiting: Vec<_> =
        meetings.map(|meeting| llvm::dependent_functions(meeting.as_global_value())).collect();
    let shared_bytes = static_shared_bytes(code);
    let mut rows = Vec::new();
    for kernel in &program.kernels {
        let function = llvm::kernel_function(code, &kernel.name)?;
        let entries = entry::define(
            function,
            waiting.iter().any(|functions| functions.contains(&function)),
            text,
        );
        let (shared, threads) =
            (shared_bytes.get(&function).unwrap_or(&0), kernel.max_threads.unwrap_or(0));
        rows.push(format!(
            "{}, {entries}, i64 {shared}, i64 {threads}",
            name_field(text, &kernel.name)
        ));
    }
    Ok(table(text, "kernels", "{ ptr, ptr, ptr, i64, i64 }", &rows))
}

fn static_shared_bytes<'c>(code: &LlvmModule<'c>) -> HashMap<FunctionValue<'c>, u64> {
    let mut totals = HashMap::new();
    let is_shared = |name: String| name.contains(&cuf_ir::names::dynamic_shared_memory(""));
    for variable in code
        .get_globals()
        .filter(|&global| global.is_thread_local() && is_shared(llvm::name_of(global)))
    {
        for function in llvm::dependent_functions(variable) {
            *totals.entry(function).or_default() += llvm::size_of(code, variable);
        }
    }
    totals
}

fn variable_table(program: &Program<'_, '_>, text: &mut String) -> String {
    let variables = program
        .variables
        .iter()
        .filter_map(|variable| Some((&variable.name, program.code.get_global(&variable.name)?)));
    let row = |(name, global): (&String, _)| {
        let _ = writeln!(text, "@{} = external global i8", quoted(name));
        format!(
            "{}, ptr @{}, i64 {}",
            name_field(text, name),
            quoted(name),
            llvm::size_of(&program.code, global)
        )
    };
    let rows: Vec<_> = variables.map(row).collect();
    table(text, "variables", "{ ptr, ptr, i64 }", &rows)
}
