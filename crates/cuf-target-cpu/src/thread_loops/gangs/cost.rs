//! Guesses whether a gang is quicker than its threads one by one. The unit is a simple scalar instruction.

use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Node, node};

use super::super::instructions;
use super::forms::{self, Form};
use super::plan::Plan;
use super::processors::Processor;
use super::visits::{self, Visits};

/// The guess is rough, so it must promise this much.
const LEAST_GAIN: f64 = 1.25;

/// The fewest threads for which a gang gains. `None` if not even a full one does.
pub(super) fn fewest_threads(plan: &Plan<'_, '_>, processor: Processor) -> Option<u32> {
    let (lanes, mut singly, mut together) = (processor.lanes(), 0.0, 0.0);
    for (&block, Visits { by_thread, by_gang }) in
        plan.flow.blocks.iter().zip(visits::guess(plan, lanes))
    {
        for node in node::nodes(block) {
            singly += by_thread * of_thread(plan, node);
            together += by_gang * of_gang(plan, node, lanes);
        }
    }
    let fewest = LEAST_GAIN * together / singly;
    Some((fewest.ceil() as u32).max(2)).filter(|&it| it <= lanes)
}

fn is_integer_division(node: Node<'_>) -> bool {
    use Opcode::{SDiv, SRem, UDiv, URem};
    matches!(node.opcode(), Some(SDiv | SRem | UDiv | URem)) && !node.operands()[1].is_constant()
}

fn is_real_division(node: Node<'_>) -> bool {
    node.is(Opcode::FDiv) || node.calls_intrinsic(&["llvm.sqrt"])
}

fn of_thread<'c>(plan: &Plan<'_, 'c>, node: Node<'c>) -> f64 {
    match node.opcode() {
        Some(Opcode::Phi | Opcode::Alloca | Opcode::GetElementPtr) => 0.0,
        _ if forms::is_marker(node) => 0.0,
        _ if is_real_division(node) => 10.0,
        _ if is_integer_division(node) => 20.0,
        Some(Opcode::Call) if !forms::can_widen(node, |_| false) => 50.0,
        // The processor cannot foresee it.
        Some(Opcode::Br) if plan.varies(node) => 5.0,
        // There are half as many ports for reals.
        _ if node.is_binary() && node.ty().is_float_type() => 2.0,
        _ => 1.0,
    }
}

fn of_gang<'c>(plan: &Plan<'_, 'c>, node: Node<'c>, lanes: u32) -> f64 {
    let (own, lanes) = (of_thread(plan, node), f64::from(lanes));
    match plan.form(node) {
        Form::Unwritten if plan.varies(node) => own + 2.0,
        Form::Unwritten | Form::Once => own,
        Form::Widened if is_integer_division(node) => lanes * (own + 4.0),
        Form::Widened if is_real_division(node) => 3.0 * own,
        // There are half as many ports for vectors, and 64 bits for each lane take two.
        Form::Widened if plan.code.footprint(node.ty()).0 > 4 => 4.0,
        Form::Widened => 2.0,
        Form::Woven(_) if !plan.varies(forms::access_of(node).expect("it is one").0) => 4.0,
        Form::Woven(_) | Form::Scattered => 3.0 * lanes,
        Form::Merged => 8.0,
        // Threads that run singly have these tallied, or on shared memory made plain.
        Form::ByLane if instructions::is_blind(node) => 50.0 * lanes,
        Form::ByLane => lanes * (own + 12.0),
    }
}
