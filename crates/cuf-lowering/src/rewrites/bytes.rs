//! Sizes in bytes that may be known only at run time.

use cuf_ir::dialect::arith::Binary;
use cuf_ir::dialect::fir::Storage;
use cuf_ir::layout::{Error, Layout};
use cuf_ir::{Builder, Cx, Type, TypeKind, Value};

/// A constant times some integer values.
#[derive(Clone)]
pub(crate) struct ByteCount<'u> {
    fixed: u64,
    factors: Vec<Value<'u>>,
    pub align: u64,
}

impl<'u> ByteCount<'u> {
    /// The size of `ty`, given the extents and the character length that it lacks. Any further
    /// extents repeat the whole.
    pub(crate) fn of(
        cx: Cx<'u>,
        layout: &Layout<'u>,
        ty: Type<'u>,
        extents: &[Value<'u>],
        lengths: &[Value<'u>],
    ) -> Result<Self, Error> {
        let not_sized = || Error::Unsized(ty.to_string());
        let mut factors = extents.to_vec();
        let element = match ty.scalar().kind() {
            TypeKind::Character { kind, length: None } => {
                factors.push(*lengths.first().ok_or_else(not_sized)?);
                cx.character(kind, Some(1))
            }
            _ => ty.scalar(),
        };
        let (known, unknown): (Vec<_>, Vec<_>) =
            ty.extents().into_iter().partition(Option::is_some);
        if unknown.len() > extents.len() || matches!(ty.kind(), TypeKind::Array { rank: 0, .. }) {
            return Err(not_sized());
        }
        let footprint =
            layout.of(if known.is_empty() { element } else { element.array(&known) })?;
        Ok(Self { fixed: footprint.size, factors, align: footprint.align })
    }

    pub(crate) fn of_storage(
        cx: Cx<'u>,
        layout: &Layout<'u>,
        storage: Storage<'u>,
    ) -> Result<Self, Error> {
        Self::of(
            cx,
            layout,
            storage.stored_type(),
            &storage.extents(),
            &storage.length_parameters(),
        )
    }

    pub(crate) fn as_constant(&self) -> Option<u64> {
        self.factors.is_empty().then_some(self.fixed)
    }

    /// An `i64`.
    pub(crate) fn build(&self, b: &mut Builder<'_, 'u>) -> Value<'u> {
        let fixed = b.i64(self.fixed as i64);
        self.factors.iter().fold(fixed, |product, &factor| {
            let is_index = factor.ty().kind() == TypeKind::Index;
            let factor = if is_index {
                b.index_cast(factor, fixed.ty())
            } else {
                b.convert(factor, fixed.ty())
            };
            b.binary(Binary::Multiply, product, factor)
        })
    }
}
