//! The `llvm` dialect.

use super::{Procedure, views};
use crate::{Attr, Builder, Cx, Editor, Side, Type, Unit, Value, View};

views! {
    /// A list of functions that run before `main`.
    Constructors = "llvm.mlir.global_ctors";
    Global = "llvm.mlir.global";
    MoveBytes = "llvm.intr.memmove" | "llvm.intr.memcpy";
}

impl<'u> MoveBytes<'u> {
    pub fn target(self) -> Value<'u> {
        self.operand(0)
    }

    pub fn source(self) -> Value<'u> {
        self.operand(1)
    }

    pub fn length(self) -> Value<'u> {
        self.operand(2)
    }
}

impl Global<'_> {
    pub fn address_space(self) -> u32 {
        self.attr("addr_space").and_then(Attr::as_int).unwrap_or(0) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Private,
    Internal,
    Weak,
    External,
}

impl Linkage {
    pub(crate) fn to_attr(self, cx: Cx<'_>) -> Attr<'_> {
        cx.spelled_attr(match self {
            Self::Private => "#llvm.linkage<private>",
            Self::Internal => "#llvm.linkage<internal>",
            Self::Weak => "#llvm.linkage<weak>",
            Self::External => "#llvm.linkage<external>",
        })
    }
}

impl<'u> Constructors<'u> {
    fn column(self, name: &str) -> Vec<Attr<'u>> {
        self.attr(name).and_then(Attr::as_array).unwrap_or_default()
    }

    fn of_module(root: crate::Op<'u>) -> impl Iterator<Item = Self> {
        root.region(0).blocks().flat_map(|block| block.ops()).filter_map(Self::cast)
    }
}

impl Unit<'_> {
    /// Whether the function `name` runs before `main`.
    pub fn lists_constructor(self, name: &str) -> bool {
        let mut listed = Constructors::of_module(self.root()).flat_map(|list| list.column("ctors"));
        listed.any(|entry| entry.as_symbol() == Some(name))
    }
}

impl Editor<'_> {
    /// Has the function `name` run before `main`; lower priorities run first.
    pub fn list_constructor(&mut self, name: &str, priority: u16) {
        let cx = self.cx();
        let existing = Constructors::of_module(self.root()).next();
        let column = |column, entry| {
            let mut entries = existing.map(|list| list.column(column)).unwrap_or_default();
            entries.push(entry);
            (column, cx.array_attr(&entries))
        };
        let columns = [
            column("ctors", cx.symbol_attr(name)),
            column("priorities", cx.i32_attr(priority.into())),
            column("data", cx.spelled_attr("#llvm.zero")),
        ];
        let location = self.root().location();
        self.at_end_of(Side::Host, location).op("llvm.mlir.global_ctors").attrs(columns).build();
        if let Some(list) = existing {
            self.erase(list.0);
        }
    }
}

/// The name and the type of a function.
#[derive(Clone, Copy)]
pub struct Prototype<'a, 'u> {
    pub name: &'a str,
    pub parameters: &'a [Type<'u>],
    pub result: Option<Type<'u>>,
}

