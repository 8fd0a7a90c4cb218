//! From joined device code, which was compiled as if for the host, to a GPU's image.

use std::collections::HashMap;

use cuf_abi::{OptLevel, names};
use cuf_diagnostics::{Rejection, fault};
use cuf_link::{Architecture, Image, Needs, Program, VariableKind};
use cuf_llvm_ir::inkwell::AddressSpace;
use cuf_llvm_ir::inkwell::attributes::AttributeLoc;
use cuf_llvm_ir::inkwell::targets::TargetTriple;
use cuf_llvm_ir::inkwell::values::GlobalValue;
use cuf_llvm_ir::{Backend, Code, Node, add_attribute, kernels, line_tables, name_of, rewrite};
use cuf_tools::Tools;

use crate::target::{CONSTANT_SPACE, GLOBAL_SPACE, SHARED_SPACE, Target};
use crate::{addresses, counters, descriptors, frames, heap, needs, temporaries, types};

#[derive(Debug, thiserror::Error)]
#[error(
    "the first value of {0} leads back to it through pointers, which a GPU's assembler cannot express; associate them at run time"
)]
struct CyclicInitialiser(String);

fault!(CyclicInitialiser => NotOnDevice);

pub(crate) fn build<T: Target>(
    mut joined: Program<'_>,
    architectures: &[Architecture],
    tools: &Tools,
) -> Result<Image, Rejection> {
    let (mut needs, mut parts) = (Needs::default(), Vec::new());
    for &architecture in architectures {
        // Like NVIDIA's compilers, this optimises device code whatever the host's level.
        let (level, features) =
            (joined.settings.level.max(OptLevel::O2), T::features(architecture, &joined));
        let backend =
            Backend::new(&TargetTriple::create(T::TRIPLE), architecture.name(), features, level)?;
        let program = &mut joined.copy();
        retarget::<T>(program, &backend, architecture, tools)?;
        let uses = needs::Uses::of(&program.code);
        temporaries::optimise(&mut program.code, &backend)?;
        T::tune(&mut program.code, &backend)?;
        needs = needs.or(uses.needs(&program.code));
        rewrite::cut_initialiser_cycles(&program.code)
            .map_err(|name| CyclicInitialiser(names::describe(&name)))?;
        tools.keep(&format!("{architecture}.ll"), || program.code.to_text())?;
        parts.push((architecture, T::assemble(program, &backend, architecture, tools)?));
    }
    Ok(Image { bytes: T::bundle(&parts, tools)?, imports: Vec::new(), needs })
}

fn retarget<T: Target>(
    program: &mut Program<'_>,
    backend: &Backend,
    architecture: Architecture,
    tools: &Tools,
) -> Result<(), Rejection> {
    let code = &mut program.code;
    line_tables::keep_only_lines(code, T::LINES);
    counters::narrow(code);
    descriptors::align_copies(code);
    addresses::widen_subscripts(code);
    rewrite::relax_atomics(code, T::DEVICE_SCOPE);
    frames::fix_sizes(code);
    heap::link_library(code, cuf_device_library::bitcode(T::DEVICE))?;
    replace_intrinsics(code);
    for function in code.functions() {
        kernels::PROCESSOR_ATTRIBUTES
            .iter()
            .for_each(|key| function.remove_string_attribute(AttributeLoc::Function, key));
    }
    // Any function may reach a barrier, which the optimiser must not make conditional.
    code.definitions().into_iter().for_each(|function| add_attribute(function, "convergent"));
    backend.adopt(code);
    rewrite::move_allocas(code);
    T::add_libraries(code, architecture, tools)?;
    program.complete()?;
    types::complete_descriptions(&program.code);
    T::prepare_kernels(program, architecture)?;
    let variables = place_variables::<T>(program);
    let kernels = Rejection::gather(
        program.kernels.iter().map(|kernel| T::export_kernel(&program.code, kernel)),
    );
    Rejection::both(variables, kernels).map(drop)
}

fn replace_intrinsics(code: Code<'_>) {
    for intrinsic in
        code.functions().into_iter().filter(|function| function.get_intrinsic_id() != 0)
    {
        let name = cuf_device_library::in_place_of(&name_of(intrinsic.as_global_value()));
        code.get_function(&name)
            .into_iter()
            .for_each(|it| Node::of(intrinsic).replace_uses(Node::of(it)));
    }
}

fn place_variables<T: Target>(program: &Program<'_>) -> Result<Vec<()>, Rejection> {
    let code = &program.code;
    let kinds: HashMap<&str, VariableKind> =
        program.variables.iter().map(|it| (it.name.as_str(), it.kind)).collect();
    let is_unplaced = |variable: &GlobalValue<'_>| {
        !variable.is_declaration()
            && variable.as_pointer_value().get_type().get_address_space() == AddressSpace::default()
    };
    Rejection::gather(code.variables().into_iter().filter(is_unplaced).map(|variable| {
        let kind = kinds.get(name_of(variable).as_str()).copied();
        let space = match kind {
            _ if variable.is_thread_local() => SHARED_SPACE,
            Some(VariableKind::Constant) => CONSTANT_SPACE,
            _ => GLOBAL_SPACE,
        };
        let variable = rewrite::move_to_address_space(code, variable, space.into());
        let Some(kind) = kind else { return Ok(()) };
        // Otherwise the optimiser takes the first value to be the only one.
        variable.set_externally_initialized(true);
        T::export_variable(code, variable, kind)
    }))
}
