//! The tables through which the CPU device finds an image's kernels and variables.

use std::collections::{HashMap, HashSet};
use std::mem::offset_of;

use cuf_abi::cpu::{
    CLUSTER_BARRIER, GRID_BARRIER, IMAGE_SYMBOL, IMAGE_VERSION, Image, Import, Kernel, MAP_SHARED,
    MEETINGS, SharedVariable, Table, Variable, WholeImage,
};
use cuf_abi::{builtins, names};
use cuf_diagnostics::Rejection;
use cuf_link::{Program, VariableKind};
use cuf_llvm_ir::inkwell::module::Linkage;
use cuf_llvm_ir::inkwell::values::{FunctionValue, GlobalValue};
use cuf_llvm_ir::{Code, Cursor, Node, callers, dependent_functions, kernels, name_of};

use crate::own::{OWN_SECTION, OWN_VARIABLES, own_data, text};
use crate::{entry, imports, thread_loops};

/// A record of `cuf_abi::cpu`, with its fields in order.
macro_rules! record {
    ($code:ident, $record:ty { $($field:ident: $value:expr),* $(,)? }) => {
        $code.record::<$record>(vec![$((offset_of!($record, $field), $value)),*])
    };
}

/// What each kernel uses, as found before anything is inlined into it.
pub(crate) struct Survey(Vec<Uses>);

struct Uses {
    /// Each variable's name and size.
    shared: Vec<(String, u64)>,
    constants: Vec<(String, u64)>,
    waits: bool,
    waits_for_grid: bool,
    uses_cluster: bool,
}

impl Survey {
    pub(crate) fn of(program: &Program<'_>) -> Result<Self, Rejection> {
        let code = &program.code;
        let (waiting, waiting_for_grid) =
            (callers(code, &MEETINGS), callers(code, &[GRID_BARRIER]));
        let using_cluster = callers(code, &[CLUSTER_BARRIER, MAP_SHARED]);
        let constants = program.variables.iter().filter(|it| it.kind == VariableKind::Constant);
        let mut constants = by_user(code, constants.filter_map(|it| code.get_variable(&it.name)));
        let mut shared = by_user(code, shared_variables(code));
        let uses = |kernel: &cuf_link::Kernel| {
            let function = code.function(&kernel.name)?;
            Ok(Uses {
                shared: shared.remove(&function).unwrap_or_default(),
                constants: constants.remove(&function).unwrap_or_default(),
                waits: waiting.contains(&function),
                waits_for_grid: waiting_for_grid.contains(&function),
                uses_cluster: using_cluster.contains(&function),
            })
        };
        program.kernels.iter().map(uses).collect::<Result<_, _>>().map(Self)
    }
}

pub(crate) fn shared_variables<'c>(code: Code<'c>) -> impl Iterator<Item = GlobalValue<'c>> {
    code.variables()
        .into_iter()
        .filter(|&it| it.is_thread_local() && names::shared_variable(&name_of(it)).is_some())
}

/// For each function, the name and the size of each of `variables` that it uses.
fn by_user<'c>(
    code: Code<'c>,
    variables: impl Iterator<Item = GlobalValue<'c>>,
) -> HashMap<FunctionValue<'c>, Vec<(String, u64)>> {
    let mut used: HashMap<_, Vec<_>> = HashMap::new();
    for variable in variables {
        for function in dependent_functions(variable) {
            used.entry(function).or_default().push((name_of(variable), code.size_of(variable)));
        }
    }
    used
}

/// Defines [`IMAGE_SYMBOL`], and each kernel's `run_thread`.
pub(crate) fn define(
    program: &Program<'_>,
    survey: &Survey,
    imports: &[String],
) -> Result<(), Rejection> {
    let code = &program.code;
    let checked_data =
        if program.settings.is_checked { static_data(program, imports) } else { Vec::new() };
    let (mut kernels, mut parameters) = (Vec::new(), Vec::new());
    for (kernel, uses) in program.kernels.iter().zip(&survey.0) {
        let function = code.function(&kernel.name)?;
        kernels.push(kernel_row(program, kernel, function, uses));
        let sizes =
            kernels::footprints(code, function).into_iter().map(|(size, _)| code.integer(64, size));
        parameters.push(table(code, sizes));
    }
    let registered = program.variables.iter().filter_map(|it| code.get_variable(&it.name));
    let import = |name: &String| {
        let slot = Node::of(code.get_variable(&imports::slot(name))?);
        Some(record!(code, Import { name: text(code, name), slot: slot }))
    };
    let image = record!(
        code,
        Image {
            version: code.integer(64, IMAGE_VERSION),
            kernels: table(code, kernels),
            variables: table(code, registered.map(|it| variable_row(code, &name_of(it), it))),
            imports: table(code, imports.iter().filter_map(import)),
            checked_data: table(code, checked_data),
        }
    );
    let whole = record!(
        code,
        WholeImage {
            image: image,
            parameter_bytes: table(code, parameters),
            locate_anchor: Node::of(code.builtin(builtins::LOCATE_ANCHOR))
        }
    );
    code.constant(IMAGE_SYMBOL, whole).set_alignment(align_of::<WholeImage>() as u32);
    Ok(())
}

