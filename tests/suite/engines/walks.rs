//! Nested loops in which each thread goes its own way, as gangs must follow them.

use super::statements::Generator;

const DEEPEST: usize = 3;

/// The names of the loops around, the outermost first. Each counts in `iw` and its depth.
type Around<'a> = &'a [String];

impl Generator {
    pub(super) fn walk(&mut self) -> String {
        self.walk_within(&[])
    }

    fn walk_within(&mut self, around: Around<'_>) -> String {
        self.named_loops += 1;
        let (name, count) = (format!("walk{}", self.named_loops), format!("iw{}", around.len()));
        let last = self.pick(&["iand(u, 3) + n / 300", "iand(a, 3)", "mod(i, 5)", "fixed - 30"]);
        let opening = match self.random.bool() {
            true => format!("{name}: do {count} = 1, {last}"),
            false => format!(
                "{count} = 0\n{name}: do\n{count} = {count} + 1\nif ({count} > {last}) exit"
            ),
        };
        let body = self.paces(&[around, std::slice::from_ref(&name)].concat(), 0);
        format!("{opening}\n{body}\nend do {name}\nb = iand(b + {count}, 65535)")
    }

    fn paces(&mut self, around: Around<'_>, branches: u32) -> String {
        let count = self.random.u32(1..4);
        Vec::from_iter((0..count).map(|_| self.pace(around, branches))).join("\n")
    }

    fn pace(&mut self, around: Around<'_>, branches: u32) -> String {
        let (any_loop, count) = (self.random.usize(..around.len()), around.len() - 1);
        // Neighbours agree on some of these, and all threads on others.
        let key = self.pick(&["a", "b", "i / 3", "u", "n"]);
        let key = format!("({key} + iw{count})");
        match self.random.u32(..12) {
            0 | 1 if around.len() < DEEPEST && branches < 2 => self.walk_within(around),
            2 | 3 => {
                let leap = self.pick(&["exit", "cycle"]);
                format!("if (mod({key}, 3) == 0) {leap} {}", around[any_loop])
            }
            4 if branches < 2 => {
                let [one, other] = [(); 2].map(|()| self.paces(around, branches + 1));
                format!("if (iand({key}, 2) == 0) then\n{one}\nelse\n{other}\nend if")
            }
            5 if branches < 1 => {
                let [one, two, rest] = [(); 3].map(|()| self.paces(around, branches + 1));
                format!(
                    "select case (iand({key}, 7))\ncase (0)\n{one}\ncase (2:3, 6)\n{two}\ncase (5)\ncase default\n{rest}\nend select"
                )
            }
            6 | 7 => self.in_locals(&key),
            8 => self.with_reals(),
            _ => self.with_integers(&key),
        }
    }

    /// Arrays with words of one size, records with several, and text.
    fn in_locals(&mut self, key: &str) -> String {
        let value = self.value();
        match self.random.u32(..7) {
            0 => format!("trail(mod({key}, 6) + 1) = {value}\nb = int(trail(iand(n, 3) + 2))"),
            1 => format!(
                "marks(mod({key}, 5) + 1) = int(iand({value}, 127), 1)\na = a + marks(iand(b, 3) + 1)"
            ),
            2 => format!("held(iand({key}, 1) + 1)%words(mod(a, 3) + 1) = {value}"),
            3 => format!(
                "held(iand({key}, 1) + 1) = mixed({value}, own(:3), int(iand(a, 255), 2), btest(b, 0))"
            ),
            4 => format!(
                "held(iand({key}, 1) + 1) = held(2 - iand({key}, 1))\nif (held(1)%is_odd) b = int(held(2)%wide)"
            ),
            5 => format!(
                "label(mod({key}, 7) + 1:mod({key}, 7) + 8) = 'abcdefgh'\nb = iand(b + ichar(label(9:9)), 65535)"
            ),
            _ => format!("own(2:3) = iand(steps_to_one({key}), 65535)"),
        }
    }

    /// Each is exact or rounds once, so that fusing cannot show. Some are calls of the maths library.
    fn with_reals(&mut self) -> String {
        let value = self.pick(&[
            "sqrt(real(a)) / 3",
            "max(dble(a), trail(1)) / (b + 1)",
            "abs(cmplx(3 * iand(a, 63), 4 * iand(a, 63)))",
            "aimag(cmplx(a, b, 8) / cmplx(0, 2 ** iand(b, 3), 8))",
            "mod(real(a), 7.5)",
            "floor(-real(a) / 8)",
        ]);
        format!("b = iand(b + nint(real({value})), 65535)")
    }

    /// An idle lane would trap at some of these.
    fn with_integers(&mut self, key: &str) -> String {
        let value = self.value();
        match self.random.u32(..8) {
            0 => "if (iand(a, 3) /= 0) b = b / iand(a, 3) + mod(i, iand(a, 3))".into(),
            1 => format!("if (mod({key}, 4) == 0) a = few(1 + mod({key}, 4) * 200000000)"),
            2 => format!("pairs(iand({key}, 1) + 1, me) = {value}\na = iand(pairs(1, me), 65535)"),
            3 => format!("a = ieor(a, table(mod({key}, 700) + 1))"),
            4 => format!("old = atomicXor(totals(3), {value})"),
            5 => format!("if ({key} < 0) error stop 3"),
            _ => format!("{} = {value}", self.pick(&["a", "b"])),
        }
    }
}
