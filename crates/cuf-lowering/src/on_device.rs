//! Folds `on_device()`, and the branches that it decides.

use cuf_ir::dialect::Procedure;
use cuf_ir::dialect::arith::Binary;
use cuf_ir::dialect::cf::ConditionalBranch;
use cuf_ir::dialect::fir::{Call, Convert, If};
use cuf_ir::{Contract, Editor, Op, Pass, Rejection, Set, Side, Unit, Value};
use cuf_kernel_detect::facts::DEVICE_PROCEDURES_PLACED;
use cuf_kernel_detect::{Reach, resolve};

use crate::analysis::placement::{RunsOn, on_device_calls, runs_on};
use crate::facts::ON_DEVICE_FOLDED;

#[derive(Clone, Copy, Debug, Default)]
pub struct FoldOnDevice;

pub struct Folding<'u> {
    call: Call<'u>,
    answer: bool,
    /// Each with the value that its condition has.
    branches: Vec<(Op<'u>, bool)>,
}

impl Pass for FoldOnDevice {
    const CONTRACT: Contract = Contract::named("cuf-function-rewrite")
        .requires(&[DEVICE_PROCEDURES_PLACED])
        .provides(&[ON_DEVICE_FOLDED]);
    const SUMMARY: &'static str =
        "Fold on_device() to true in device code and to false in host code";

    type Plan<'u> = Vec<Folding<'u>>;

    fn plan<'u>(&self, unit: Unit<'u>) -> Result<Self::Plan<'u>, Rejection> {
        let folding = |call: Call<'u>| {
            let answer = match runs_on(unit, *call) {
                RunsOn::Device => true,
                RunsOn::Host if !awaits_device_copy(unit, call) => false,
                RunsOn::Host | RunsOn::Both => return None,
            };
            Some(Folding { call, answer, branches: decided_branches(call.result(), answer) })
        };
        Ok(on_device_calls(unit).filter_map(folding).collect())
    }

    fn apply<'u>(&self, plan: Self::Plan<'u>, edit: &mut Editor<'u>) {
        // Later calls go first, since folding a branch can erase what follows it.
        for Folding { call, answer, branches } in
            plan.into_iter().rev().filter(|it| it.call.block().is_some())
        {
            let mut b = edit.before(*call);
            let answer = b.bool(answer);
            let answer = b.convert(answer, call.result().ty());
            edit.replace(*call, answer);
            for (branch, condition) in
                branches.into_iter().filter(|(branch, _)| branch.block().is_some())
            {
                match branch.cast() {
                    Some(structured) => keep_only(edit, structured, condition),
                    None => {
                        jump_only(edit, branch.cast().expect("it is one or the other"), condition)
                    }
                }
            }
        }
    }
}

/// Whether a plain procedure that device code calls is still to be copied, answer and all.
fn awaits_device_copy(unit: Unit<'_>, call: Call<'_>) -> bool {
    call.enclosing::<Procedure>().is_some_and(|procedure| {
        resolve(unit, procedure.name()).is_some_and(|symbol| symbol.side() == Side::Host)
            && unit.analysis::<Reach>().contains(unit, procedure.name())
    })
}

/// The other side's branch may use what this side does not have, so it cannot wait for LLVM.
fn decided_branches(result: Value<'_>, answer: bool) -> Vec<(Op<'_>, bool)> {
    let (mut pending, mut branches) = (vec![(result, answer)], Vec::new());
    while let Some((value, truth)) = pending.pop() {
        for user in value.users() {
            if user.is::<If>()
                || user.cast::<ConditionalBranch>().is_some_and(|jump| jump.condition() == value)
            {
                branches.push((user, truth));
            } else if user.is::<Convert>() {
                pending.push((user.result(), truth));
            } else if matches!(Binary::of(user), Some((Binary::Xor, [_, one])) if one.as_constant() == Some(1))
            {
                pending.push((user.result(), !truth));
            }
        }
    }
    branches
}

fn keep_only<'u>(edit: &mut Editor<'u>, branch: If<'u>, condition: bool) {
    let mut taken: Vec<_> =
        branch.branch(condition).into_iter().flat_map(|block| block.ops()).collect();
    let yielded: Vec<_> = taken.pop().into_iter().flat_map(|exit| exit.operands()).collect();
    let mut b = edit.before(*branch);
    taken.into_iter().for_each(|op| b.adopt(op));
    branch.results().zip(yielded).for_each(|(result, value)| edit.replace_uses(result, value));
    edit.erase(*branch);
}

/// Also empties the blocks that can then no longer be reached.
fn jump_only<'u>(edit: &mut Editor<'u>, branch: ConditionalBranch<'u>, condition: bool) {
    let region = branch.block().expect("it has not been erased").region();
    edit.before(*branch).branch(branch.target(condition), &branch.arguments(condition));
    edit.erase(*branch);
    let (mut pending, mut live): (Vec<_>, _) =
        (region.entry().into_iter().collect(), Set::default());
    while let Some(block) = pending.pop() {
        if live.insert(block) {
            pending.extend(block.terminator().into_iter().flat_map(Op::successors));
        }
    }
    for dead in region.blocks().filter(|block| !live.contains(block)) {
        dead.ops().collect::<Vec<_>>().into_iter().for_each(|op| edit.erase(op));
        edit.at_end(dead, branch.location()).unreachable();
    }
}
