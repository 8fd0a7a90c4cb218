//! The records that say where in the source each check is.

use std::collections::HashMap;
use std::mem::offset_of;

use cuf_abi::cpu::{AccessSite, Manner, Site, Subscripts};
use cuf_llvm_ir::{Code, Node, inspect};

use crate::own;

const SHOWN: usize = size_of::<Subscripts>() / size_of::<i64>();

/// What the program calls the data at an address.
#[derive(Clone)]
pub(super) struct Element<'c> {
    /// A C string, or null.
    pub name: Node<'c>,
    pub subscripts: Vec<Node<'c>>,
}

impl<'c> Element<'c> {
    /// `arguments`, and then as many subscripts as a check takes.
    pub(super) fn after(&self, code: Code<'c>, arguments: &[Node<'c>]) -> Vec<Node<'c>> {
        let padded = self.subscripts.iter().copied().chain(std::iter::repeat(code.integer(64, 0)));
        arguments.iter().copied().chain(padded.take(SHOWN)).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub is_write: bool,
    pub manner: Manner,
    pub alignment: u32,
}

impl Kind {
    pub(super) const READ: Self = Self { is_write: false, manner: Manner::Plain, alignment: 1 };
}

pub(super) struct Sites<'c> {
    code: Code<'c>,
    texts: HashMap<Vec<u8>, Node<'c>>,
    /// The names of variables, by address.
    variables: HashMap<Node<'c>, Node<'c>>,
}

impl<'c> Sites<'c> {
    pub(super) fn new(code: Code<'c>) -> Self {
        Self { code, texts: HashMap::new(), variables: HashMap::new() }
    }

    fn text(&mut self, text: Vec<u8>) -> Node<'c> {
        *self.texts.entry(text).or_insert_with_key(|it| own::text(self.code, it))
    }

    fn place(&mut self, instruction: Node<'c>) -> Node<'c> {
        let code = self.code;
        let (file, line) = inspect::source_line(instruction)
            .map_or((code.null(), 0), |(file, line)| (self.text(file), line));
        code.record::<Site>(vec![
            (offset_of!(Site, file), file),
            (offset_of!(Site, line), code.integer(32, line.into())),
        ])
    }

    pub(super) fn add(&mut self, instruction: Node<'c>) -> Node<'c> {
        own::own_data(self.code, &[self.place(instruction)])
    }

    pub(super) fn add_access(
        &mut self,
        instruction: Node<'c>,
        element: &Element<'c>,
        kind: Kind,
    ) -> Node<'c> {
        let place = self.place(instruction);
        let byte = |value: usize| self.code.integer(8, value as u64);
        let fields = vec![
            (offset_of!(AccessSite, place), place),
            (offset_of!(AccessSite, name), element.name),
            (offset_of!(AccessSite, rank), byte(element.subscripts.len())),
            (offset_of!(AccessSite, is_write), byte(kind.is_write.into())),
            (offset_of!(AccessSite, manner), byte(kind.manner as usize)),
            (offset_of!(AccessSite, alignment), byte(kind.alignment as usize)),
        ];
        own::own_variable(self.code, self.code.record::<AccessSite>(fields))
    }

    pub(super) fn name_variable(&mut self, address: Node<'c>, name: Node<'c>) {
        self.variables.insert(address, name);
    }

    /// For an address that has no subscripts: the variable that it is in, if that is known.
    pub(super) fn whole(&self, address: Node<'c>) -> Element<'c> {
        let name =
            [address, address.base_address()].iter().find_map(|it| self.variables.get(it).copied());
        Element { name: name.unwrap_or(self.code.null()), subscripts: Vec::new() }
    }
}
