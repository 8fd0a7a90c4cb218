//! Where along a row of threads a comparison changes.

use cuf_llvm_ir::Node;
use cuf_llvm_ir::inkwell::IntPredicate::{EQ, NE, SGE, SGT, SLE, SLT, UGE, UGT, ULE, ULT};
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;

use super::affine::{Line, Lines};

/// A comparison changes between `x` = `threshold` - 1 and `x` = `threshold`.
pub(super) struct Change<'c> {
    pub threshold: Node<'c>,
    pub outcome_below: bool,
    /// For an unsigned one: the `x` from which it agrees with the signed one.
    pub floor: Option<Node<'c>>,
    pub is_signed: bool,
}

/// For work that only one thread of a row does, as under `if (threadIdx%x == 1)`: the `x` after that thread's.
pub(super) fn after_single<'c>(
    lines: &mut Lines<'c>,
    comparison: Node<'c>,
    wanted: bool,
) -> Option<Node<'c>> {
    let (predicate, sides) =
        (comparison.instruction()?.get_icmp_predicate()?, comparison.operands());
    let is_equality = predicate == if wanted { EQ } else { NE };
    let line = is_equality.then(|| lines.of(sides[0]))?.filter(|it| it.slope == 1)?;
    let bound = lines.flat(sides[1])?;
    let (start, bound) = (lines.widen(line.start)?, lines.widen(bound)?);
    let place = lines.cursor.binary(Opcode::Sub, bound, start);
    Some(lines.cursor.binary(Opcode::Add, place, lines.cursor.wide(1)))
}

pub(super) fn change<'c>(
    lines: &mut Lines<'c>,
    comparison: Node<'c>,
    wanted: bool,
) -> Option<Change<'c>> {
    let (predicate, sides) =
        (comparison.instruction()?.get_icmp_predicate()?, comparison.operands());
    let is_swapped = lines.flat(sides[1]).is_none();
    let (value, bound) =
        (sides[usize::from(is_swapped)], lines.flat(sides[usize::from(!is_swapped)])?);
    // It becomes `value < limit`, or the opposite of that.
    let is_less = match predicate {
        SLT | SLE | ULT | ULE => !is_swapped,
        SGT | SGE | UGT | UGE => is_swapped,
        _ => return None,
    };
    let (is_signed, is_strict) =
        (matches!(predicate, SLT | SLE | SGT | SGE), matches!(predicate, SLT | SGT | ULT | UGT));
    let (line, quotient) = match lines.of(value) {
        Some(line) => (line, None),
        None => iterations_left(lines, value).map(|(line, quotient)| (line, Some(quotient)))?,
    };
    let needs_floor = !is_signed && wanted == is_less;
    if line.slope == 0 || needs_floor && (line.slope != 1 || quotient.is_some()) {
        return None;
    }
    let (start, bound) = (lines.widen(line.start)?, lines.widen(bound)?);
    if !is_signed {
        lines.require_between(bound, 0, i64::MAX);
    }
    let mut limit =
        lines.cursor.binary(Opcode::Add, bound, lines.cursor.wide((is_strict != is_less).into()));
    if let Some([divisor, addend]) = quotient {
        // For positive m and d, a / d < m exactly when a < m * d.
        let multiple = lines.cursor.binary(Opcode::Sub, limit, addend);
        [multiple, divisor]
            .into_iter()
            .for_each(|factor| lines.require_between(factor, 1, 1 << 30));
        limit = lines.cursor.binary(Opcode::Mul, multiple, divisor);
    }
    let cursor = &lines.cursor;
    let threshold = match line.slope {
        1 => cursor.binary(Opcode::Sub, limit, start),
        _ => cursor.binary(Opcode::Add, cursor.binary(Opcode::Sub, start, limit), cursor.wide(1)),
    };
    let floor = needs_floor.then(|| cursor.binary(Opcode::Sub, cursor.wide(0), start));
    Some(Change { threshold, outcome_below: is_less == (line.slope == 1), floor, is_signed })
}

/// Flang counts a loop's iterations down from `span / step`. Answers the span, with the step and
/// what has been added since.
fn iterations_left<'c>(
    lines: &mut Lines<'c>,
    value: Node<'c>,
) -> Option<(Line<'c>, [Node<'c>; 2])> {
    let operands = value.operands();
    match (value.opcode()?, value.value().is_int_value() && value.bits() == 64) {
        (Opcode::SDiv, true) => {
            let (span, step) = (lines.of(operands[0])?, lines.flat(operands[1])?);
            Some((span, [lines.widen(step)?, lines.cursor.wide(0)]))
        }
        (Opcode::Add, true) => {
            let own = usize::from(lines.flat(operands[1]).is_none());
            let (more, (span, [step, added])) =
                (lines.flat(operands[1 - own])?, iterations_left(lines, operands[own])?);
            let more = lines.widen(more)?;
            Some((span, [step, lines.cursor.binary(Opcode::Add, added, more)]))
        }
        _ => None,
    }
}
