//! The loops that take every thread of a block through one round.

mod checked;
mod gangs;

use cuf_abi::builtins;
use cuf_llvm_ir::inkwell::IntPredicate::{EQ, SGE, SGT, SLE, SLT};
use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::values::{InstructionOpcode as Opcode, MetadataValue};
use cuf_llvm_ir::{Code, Cursor, Node};

pub(super) use self::checked::Stage;
use super::body::{self, Body};
use super::frame::WORD_BYTES;
use super::gangs::Gang;
use super::guards::{self, Guards, Version};
use super::hints::Hints;
use super::instructions;
use super::rehearsal::Rehearsed;
use super::steady::FixedVariables;
use super::tallies::Tallies;

pub(super) struct Round<'c> {
    pub body: Body<'c>,
    /// None if it has only the general version.
    pub guards: Option<Guards>,
    /// See [`super::fetching`].
    fetch: Option<Body<'c>>,
    tallies: Option<Tallies<'c>>,
    pub rehearsed: Option<Box<Rehearsed<'c, Self>>>,
    gangs: Vec<Gang<'c>>,
    pub has_calls: bool,
    /// Whether no thread touches memory that another writes, in a program that has no race.
    is_parallel: bool,
}

impl<'c> Round<'c> {
    pub(super) fn new(
        body: Body<'c>,
        guards: Option<Guards>,
        fetch: Option<Body<'c>>,
        tallies: Option<Tallies<'c>>,
    ) -> Self {
        let has_calls = body.nodes().any(instructions::is_opaque_call);
        // Threads pass data on by signals, and take turns with one copy of any local not in a frame.
        let is_parallel =
            !has_calls && !body.nodes().any(|node| node.is_signal() || node.is(Opcode::Alloca));
        let (rehearsed, gangs) = (None, Vec::new());
        Self { body, guards, fetch, tallies, rehearsed, gangs, has_calls, is_parallel }
    }

    pub(super) fn with_gangs(self, gangs: Vec<Gang<'c>>) -> Self {
        Self { gangs, ..self }
    }

    pub(super) fn rehearsed(
        body: Body<'c>,
        Rehearsed { rehearsal, bare, abreast }: Rehearsed<'c>,
        fixed: &FixedVariables,
    ) -> Self {
        let guards = guards::specialise(&bare, fixed);
        let rehearsed = Rehearsed { rehearsal, bare: Self::new(bare, guards, None, None), abreast };
        Self { rehearsed: Some(Box::new(rehearsed)), ..Self::new(body, None, None, None) }
    }
}

/// The threads that wait at a stop, if some may be elsewhere.
#[derive(Clone, Copy)]
pub(super) struct Present<'c> {
    /// Where the device library has a mask for each warp and the block's window, and where it puts a row's.
    pub masks: Node<'c>,
    pub windows: [Node<'c>; 2],
    /// Whether none is elsewhere after all.
    pub is_all: Node<'c>,
}

