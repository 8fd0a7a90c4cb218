//! Makes the checks cost less, where that loses no finding.

use std::collections::HashSet;

use cuf_abi::builtins::{self, Class};
use cuf_link::Program;
use cuf_llvm_ir::inkwell::attributes::AttributeLoc;
use cuf_llvm_ir::inkwell::values::FunctionValue;
use cuf_llvm_ir::{Code, Node, dependent_functions, inspect, node};

use crate::thread_loops::driver_of;

/// In one function. Each adds branches, and the time to allocate registers grows with their square.
const MOST_INLINED: usize = 600;

/// Has procedures inlined as they would be with no checks, since a round that calls one is not rehearsed.
pub(super) fn hide_from_inliner(code: Code<'_>) {
    let free = code.context().create_string_attribute("call-inline-cost", "0");
    let checks = builtins::all().filter(|it| it.class == Class::Check);
    checks
        .filter_map(|it| code.get_function(it.symbol))
        .for_each(|it| it.add_attribute(AttributeLoc::Function, free));
}

/// Has the checks inlined, but for those of a kernel's spare entry.
pub(crate) fn inline(program: &Program<'_>) {
    let code = &program.code;
    let kernels = program.kernels.iter().filter_map(|it| code.get_function(&it.name));
    let spare: HashSet<_> = kernels.filter(|&it| driver_of(code, it).is_some()).collect();
    let is_light =
        |it: &builtins::Builtin| it.class == Class::Check && *it != builtins::CHECK_BYTES;
    for function in code.definitions().into_iter().filter(|it| !spare.contains(it)) {
        let mut calls = node::all(function);
        calls.retain(|call| call.builtin().is_some_and(is_light));
        (calls.len() <= MOST_INLINED).then(|| calls.into_iter().for_each(Node::ask_to_inline));
    }
}

/// The functions that may run in one launch with an atomic operation.
pub(super) fn beside_atomics<'c>(code: Code<'c>) -> HashSet<FunctionValue<'c>> {
    let has_atomics = |&it: &FunctionValue<'c>| node::all(it).into_iter().any(inspect::is_atomic);
    let atomic = Vec::from_iter(code.definitions().into_iter().filter(has_atomics));
    let callers = atomic.iter().flat_map(|it| dependent_functions(it.as_global_value()));
    let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(callers.chain(atomic.clone())));
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(node::all(function).into_iter().filter_map(Node::callee));
        }
    }
    found
}
