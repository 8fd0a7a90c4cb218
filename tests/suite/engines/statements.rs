//! The statements of one kernel, and its control flow.

use std::fmt::Write;

use fastrand::Rng;

/// What a kernel knows of its block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Nothing, so that blocks can fuse.
    Grid,
    /// Its place in it, its barriers and its shared memory.
    Block,
    /// The same, and that there is no other.
    OnlyBlock,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Topic {
    Arithmetic,
    Branches,
    Loops,
    Returns,
    Barriers,
    Warps,
    Grids,
    Clusters,
    Columns,
    Walks,
    Cells,
    Dials,
    Calls,
    Atomics,
    Traps,
}

pub struct Generator {
    pub(super) random: Rng,
    pub(super) reach: Reach,
    /// Whether no other thread may be writing the dials.
    pub(super) may_read_dials: bool,
    /// The thread loops take no kernel that has both a lock and steps.
    pub(super) may_lock: bool,
    /// A kernel has only some, since a loop or an atomic turns off much of what is to be tested.
    topics: Vec<Topic>,
    statements_left: u32,
    /// How many loops have names so far.
    pub(super) named_loops: u32,
    text: String,
}

const DEEPEST: u32 = 3;

impl Generator {
    pub fn kernel(mut random: Rng, reach: Reach, only_walks: bool) -> String {
        use Topic::*;
        let mut topics = vec![
            Branches, Branches, Loops, Loops, Returns, Barriers, Warps, Cells, Dials, Calls,
            Atomics, Traps, Columns, Walks,
        ];
        topics.retain(|_| random.bool());
        topics.push(Arithmetic);
        if only_walks {
            topics = vec![Walks, Walks, Branches, Returns];
        }
        if reach == Reach::Block && !topics.contains(&Returns) && random.bool() {
            topics.extend(if random.bool() { &[Grids][..] } else { &[Clusters; 3] });
        }
        let may_read_dials = reach == Reach::OnlyBlock || !topics.contains(&Dials);
        let mut generator = Self {
            random,
            reach,
            may_read_dials,
            may_lock: !topics.contains(&Warps),
            topics,
            statements_left: 20,
            named_loops: 0,
            text: String::new(),
        };
        if only_walks {
            generator.text = generator.walk() + "\n";
        }
        (0..3).for_each(|_| generator.statements(0, reach != Reach::Grid));
        generator.text
    }

    /// `together` says that the block has barriers, and that every thread which has not returned comes here.
    fn statements(&mut self, depth: u32, together: bool) {
        for _ in 0..self.random.u32(1..4).min(self.statements_left) {
            self.statements_left = self.statements_left.saturating_sub(1);
            let line = match self.topics[self.random.usize(..self.topics.len())] {
                Topic::Branches if depth < DEEPEST => self.branch(depth, together),
                Topic::Loops if depth < DEEPEST => self.repetition(depth, together),
                Topic::Returns if self.random.bool() => format!("if ({}) return", self.condition()),
                Topic::Barriers if together => self.exchange(),
                Topic::Warps if together => self.within_warps(),
                Topic::Grids if together => self.across_grid(),
                // Only the top of a kernel is sure to be the same for both blocks.
                Topic::Clusters if depth == 0 => self.across_cluster(),
                Topic::Columns => self.column_sum(),
                Topic::Walks => self.walk(),
                Topic::Cells => self.cell_access(),
                Topic::Dials if self.reach != Reach::OnlyBlock => self.dials_of_one_thread(),
                Topic::Dials if together => self.dials_between_barriers(),
                Topic::Calls => self.call(),
                Topic::Atomics => self.atomic(together),
                Topic::Traps => self.guarded_trap(),
                _ => self.arithmetic(depth),
            };
            writeln!(self.text, "{line}").unwrap();
        }
    }

    fn nest(&mut self, opening: &str, depth: u32, together: bool) {
        writeln!(self.text, "{opening}").unwrap();
        self.statements(depth + 1, together);
    }

