//! Instruments an image for `-gpu=check`. The CPU device judges what the code reports.

mod savings;
mod sites;
mod values;

use std::collections::HashMap;

use cuf_abi::builtins::{self, Class};
use cuf_abi::cpu::{CHECK_UNSET, CHECKED_HEAP, ENABLE_CHECKS_FUNCTION, Manner};
use cuf_abi::runtime::{self, EARLY_PRIORITY};
use cuf_llvm_ir::inkwell::values::InstructionOpcode as Opcode;
use cuf_llvm_ir::inspect::Access;
use cuf_llvm_ir::{Code, Cursor, Node, inspect, name_of, node};

use self::savings::beside_atomics;
pub(crate) use self::savings::inline;
use self::sites::{Element, Kind, Sites};
use crate::marks;
use crate::quiet_reads::{check_bounds_only, variable_at};

/// Adds a constructor that does so before any image is registered.
pub fn turn_checks_on(host: Code<'_>) {
    let cursor = Cursor::defining(host.constructor("prepare_device", EARLY_PRIORITY));
    cursor.call(host.declare(ENABLE_CHECKS_FUNCTION, &[], None), &[]);
    cursor.return_nothing();
}

/// Has the program's own `instructions` report each access and each call. The device library must be there.
pub(crate) fn instrument<'c>(code: Code<'c>, mut instructions: Vec<Node<'c>>) {
    let on_behalf = builtins::all().filter(|builtin| builtin.class == Class::Access);
    instructions
        .extend(on_behalf.filter_map(|it| code.get_function(it.symbol)).flat_map(node::all));
    let (mut sites, peeking) = (Sites::new(code), beside_atomics(code));
    for block in instructions.chunk_by(|one, next| one.block() == next.block()) {
        let mut checker = Checker {
            code,
            may_peek: block[0]
                .block()
                .and_then(|it| it.get_parent())
                .is_some_and(|it| peeking.contains(&it)),
            sites: &mut sites,
            elements: HashMap::new(),
            tested: HashMap::new(),
        };
        block.iter().for_each(|&node| checker.check(node));
    }
    savings::hide_from_inliner(code);
    for (name, checked) in CHECKED_HEAP {
        code.get_function(name).into_iter().for_each(|it| it.as_global_value().set_name(checked));
    }
}

/// Whether a fault may be found inside a callee that has no lines of its own.
fn needs_site(call: Node<'_>) -> bool {
    let Some(name) = call.callee().map(|callee| name_of(callee.as_global_value())) else {
        return false;
    };
    match builtins::class_of(&name) {
        Some(
            Class::Barrier | Class::Meeting | Class::WarpBarrier | Class::Cluster | Class::Access,
        ) => true,
        _ => {
            name == CHECK_UNSET.name
                || CHECKED_HEAP.iter().any(|it| it.0 == name)
                || runtime::of_flang(&name).is_some()
        }
    }
}

/// For one basic block.
struct Checker<'s, 'c> {
    code: Code<'c>,
    /// Whether a read may be a look at a value before an atomic operation on it.
    may_peek: bool,
    sites: &'s mut Sites<'c>,
    /// By address.
    elements: HashMap<Node<'c>, Element<'c>>,
    tested: HashMap<Node<'c>, Node<'c>>,
}

