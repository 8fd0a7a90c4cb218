//! Vectors, and masks of their lanes.

use inkwell::IntPredicate;
use inkwell::llvm_sys::core as sys;
use inkwell::types::{AsTypeRef, BasicTypeEnum, VectorType};

use super::{Cursor, PLACED};
use crate::{Node, shim};

/// `element` is a number or a pointer.
pub fn vector_type(element: BasicTypeEnum<'_>, lanes: u32) -> BasicTypeEnum<'_> {
    assert!(element.is_int_type() || element.is_float_type() || element.is_pointer_type());
    // SAFETY: the type is live, and vectors can have it.
    unsafe { BasicTypeEnum::new(sys::LLVMVectorType(element.as_type_ref(), lanes)) }
}

fn lanes_of(vector: Node<'_>) -> u32 {
    vector.ty().into_vector_type().get_size()
}

impl<'c> Cursor<'c> {
    /// The same value in each lane. A vector stays as it is.
    pub fn splat(&self, value: Node<'c>, lanes: u32) -> Node<'c> {
        // SAFETY: both are live.
        Node::new(unsafe { shim::cufSplat(self.raw(), value.raw().cast(), lanes) }.cast())
    }

    /// 0, `step`, twice that, and so on, as integers of this type.
    pub fn ramp(&self, ty: BasicTypeEnum<'c>, step: u64, lanes: u32) -> Node<'c> {
        let values = (0..lanes.into()).map(|lane: u64| self.integer(ty, lane * step).value());
        Node::of(VectorType::const_vector(&Vec::from_iter(values)))
    }

    /// What `scalar` does, in each lane. That is arithmetic, an address, or a call of an intrinsic that has a
    /// version for vectors. `operands` stand for its own, or a call's arguments, and one at least is a vector.
    pub fn widen(&self, scalar: Node<'c>, operands: &[Node<'c>]) -> Node<'c> {
        let own = scalar.operands().len() - usize::from(scalar.callee().is_some());
        assert!(operands.len() == own && !scalar.may_touch_memory());
        let vector = operands.iter().find(|it| it.ty().is_vector_type());
        let lanes = lanes_of(*vector.expect("one is a vector"));
        let operands = Vec::from_iter(operands.iter().map(|it| it.raw().cast()));
        // SAFETY: all are live, and the instruction has so many operands.
        Node::new(
            unsafe {
                shim::cufWiden(self.raw(), scalar.raw().cast(), operands.as_ptr(), own, lanes)
            }
            .cast(),
        )
    }

    /// Loads an `element` for each lane of the mask. The other lanes are zero.
    pub fn gather(
        &self,
        element: BasicTypeEnum<'c>,
        addresses: Node<'c>,
        mask: Node<'c>,
    ) -> Node<'c> {
        let lanes = lanes_of(mask);
        let (ty, addresses) = (vector_type(element, lanes), self.splat(addresses, lanes));
        // SAFETY: all are live.
        Node::new(
            unsafe {
                let ty = ty.as_type_ref().cast();
                shim::cufGather(self.raw(), ty, addresses.raw().cast(), mask.raw().cast())
            }
            .cast(),
        )
    }

    /// Stores for each lane of the mask, the lowest first. The lanes may share the value or the address.
    pub fn scatter(&self, values: Node<'c>, addresses: Node<'c>, mask: Node<'c>) {
        let [values, addresses, mask] =
            [values, addresses, mask].map(|it| self.splat(it, lanes_of(mask)).raw().cast());
        // SAFETY: all are live.
        unsafe { shim::cufScatter(self.raw(), values, addresses, mask) }
    }

    pub fn lane(&self, vector: Node<'c>, lane: Node<'c>) -> Node<'c> {
        let (vector, lane) = (vector.value().into_vector_value(), lane.value().into_int_value());
        Node::of(self.builder.build_extract_element(vector, lane, "").expect(PLACED))
    }

    pub fn with_lane(&self, vector: Node<'c>, lane: Node<'c>, value: Node<'c>) -> Node<'c> {
        let (vector, lane) = (vector.value().into_vector_value(), lane.value().into_int_value());
        Node::of(self.builder.build_insert_element(vector, value.value(), lane, "").expect(PLACED))
    }

    /// `taken` in the lanes of the mask, and `otherwise` in the rest. Either may be a scalar.
    pub fn blend(&self, mask: Node<'c>, taken: Node<'c>, otherwise: Node<'c>) -> Node<'c> {
        let [taken, otherwise] =
            [taken, otherwise].map(|it| self.splat(it, lanes_of(mask)).value());
        let mask = mask.value().into_vector_value();
        Node::of(self.builder.build_select(mask, taken, otherwise, "").expect(PLACED))
    }

    /// A mask as an integer, whose lowest bit is the first lane's.
    pub fn mask_bits(&self, mask: Node<'c>) -> Node<'c> {
        // SAFETY: the context is live, and a vector has a lane.
        let ty = unsafe {
            BasicTypeEnum::new(sys::LLVMIntTypeInContext(self.context.raw(), lanes_of(mask)))
        };
        self.reinterpret(mask, ty)
    }

    pub fn has_any(&self, mask: Node<'c>) -> Node<'c> {
        let bits = self.mask_bits(mask);
        self.compare(IntPredicate::NE, bits, self.integer(bits.ty(), 0))
    }

    fn raw(&self) -> *mut std::ffi::c_void {
        self.builder.as_mut_ptr().cast()
    }
}
