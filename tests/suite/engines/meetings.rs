//! Statements in which threads wait for one another. Every thread that has not returned comes to each.

use super::statements::Generator;

impl Generator {
    pub(super) fn exchange(&mut self) -> String {
        let (target, value, from) =
            (self.pick(&["a", "b"]), self.value(), "mod(t + u, threads) + 1");
        let through_memory = format!(
            "s(t) = {value}\ncall syncthreads()\n{target} = s({from})\ncall syncthreads()\n"
        );
        match self.random.u32(..40) {
            // More stops than one word has flags for.
            0 => through_memory.repeat(17),
            1..8 => format!("{target} = passed_on(s, {from}, t, {value})"),
            8..16 => "u = iand(u * 3 + 1, 31)".into(),
            16..20 => format!(
                "call syncthreads()
                old = atomic{}(s(modulo(a, threads) + 1), {value})
                call syncthreads()
                {target} = iand(s(t), 65535)
                call syncthreads()",
                self.pick(&["Add", "Max", "Xor"])
            ),
            20..24 => format!("u = iand(u + syncthreads_count({}), 31)", self.condition()),
            24..28 => format!(
                "if (syncthreads_{}({}) /= 0) {target} = {value}",
                self.pick(&["and", "or"]),
                self.condition()
            ),
            _ => through_memory,
        }
    }

    pub(super) fn across_grid(&mut self) -> String {
        format!(
            "out(me) = ieor(out(me), {})
            call syncthreads(this_grid())
            b = iand(b + out(mod(me + u, threads * gridDim%x * gridDim%y * gridDim%z) + 1), 65535)
            call syncthreads(this_grid())",
            self.value()
        )
    }

    /// A cluster has two blocks.
    pub(super) fn across_cluster(&mut self) -> String {
        let (value, place) = (self.value(), "remote(mod(t + n, threads) + 1)");
        let exchange = match self.random.bool() {
            true => format!("b = iand(b + {place}, 65535)"),
            false => format!("old = atomicXor({place}, a)"),
        };
        format!(
            "s(t) = {value}
            call syncthreads(this_cluster())
            address = cluster_map_shared_rank(s, mod(blockIdx%x, 2) + 1)
            {exchange}
            call syncthreads(this_cluster())
            a = iand(a + s(t), 65535)"
        )
    }

    /// For all the warps, or for some.
    pub(super) fn within_warps(&mut self) -> String {
        let statements =
            Vec::from_iter((0..self.random.u32(1..4)).map(|_| self.within_warp())).join("\n");
        match self.pick(&["", "", "t <= 32", "t > 32", "iand(t - 1, 32) == 0"]) {
            "" => statements,
            warps => format!("if ({warps}) then\n{statements}\nend if"),
        }
    }

    fn within_warp(&mut self) -> String {
        let (target, value, condition) = (self.pick(&["a", "b"]), self.value(), self.condition());
        let partner =
            format!("min(ieor(t - 1, {}) + 1, threads)", self.pick(&["1", "5", "16", "u"]));
        match self.random.u32(..9) {
            0 => format!("{target} = ishft(ballot({condition}), -16)"),
            1 => format!(
                "if ({}({condition})) {target} = {value}",
                self.pick(&["anythread", "allthreads"])
            ),
            2 => {
                format!("{target} = iand(match_any_sync(ballot(.true.), iand({value}, 3)), 65535)")
            }
            3 => format!(
                "steps(t) = {value}\n{target} = steps({partner})\nsteps(t) = iand(steps({partner}) + t, 65535)"
            ),
            4 => format!(
                "if (lane + 2 < 32 .and. t + 2 <= threads) steps(t) = ieor(steps(t), steps(t + 2))\n{target} = steps({partner})"
            ),
            5 => format!(
                "live = ballot(.true.)\ns(t) = {value}\ncall syncwarp(live)\n{target} = iand(s({partner}), 65535)\ncall syncwarp(live)"
            ),
            _ => self.shuffle(target, &value),
        }
    }

    /// On a GPU, what comes from a lane that is not there has no defined value.
    fn shuffle(&mut self, target: &str, value: &str) -> String {
        let step = self.pick(&["1", "3", "16", "u", "iand(a, 7)"]);
        let (call, source) = match self.random.u32(..5) {
            0 => (format!("__shfl_up(#, {step})"), format!("max(lane - {step}, 0)")),
            1 => (format!("__shfl_xor(#, {step})"), format!("ieor(lane, {step})")),
            2 => (format!("__shfl(#, {step} + 1)"), step.into()),
            3 => (format!("__shfl_down(#, {step}, 8)"), format!("min(lane + {step}, 31)")),
            _ => (format!("__shfl_down(#, {step})"), format!("min(lane + {step}, 31)")),
        };
        let moved = self.pick(&["(#)", "int(#, 8)", "real(#)", "dble(#)"]).replace('#', value);
        format!(
            "live = ballot(.true.)\nold = int({})\nif (btest(live, {source})) {target} = old",
            call.replace('#', &moved)
        )
    }
}
