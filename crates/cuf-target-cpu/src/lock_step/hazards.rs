//! Finds the accesses that may meet an earlier one of another lane, with no wait between.

use std::collections::{BTreeSet, HashMap, HashSet};

use cuf_abi::builtins::{self, Builtin, Class};
use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Code, Node, inspect, node};

use super::address::{Lanes, Sum};
use super::reach::{self, Reach};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory<'c> {
    Shared(Node<'c>),
    Dynamic,
    /// Or what is shared but cannot be followed, or whatever a callee touches.
    Volatile,
    /// An array in device memory. Few kernels share one within a warp, so it counts only where that is plain to see.
    Device(Node<'c>),
}

struct Touch<'c> {
    memory: Memory<'c>,
    address: Option<Sum<'c>>,
    is_write: bool,
    is_atomic: bool,
}

/// The touches that no wait has followed yet. Each is a number, and whether a loop has since changed
/// a term of its address.
type Open = BTreeSet<(usize, bool)>;

/// Each access is compared with each other, so this bounds the work.
const MOST_FOLLOWED: usize = 256;

/// The instructions that need a step before them, in order.
pub(super) fn find<'c>(
    code: Code<'c>,
    function: FunctionValue<'c>,
    reach: &Reach,
    registers: &dyn Fn(Node<'c>) -> Option<Builtin>,
) -> Vec<Node<'c>> {
    let all = node::all(function);
    let shared = |base: Node<'c>| match registers(base) {
        Some(builtins::DYNAMIC_SHARED) => Some(Memory::Dynamic),
        _ => reach::is_shared(base).then_some(Memory::Shared(base)),
    };
    // Addresses can be followed only in a body, and a step must not cost a kernel its thread loops.
    let follows_arrays = node::parameters(function).into_iter().any(|it| registers(it).is_some())
        && !all.iter().any(|it| it.is(Opcode::Alloca))
        && all.iter().filter(|it| it.may_touch_memory()).count() <= MOST_FOLLOWED;
    let is_given = reach.is_given_shared(function);
    let is_lost = is_given
        || all.iter().any(|&it| reach::loses_track(code, it, |base| shared(base).is_some()));
    let (mut touches, mut made_by) = (Vec::new(), HashMap::new());
    for &node in &all {
        let first = touches.len();
        if node.callee().is_some_and(|callee| reach.involves(callee)) {
            touches.push(Touch {
                memory: Memory::Volatile,
                address: None,
                is_write: true,
                is_atomic: false,
            });
        }
        for access in inspect::accesses(code, node) {
            let base = access.address.base_address();
            let may_be_shared = if base.is_instruction() {
                is_lost && !base.is(Opcode::Alloca)
            } else {
                is_given && !base.is_constant()
            };
            let is_unknown = may_be_shared || super::is_volatile(code, node);
            let is_array = follows_arrays && !node.is(Opcode::Call);
            let memory = shared(base).or(is_unknown.then_some(Memory::Volatile));
            touches.extend(memory.or(is_array.then_some(Memory::Device(base))).map(|memory| {
                Touch {
                    memory,
                    address: (!node.is(Opcode::Call)).then(|| Sum::of(code, access.address)),
                    is_write: access.is_write,
                    is_atomic: inspect::is_atomic(node),
                }
            }));
        }
        made_by.insert(node, first..touches.len());
    }
    if !touches.iter().any(|it| it.is_write) {
        return Vec::new();
    }

    let (lanes, mut stepping) = (Lanes::of(function, registers), HashSet::new());
    let blocks = function.get_basic_blocks();
    let numbers: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
    let (mut entering, mut pending) =
        (vec![Open::new(); blocks.len()], BTreeSet::from_iter(0..blocks.len()));
    while let Some(number) = pending.pop_first() {
        let block = blocks[number];
        let age = |&(touch, is_stale): &(usize, bool)| {
            (touch, is_stale || touches[touch].depends_on(block))
        };
        let mut open = Open::from_iter(entering[number].iter().map(age));
        for node in node::nodes(block) {
            let meets = |later: usize| {
                open.iter().any(|&(earlier, is_stale)| {
                    touches[earlier].may_meet(&touches[later], is_stale, &lanes)
                })
            };
            if is_wait(node)
                || stepping.contains(&node)
                || made_by[&node].clone().any(meets) && stepping.insert(node)
            {
                open.clear();
            }
            open.extend(made_by[&node].clone().map(|touch| (touch, false)));
        }
        for next in node::successors(block).into_iter().map(|it| numbers[&it]) {
            if !open.is_subset(&entering[next]) {
                entering[next].extend(&open);
                pending.insert(next);
            }
        }
    }
    all.into_iter().filter(|it| stepping.contains(it)).collect()
}

fn is_wait(node: Node<'_>) -> bool {
    node.builtin().is_some_and(|it| {
        matches!(it.class, Class::Barrier | Class::Meeting | Class::WarpBarrier | Class::Warp)
    })
}

impl<'c> Touch<'c> {
    fn depends_on(&self, block: BasicBlock<'c>) -> bool {
        self.address.iter().flat_map(|it| it.terms.keys()).any(|term| term.block() == Some(block))
    }

    fn may_meet(&self, later: &Self, is_stale: bool, lanes: &Lanes<'_, 'c>) -> bool {
        let is_device = [self, later].iter().any(|it| matches!(it.memory, Memory::Device(_)));
        let is_apart = self.memory != later.memory
            && (is_device || ![self.memory, later.memory].contains(&Memory::Volatile));
        if is_apart || !self.is_write && !later.is_write || self.is_atomic && later.is_atomic {
            return false;
        }
        let (Some(first), Some(second)) = (&self.address, &later.address) else { return true };
        let distance = first.minus(second);
        let is_safe = match (self.is_write, later.is_write) {
            _ if is_device && (is_stale || !lanes.is_of_other_lane(first, &distance)) => true,
            // A tile is filled by stores of one shape, which do not rely on overwriting one another.
            (true, true) => {
                distance.is_zero() || lanes.is_own(first) && lanes.is_uniform(&distance)
            }
            _ if is_stale => false,
            _ if distance.is_zero() => lanes.is_own(first),
            // Both engines take lanes in rising order, so such a read has been made by then.
            (false, _) => lanes.is_never_behind(first, second),
            (true, _) => false,
        };
        !is_safe
    }
}
