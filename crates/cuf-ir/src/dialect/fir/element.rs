//! An element or a section of an array, by its Fortran subscripts.

use super::{Blank, Declare, Shape, Slice};
use crate::dialect::views;
use crate::{Editor, Value};

views! {
    /// It may also be a descriptor of the whole, and then has no subscripts.
    Element = "fir.array_coor" | "fir.embox" | "fir.rebox";
}

const CHECKED: &str = "cuf.checked";
const ARRAY_NAME: &str = "cuf.array";

#[derive(Clone, Copy)]
pub enum Subscript<'u> {
    One(Value<'u>),
    Triplet([Value<'u>; 3]),
}

impl<'u> Element<'u> {
    pub fn array(self) -> Value<'u> {
        self.operand(0)
    }

    pub fn address(self) -> Value<'u> {
        self.results().next().expect("it has a result")
    }

    /// Those of the array, even if this is an element of a section.
    pub fn subscripts(self) -> Vec<Subscript<'u>> {
        let Some(slice) = self.slice() else {
            let indices =
                if self.name() == "fir.array_coor" { self.segment(3) } else { Vec::new() };
            return indices.into_iter().map(Subscript::One).collect();
        };
        let subscript = |&triplet: &[Value<'u>; 3]| match triplet[1].defined_by::<Blank>() {
            Some(_) => Subscript::One(triplet[0]),
            None => Subscript::Triplet(triplet),
        };
        slice.segment(0).as_chunks().0.iter().map(subscript).collect()
    }

    pub fn slice(self) -> Option<Slice<'u>> {
        self.optional_operand(2)?.defined_by()
    }

    /// `None` if it is 1.
    pub fn lower_bound(self, axis: usize) -> Option<Value<'u>> {
        let shape = self.optional_operand(1)?;
        match shape.defined_by::<Shape>() {
            Some(shape) => Some(shape.lower_bounds()?[axis]),
            None => shape.defining_op()?.operands().nth(axis),
        }
    }

    /// `None` if the array is a descriptor, and has it.
    pub fn extent(self, axis: usize) -> Option<Value<'u>> {
        Some(self.optional_operand(1)?.defined_by::<Shape>()?.extents()[axis])
    }

    /// The one that it was given when it was parted from the array's declaration.
    pub fn array_name(self) -> Option<&'u str> {
        self.attr(ARRAY_NAME)?.as_str()
    }

    pub fn is_checked(self) -> bool {
        self.has_attr(CHECKED)
    }
}

impl Declare<'_> {
    pub fn is_named_for_checks(self) -> bool {
        self.has_attr(CHECKED)
    }
}

impl<'u> Editor<'u> {
    pub fn mark_named_for_checks(&mut self, variable: Declare<'u>) {
        self.set_attr(*variable, CHECKED, self.cx().unit_attr());
    }

    pub fn name_array(&mut self, element: Element<'u>, name: &str) {
        self.set_attr(*element, ARRAY_NAME, self.cx().string_attr(name));
    }

    pub fn mark_element_checked(&mut self, element: Element<'u>) {
        self.set_attr(*element, CHECKED, self.cx().unit_attr());
    }
}
