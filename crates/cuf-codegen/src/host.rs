//! The host's side of a unit goes back to Flang, to be compiled as any Fortran is.

use std::collections::BTreeSet;

use cuf_frontend::{Compilation, Destination, translate_llvm_dialect};
use cuf_ir::{Module, OptLevel, Rejection};
use cuf_link::{DeviceUnit, Image, SECTION};
use cuf_llvm_ir::inkwell::GlobalVisibility;
use cuf_llvm_ir::inkwell::context::Context;
use cuf_llvm_ir::inkwell::module::Linkage;
use cuf_llvm_ir::inkwell::targets::FileType;
use cuf_llvm_ir::{Backend, Code, Node};

use crate::floating_point::Exceptions;
use crate::workarounds::{aliasing, names};
use crate::{host_checks, large_variables, shadows};

/// What an object carries beside its host code.
#[derive(Clone, Copy)]
pub enum Payload<'a> {
    Nothing,
    /// Device code for the link to join.
    Code(&'a DeviceUnit),
    /// The unit registers this image itself.
    Image(&'a DeviceUnit, &'a Image),
}

/// `module` is `host-ready`, or has no CUDA Fortran.
pub fn compile_host<'c>(
    compilation: &mut Compilation<'c>,
    module: Module<'c>,
    payload: Payload<'_>,
    exceptions: Exceptions,
    is_checked: bool,
) -> Result<(), Rejection> {
    let (mut code, _) = compilation.translate(module, Destination::Object)?;
    names::remove_disguises(&code);
    aliasing::mend_host(&code);
    large_variables::move_to_heap(&code);
    exceptions.apply(&code);
    is_checked.then(|| host_checks::instrument(&code));
    if let Payload::Code(unit) | Payload::Image(unit, _) = payload {
        shadows::prepare(&mut code, unit)?;
    }
    match payload {
        Payload::Nothing => {}
        Payload::Code(unit) => code.extend(|part| {
            embed(part, unit);
            require_marker(part, unit);
        })?,
        Payload::Image(unit, image) => {
            code.extend(|part| embed(part, &unit.without_code()))?;
            image.add_support(&mut code)?;
        }
    }
    cuf_llvm_ir::rewrite::put_large_data_far(&mut code);
    compilation.finish(code);
    Ok(())
}

/// The object of `wrapper`, a module that registers the `image` of `units` and the entry table.
pub fn compile_wrapper(
    wrapper: Module<'_>,
    units: &[&DeviceUnit],
    image: &Image,
) -> Result<Vec<u8>, Rejection> {
    let (context, backend) = (Context::create(), Backend::host(OptLevel::O1)?);
    let mut code = translate_llvm_dialect(wrapper, &context)?;
    backend.adopt(&mut code);
    image.add_support(&mut code)?;
    for marker in BTreeSet::from_iter(units.iter().map(|unit| unit.marker())) {
        code.constant(&marker, code.integer(8, 0)).set_visibility(GlobalVisibility::Hidden);
    }
    backend.emit(&mut code, FileType::Object)
}

/// The section is marked for the linker to leave out of the program.
fn embed(code: Code<'_>, unit: &DeviceUnit) {
    let (record, context) = (code.constant("record", code.bytes(&unit.encode())), code.context());
    record.set_linkage(Linkage::Private);
    record.set_section(Some(SECTION));
    record.set_alignment(1);
    record.set_metadata(context.metadata_node(&[]), context.get_kind_id("exclude"));
    code.keep_for_object(record);
}

fn require_marker(code: Code<'_>, unit: &DeviceUnit) {
    let marker = code.add_variable(&unit.marker(), code.integer_type(8), 0);
    marker.set_constant(true);
    marker.set_visibility(GlobalVisibility::Hidden);
    code.keep_for_linker(code.private("guard", &[Node::of(marker)]));
}
