//! Makes each kernel's body, with its callees inlined and its short loops unrolled.

use std::collections::HashSet;

use cuf_abi::builtins;
use cuf_abi::cpu::{MAX_BLOCK_THREADS, WARP_SIZE};
use cuf_diagnostics::Rejection;
use cuf_link::Program;
use cuf_llvm_ir::inkwell::IntPredicate;
use cuf_llvm_ir::inkwell::attributes::AttributeLoc;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{
    Backend, Code, Cursor, Node, add_attribute, dependent_functions, kernels, remove_attribute,
};

use super::body::{self, Body, Parameter, WHOLE};
use super::steady::FixedVariables;
use super::{checking, growth, instructions, interleaving};
use crate::lock_step::{self, Reach};

/// Once LLVM knows `malloc` and `free`, it takes small temporaries off the heap.
const INLINING: &str = "inferattrs,always-inline,cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg))";

/// Nothing is hoisted, since it would then have to be kept across stops.
const TIDYING: &str = "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate))";

/// Short loops go, so that the loop over threads is the innermost.
const UNROLLING: &str = "function(loop-unroll<O3;no-partial;no-runtime;no-peeling;upperbound>,\
    sroa,instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify,lcssa)";

/// The copies of an unrolled access come to share one address. What leaves a loop must again do so by a
/// phi, which is how [`super::variation`] knows that threads may leave with different values.
const OFFSETS: &str = "function(separate-const-offset-from-gep,early-cse,lcssa)";

pub(super) fn make_bodies(
    program: &mut Program<'_>,
    reach: &Reach,
    backend: &Backend,
) -> Result<(), Rejection> {
    let apart = growth::limit(&reach.callees_first(&program.code));
    for kernel in &program.kernels {
        define(&program.code, program.code.function(&kernel.name)?);
    }
    inline_all_but_builtins(&program.code, &apart);
    backend.run(&mut program.code, INLINING)?;
    for body in bodies(program)? {
        take_registers_as_parameters(&program.code, &body);
        if program.settings.is_checked {
            checking::spare_locals(&program.code, &body);
        } else {
            lock_step::redo_in_body(&program.code, body.function, reach, &|it| {
                body.register_of(it)
            });
        }
    }
    backend.run(&mut program.code, TIDYING)?;
    bodies(program)?.iter().for_each(show_bounds_of_counts);
    backend.run(&mut program.code, UNROLLING)?;
    for body in bodies(program)? {
        interleaving::ask_to_unroll(&program.code, &body, || FixedVariables::of(program, &body));
    }
    backend.run(&mut program.code, &format!("{UNROLLING},{OFFSETS}"))
}

fn bodies<'c>(program: &'c Program<'c>) -> Result<Vec<Body<'c>>, Rejection> {
    let code = &program.code;
    program
        .kernels
        .iter()
        .map(|kernel| Body::find(code, code.function(&kernel.name)?, WHOLE))
        .collect()
}

fn define<'c>(code: Code<'c>, kernel: FunctionValue<'c>) {
    let body = Body::declare(code, kernel, WHOLE);
    add_attribute(body.function, "convergent");
    kernels::bound_parameter(
        body.function,
        body::position_of(builtins::THREAD_Y),
        MAX_BLOCK_THREADS,
    );
    let cursor = Cursor::defining(body.function);
    cursor.call_inlined(kernel, body.kernel_parameters());
    cursor.return_nothing();
}

/// Once their calls have served.
pub(crate) fn allow_inlining(code: Code<'_>) {
    // That one tells its callers apart by their addresses.
    let free =
        kept(code).filter(|&it| Some(it) != code.get_function(builtins::ACTIVE_LANES.symbol));
    free.for_each(|builtin| remove_attribute(builtin, AttributeLoc::Function, "noinline"));
}

/// The builtins whose calls must still be there to find.
fn kept(code: Code<'_>) -> impl Iterator<Item = FunctionValue<'_>> {
    body::registers()
        .chain([builtins::OWN_LANE])
        .chain(instructions::waits())
        .filter_map(|builtin| code.get_function(builtin.symbol))
}

fn inline_all_but_builtins<'c>(code: Code<'c>, apart: &HashSet<FunctionValue<'c>>) {
    let swap = |function, old, new| {
        remove_attribute(function, AttributeLoc::Function, old);
        add_attribute(function, new);
    };
    let users = kept(code).flat_map(|builtin| dependent_functions(builtin.as_global_value()));
    users
        .filter(|user| !apart.contains(user))
        .for_each(|user| swap(user, "noinline", "alwaysinline"));
    kept(code).for_each(|builtin| swap(builtin, "alwaysinline", "noinline"));
    // A wait must not be copied into the two ways of a branch.
    for wait in instructions::waits().filter_map(|builtin| code.get_function(builtin.symbol)) {
        let users = dependent_functions(wait.as_global_value());
        users.into_iter().chain([wait]).for_each(|it| add_attribute(it, "convergent"));
    }
}

fn take_registers_as_parameters<'c>(code: Code<'c>, body: &Body<'c>) {
    for call in body.nodes() {
        let value = match call.builtin() {
            Some(&builtins::OWN_LANE) => {
                let cursor = Cursor::before(call);
                let thread = cursor.resize(body.parameter(Parameter::Thread), call.ty());
                cursor.binary(Opcode::And, thread, code.integer(32, WARP_SIZE as u64 - 1))
            }
            Some(&builtin) if body::registers().any(|it| it == builtin) => body.register(builtin),
            _ => continue,
        };
        call.replace_uses(value);
        code.erase(call);
    }
}

/// `do j = threadIdx%y, 32, 8` runs at most four times, but LLVM sees no bound on a signed
/// quotient. So each such count becomes the lesser of itself and an unsigned one, which is equal.
fn show_bounds_of_counts(body: &Body<'_>) {
    let is_count = |node: &Node<'_>| {
        node.is(Opcode::SDiv)
            && instructions::is_cheap_arithmetic(*node)
            && node.users().iter().any(|user| user.is(Opcode::Phi))
    };
    for count in body.nodes().filter(is_count) {
        let (cursor, operands) = (Cursor::after(count), count.operands());
        let span = cursor.extreme(IntPredicate::SGT, operands[0], cursor.integer(count.ty(), 0));
        let (same, bound) = (cursor.copy(count), cursor.binary(Opcode::UDiv, span, operands[1]));
        count.replace_uses(cursor.extreme(IntPredicate::SLT, same, bound));
    }
}
