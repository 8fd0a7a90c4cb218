//! Addresses as sums, to tell which lanes can meet at one.

use std::collections::{HashMap, HashSet};

use cuf_abi::builtins::{Builtin, THREAD_X, THREAD_Y, THREAD_Z};
use cuf_abi::cpu::WARP_SIZE;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Code, Node, node};

/// Beyond this a value is a term of its own, which bounds the work.
const DEEPEST: u32 = 12;

/// A constant, and a multiple of each of some values.
#[derive(Clone, Default)]
pub(super) struct Sum<'c> {
    constant: i64,
    pub terms: HashMap<Node<'c>, i64>,
}

impl<'c> Sum<'c> {
    pub(super) fn of(code: Code<'c>, address: Node<'c>) -> Self {
        let mut sum = Self::default();
        sum.add(code, address, 1, DEEPEST);
        sum
    }

    fn add(&mut self, code: Code<'c>, value: Node<'c>, factor: i64, depth: u32) {
        if let Some(constant) = value.as_integer() {
            self.constant = self.constant.wrapping_add(constant.wrapping_mul(factor));
            return;
        }
        let operands = value.operands();
        let scales = match (
            value.opcode().filter(|_| depth > 0),
            operands.get(1).and_then(|it| it.as_integer()),
        ) {
            (Some(Opcode::SExt | Opcode::ZExt | Opcode::Trunc | Opcode::Freeze), _) => vec![1],
            (Some(Opcode::Add), _) => vec![1, 1],
            (Some(Opcode::Sub), _) => vec![1, -1],
            (Some(Opcode::Mul), Some(scale)) => vec![scale],
            (Some(Opcode::Shl), Some(bits @ 0..32)) => vec![1 << bits],
            (Some(Opcode::GetElementPtr), _) => [1]
                .into_iter()
                .chain(value.index_scales(code).into_iter().map(|it| it as i64))
                .collect(),
            _ => Vec::new(),
        };
        if scales.is_empty() || scales.contains(&0) {
            return self.add_term(value, factor);
        }
        for (operand, scale) in operands.into_iter().zip(scales) {
            self.add(code, operand, factor.wrapping_mul(scale), depth - 1);
        }
    }

    fn add_term(&mut self, value: Node<'c>, factor: i64) {
        let total = self.terms.remove(&value).unwrap_or(0).wrapping_add(factor);
        self.terms.extend((total != 0).then_some((value, total)));
    }

    pub(super) fn minus(&self, other: &Self) -> Self {
        let mut difference =
            Self { constant: self.constant.wrapping_sub(other.constant), ..self.clone() };
        other
            .terms
            .iter()
            .for_each(|(&value, &factor)| difference.add_term(value, factor.wrapping_neg()));
        difference
    }

    pub(super) fn is_zero(&self) -> bool {
        self.constant == 0 && self.terms.is_empty()
    }
}

/// What the values of one function have to do with the thread's index.
pub(super) struct Lanes<'a, 'c> {
    registers: &'a dyn Fn(Node<'c>) -> Option<Builtin>,
    /// What is computed from the index along each axis.
    from_axis: [HashSet<Node<'c>>; 3],
}

impl<'a, 'c> Lanes<'a, 'c> {
    pub(super) fn of(
        function: FunctionValue<'c>,
        registers: &'a dyn Fn(Node<'c>) -> Option<Builtin>,
    ) -> Self {
        let values = [node::parameters(function), node::all(function)].concat();
        let from_axis = [THREAD_X, THREAD_Y, THREAD_Z].map(|axis| {
            let sources =
                values.iter().filter(|&&it| registers(it) == Some(axis) && !it.users().is_empty());
            node::computed_from(sources.copied())
        });
        Self { registers, from_axis }
    }

    pub(super) fn is_uniform(&self, sum: &Sum<'c>) -> bool {
        sum.terms.keys().all(|term| self.from_axis.iter().all(|it| !it.contains(term)))
    }

    /// How far it moves with `x`, if it is a multiple of that plus what does not depend on it.
    fn stride(&self, sum: &Sum<'c>) -> Option<i64> {
        let mut moving = sum.terms.iter().filter(|(term, _)| self.from_axis[0].contains(term));
        let (&term, &stride) = moving.next()?;
        ((self.registers)(term) == Some(THREAD_X) && moving.next().is_none()).then_some(stride)
    }

    /// Whether each thread has an address of its own.
    pub(super) fn is_own(&self, sum: &Sum<'c>) -> bool {
        let is_heeded =
            |axis: &HashSet<_>| axis.is_empty() || sum.terms.keys().any(|it| axis.contains(it));
        self.stride(sum).is_some() && self.from_axis.iter().all(is_heeded)
    }

    /// Whether the distance leads from one lane's `address` to what is plainly another's of its warp.
    pub(super) fn is_of_other_lane(&self, address: &Sum<'c>, distance: &Sum<'c>) -> bool {
        let is_of_lane = |&term: &Node<'c>| {
            let picks_bits =
                matches!(
                    term.opcode(),
                    Some(Opcode::And | Opcode::Xor | Opcode::SRem | Opcode::URem)
                ) && term.operands()[1].as_integer().is_some_and(|it| it <= WARP_SIZE as i64);
            self.from_axis[0].contains(&term) && (picks_bits || (self.registers)(term).is_some())
        };
        let is_within_warp = |stride: i64| {
            distance.constant % stride == 0
                && (1..WARP_SIZE as u64).contains(&(distance.constant / stride).unsigned_abs())
        };
        match distance.terms.is_empty() {
            true => self.stride(address).is_some_and(is_within_warp),
            false => distance.terms.keys().all(is_of_lane),
        }
    }

    /// Whether a lane's `address` is never the `other` address of a lane with a lower index.
    pub(super) fn is_never_behind(&self, address: &Sum<'c>, other: &Sum<'c>) -> bool {
        let lead = address.minus(other);
        let is_positive = |(&term, &factor): (&Node<'c>, &i64)| {
            factor > 0 && self.has_no_sign(term, &mut HashSet::new())
        };
        self.from_axis[1..].iter().all(HashSet::is_empty)
            && self.stride(other).is_some_and(|stride| stride > 0)
            && lead.constant >= 0
            && lead.terms.iter().all(is_positive)
    }

    /// By induction: a value in `assumed` is taken to have none.
    fn has_no_sign(&self, value: Node<'c>, assumed: &mut HashSet<Node<'c>>) -> bool {
        if let Some(constant) = value.as_integer() {
            return constant >= 0;
        } else if !assumed.insert(value) || (self.registers)(value).is_some() {
            return true;
        }
        use Opcode::{AShr, Add, LShr, Mul, Phi, SDiv, SExt, Shl, Trunc, UDiv, ZExt};
        matches!(
            value.opcode(),
            Some(Add | Mul | SDiv | UDiv | Shl | LShr | AShr | SExt | ZExt | Trunc | Phi)
        ) && value.operands().into_iter().all(|it| self.has_no_sign(it, assumed))
    }
}