/// What the driver has at hand for every round.
pub(super) struct Block<'c> {
    pub span: Node<'c>,
    pub frame: Node<'c>,
    pub before: Node<'c>,
    pub after: Node<'c>,
    /// Room for a gang's copies of those two, and the size of each.
    pub lent: ([Node<'c>; 2], u64),
    /// The block's registers, and the kernel's arguments.
    pub trailing: Vec<Node<'c>>,
    /// At least 1 along each axis.
    pub size: [Node<'c>; 3],
    /// Of a row, which may be that of several blocks.
    pub width: Node<'c>,
    /// Variables for the loops here: the number of the first thread of a row, and a verdict so far.
    pub first_thread: Node<'c>,
    pub is_whole: Node<'c>,
}

pub(super) struct Rows<'a, 'c> {
    code: Code<'c>,
    cursor: &'a Cursor<'c>,
    block: &'a Block<'c>,
    round: &'a Round<'c>,
    present: Option<Present<'c>>,
    group: MetadataValue<'c>,
}

#[derive(Clone, Copy)]
struct Row<'c> {
    y: Node<'c>,
    z: Node<'c>,
    first_thread: Node<'c>,
}

/// Most blocks are a multiple of this wide.
const PIECE: u64 = 16;

impl<'a, 'c> Rows<'a, 'c> {
    pub(super) fn new(
        code: Code<'c>,
        cursor: &'a Cursor<'c>,
        block: &'a Block<'c>,
        round: &'a Round<'c>,
        present: Option<Present<'c>>,
    ) -> Self {
        Self { code, cursor, block, round, present, group: cursor.access_group() }
    }

    pub(super) fn run(&self) {
        self.each_plane(|row| {
            let part = self.window(row);
            self.in_gangs(row, part.0, || self.run_part(row, part));
        });
    }

    /// The part is as [`Self::window`] gives one.
    fn run_part(&self, row: Row<'c>, part: ([Node<'c>; 2], Node<'c>)) {
        match self.round.guards {
            Some(guards) => self.split(row, guards, part),
            None => self.stretch(row, Version::General, part.0, Hints::Vectorise),
        }
    }

    /// `run` takes the threads through the round.
    pub(super) fn tallied(&self, run: impl FnOnce()) {
        let arguments =
            self.arguments(Version::General, self.cursor.wide(0), [self.code.integer(32, 0); 3]);
        let call = |helper: &Body<'c>| _ = self.cursor.call_inlined(helper.function, &arguments);
        self.round.tallies.iter().for_each(|it| call(&it.open));
        run();
        self.round.tallies.iter().for_each(|it| call(&it.settle));
    }

    /// For the block that this system thread is likely to run next.
    pub(super) fn fetch_next_block(&self) {
        let Some(fetch) = &self.round.fetch else { return };
        self.each_plane(|row| {
            let index = [self.code.integer(32, 0), row.y, row.z];
            let mut arguments = self.arguments(Version::General, row.first_thread, index);
            let block = &mut arguments[body::position_of(builtins::BLOCK_X)];
            *block = self.cursor.binary(Opcode::Add, *block, self.code.integer(32, 1));
            self.cursor.call_inlined(fetch.function, &arguments);
        });
    }

    /// With the least code.
    pub(super) fn run_plainly(&self) {
        self.each_plane(|row| {
            let bounds = self.window(row).0;
            self.in_gangs(row, bounds, || self.stretch(row, Version::General, bounds, Hints::Rare));
        });
    }

    fn each_plane(&self, run: impl FnOnce(Row<'c>)) {
        let (cursor, zero) = (self.cursor, self.code.integer(32, 0));
        cursor.store(cursor.wide(0), self.block.first_thread);
        cursor.count("plane", [zero, self.block.size[2]], 1, |z| self.each_row(z, run));
    }

    /// The part of a row that has threads at this place, and whether it has no other.
    fn window(&self, row: Row<'c>) -> ([Node<'c>; 2], Node<'c>) {
        let (code, cursor, width) = (self.code, self.cursor, self.block.width);
        let Some(Present { masks, windows: [of_block, of_row], .. }) = self.present else {
            return ([cursor.wide(0), width], code.integer(1, 1));
        };
        cursor.call_inlined(
            code.builtin(builtins::FIND_IN_ROW),
            &[of_row, of_block, masks, row.first_thread, width],
        );
        let [first, end, gaps] =
            [0, 1, 2].map(|it| cursor.load(width.ty(), cursor.offset(of_row, it * WORD_BYTES)));
        ([first, end], cursor.compare(EQ, gaps, cursor.wide(0)))
    }

    fn clamp(&self, value: Node<'c>, [least, most]: [Node<'c>; 2]) -> Node<'c> {
        self.cursor.extreme(SLT, self.cursor.extreme(SGT, value, least), most)
    }

    /// Goes on from the thread that `first_thread` holds.
    fn each_row(&self, z: Node<'c>, run: impl FnOnce(Row<'c>)) {
        let (cursor, Block { first_thread: slot, width, size, .. }) = (self.cursor, self.block);
        cursor.count("row", [self.code.integer(32, 0), size[1]], 1, |y| {
            let first_thread = cursor.load(width.ty(), *slot);
            run(Row { y, z, first_thread });
            cursor.store(cursor.exact(Opcode::Add, first_thread, *width), *slot);
        });
    }

    /// A row is an edge, the inside, another edge, and what is past it all.
    fn split(&self, row: Row<'c>, guards: Guards, part: ([Node<'c>; 2], Node<'c>)) {
        let (cursor, ([low, high], is_dense)) = (self.cursor, part);
        let [first, end, past] = self.probe(row.y, row.z);
        let bound = |probed, least, otherwise| {
            cursor.select(is_dense, self.clamp(probed, [least, high]), otherwise)
        };
        let first = bound(first, low, low);
        let end = bound(end, first, low);
        let past = if guards.has_past { bound(past, end, high) } else { high };

        // The two edges share one loop. The lower goes first, so that threads run in the order of their indices.
        let (start, [edges, inside, beyond]) =
            (cursor.block(), ["edges", "inside", "beyond"].map(|it| cursor.new_block(it)));
        cursor.enter(edges);
        let is_upper = cursor.phi(&[(self.code.integer(1, 0), start)]);
        let edge =
            [(end, low), (past, first)].map(|(upper, lower)| cursor.select(is_upper, upper, lower));
        let has_edges = guards.has_any || self.present.is_some();
        self.stretch(
            row,
            Version::General,
            edge,
            if has_edges { Hints::Vectorise } else { Hints::Rare },
        );
        cursor.branch_if(is_upper, beyond, inside);

        cursor.move_to(inside);
        self.stretch(row, Version::Inside, [first, end], Hints::Vectorise);
        is_upper.add_incoming(self.code.integer(1, 1), cursor.block());
        Hints::Edges.give(cursor, cursor.branch(edges), self.group);

        cursor.move_to(beyond);
        self.stretch(row, Version::Past, [past, high], Hints::Vectorise);
    }

    /// Runs the threads between two bounds, of which there may be none.
    fn stretch(&self, row: Row<'c>, version: Version, bounds: [Node<'c>; 2], hints: Hints) {
        self.stretch_by(row, version, bounds, hints, |x| x);
    }

    /// The same in another order.
    fn stretch_by(
        &self,
        row: Row<'c>,
        version: Version,
        [from, to]: [Node<'c>; 2],
        hints: Hints,
        order: impl Fn(Node<'c>) -> Node<'c>,
    ) {
        let (cursor, done) = (self.cursor, self.cursor.new_block(""));
        cursor.require(cursor.compare(SLT, from, to), done);
        let back = cursor.count("thread", [from, to], 1, |turn| {
            let x = order(turn);
            let thread = cursor.exact(Opcode::Add, row.first_thread, x);
            let [x, number] = [x, thread].map(|it| cursor.resize(it, row.y.ty()));
            if self.round.has_calls {
                cursor.call_builtin(
                    self.code,
                    builtins::ENTER_POSITION,
                    &[x, row.y, row.z, number],
                );
            }
            self.call(version, thread, [x, row.y, row.z]);
        });
        hints.give(cursor, back, self.group);
        cursor.enter(done);
    }

    /// Runs a tile that is all inside, and goes to `done`; or else goes on. Its rows are a vector or two,
    /// and splitting each would cost more than its work. Going down the rows first keeps more cache
    /// misses in flight.
    pub(super) fn run_if_whole(&self, done: BasicBlock<'c>) {
        if self.round.guards.is_none() || !self.round.is_parallel {
            return;
        }
        let (cursor, zero, otherwise) =
            (self.cursor, self.code.integer(32, 0), self.cursor.new_block("rows"));
        let (start, piece) = (cursor.wide(0), cursor.wide(PIECE as i64));
        self.require_whole(otherwise);
        cursor.count("column", [start, self.block.width], PIECE, |left| {
            cursor.store(left, self.block.first_thread);
            self.each_row(zero, |row| {
                let back = cursor.count("lane", [start, piece], 1, |lane| {
                    let x = cursor.resize(cursor.exact(Opcode::Add, left, lane), zero.ty());
                    self.call(
                        Version::Inside,
                        cursor.exact(Opcode::Add, row.first_thread, lane),
                        [x, row.y, zero],
                    );
                });
                Hints::Piece.give(cursor, back, self.group);
            });
        });
        cursor.branch(done);
        cursor.move_to(otherwise);
    }

    fn require_whole(&self, otherwise: BasicBlock<'c>) {
        let (code, cursor, &Block { width, size, is_whole, .. }) =
            (self.code, self.cursor, self.block);
        let (both, zero) =
            (|one, other| cursor.binary(Opcode::And, one, other), code.integer(32, 0));
        let is_even = cursor.compare(
            EQ,
            cursor.binary(Opcode::URem, width, cursor.wide(PIECE as i64)),
            cursor.wide(0),
        );
        let is_regular = both(is_even, cursor.compare(EQ, size[2], code.integer(32, 1)));
        cursor.require(
            self.present.map(|it| it.is_all).into_iter().fold(is_regular, both),
            otherwise,
        );

        let verdict = || cursor.load(code.integer_type(1), is_whole);
        cursor.store(code.integer(1, 1), is_whole);
        cursor.count("test", [zero, size[1]], 1, |y| {
            let [from, to, _] = self.probe(y, zero);
            let is_inside =
                both(cursor.compare(SLE, from, cursor.wide(0)), cursor.compare(SGE, to, width));
            cursor.store(both(verdict(), is_inside), is_whole);
        });
        cursor.require(verdict(), otherwise);
    }

    /// The three bounds of a row.
    fn probe(&self, y: Node<'c>, z: Node<'c>) -> [Node<'c>; 3] {
        let (cursor, &Block { span, width, .. }) = (self.cursor, self.block);
        self.call(Version::Probe, cursor.wide(0), [self.code.integer(32, 0), y, z]);
        [0, 1, 2].map(|index| cursor.load(width.ty(), cursor.offset(span, index * WORD_BYTES)))
    }

    fn call(&self, version: Version, thread: Node<'c>, index: [Node<'c>; 3]) {
        let call = self
            .cursor
            .call_inlined(self.round.body.function, &self.arguments(version, thread, index));
        if self.round.is_parallel && version != Version::Probe {
            call.set_metadata("llvm.access.group", self.group);
        }
    }

    fn arguments(&self, version: Version, thread: Node<'c>, index: [Node<'c>; 3]) -> Vec<Node<'c>> {
        let &Block { span, frame, before, after, ref trailing, .. } = self.block;
        let [version, all_here] = [self.code.integer(32, version as u64), self.code.integer(1, 0)];
        [&[version, all_here, span, frame, before, after, thread][..], &index, trailing].concat()
    }
}
