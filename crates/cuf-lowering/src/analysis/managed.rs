//! The host's statements that work on managed data as a whole. CUDA Fortran orders them after the
//! kernels of the default stream, as it does a transfer. A single element is the program's concern.

use cuf_abi::runtime;
use cuf_ir::dialect::cuf::{DataTransfer, KernelLaunch, KernelLoop};
use cuf_ir::dialect::fir::{AnyCall, BoxAddr, Call, Declare, EmboxChar, Load};
use cuf_ir::dialect::hlfir::{Assign, Naming};
use cuf_ir::{Block, Map, Op, Set, Unit, Value};
use indexmap::IndexSet;

use super::placement::is_host_statement;
use super::residence::{Residences, Space};

/// The operations that a wait should come before, and does not.
pub(crate) fn unawaited(unit: Unit<'_>) -> Vec<Op<'_>> {
    let residences = Residences::new(unit);
    let mut starts = Set::default();
    let mut blocks: IndexSet<Block<'_>> = IndexSet::new();
    for op in unit.ops() {
        if let Some(first) = first_of_statement(op, &residences)
            && is_host_statement(unit, op)
        {
            starts.extend(first);
            blocks.extend(op.block());
        }
    }
    let mut queues = Map::default();
    blocks.into_iter().flat_map(|block| unawaited_in(block, &starts, &mut queues)).collect()
}

fn unawaited_in<'u>(
    block: Block<'u>,
    starts: &Set<Op<'u>>,
    queues: &mut Map<Op<'u>, bool>,
) -> Vec<Op<'u>> {
    let (mut found, mut has_waited) = (Vec::new(), false);
    for op in block.ops() {
        if starts.contains(&op) && !std::mem::replace(&mut has_waited, true) {
            found.push(op);
        }
        if op.cast().and_then(Call::callee) == Some(runtime::SYNCHRONIZE_STREAM.name) {
            has_waited = true;
        } else if *queues.entry(op).or_insert_with(|| may_queue_work(op)) {
            has_waited = false;
        }
    }
    found
}

fn may_queue_work(op: Op<'_>) -> bool {
    let queues =
        |op: Op<'_>| op.is::<AnyCall>() || op.is::<KernelLaunch>() || op.is::<KernelLoop>();
    !op.is_of_dialect("hlfir") && [op].into_iter().chain(op.descendants()).any(queues)
}

/// If `op` works on managed data as a whole: it, and what works out its operands. A wait between
/// those would cost the statement a temporary.
fn first_of_statement<'u>(op: Op<'u>, residences: &Residences<'u>) -> Option<Vec<Op<'u>>> {
    let is_transfer = op.is::<DataTransfer>();
    if !is_transfer && (!op.is_of_dialect("hlfir") || op.is::<Naming>()) {
        return None;
    }
    let is_managed = |value| residences.data_of(value) == Space::Managed;
    let is_whole = |value| is_managed(value) && is_variable(value);
    let is_assignment = is_transfer || op.is::<Assign>();
    let mut starts = Vec::new();
    if is_assignment && let [source, target, ..] = Vec::from_iter(op.operands())[..] {
        // Host loops work out the elements of managed arrays, and must not wait at each step.
        let is_copy = source.unconverted().defined_by::<Load>().is_some();
        if is_copy || is_whole(target) || !is_managed(target) {
            starts = loads(source);
            starts.retain(|load| load.block() == op.block() && load.operands().any(is_whole));
        }
    }
    let mut operands = [op].into_iter().chain(op.descendants()).flat_map(Op::operands);
    let is_touched = operands.any(|value| value.ty().data().is_array() && is_managed(value))
        || is_assignment && op.operands().any(is_whole);
    let expression = |op: &Op<'u>| {
        op.operands()
            .next()?
            .defining_op()
            .filter(|it| it.is_of_dialect("hlfir") && !it.is::<Naming>())
    };
    if is_touched && !is_transfer || !starts.is_empty() {
        starts.extend(std::iter::successors(Some(op), expression));
    }
    (!starts.is_empty()).then_some(starts)
}

/// The loads of the scalars that a value is worked out from.
fn loads(value: Value<'_>) -> Vec<Op<'_>> {
    let (mut pending, mut seen) = (Vec::from_iter(value.defining_op()), IndexSet::new());
    while let Some(op) = pending.pop() {
        if !op.is::<Naming>() && seen.insert(op) && !op.is::<Load>() {
            pending.extend(op.operands().filter_map(Value::defining_op));
        }
    }
    let is_scalar = |load: &Op<'_>| !load.result().ty().leads_to_memory();
    seen.into_iter().filter(|op| op.is::<Load>() && is_scalar(op)).collect()
}

/// Whether it is a variable by itself, and no part of one.
fn is_variable<'u>(value: Value<'u>) -> bool {
    let through_descriptor = |value: &Value<'u>| {
        let is_step = |op: &Op<'u>| op.is::<BoxAddr>() || op.is::<EmboxChar>() || op.is::<Load>();
        value.defining_op().filter(is_step)?.operands().next()
    };
    let origin = std::iter::successors(Some(value), through_descriptor).last();
    origin.and_then(Value::defined_by::<Declare>).is_some()
}