fn kernel_row<'c>(
    program: &'c Program<'c>,
    kernel: &cuf_link::Kernel,
    function: FunctionValue<'c>,
    uses: &Uses,
) -> Node<'c> {
    let code = &program.code;
    let bytes = |variables: &[(String, u64)]| {
        code.integer(64, variables.iter().map(|(_, size)| size).sum())
    };
    let driver = thread_loops::driver_of(code, function);
    let checked = uses.shared.iter().filter(|_| program.settings.is_checked);
    let checked =
        checked.filter_map(|(name, _)| code.get_variable(name)).map(|it| shared_row(code, it));
    record!(
        code,
        Kernel {
            name: text(code, &kernel.name),
            label: text(code, names::describe_kernel(&kernel.name)),
            run_block: driver.map_or(code.null(), Node::of),
            run_thread: Node::of(entry::define(
                code,
                function,
                program.settings.is_debugged,
                driver.is_some()
            )),
            static_shared_bytes: bytes(&uses.shared),
            checked_shared: table(code, checked),
            constant_bytes: bytes(&uses.constants),
            max_threads: code.integer(64, kernel.max_threads.unwrap_or(0) as u64),
            waits: code.integer(8, uses.waits.into()),
            waits_for_grid: code.integer(8, uses.waits_for_grid.into()),
            has_checked_loops: code.integer(8, program.settings.is_checked.into()),
            uses_cluster: code.integer(8, uses.uses_cluster.into()),
        }
    )
}

fn variable_row<'c>(code: Code<'c>, name: &str, variable: GlobalValue<'c>) -> Node<'c> {
    let size = code.integer(64, code.size_of(variable));
    record!(code, Variable { name: text(code, name), address: Node::of(variable), size: size })
}

fn shared_row<'c>(code: Code<'c>, variable: GlobalValue<'c>) -> Node<'c> {
    let name = name_of(variable);
    let locate = code.declare(&format!("{name}.locate"), &[], Some(code.pointer()));
    if locate.count_basic_blocks() == 0 {
        locate.set_linkage(Linkage::Internal);
        Cursor::defining(locate).return_value(Node::of(variable));
    }
    record!(
        code,
        SharedVariable {
            label: text(code, format!("'{}'", names::shared_variable(&name).unwrap_or(&name))),
            locate: Node::of(locate),
            size: code.integer(64, code.size_of(variable)),
        }
    )
}

/// All that checked code may touch, outside its stack and its shared memory.
fn static_data<'c>(program: &'c Program<'c>, imports: &[String]) -> Vec<Node<'c>> {
    let code = &program.code;
    let registered: HashSet<&String> = program.variables.iter().map(|it| &it.name).collect();
    let slots: HashSet<String> = imports.iter().map(|name| imports::slot(name)).collect();
    let is_data = |&it: &GlobalValue<'c>| {
        let is_own = it.get_section().is_some_and(|section| {
            [OWN_SECTION, OWN_VARIABLES].map(str::as_bytes).contains(&section.to_bytes())
        });
        !it.is_declaration()
            && !it.is_thread_local()
            && !is_own
            && !slots.contains(&name_of(it))
            && code.size_of(it) > 0
    };
    let row = |variable| {
        let label = registered.get(&name_of(variable)).map(|name| names::describe(name));
        variable_row(code, &label.unwrap_or_default(), variable)
    };
    code.variables().into_iter().filter(is_data).map(row).collect()
}

fn table<'c>(code: Code<'c>, rows: impl IntoIterator<Item = Node<'c>>) -> Node<'c> {
    let rows = Vec::from_iter(rows);
    let entries = if rows.is_empty() { code.null() } else { own_data(code, &rows) };
    record!(code, Table<u8> { entries: entries, length: code.integer(64, rows.len() as u64) })
}
