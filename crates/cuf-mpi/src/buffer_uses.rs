//! How a routine uses each of its buffers, as far as the names of its arguments tell.

use std::mem::offset_of;

use cuf_abi::mpi::BufferUse;
use cuf_llvm_ir::{Code, Cursor, Node};

use crate::routines::{Routine, Type};

/// Each number is the position of an argument. See [`BufferUse`].
#[derive(Clone, Copy)]
pub(crate) struct Use {
    buffer: usize,
    counts: usize,
    displacements: Option<usize>,
    datatype: usize,
    peer: Option<usize>,
    root: Option<usize>,
    is_write: bool,
    is_the_roots: bool,
    is_for_each_rank: bool,
}

/// Those that are certain.
pub(crate) fn of(routine: &Routine) -> Vec<Use> {
    // The first only prepares a request, and the others may leave parts of a buffer alone.
    if ["_init", "neighbor", "exscan"].iter().any(|word| routine.name.contains(word)) {
        return Vec::new();
    }
    let mut uses =
        Vec::from_iter(routine.positions_of(Type::Buffer).filter_map(|it| Use::of(routine, it)));
    if routine.name.ends_with("bcast") {
        let root = routine.arguments.iter().position(|it| it.0 == "root");
        uses = Vec::from_iter([true, false].map(|it| Use {
            root,
            is_the_roots: it,
            is_write: !it,
            ..uses[0]
        }));
    }
    uses
}

impl Use {
    /// `None` unless counts and one datatype follow the buffer.
    fn of(routine: &Routine, buffer: usize) -> Option<Self> {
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
        let counts = (buffer..arguments.len()).find(|&it| arguments[it].1 != Type::Buffer)?;
        let displacements = Some(counts + 1)
            .filter(|&it| arguments.get(it).is_some_and(|it| it.0.ends_with("displs")));
        let datatype = displacements.unwrap_or(counts) + 1;
        let is_plain =
            arguments[counts].0.ends_with(if displacements.is_some() { "counts" } else { "count" })
                && arguments
                    .get(datatype)
                    .is_some_and(|it| it.1 == Type::Handle("datatype") && it.0.ends_with("type"));
        let is_for_each_rank =
            has(&["alltoall"]) || has(if is_write { &["gather"] } else { &["scatter"] });
        is_plain.then(|| Self {
            buffer,
            counts,
            displacements,
            datatype,
            peer: named(&["dest", "source", "target_rank"]),
            root: named(&["root"]).filter(|_| is_for_each_rank || is_write && has(&["reduce"])),
            is_write,
            is_the_roots: true,
            is_for_each_rank,
        })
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
            (offset_of!(BufferUse, counts), arguments[self.counts]),
            (offset_of!(BufferUse, displacements), argument(self.displacements)),
            (offset_of!(BufferUse, is_the_roots), code.integer(8, self.is_the_roots.into())),
            (offset_of!(BufferUse, datatype), arguments[self.datatype]),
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
