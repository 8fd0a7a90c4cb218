//! Which values of a round its rehearsal works out, and by which rules it follows them across threads.

use std::collections::{HashMap, HashSet};

use cuf_llvm_ir::Node;
use cuf_llvm_ir::inkwell::IntPredicate::{self, SGT, SLT, UGT, ULT};
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;

use super::super::body::{Body, Parameter};
use super::super::instructions;

/// How an instruction with a sloped operand is followed.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// The same operation on the slopes.
    Linear(Opcode),
    Inverted,
    /// The same on this operand's slope and the other operand itself.
    Scaled(Opcode, usize),
    Address,
    Resized,
    Extended {
        is_signed: bool,
    },
    Comparison(IntPredicate),
    /// The left operand if it stands in this relation to the right.
    Extreme(IntPredicate),
    Quotient(Divisor),
    Remainder(Divisor),
    Choice,
    Phi,
}

#[derive(Clone, Copy)]
pub(super) enum Divisor {
    Operand,
    Constant(i64),
}

impl Rule {
    fn of<'c>(node: Node<'c>, sloped: &HashSet<Node<'c>>) -> Option<Self> {
        let (opcode, operands) = (node.opcode()?, node.operands());
        let is_flat = |index: usize| !sloped.contains(&operands[index]);
        let constant = || operands[1].as_integer();
        let is_whole = |it: Node<'_>| {
            it.ty().is_pointer_type() || it.ty().is_int_type() && (8..=64).contains(&it.bits())
        };
        let extremes =
            [("llvm.smin", SLT), ("llvm.smax", SGT), ("llvm.umin", ULT), ("llvm.umax", UGT)];
        let rule = match opcode {
            Opcode::ICmp => {
                return Some(Self::Comparison(node.instruction()?.get_icmp_predicate()?));
            }
            Opcode::Add | Opcode::Sub => Self::Linear(opcode),
            Opcode::Or if node.adds_exactly() => Self::Linear(Opcode::Add),
            Opcode::Xor if constant() == Some(-1) => Self::Inverted,
            Opcode::Mul | Opcode::Shl if is_flat(1) => Self::Scaled(opcode, 0),
            Opcode::Mul if is_flat(0) => Self::Scaled(opcode, 1),
            Opcode::GetElementPtr => Self::Address,
            Opcode::Trunc | Opcode::Freeze => Self::Resized,
            Opcode::SExt | Opcode::ZExt => Self::Extended { is_signed: opcode == Opcode::SExt },
            Opcode::SDiv | Opcode::UDiv if is_flat(1) => Self::Quotient(Divisor::Operand),
            Opcode::SRem | Opcode::URem if is_flat(1) => Self::Remainder(Divisor::Operand),
            Opcode::LShr | Opcode::AShr => Self::Quotient(Divisor::Constant(
                1 << constant().filter(|it| (0..31).contains(it))?,
            )),
            Opcode::And => {
                let low_bits =
                    constant().filter(|&it| it > 0 && it < i64::MAX && it & (it + 1) == 0);
                Self::Remainder(Divisor::Constant(low_bits? + 1))
            }
            Opcode::Select => Self::Choice,
            Opcode::Phi => Self::Phi,
            _ => Self::Extreme(extremes.into_iter().find(|it| node.calls_intrinsic(&[it.0]))?.1),
        };
        is_whole(node).then_some(rule)
    }
}

/// The values of a round that its rehearsal works out.
pub(super) struct Needs<'c> {
    pub all: HashSet<Node<'c>>,
    sloped: HashSet<Node<'c>>,
    /// For those that have a sloped operand.
    pub rules: HashMap<Node<'c>, Rule>,
}

impl<'c> Needs<'c> {
    /// `None` if one of `asked` cannot be worked out ahead of the round, with these loads alone.
    pub(super) fn of(
        round: &Body<'c>,
        steady: &HashSet<Node<'c>>,
        asked: impl Iterator<Item = Node<'c>>,
    ) -> Option<Self> {
        let (mut all, mut pending) = (HashSet::new(), Vec::from_iter(asked));
        while let Some(node) = pending.pop() {
            if node.is_instruction() && all.insert(node) {
                (steady.contains(&node) || is_repeatable(node)).then_some(())?;
                pending.extend(node.operands());
            }
        }
        let (mut sloped, mut touched) = (HashSet::new(), HashSet::new());
        let mut pending = Vec::from(places_in_tile(round));
        while let Some(node) = pending.pop() {
            if sloped.insert(node) {
                let users = node.users().into_iter().filter(|it| all.contains(it));
                let stays_sloped = |&user: &Node<'c>| {
                    use Opcode::{AShr, ICmp, LShr, SDiv, UDiv};
                    touched.insert(user);
                    !matches!(user.opcode(), Some(ICmp | SDiv | UDiv | LShr | AShr))
                };
                pending.extend(users.filter(stays_sloped));
            }
        }
        let rules = touched.into_iter().map(|node| Some((node, Rule::of(node, &sloped)?)));
        Some(Self { rules: rules.collect::<Option<_>>()?, all, sloped })
    }

    pub(super) fn is_sloped(&self, value: Node<'c>) -> bool {
        self.sloped.contains(&value)
    }
}

/// `x`, `y` and the thread's number.
pub(super) fn places_in_tile<'c>(round: &Body<'c>) -> [Node<'c>; 3] {
    let [x, y, _] = round.thread_index();
    [x, y, round.parameter(Parameter::Thread)]
}

/// Whether a copy gives the same value. Real arithmetic may be fused in one copy and not in the other.
fn is_repeatable(node: Node<'_>) -> bool {
    let is_call = node.is(Opcode::Call);
    !node.is(Opcode::Alloca)
        && !node.may_touch_memory()
        && (!is_call || instructions::is_arithmetic_call(node))
        && (node.ty().is_int_type() || !is_call && !node.is_binary())
}