    fn arithmetic(&mut self, depth: u32) -> String {
        let (target, value) = (self.pick(&["a", "b"]), self.value());
        match self.random.u32(..6) {
            0 => format!("own(iand(b, 3) + 1) = {value}"),
            1 => format!("out(me) = ieor(out(me), {value})"),
            2 => format!("if (i >= 1 .and. i <= n) {target} = iand({target} + table(i), 65535)"),
            3 => format!(
                "pairs({}, me) = {value}\n{target} = pairs({}, me)",
                self.member(),
                self.member()
            ),
            4 if depth == 0 => "u = iand(u * 3 + 1, 31)".into(),
            _ => format!("{target} = {value}"),
        }
    }

    fn branch(&mut self, depth: u32, together: bool) -> String {
        if self.random.u32(..3) == 0 {
            self.nest("if (iand(u, 1) == 0) then", depth, together);
        } else {
            let opening = format!("if ({}) then", self.condition());
            self.nest(&opening, depth, false);
            self.nest("else", depth, false);
        }
        "end if".into()
    }

    fn repetition(&mut self, depth: u32, together: bool) -> String {
        let k = format!("k{depth}");
        let (opening, together, closing) = match self.random.u32(..5) {
            0 => (format!("do {k} = 1, iand(u, 3) + n / 400 + 1"), together, "end do".into()),
            1 => {
                let step = self.pick(&["blockDim%x * gridDim%x + 32", "97"]);
                let read = format!("b = iand(b + table({k}), 65535)");
                let fence = self.pick(&[
                    "",
                    "out(me) = out(me) + 1\ncall threadfence()",
                    "call threadfence()\nold = atomicAdd(totals(1), 1)",
                ]);
                (format!("do {k} = i, n, {step}\n{read}\n{fence}"), false, "end do".into())
            }
            2 => (
                format!("{k} = limit / 8\ndo while ({k} > 0)\na = iand(a + {k}, 65535)"),
                together,
                format!("{k} = {k} / 2\nend do"),
            ),
            3 => (
                format!(
                    "do {k} = 0, iand(u, 7)\nif (i + {k} > n) exit\na = iand(a + table(i + {k}), 65535)"
                ),
                false,
                "end do".into(),
            ),
            // Threads come to the same exit, in different iterations.
            _ => (
                format!(
                    "{k} = 0\ndo\n{k} = {k} + 1\nif (mod({k} + i, 3) /= 0) cycle\nout(me) = ieor(out(me), {k})"
                ),
                false,
                format!("if ({k} > iand(u, 7)) exit\nend do\nb = b + {k}"),
            ),
        };
        self.nest(&opening, depth, together);
        closing
    }

    /// The last bits of the sum show the order of its additions.
    fn column_sum(&mut self) -> String {
        let first = self.pick(&["1", "2", "iand(u, 7) + 1"]);
        let last = self.pick(&["n / 8", "90", "n / 9 + iand(a, 7)"]);
        format!(
            "total = b
            do row = {first}, {last}
            total = total + columns(row, me)
            end do
            b = iand(transfer(total, b), 65535)"
        )
    }

    /// What would trap if it ran ahead of its condition.
    fn guarded_trap(&mut self) -> String {
        let zero = self.pick(&["(n - 3)", "(fixed - 33)", "iand(n, 1)"]);
        let (condition, value) = match self.random.u32(..5) {
            0 => (format!("{zero} /= 0"), format!("700 / {zero}")),
            1 => ("present(absent)".into(), "absent".into()),
            2 => ("associated(nowhere)".into(), "nowhere(1)".into()),
            3 => ("n >= far".into(), "element(few, far)".into()),
            _ => ("n < 5".into(), "few(1 + (n - 3) * 2000000)".into()),
        };
        format!("if ({condition}) then\nif (i <= {value}) out(me) = out(me) + 1\nend if")
    }
}
