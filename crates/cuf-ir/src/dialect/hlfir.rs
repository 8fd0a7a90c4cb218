//! The few operations of HLFIR that are read before Flang lowers it.

use super::fir::{Shape, Subscript};
use super::views;
use crate::{Block, Builder, Editor, Op, TypeKind, Use, Value};

views! {
    Reduction = "hlfir.sum" | "hlfir.maxval" | "hlfir.minval" | "hlfir.maxloc" | "hlfir.minloc";
    /// An intrinsic that reads whole arrays.
    ArrayIntrinsic = "hlfir.sum" | "hlfir.maxval" | "hlfir.minval" | "hlfir.maxloc" | "hlfir.minloc"
        | "hlfir.product" | "hlfir.all" | "hlfir.any" | "hlfir.count" | "hlfir.dot_product"
        | "hlfir.matmul" | "hlfir.transpose" | "hlfir.cshift" | "hlfir.eoshift" | "hlfir.reshape";
    /// An expression's value, kept in memory for a while.
    Held = "hlfir.associate";
    /// An array expression, given as the code for one element.
    Elemental = "hlfir.elemental";
    /// One element of an expression.
    Apply = "hlfir.apply";
    /// Ends the life of an expression.
    Destroy = "hlfir.destroy";
    Assign = "hlfir.assign";
    /// A part of a variable.
    Designate = "hlfir.designate";
    /// Names a variable or a part of it, or gets it ready to be an actual argument.
    Naming = "hlfir.declare" | "hlfir.designate" | "hlfir.parent_comp" | "hlfir.copy_in"
        | "hlfir.copy_out" | "hlfir.associate" | "hlfir.end_associate";
}

const CHECKED: &str = "cuf.checked";

impl<'u> Editor<'u> {
    pub fn mark_checked(&mut self, op: Designate<'u>) {
        self.set_attr(*op, CHECKED, self.cx().unit_attr());
    }
}

impl<'u> Designate<'u> {
    pub fn component(self) -> Option<&'u str> {
        self.attr("component")?.as_str()
    }

    /// The bounds of a component that is an array of a fixed size.
    pub fn component_shape(self) -> Option<Shape<'u>> {
        self.optional_operand(1)?.defined_by()
    }

    pub fn subscripts(self) -> Vec<Subscript<'u>> {
        let mut indices = self.segment(2).into_iter();
        let mut next = || indices.next().expect("the verifier counts them");
        let triplets = self.attr("is_triplet").and_then(|it| it.as_bool_array());
        let subscript = |is_triplet| match is_triplet {
            true => Subscript::Triplet([next(), next(), next()]),
            false => Subscript::One(next()),
        };
        triplets.into_iter().flatten().map(subscript).collect()
    }

    /// Whether code before it has checked its subscripts.
    pub fn is_checked(self) -> bool {
        self.has_attr(CHECKED)
    }

    pub fn base(self) -> Use<'u> {
        self.uses().next().expect("it has a base")
    }

    /// Those of a whole component, unless they are all 1.
    pub fn lower_bounds(self) -> Option<Vec<Value<'u>>> {
        self.optional_operand(4)?.defined_by::<Shape>()?.lower_bounds()
    }
}

impl<'u> Assign<'u> {
    pub fn source(self) -> Value<'u> {
        self.operand(0)
    }

    pub fn target(self) -> Value<'u> {
        self.operand(1)
    }

    /// The target is then the address of an allocatable's descriptor.
    pub fn reallocates(self) -> bool {
        self.has_attr("realloc")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Sum,
    Maxval,
    Minval,
    Maxloc,
    Minloc,
}

impl<'u> Reduction<'u> {
    pub fn intrinsic(self) -> Intrinsic {
        match self.name() {
            "hlfir.sum" => Intrinsic::Sum,
            "hlfir.maxval" => Intrinsic::Maxval,
            "hlfir.minval" => Intrinsic::Minval,
            "hlfir.maxloc" => Intrinsic::Maxloc,
            _ => Intrinsic::Minloc,
        }
    }

    pub fn array(self) -> Value<'u> {
        self.operand(0)
    }

    pub fn dim(self) -> Option<Value<'u>> {
        self.optional_operand(1)
    }

    pub fn mask(self) -> Option<Value<'u>> {
        self.optional_operand(2)
    }

    pub fn back(self) -> Option<Value<'u>> {
        matches!(self.intrinsic(), Intrinsic::Maxloc | Intrinsic::Minloc)
            .then(|| self.optional_operand(3))?
    }
}