impl<'u> Builder<'_, 'u> {
    fn llvm_declare(&mut self, prototype: Prototype<'_, 'u>, linkage: Linkage) -> Procedure<'u> {
        let cx = self.cx();
        let op = self
            .op("llvm.func")
            .attr("sym_name", cx.string_attr(prototype.name))
            .attr(
                "function_type",
                cx.type_attr(cx.llvm_function(prototype.parameters, prototype.result)),
            )
            .attr("linkage", linkage.to_attr(cx));
        Procedure(op.regions(1).build())
    }

    /// An `llvm.func` with an empty entry block.
    pub fn llvm_define(&mut self, prototype: Prototype<'_, 'u>, linkage: Linkage) -> Procedure<'u> {
        let function = self.llvm_declare(prototype, linkage);
        self.enter_region(function.0, 0, prototype.parameters);
        function
    }

    /// Calls the `llvm.func` of this name, which is declared from the call if it is absent.
    pub fn llvm_call(
        &mut self,
        name: &str,
        arguments: &[Value<'u>],
        result: Option<Type<'u>>,
    ) -> Option<Value<'u>> {
        let (cx, side, location) = (self.cx(), self.side(), self.location());
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let prototype = Prototype { name, parameters: &parameters, result };
        self.get_or_define(side, name, location, |b| {
            b.llvm_declare(prototype, Linkage::External).0
        });
        let call = self
            .op("llvm.call")
            .segments(&[arguments, &[]])
            .attr("callee", cx.symbol_attr(name))
            .attr("op_bundle_sizes", cx.i32_array_attr(&[]));
        call.results(result.as_slice()).build().results().next()
    }

    pub fn llvm_return(&mut self) {
        self.op("llvm.return").build();
    }

    pub fn llvm_integer(&mut self, bits: u32, value: i64) -> Value<'u> {
        let (cx, ty) = (self.cx(), self.cx().integer(bits));
        self.op("llvm.mlir.constant").attr("value", cx.int_attr(ty, value)).value(ty)
    }

    pub fn llvm_null(&mut self) -> Value<'u> {
        let ty = self.cx().llvm_pointer();
        self.op("llvm.mlir.zero").value(ty)
    }

    /// The address of an `llvm.func`, or of an `llvm.mlir.global` in the generic address space.
    pub fn llvm_address_of(&mut self, name: &str) -> Value<'u> {
        let cx = self.cx();
        self.op("llvm.mlir.addressof")
            .attr("global_name", cx.symbol_attr(name))
            .value(cx.llvm_pointer())
    }

    /// The generic address of a global in any address space.
    pub fn llvm_address_of_global(&mut self, global: Global<'u>) -> Value<'u> {
        let (cx, name) = (self.cx(), global.symbol_name().unwrap_or_default());
        if global.address_space() == 0 {
            return self.llvm_address_of(name);
        }
        let op = self.op("llvm.mlir.addressof").attr("global_name", cx.symbol_attr(name));
        let address = op.value(cx.llvm_pointer_in(global.address_space()));
        self.op("llvm.addrspacecast").operands(&[address]).value(cx.llvm_pointer())
    }

    /// Room for `count` values, made once for each call of the function.
    pub fn llvm_temporary(&mut self, ty: Type<'u>, count: usize) -> Value<'u> {
        let (cx, mut b) = (self.cx(), self.at_frame());
        let count = b.llvm_integer(32, count as i64);
        b.op("llvm.alloca")
            .operands(&[count])
            .attr("elem_type", cx.type_attr(ty))
            .value(cx.llvm_pointer())
    }

    pub fn llvm_store(&mut self, value: Value<'u>, address: Value<'u>) {
        self.op("llvm.store").operands(&[value, address]).build();
    }

    /// The address `index` values of type `element` past `base`.
    pub fn llvm_offset(
        &mut self,
        base: Value<'u>,
        element: Type<'u>,
        index: Value<'u>,
    ) -> Value<'u> {
        // This marks an index as one of the operands.
        let indices = self.cx().i32_array_attr(&[i32::MIN]);
        let element = self.cx().type_attr(element);
        let op = self
            .op("llvm.getelementptr")
            .operands(&[base, index])
            .attr("rawConstantIndices", indices);
        op.attr("elem_type", element).value(base.ty())
    }

    /// Widens a signed integer or an `index` to `i64`.
    pub fn llvm_widen(&mut self, value: Value<'u>) -> Value<'u> {
        let wide = self.cx().integer(64);
        if value.ty() == wide || !value.ty().is_llvm() {
            return self.index_cast(value, wide);
        }
        self.op("llvm.sext").operands(&[value]).value(wide)
    }
}
