//! Questions about FIR types.

use crate::{Record, Type, TypeKind};

impl<'u> Type<'u> {
    /// What a `ref`, a `ptr` or a `heap` points at.
    pub fn pointee(self) -> Option<Self> {
        match self.kind() {
            TypeKind::Reference(to) | TypeKind::Pointer(to) | TypeKind::Heap(to) => Some(to),
            _ => None,
        }
    }

    /// What a descriptor describes, with its `ptr` or `heap` if it has one.
    pub fn described(self) -> Option<Self> {
        match self.kind() {
            TypeKind::Box(inner) | TypeKind::Class(inner) => Some(inner),
            _ => None,
        }
    }

    /// The type of the data, behind every address and descriptor.
    pub fn data(self) -> Self {
        let inner = |ty: &Self| ty.pointee().or_else(|| ty.described());
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The element of an array; any other type is its own.
    pub fn scalar(self) -> Self {
        match self.kind() {
            TypeKind::Array { element, .. } => element,
            _ => self,
        }
    }

    /// The derived type of the data, be it a scalar or an array.
    pub fn record(self) -> Option<Record<'u>> {
        match self.data().scalar().kind() {
            TypeKind::Record(record) => Some(record),
            _ => None,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self.kind(), TypeKind::Array { .. })
    }

    pub fn is_descriptor(self) -> bool {
        self.described().is_some()
    }

    pub fn is_descriptor_address(self) -> bool {
        self.pointee().is_some_and(Self::is_descriptor)
    }

    /// Whether a value of this type leads to memory: an address or a descriptor.
    pub fn leads_to_memory(self) -> bool {
        let is_opaque = matches!(self.kind(), TypeKind::RawPointer | TypeKind::BoxChar);
        is_opaque || self.pointee().is_some() || self.is_descriptor()
    }

    /// Whether this is the descriptor of a Fortran pointer, or the address of one.
    pub fn is_pointer_variable(self) -> bool {
        let described = self.pointee().unwrap_or(self).described();
        described.is_some_and(|inner| matches!(inner.kind(), TypeKind::Pointer(_)))
    }

    /// Whether this is the descriptor of an allocatable, or the address of one.
    pub fn is_allocatable_variable(self) -> bool {
        let described = self.pointee().unwrap_or(self).described();
        described.is_some_and(|inner| matches!(inner.kind(), TypeKind::Heap(_)))
    }

    /// Whether an extent or a character length is missing from the type.
    pub fn is_dynamic(self) -> bool {
        matches!(self.kind(), TypeKind::Array { rank: 0, .. })
            || self.extents().contains(&None)
            || matches!(self.scalar().kind(), TypeKind::Character { length: None, .. })
    }

    /// Whether the `llvm` dialect's loads and stores accept it.
    pub fn is_llvm(self) -> bool {
        match self.dialect() {
            "llvm" => true,
            "builtin" => matches!(self.kind(), TypeKind::Integer { .. } | TypeKind::Float { .. }),
            _ => false,
        }
    }
}
