//! An elemental assignment as a kernel loop. Like a transfer, it waits for earlier work and is done
//! when the host goes on.

use cuf_abi::TransferMode;
use cuf_ir::dialect::arith::{Binary, Relation};
use cuf_ir::dialect::hlfir::Assign;
use cuf_ir::{Builder, Value};

use crate::rewrites::arrays::Array;
use crate::rewrites::host_copies::described;

pub(super) fn in_place<'u>(b: &mut Builder<'_, 'u>, op: Assign<'u>) {
    let value = Array::of(b, op.source());
    let extents = value.extents(b);
    let target = if op.reallocates() {
        let misfits = misfits(b, op.target(), &extents);
        // A transfer of anything of the right shape reallocates as the statement should.
        b.if_then(misfits, |b| transfer_new_array(b, op, &extents, |_, _| {}));
        b.load(op.target())
    } else {
        described(b, op.target())
    };
    fill(b, target, value, &extents);
}

pub(super) fn by_way_of_copy<'u>(b: &mut Builder<'_, 'u>, op: Assign<'u>) {
    let value = Array::of(b, op.source());
    let extents = value.extents(b);
    transfer_new_array(b, op, &extents, |b, copy| fill(b, copy, value, &extents));
}

fn transfer_new_array<'u>(
    b: &mut Builder<'_, 'u>,
    op: Assign<'u>,
    extents: &[Value<'u>],
    prepare: impl FnOnce(&mut Builder<'_, 'u>, Value<'u>),
) {
    let ty = op.target().ty().element().array(&vec![None; extents.len()]);
    let storage = b.device_alloc(ty, extents);
    let array = b.embox(storage, extents, &[]);
    prepare(b, array);
    b.data_transfer(array, op.target(), None, TransferMode::DeviceToDevice);
    b.device_free(storage);
}

fn fill<'u>(b: &mut Builder<'_, 'u>, target: Value<'u>, value: Array<'u>, extents: &[Value<'u>]) {
    b.await_default_stream();
    // Sides that do not conform are the program's fault, but need not overrun the left one.
    let shared = extents.iter().enumerate().map(|(axis, &extent)| {
        let room = b.box_extent(target, axis);
        b.binary(Binary::Min, extent, room)
    });
    let shared: Vec<_> = shared.collect();
    b.kernel_loop(&shared, &[], |b, subscripts| value.assign_element(b, target, subscripts));
    b.await_default_stream();
}

/// Whether an allocatable has no storage, or other extents.
fn misfits<'u>(
    b: &mut Builder<'_, 'u>,
    allocatable: Value<'u>,
    extents: &[Value<'u>],
) -> Value<'u> {
    let descriptor = b.load(allocatable);
    let address = b.box_addr(descriptor);
    let address = b.to_index(address);
    let is_unallocated = b.compare_with(Relation::Equal, address, 0);
    extents.iter().enumerate().fold(is_unallocated, |so_far, (axis, &extent)| {
        let own = b.box_extent(descriptor, axis);
        let differs = b.compare(Relation::NotEqual, own, extent);
        b.binary(Binary::Or, so_far, differs)
    })
}