impl<'u> Elemental<'u> {
    pub fn shape(self) -> Value<'u> {
        self.operand(0)
    }

    /// Its arguments are the subscripts, counting from 1, and its terminator takes the element.
    pub fn body(self) -> Block<'u> {
        self.region(0).entry().expect("it has a body")
    }
}

impl<'u> Apply<'u> {
    pub fn expression(self) -> Value<'u> {
        self.operand(0)
    }

    pub fn subscripts(self) -> Vec<Value<'u>> {
        self.segment(1)
    }
}

impl<'u> Builder<'_, 'u> {
    /// An expression of the type of `like` that takes over an array on the heap.
    pub fn heap_into_expression(
        &mut self,
        storage: Value<'u>,
        extents: &[Value<'u>],
        like: Value<'u>,
    ) -> Value<'u> {
        let (must_free, shape, array) = (self.bool(true), self.shape(extents), storage.ty().data());
        let name = self.cx().string_attr(".tmp.reduction");
        let variable = if array.is_dynamic() { array.boxed() } else { storage.ty() };
        let declare = self.op("hlfir.declare").segments(&[&[storage], &[shape], &[], &[], &[]]);
        let declare = declare.attr("uniq_name", name).results(&[variable, storage.ty()]).build();
        let variable = declare.results().next().expect("it has two results");
        self.op("hlfir.as_expr").operands(&[variable, must_free]).value(like.ty())
    }
}

impl<'u> Held<'u> {
    pub fn variable(self) -> Value<'u> {
        self.results().next().expect("it has three results")
    }

    pub fn end(self) -> Option<Op<'u>> {
        self.users().find(|user| user.name() == "hlfir.end_associate")
    }
}

impl<'u> Builder<'_, 'u> {
    /// A descriptor of text that comes as an address and a length.
    pub fn describe_text(&mut self, text: Value<'u>) -> Value<'u> {
        const TYPES: [[&str; 2]; 3] = [
            ["!fir.boxchar<1>", "!fir.ref<!fir.char<1,?>>"],
            ["!fir.boxchar<2>", "!fir.ref<!fir.char<2,?>>"],
            ["!fir.boxchar<4>", "!fir.ref<!fir.char<4,?>>"],
        ];
        let cx = self.cx();
        let mut types = TYPES.into_iter().map(|pair| pair.map(|it| cx.spelled_type(it)));
        let [_, address] = types.find(|pair| pair[0] == text.ty()).expect("it is text");
        let parts = self.op("fir.unboxchar").operands(&[text]).results(&[address, cx.index()]);
        let parts = Vec::from_iter(parts.build().results());
        self.embox(parts[0], &[], &parts[1..])
    }

    /// Works an expression out in host memory, which lasts until [`Self::release_expression`].
    pub fn hold_expression(&mut self, expression: Value<'u>) -> Held<'u> {
        let (cx, ty) = (self.cx(), expression.ty().evaluated().expect("it is an expression"));
        let shape = ty.is_array().then(|| {
            self.op("hlfir.shape_of").operands(&[expression]).value(cx.shape(ty.extents().len()))
        });
        let text_kind = match ty.scalar().kind() {
            TypeKind::Character { kind, .. } => Some(kind),
            _ => None,
        };
        let length = text_kind
            .map(|_| self.op("hlfir.get_length").operands(&[expression]).value(cx.index()));
        let variable = match text_kind {
            _ if !ty.is_dynamic() => ty.reference(),
            Some(kind) if !ty.is_array() => cx.spelled_type(match kind {
                1 => "!fir.boxchar<1>",
                2 => "!fir.boxchar<2>",
                _ => "!fir.boxchar<4>",
            }),
            _ => ty.boxed(),
        };
        let operands = [&[expression], shape.as_slice(), length.as_slice()];
        let op = self.op("hlfir.associate").segments(&operands);
        let op = op.attr("uniq_name", cx.string_attr(".tmp.transfer"));
        Held(op.results(&[variable, ty.reference(), cx.integer(1)]).build())
    }

    pub fn assign(&mut self, source: Value<'u>, target: Value<'u>) {
        self.op("hlfir.assign").operands(&[source, target]).build();
    }

    pub fn release_expression(&mut self, held: Held<'u>) {
        let must_free = held.results().nth(2).expect("it has three results");
        self.op("hlfir.end_associate").operands(&[held.variable(), must_free]).build();
    }
}
