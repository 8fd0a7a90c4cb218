//! How code reads and writes one scalar variable, through calls too.

use std::cell::RefCell;

use cuf_ir::dialect::Procedure;
use cuf_ir::dialect::fir::{
    Call, CopyMemory, Declare, Derivation, Inquiry, Load, OpaqueAccess, Selection, Store,
    VariableFlag,
};
use cuf_ir::dialect::llvm::MoveBytes;
use cuf_ir::{Map, Op, Unit, Use, Value};
use cuf_kernel_detect::resolve;

use super::exposure::Exposure;

#[derive(Clone)]
pub(super) struct Access<'u> {
    pub op: Op<'u>,
    pub effect: Effect,
    /// The components that lead to the part touched; empty for the whole variable.
    pub part: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Read,
    Write,
    /// It may read the old value, and may write a new one.
    Update,
}

impl Effect {
    pub(super) fn reads(self) -> bool {
        self != Self::Write
    }

    pub(super) fn writes(self) -> bool {
        self != Self::Read
    }
}

/// Stands in a path for an element, a substring or a complex part, which are not told apart.
const SOME_PART: usize = usize::MAX;

/// What an operation that derives an address adds to the path.
fn narrowing(op: Op<'_>) -> Vec<usize> {
    let selection = op.cast::<Selection>();
    let is_exact = op.is::<Declare>() || selection.is_some_and(Selection::is_static);
    let fields = selection.into_iter().flat_map(Selection::fields).map(|(_, field)| field);
    fields.chain((!is_exact).then_some(SOME_PART)).collect()
}

/// What the procedures of a unit do to their arguments.
pub(super) struct CalleeEffects<'u> {
    unit: Unit<'u>,
    known: RefCell<Map<(Procedure<'u>, usize), Effect>>,
}

/// Past this many calls deep, an argument is taken to be updated.
const MAX_CALL_DEPTH: usize = 32;

impl<'u> CalleeEffects<'u> {
    pub(super) fn new(unit: Unit<'u>) -> Self {
        Self { unit, known: RefCell::default() }
    }

    /// The accesses through `addresses`, given a way to find the uses that count.
    pub(super) fn accesses(
        &self,
        addresses: &[Value<'u>],
        uses_of: &dyn Fn(Value<'u>) -> Vec<Use<'u>>,
    ) -> Vec<Access<'u>> {
        self.accesses_at(0, addresses, uses_of)
    }

    fn accesses_at(
        &self,
        depth: usize,
        addresses: &[Value<'u>],
        uses_of: &dyn Fn(Value<'u>) -> Vec<Use<'u>>,
    ) -> Vec<Access<'u>> {
        let mut pending: Vec<(Value<'u>, Vec<usize>)> =
            addresses.iter().map(|&address| (address, Vec::new())).collect();
        let mut accesses = Vec::new();
        while let Some((address, part)) = pending.pop() {
            for operand in uses_of(address) {
                let op = operand.user;
                if op.is::<Declare>() || op.is::<Derivation>() {
                    let part = [part.clone(), narrowing(op)].concat();
                    pending.extend(
                        op.results()
                            .filter(|result| result.ty().leads_to_memory())
                            .map(|result| (result, part.clone())),
                    );
                } else if !op.is::<Inquiry>() {
                    accesses.push(Access {
                        op,
                        effect: self.effect(depth, operand),
                        part: part.clone(),
                    });
                }
            }
        }
        accesses
    }

    fn effect(&self, depth: usize, Use { user, index }: Use<'u>) -> Effect {
        let written_if = |is_target| if is_target { Effect::Write } else { Effect::Read };
        if user.is::<Load>() {
            Effect::Read
        } else if user.is::<Store>() {
            // Storing the address itself is how a variable is handed to the runtime to be assigned.
            Effect::Write
        } else if user.is::<CopyMemory>() {
            written_if(index == 1)
        } else if user.is::<MoveBytes>() {
            written_if(index == 0)
        } else if let Some(access) = user.cast::<OpaqueAccess>() {
            if access.overwrites(index) { Effect::Write } else { Effect::Update }
        } else {
            let callee = user
                .cast()
                .and_then(Call::callee)
                .and_then(|name| resolve(self.unit, name)?.cast());
            callee.map_or(Effect::Read, |callee| self.of_argument(depth, callee, index))
        }
    }

    /// FIR keeps no intent for a procedure of another file, so that is taken only to read.
    fn of_argument(&self, depth: usize, callee: Procedure<'u>, index: usize) -> Effect {
        let Some(dummy) = callee.entry().and_then(|entry| entry.arguments().nth(index)) else {
            return Effect::Read;
        };
        if let Some(&effect) = self.known.borrow().get(&(callee, index)) {
            return effect;
        }
        let has =
            |flag| dummy.users().filter_map(Op::cast::<Declare>).any(|declare| declare.has(flag));
        let effect = if has(VariableFlag::IntentIn) || has(VariableFlag::Value) {
            Effect::Read
        } else if has(VariableFlag::IntentOut) {
            Effect::Write
        } else if depth == MAX_CALL_DEPTH {
            Effect::Update
        } else {
            // A recursive call adds nothing to what the rest of the body does.
            self.known.borrow_mut().insert((callee, index), Effect::Read);
            let accesses = self.accesses_at(depth + 1, &[dummy], &|value| value.uses().collect());
            let exposure = Exposure::of(callee.body(), &accesses, &Map::default());
            match (
                accesses.iter().any(|access| access.effect.writes()),
                exposure.is_always_defined(),
            ) {
                (false, _) => Effect::Read,
                (true, true) => Effect::Write,
                (true, false) => Effect::Update,
            }
        };
        self.known.borrow_mut().insert((callee, index), effect);
        effect
    }
}
