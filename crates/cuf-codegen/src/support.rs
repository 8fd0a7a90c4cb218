//! Refuses, with the Fortran line, code that the device cannot take. Only Flang's code generation
//! knows which functions the code comes to call.

use std::collections::HashSet;

use cuf_abi::builtins::{self, Class};
use cuf_abi::runtime;
use cuf_device_library::{BEGIN_PRINT, FREE, MALLOC};
use cuf_ir::dialect::Procedure;
use cuf_ir::{Device, Op, Rejection, Side, TypeKind, Unit, fault, names};
use cuf_kernel_detect::{Node, Reach};
use cuf_link::DeviceUnit;
use cuf_llvm_ir::{Code, internal, kernels, name_of};

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("this needs {function}, which has no version for {}{advice}", .device.label())]
    Function { function: String, device: Device, advice: &'static str },
    #[error("cluster groups are not supported on {}", .0.label())]
    Clusters(Device),
    #[error("real({0}) is not supported on GPUs")]
    Kind(u32),
    #[error(
        "the arguments of {kernel} take {bytes} bytes, and {} allow {limit}; an assumed-shape array takes 24, and 24 more for each dimension, but one of explicit shape takes 8",
        .device.label()
    )]
    Parameters { kernel: String, bytes: u64, device: Device, limit: u64 },
}

fault!(Error { Parameters => DeviceLimit, _ => NotOnDevice });

/// `translated` is `code` in the `llvm` dialect, which still has its locations.
pub(crate) fn check(
    device: Device,
    code: Code<'_>,
    translated: Unit<'_>,
    record: &DeviceUnit,
) -> Result<(), Rejection> {
    if !device.is_gpu() {
        return Ok(());
    }
    let kernels: HashSet<&str> = record.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
    let is_kernel = |procedure: Procedure<'_>| kernels.contains(own_name(procedure));
    let available = available_functions(device, code, record)?;
    let mut faults =
        lacks(device, translated, &Reach::of_procedures(translated, is_kernel), &available);
    let kernels = translated.each::<Procedure>(Side::Host).filter(|&it| is_kernel(it));
    faults.extend(
        kernels.filter_map(|kernel| Some(kernel.reject(excess(device, code, own_name(kernel))?))),
    );
    Rejection::unless_empty(faults)
}

fn own_name(procedure: Procedure<'_>) -> &str {
    procedure
        .unique_name()
        .filter(|name| names::is_external_procedure(name))
        .unwrap_or(procedure.name())
}

/// But for the builtins, whose table says which devices have them.
fn available_functions(
    device: Device,
    code: Code<'_>,
    record: &DeviceUnit,
) -> Result<HashSet<String>, Rejection> {
    let library = code.read(cuf_device_library::bitcode(device)).map_err(internal)?;
    let intrinsics =
        code.functions().into_iter().filter(|function| function.get_intrinsic_id() != 0);
    let defined =
        library.definitions().into_iter().chain(intrinsics).map(|it| name_of(it.as_global_value()));
    // Whether another unit defines a Fortran procedure is for the link to say.
    Ok(defined
        .chain(record.needs.iter().cloned())
        .chain([MALLOC, FREE, BEGIN_PRINT].map(String::from))
        .collect())
}

fn lacks(
    device: Device,
    unit: Unit<'_>,
    reach: &Reach,
    available: &HashSet<String>,
) -> Vec<Rejection> {
    let is_lacking = |procedure: Procedure<'_>| match builtins::find(procedure.name()) {
        Some(builtin) => !builtin.devices.contains(&device),
        None => {
            !procedure.is_defined()
                && ![procedure.name(), own_name(procedure)].iter().any(|&it| available.contains(it))
        }
    };
    let (mut faults, mut reported) = (Vec::new(), HashSet::new());
    for node in reach.nodes() {
        let uses = node
            .uses(unit)
            .into_iter()
            .filter(|it| unit.get(Side::Host, it.name).is_some_and(is_lacking));
        let errors =
            uses.map(|usage| (usage.op, lacking(device, usage.name))).chain(wide_real(unit, node));
        let errors = errors.filter(|(_, error)| reported.insert(error.to_string()));
        faults.extend(errors.map(|(op, error)| reach.reject(unit, node, op, error)));
    }
    // One statement, such as a formatted WRITE, can need several functions.
    faults.dedup_by_key(|fault| {
        fault.diagnostics[0].position.as_ref().map(|at| (at.file.clone(), at.line))
    });
    faults
}

fn lacking(device: Device, symbol: &str) -> Error {
    if builtins::class_of(symbol) == Some(Class::Cluster) {
        return Error::Clusters(device);
    }
    let (function, advice) = match runtime::of_flang(symbol)
        .map(|name| (name, name.strip_prefix("io")))
    {
        Some((_, Some(name))) => {
            (format!("{name} of Fortran's runtime"), "; a kernel's only I/O is list-directed PRINT")
        }
        Some((name, None)) => (format!("{name} of Fortran's runtime"), ""),
        None => (symbol.into(), ""),
    };
    Error::Function { function, device, advice }
}

fn wide_real(unit: Unit<'_>, node: Node) -> Option<(Op<'_>, Error)> {
    node.op(unit).descendants().find_map(|op| match op.results().next()?.ty().kind() {
        TypeKind::Float { bits: bits @ 65.. } => Some((op, Error::Kind(bits / 8))),
        _ => None,
    })
}

fn excess(device: Device, code: Code<'_>, kernel: &str) -> Option<Error> {
    let (bytes, limit) =
        (kernels::parameter_bytes(code, code.get_function(kernel)?), device.parameter_bytes()?);
    (bytes > limit).then(|| Error::Parameters {
        kernel: names::describe_kernel(kernel),
        bytes,
        device,
        limit,
    })
}
