//! Calls and returns.

use cuf_abi::builtins::Builtin;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::intrinsics::Intrinsic;
use inkwell::values::{BasicMetadataValueEnum, BasicValue, CallSiteValue, FunctionValue};

use super::{Cursor, PLACED};
use crate::{Code, Node, attribute};

impl<'c> Cursor<'c> {
    pub fn call(&self, function: FunctionValue<'c>, arguments: &[Node<'c>]) -> Node<'c> {
        Node::of(self.call_site(function, arguments))
    }

    pub fn call_builtin(
        &self,
        code: Code<'c>,
        builtin: Builtin,
        arguments: &[Node<'c>],
    ) -> Node<'c> {
        self.call(code.builtin(builtin), arguments)
    }

    /// The function is inlined here, with its own copy of what it takes `byval`.
    pub fn call_inlined(&self, function: FunctionValue<'c>, arguments: &[Node<'c>]) -> Node<'c> {
        self.call_with("alwaysinline", function, arguments)
    }

    /// The same, but never inlined: it would lose its lines in a caller that has none.
    pub fn call_apart(&self, function: FunctionValue<'c>, arguments: &[Node<'c>]) -> Node<'c> {
        self.call_with("noinline", function, arguments)
    }

    fn call_with(
        &self,
        inlining: &str,
        function: FunctionValue<'c>,
        arguments: &[Node<'c>],
    ) -> Node<'c> {
        let call = self.call_site(function, arguments);
        call.add_attribute(AttributeLoc::Function, attribute(self.context, inlining, 0));
        for place in (0..function.count_params()).map(AttributeLoc::Param) {
            let kinds = ["byval", "align"].map(Attribute::get_named_enum_kind_id).into_iter();
            let attributes = kinds.filter_map(|kind| function.get_enum_attribute(place, kind));
            attributes.for_each(|it| call.add_attribute(place, it));
        }
        Node::of(call)
    }

    /// Calls it as a subroutine that takes these, whatever its own type.
    pub fn call_untyped(
        &self,
        code: Code<'c>,
        function: FunctionValue<'c>,
        arguments: &[Node<'c>],
    ) {
        self.call_through(code, Node::of(function), arguments);
    }

    /// The same for a subroutine's address.
    pub fn call_through(&self, code: Code<'c>, address: Node<'c>, arguments: &[Node<'c>]) {
        let ty = code.signature(&Vec::from_iter(arguments.iter().map(|it| it.ty())), None);
        let address = address.value().into_pointer_value();
        self.builder.build_indirect_call(ty, address, &values(arguments), "").expect(PLACED);
    }

    /// One that has a version for each type of its first argument.
    pub fn intrinsic(&self, code: Code<'c>, name: &str, arguments: &[Node<'c>]) -> Node<'c> {
        let declared = Intrinsic::find(name)
            .and_then(|it| it.get_declaration(code.inner(), &[arguments[0].ty()]));
        self.call(declared.expect("LLVM has this intrinsic"), arguments)
    }

    pub fn return_nothing(&self) {
        self.builder.build_return(None).expect(PLACED);
    }

    pub fn return_value(&self, value: Node<'c>) {
        self.builder.build_return(Some(&value.value() as &dyn BasicValue<'c>)).expect(PLACED);
    }

    fn call_site(&self, function: FunctionValue<'c>, arguments: &[Node<'c>]) -> CallSiteValue<'c> {
        assert_eq!(function.count_params() as usize, arguments.len());
        self.builder.build_call(function, &values(arguments), "").expect(PLACED)
    }
}

fn values<'c>(arguments: &[Node<'c>]) -> Vec<BasicMetadataValueEnum<'c>> {
    arguments.iter().map(|argument| argument.value().into()).collect()
}
