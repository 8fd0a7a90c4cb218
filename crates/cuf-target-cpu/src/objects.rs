//! Optimises the image and makes its objects. Each kernel is compiled apart, on whichever core is
//! free, and not again by a later link unless its code has changed.

use std::collections::HashSet;
use std::path::Path;

use cuf_abi::OptLevel;
use cuf_diagnostics::Rejection;
use cuf_link::Program;
use cuf_llvm_ir::inkwell::values::FunctionValue;
use cuf_llvm_ir::{Backend, Compiled, name_of, node, pieces};
use cuf_tools::{Memo, Tools};

use crate::lock_step::Reach;
use crate::{entry, thread_loops};

/// Fewer take too little time to be worth the room in the cache.
const FEWEST_KEPT: usize = 8;

/// A function with more instructions is compiled once, and not in the piece of each kernel that calls it.
const MOST_COPIED: usize = 400;

pub(crate) fn compile(
    program: &mut Program<'_>,
    reach: &Reach,
    backend: &Backend,
    tools: &Tools,
    cache: Option<&Path>,
) -> Result<Vec<Vec<u8>>, Rejection> {
    let (groups, mut pieces) = (groups(program, reach)?, Vec::new());
    if !groups.is_empty() {
        pieces = pieces::cut_out(&mut program.code, &groups);
        backend.run(&mut program.code, "globaldce")?;
    }
    let cache = cache.filter(|_| pieces.len() >= FEWEST_KEPT && !tools.keeps_files());
    let memo = cache.and_then(|it| {
        Memo::open(it.join("kernels"), &format!("{:?}", program.settings.level)).ok()
    });
    let mut objects = Vec::from_iter(pieces.iter().map(|piece| memo.as_ref()?.recall(piece)));
    // What is left holds the variables' values, which may be large, and little code.
    pieces.push(program.code.to_bitcode());
    objects.push(None);

    let missing = Vec::from_iter((0..pieces.len()).filter(|&it| objects[it].is_none()));
    let sources = Vec::from_iter(missing.iter().map(|&it| &pieces[it][..]));
    let mut texts = Vec::new();
    for (number, Compiled { object, text }) in
        missing.into_iter().zip(backend.compile_parallel_loops(&sources, tools.keeps_files())?)
    {
        memo.iter()
            .filter(|_| number < groups.len())
            .for_each(|it| it.keep(&pieces[number], &object));
        objects[number] = Some(object);
        texts.extend(text);
    }
    tools.keep("device.ll", || texts)?;
    Ok(objects.into_iter().flatten().collect())
}

/// None for code that is debugged, since a variable's description must be with the code that uses it,
/// or that is not optimised.
fn groups(program: &Program<'_>, reach: &Reach) -> Result<Vec<Vec<String>>, Rejection> {
    let (code, settings) = (&program.code, program.settings);
    if settings.is_debugged || settings.level == OptLevel::O0 {
        return Ok(Vec::new());
    }
    let name = |function: FunctionValue<'_>| name_of(function.as_global_value());
    let mut groups = Vec::new();
    for kernel in &program.kernels {
        let kernel = code.function(&kernel.name)?;
        let entries = [entry::find(code, kernel), thread_loops::driver_of(code, kernel)];
        groups.push(entries.into_iter().flatten().map(name).collect());
    }
    // A kernel itself is inlined into its entries.
    let kernels: HashSet<_> = program.kernels.iter().map(|it| it.name.as_str()).collect();
    let is_large = |&it: &FunctionValue<'_>| {
        !kernels.contains(&*name(it)) && node::all(it).len() > MOST_COPIED
    };
    groups.extend(reach.functions(code).into_iter().filter(is_large).map(|it| vec![name(it)]));
    Ok(groups)
}