impl<'c> Checker<'_, 'c> {
    fn check(&mut self, node: Node<'c>) {
        let (code, cursor) = (self.code, Cursor::on_line_of(node));
        match node.builtin() {
            Some(builtin) if builtin.symbol == builtins::SUBSCRIPT.symbol => {
                return self.note_subscript(node);
            }
            Some(builtin) if builtin.class == Class::Fence => {
                let is_for_device = builtin.symbol != builtins::FENCE_BLOCK.symbol;
                cursor.call_builtin(
                    code,
                    builtins::CHECK_FENCE,
                    &[code.integer(1, is_for_device.into())],
                );
            }
            _ if needs_site(node) => {
                _ = cursor.call_builtin(code, builtins::CHECK_CALL, &[self.sites.add(node)])
            }
            _ => {}
        }
        inspect::accesses(code, node).iter().for_each(|access| self.check_access(node, access));
        for (position, value) in values::computed_with(code, node) {
            let (has_mark, operand) = (self.check_value(node, value), node.operands()[position]);
            // A run that goes on takes zero, so that one NaN does not become many reports.
            if value.ty().is_float_type() {
                node.set_operand(
                    position,
                    cursor.select(has_mark, Node::of(operand.ty().const_zero()), operand),
                );
            }
        }
    }

    fn note_subscript(&mut self, call: Node<'c>) {
        let [address, name, dimension, subscript, ..] = call.operands()[..] else { return };
        if dimension.as_integer() == Some(0) {
            self.sites.name_variable(address, name);
            return self.code.erase(call);
        } else if dimension.as_integer() == Some(1) {
            self.elements.insert(address, Element { name, subscripts: Vec::new() });
        }
        self.elements.entry(address).and_modify(|it| it.subscripts.push(subscript));
        call.set_operand(0, self.sites.add(call));
    }

    /// The element that the address is, or is a part of.
    fn element_at(&self, address: Node<'c>) -> Option<&Element<'c>> {
        let outer =
            || self.element_at(address.is(Opcode::GetElementPtr).then(|| address.operands()[0])?);
        self.elements.get(&address).or_else(outer)
    }

    fn describe(&self, address: Node<'c>) -> Element<'c> {
        self.element_at(address).cloned().unwrap_or_else(|| self.sites.whole(address))
    }

    fn check_access(&mut self, node: Node<'c>, &Access { address, bytes, is_write }: &Access<'c>) {
        if inspect::is_threads_own(address.base_address())
            && (self.element_at(address).is_some() || address.has_fixed_offset())
        {
            return;
        }
        let (code, cursor, element) = (self.code, Cursor::on_line_of(node), self.describe(address));
        let manner = match node.opcode() {
            Some(Opcode::Load | Opcode::Store) if node.is_volatile() => Manner::Volatile,
            _ if node.is_signal() => Manner::Atomic,
            _ => Manner::Plain,
        };
        let alignment = inspect::alignment(node);
        let bytes = cursor.reinterpret(bytes, code.integer_type(64));
        let (is_one_cell, may_peek) =
            (bytes.as_integer().is_some_and(|it| it.count_ones() == 1), self.may_peek);
        let ask = |sites: &mut Sites<'c>, is_write| {
            let site = sites.add_access(node, &element, Kind { is_write, manner, alignment });
            let check = match (is_one_cell, is_write) {
                (false, _) => builtins::CHECK_BYTES,
                (true, false) => builtins::CHECK_READ,
                (true, true) => builtins::CHECK_WRITE,
            };
            let call =
                cursor.call_builtin(code, check, &element.after(code, &[site, address, bytes]));
            if check == builtins::CHECK_READ
                && variable_at(code, address).is_some_and(|it| it.is_constant())
            {
                return check_bounds_only(code, call);
            }
            if may_peek && !is_write {
                cursor.call_builtin(code, builtins::CHECK_VISIT, &[site, address]);
            }
        };
        if inspect::updates_atomically(node) && [4, 8].contains(&code.footprint(node.ty()).0) {
            ask(self.sites, false);
            self.check_value(node, cursor.load(node.ty(), address));
        }
        ask(self.sites, is_write);
    }

    /// Answers whether it has the mark.
    fn check_value(&mut self, user: Node<'c>, value: Node<'c>) -> Node<'c> {
        if let Some(&has_mark) = self.tested.get(&value) {
            return has_mark;
        }
        let (code, cursor) = (self.code, Cursor::on_line_of(user));
        let source = if value.is(Opcode::Load) { value.operands()[0] } else { code.null() };
        let element = self.describe(source);
        let site = self.sites.add_access(user, &element, Kind::READ);
        let doubted = if value.ty() == code.integer_type(32) { source } else { code.null() };
        let has_mark = marks::has_mark(code, &cursor, value);
        cursor.call_builtin(
            code,
            builtins::CHECK_VALUE,
            &element.after(code, &[site, doubted, has_mark]),
        );
        *self.tested.entry(value).or_insert(has_mark)
    }
}
