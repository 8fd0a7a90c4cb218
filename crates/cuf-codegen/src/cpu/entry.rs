//! The functions through which the CPU device runs a kernel: they unpack the arguments, and say
//! which thread is running.

use std::fmt::Write;

use inkwell::attributes::AttributeLoc;
use inkwell::values::FunctionValue;

use crate::llvm::{self, Parameter, quoted};

pub(super) const DECLARATIONS: &str = "
declare void @__cufkit_enter_block(ptr)
declare void @__cufkit_enter_thread(ptr)
declare void @__cufkit_enter_position(i32, i32, i32)
";

/// A block's size follows its three indices, and is at least 1 along each axis.
const THREAD_LOOPS: (&str, &str) = (
    "
  call void @__cufkit_enter_block(ptr %block)
  %sizes = getelementptr i32, ptr %block, i32 3
  %size = load [3 x i32], ptr %sizes
  %nx = extractvalue [3 x i32] %size, 0
  %ny = extractvalue [3 x i32] %size, 1
  %nz = extractvalue [3 x i32] %size, 2
  br label %plane
plane:
  %z = phi i32 [0, %entry], [%z.next, %plane.end]
  br label %row
row:
  %y = phi i32 [0, %plane], [%y.next, %row.end]
  br label %thread
thread:
  %x = phi i32 [0, %row], [%x.next, %thread]
  call void @__cufkit_enter_position(i32 %x, i32 %y, i32 %z)
",
    "
  %x.next = add nuw nsw i32 %x, 1
  %x.more = icmp slt i32 %x.next, %nx
  br i1 %x.more, label %thread, label %row.end
row.end:
  %y.next = add nuw nsw i32 %y, 1
  %y.more = icmp slt i32 %y.next, %ny
  br i1 %y.more, label %row, label %plane.end
plane.end:
  %z.next = add nuw nsw i32 %z, 1
  %z.more = icmp slt i32 %z.next, %nz
  br i1 %z.more, label %plane, label %done
done:
",
);

/// Defines the entries of `kernel` in `text`, and answers the two fields that point at them.
pub(super) fn define(kernel: FunctionValue<'_>, waits: bool, text: &mut String) -> String {
    let name = llvm::name_of(kernel.as_global_value());
    let (symbol, run_block, run_thread) =
        (quoted(&name), quoted(format!("{name}.block")), quoted(format!("{name}.thread")));
    let Unpacking { code, types, arguments } = unpack(kernel);
    let (call, processor) =
        (format!("  call void @{symbol}({arguments}) alwaysinline"), processor_attributes(kernel));
    let _ = writeln!(text, "declare void @{symbol}({types})");
    let _ = writeln!(
        text,
        "define internal void @{run_thread}(ptr %thread, ptr %arguments) {processor} {{
{code}  call void @__cufkit_enter_thread(ptr %thread)
{call}
  ret void
}}"
    );
    if waits {
        return format!("ptr null, ptr @{run_thread}");
    }
    let (before, after) = THREAD_LOOPS;
    let _ = writeln!(
        text,
        "define internal void @{run_block}(ptr %block, ptr %arguments) {processor} {{\nentry:\n{code}{before}{call}{after}  ret void\n}}"
    );
    format!("ptr @{run_block}, ptr @{run_thread}")
}

struct Unpacking {
    code: String,
    types: String,
    arguments: String,
}

/// Everything is copied before the first thread runs, so that no store of a kernel's can seem to
/// change it.
fn unpack(kernel: FunctionValue<'_>) -> Unpacking {
    let (mut code, mut types, mut arguments) = (String::new(), Vec::new(), Vec::new());
    for (index, Parameter { ty, in_memory }) in llvm::parameters(kernel).into_iter().enumerate() {
        let _ = writeln!(
            code,
            "  %entry{index} = getelementptr ptr, ptr %arguments, i32 {index}\n  %source{index} = load ptr, ptr %entry{index}"
        );
        match in_memory {
            Some((size, align)) => {
                let _ = writeln!(code, "  %argument{index} = alloca [{size} x i8], align {align}");
                let _ = writeln!(
                    code,
                    "  call void @llvm.memcpy.p0.p0.i64(ptr %argument{index}, ptr %source{index}, i64 {size}, i1 false)"
                );
                arguments.push(format!("ptr byval([{size} x i8]) align {align} %argument{index}"));
            }
            None => {
                let _ = writeln!(code, "  %argument{index} = load {ty}, ptr %source{index}");
                arguments.push(format!("{ty} %argument{index}"));
            }
        }
        types.push(ty);
    }
    Unpacking { code, types: types.join(", "), arguments: arguments.join(", ") }
}

/// The kernel's body is compiled as part of its entries, which must therefore heed its `-march`.
fn processor_attributes(kernel: FunctionValue<'_>) -> String {
    let spell = |key| {
        let value = kernel.get_string_attribute(AttributeLoc::Function, key)?;
        Some(format!("\"{key}\"={} ", quoted(value.get_string_value().to_bytes())))
    };
    llvm::PROCESSOR_ATTRIBUTES.into_iter().filter_map(spell).collect()
}
