//! How a routine uses each of its buffers, as far as the names of its arguments tell.

use std::mem::offset_of;

use cuf_abi::mpi::BufferUse;
use cuf_llvm_ir::{Code, Cursor, Node};

use crate::routines::{Routine, Type};

/// Each number is the position of an argument. See [`BufferUse`].
pub(crate) struct Use {
    buffer: usize,
    count: Option<usize>,
    datatype: Option<usize>,
    peer: Option<usize>,
    root: Option<usize>,
    is_write: bool,
    is_for_each_rank: bool,
}

/// None for a routine that only takes note of an address, or that prepares a persistent request.
pub(crate) fn of(routine: &Routine) -> impl Iterator<Item = Use> {
    let name = routine.name;
    let is_idle = ["_init", "_attach", "_detach", "_create", "_mem", "_address", "_end"]
        .iter()
        .any(|ending| name.ends_with(ending));
    routine.positions_of(Type::Buffer).filter(move |_| !is_idle).map(|it| Use::of(routine, it))
}

impl Use {
    fn of(routine: &Routine, buffer: usize) -> Self {
        let (name, arguments) = (routine.name, &routine.arguments);
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let named = |names: &[&str]| {
            (buffer..arguments.len()).find(|&position| names.contains(&arguments[position].0))
        };
        let is_write = match arguments[buffer].0 {
            "recvbuf" | "outbuf" | "inoutbuf" | "result_addr" => true,
            "buf" => has(&["recv", "read"]),
            "origin_addr" => ["get", "rget"].contains(&name),
            _ => false,
        };
        let next = (buffer..arguments.len()).find(|&it| arguments[it].1 != Type::Buffer);
        let count = next.filter(|&it| {
            arguments[it].0.ends_with("count")
                && arguments.get(it + 1).is_some_and(|it| it.1 == Type::Handle("datatype"))
        });
        // Whether this side has a part for each rank.
        let is_spread =
            has(&["alltoall"]) || has(if is_write { &["gather"] } else { &["scatter"] });
        let is_the_roots = is_spread || is_write && has(&["reduce"]);
        Self {
            buffer,
            count,
            datatype: count.map(|it| it + 1),
            peer: named(&["dest", "source", "target_rank"]),
            root: named(&["root"]).filter(|_| is_the_roots),
            is_write,
            is_for_each_rank: is_spread && !has(&["neighbor"]),
        }
    }

    /// Answers the address of its record.
    pub(crate) fn write<'m>(
        &self,
        code: Code<'m>,
        cursor: &Cursor<'m>,
        routine: &Routine,
        arguments: &[Node<'m>],
    ) -> Node<'m> {
        let argument = |position: Option<usize>| position.map_or(code.null(), |it| arguments[it]);
        let handle = |kind| argument(routine.positions_of(Type::Handle(kind)).next());
        let fields = [
            (offset_of!(BufferUse, routine), code.c_string(format!("mpi_{}", routine.name))),
            (offset_of!(BufferUse, start), arguments[self.buffer]),
            (offset_of!(BufferUse, count), argument(self.count)),
            (offset_of!(BufferUse, datatype), argument(self.datatype)),
            (offset_of!(BufferUse, comm), handle("comm")),
            (offset_of!(BufferUse, peer), argument(self.peer)),
            (offset_of!(BufferUse, root), argument(self.root)),
            (offset_of!(BufferUse, request), handle("request")),
            (offset_of!(BufferUse, is_write), code.integer(8, self.is_write.into())),
            (
                offset_of!(BufferUse, is_for_each_rank),
                code.integer(8, self.is_for_each_rank.into()),
            ),
        ];
        let [size, alignment] =
            [size_of::<BufferUse>(), align_of::<BufferUse>()].map(|it| it as u64);
        let record = cursor.aligned_slot(code.bytes_type(size), alignment);
        for (offset, value) in fields {
            cursor.store(value, cursor.offset(record, offset as u64));
        }
        record
    }
}
