//! Where a gang keeps the variables that stay in memory.

use std::collections::HashMap;

use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::{Code, Node};

use super::super::body::Body;
use super::super::frame;
use super::forms;

/// For one thread. A gang's are on the stack of whichever thread launches.
const MOST_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy)]
pub(super) struct Local {
    /// For one thread, and a multiple of its alignment.
    pub bytes: u64,
    /// If it is only used in words of one size, it is *woven*: the lanes' copies of each word are neighbours,
    /// and so make a vector. Addresses in it are worked out as for one thread, and converted at each access.
    pub woven_by: Option<u64>,
}

/// By their slots. `None` if they are too large, or the size of one varies.
pub(super) fn of<'c>(code: Code<'c>, flat: &Body<'c>) -> Option<HashMap<Node<'c>, Local>> {
    let local = |slot: Node<'c>| {
        let (bytes, alignment) = frame::footprint(code, slot)?;
        let is_regular = |&word: &u64| {
            let fits = |(user, address)| word_of(code, user, address) == Some(word);
            let is_aligned = |(user, _): (Node<'c>, _)| user.known_alignment() >= word;
            alignment >= word && uses(slot).into_iter().all(|it| fits(it) && is_aligned(it))
        };
        Some((slot, Local { bytes, woven_by: word_bytes(code, slot).filter(is_regular) }))
    };
    let slots = flat.nodes().filter(|it| it.is(Opcode::Alloca));
    let locals: HashMap<_, _> = slots.map(local).collect::<Option<_>>()?;
    (locals.values().map(|it| it.bytes).sum::<u64>() <= MOST_BYTES).then_some(locals)
}

/// If the address is in a local, the size of one of that local's loads or stores.
pub(super) fn word_bytes<'c>(code: Code<'c>, address: Node<'c>) -> Option<u64> {
    let slot = Some(address.base_address()).filter(|it| it.is(Opcode::Alloca))?;
    uses(slot).into_iter().find_map(|(user, address)| word_of(code, user, address))
}

/// What uses an address in the slot for more than another such address, each with the address.
fn uses(slot: Node<'_>) -> Vec<(Node<'_>, Node<'_>)> {
    let (mut pending, mut found) = (vec![slot], Vec::new());
    while let Some(address) = pending.pop() {
        for user in address.users() {
            match user.is(Opcode::GetElementPtr) {
                true => pending.push(user),
                false => found.push((user, address)),
            }
        }
    }
    found
}

/// `None` unless `user` only loads or stores, at the address, whole bytes that a lane can hold.
fn word_of<'c>(code: Code<'c>, user: Node<'c>, address: Node<'c>) -> Option<u64> {
    let (at, value) = forms::access_of(user)?;
    let is_bit = value.ty() == code.integer_type(1);
    let is_word = at == address && value != address && forms::fits_lane(value) && !is_bit;
    is_word.then(|| code.footprint(value.ty()).0)
}
