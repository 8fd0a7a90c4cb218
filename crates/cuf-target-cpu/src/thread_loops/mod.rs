//! The fast engine: compiles a kernel into loops over the threads of a block, which LLVM vectorises.
//!
//! The kernel, with its callees inlined, becomes a *body* that runs one thread. The body is cut at
//! *stops*: where a thread waits for its block or its warp, and the headers of loops in which threads should move together. A *driver* runs
//! every thread from one stop to the next, which is a *round*, and what a thread needs afterwards waits in a *frame*.
//!
//! A round that has loops of its own is vectorised here, as [`gangs`].
//!
//! A kernel that this cannot take runs on fibers, for a [`Refusal`].

mod affine;
mod body;
mod chains;
mod checking;
mod coalescing;
mod driver;
mod fences;
mod fetching;
mod flow;
mod frame;
mod fusion;
mod gangs;
mod growth;
mod guards;
mod hints;
mod inlining;
mod instructions;
mod interleaving;
mod meetings;
mod recompute;
mod refusals;
mod rehearsal;
mod rounds;
mod rows;
mod service;
mod steady;
mod stops;
mod suspend;
mod tallies;
mod thresholds;
mod variation;

use std::collections::HashSet;

use cuf_abi::cpu::{CLUSTER_BARRIER, GRID_BARRIER, MAP_SHARED, MEETINGS};
use cuf_diagnostics::Rejection;
use cuf_link::Program;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Backend, Code, Node, callers};
use cuf_tools::Tools;

use self::body::Body;
pub(crate) use self::driver::driver_of;
use self::flow::Flow;
use self::frame::Frame;
use self::fusion::Multiplier;
use self::gangs::Policy;
pub(crate) use self::inlining::allow_inlining;
use self::refusals::Refusal;
use self::rows::Round;
use self::steady::FixedVariables;
use self::variation::Variation;
use crate::lock_step::Reach;

/// What is known of a kernel that has been cut into rounds.
struct Cutting {
    frame: Frame,
    multiplier: Option<Multiplier>,
    fixed: FixedVariables,
    /// Whether no other block reaches its shared memory.
    is_alone: bool,
}

/// Defines each kernel's `run_block`. Answers the names of those that are left to the fibers.
pub(crate) fn define(
    program: &mut Program<'_>,
    reach: &Reach,
    backend: &Backend,
    tools: &Tools,
) -> Result<Vec<(String, Refusal)>, Rejection> {
    inlining::make_bodies(program, reach, backend)?;
    let cuttings = make_rounds(program)?;
    backend.run(&mut program.code, rounds::TIDYING)?;
    let policy = Policy::of(program.settings)?;
    for (kernel, cutting) in program.kernels.iter().zip(&cuttings) {
        let places = cutting.iter().flat_map(|it| policy.places(&it.frame));
        for suffix in places.map(rounds::suffix) {
            gangs::flatten(&mut program.code, backend, &kernel.name, &suffix)?;
        }
    }
    tools.keep("rounds.ll", || program.code.to_text())?;

    let (code, is_checked, mut refused) = (&program.code, program.settings.is_checked, Vec::new());
    for (cuf_link::Kernel { name, .. }, cutting) in program.kernels.iter().zip(cuttings) {
        let kernel = code.function(name)?;
        let Cutting { frame, multiplier, fixed, is_alone } = match cutting {
            Ok(cutting) => cutting,
            Err(refusal) => {
                refused.push((name.clone(), refusal));
                continue;
            }
        };
        let specialised = |place| {
            let suffix = rounds::suffix(place);
            let body = Body::find(code, kernel, &suffix)?;
            let round = if is_checked {
                checking::spare_quiet_reads(code, &body);
                if let Some(rehearsed) = rehearsal::define(code, kernel, &body, &suffix, &fixed) {
                    return Ok(Round::rehearsed(body, rehearsed, &fixed));
                }
                // Checked threads are not vectorised, but most of a tree's have nothing to do.
                let guards = (place > 0).then(|| guards::specialise(&body, &fixed)).flatten();
                Round::new(body, guards, None, None)
            } else {
                let is_ahead = place == 0 && frame.places() > 1;
                let fetch = is_ahead.then(|| fetching::define(code, kernel, &body)).flatten();
                let tallies = tallies::take(code, kernel, &body, &suffix);
                let guards = guards::specialise(&body, &fixed);
                let gangs = gangs::define(code, backend, kernel, &suffix, policy);
                Round::new(body, guards, fetch, tallies).with_gangs(gangs)
            };
            is_alone.then(|| rounds::drop_shared_atomics(code, &round.body));
            Ok(round)
        };
        let rounds = (0..frame.places()).map(specialised).collect::<Result<Vec<_>, Rejection>>()?;
        driver::define(code, kernel, &rounds, &frame, multiplier, is_checked);
    }
    Ok(refused)
}

/// Once the shared variables have their last form.
pub(crate) fn locate_shared_variables(program: &Program<'_>) {
    let code = &program.code;
    for kernel in program.kernels.iter().filter_map(|it| code.get_function(&it.name)) {
        let find = |suffix: &str| Body::find(code, kernel, suffix).ok();
        for suffix in (0..).map(rounds::suffix).take_while(|it| find(it).is_some()) {
            let all =
                rehearsal::suffixes(&suffix).into_iter().chain([suffix]).filter_map(|it| find(&it));
            all.for_each(|it| rounds::locate_shared_variables(code, &it));
        }
    }
}

/// An answer for each kernel.
fn make_rounds(program: &Program<'_>) -> Result<Vec<Result<Cutting, Refusal>>, Rejection> {
    let (code, is_checked) = (&program.code, program.settings.is_checked);
    let mut waiting = callers(code, &MEETINGS);
    waiting.extend(MEETINGS.iter().filter_map(|name| code.get_function(name)));
    let among_others = callers(code, &[GRID_BARRIER, CLUSTER_BARRIER, MAP_SHARED]);
    let mapping = callers(code, &[MAP_SHARED]);
    let cut = |kernel: &cuf_link::Kernel| {
        let kernel = code.function(&kernel.name)?;
        let body = Body::find(code, kernel, body::WHOLE)?;
        is_checked.then(|| checking::prepare(code, &body));
        fences::lighten(code, &body);
        let (fixed, is_alone) = (FixedVariables::of(program, &body), !mapping.contains(&kernel));
        let frame =
            check_calls(&body, &waiting).and_then(|()| cut_at_stops(code, &body, &fixed, is_alone));
        let is_admitted = |frame: &Frame| {
            !is_checked || checking::admits(frame) && !among_others.contains(&kernel)
        };
        let frame = frame.and_then(|it| is_admitted(&it).then_some(it).ok_or(Refusal::Checked));
        Ok(frame.inspect_err(|_| body.discard()).map(|frame| {
            rounds::define(code, kernel, &body, &frame);
            let multiplier =
                (frame.places() == 1 && !is_checked).then(|| fusion::multiplier(&body)).flatten();
            Cutting { frame, multiplier, fixed, is_alone }
        }))
    };
    program.kernels.iter().map(cut).collect()
}

fn check_calls<'c>(body: &Body<'c>, waiting: &HashSet<FunctionValue<'c>>) -> Result<(), Refusal> {
    let mut calls =
        body.nodes().filter(|&node| node.is(Opcode::Call) && !instructions::is_wait(node));
    let is_hidden = calls.any(|call| waiting.contains(&call.callee().unwrap_or(body.function)));
    if is_hidden { Err(Refusal::HiddenWait) } else { Ok(()) }
}

/// The body may be left half changed.
fn cut_at_stops<'c>(
    code: Code<'c>,
    body: &Body<'c>,
    fixed: &FixedVariables,
    is_alone: bool,
) -> Result<Frame, Refusal> {
    let mut frame = Frame::default();
    let uncut = |refusal| {
        let may_wait = body.nodes().any(|node| instructions::is_wait(node) || node.is_volatile());
        if may_wait { Err(refusal) } else { Ok(Frame::default()) }
    };
    let Some(flow) = Flow::of(body.function) else { return uncut(Refusal::TangledFlow) };
    let Some(locals) = frame::locals(code, body) else { return uncut(Refusal::LargeLocals) };
    refusals::check_loops(&flow)?;
    is_alone.then(|| rounds::drop_shared_volatiles(code, body));
    meetings::shuffle_directly(code, body, &flow, fixed, &mut frame);
    meetings::pass_through_frame(code, body, &mut frame);
    let interleaved = interleaving::prepare(code, body, &flow, fixed);
    let mut variation = Variation::of(body, &flow, fixed);
    let stops = stops::find(&flow, &variation, &interleaved);
    refusals::check_sides(&flow, &variation, &stops)?;
    frame.add_stops(&stops);
    if !stops.is_empty() {
        // The threads' copies of a uniform value are merged, so they must agree to the last bit.
        flow.nodes().filter(|&node| !variation.varies(node)).for_each(Node::fix_rounding);
        frame.take_in(code, body, &locals, &mut variation);
        let counts = recompute::share_counters(code, &flow, &mut variation, &stops);
        let (blocks, cuts) = suspend::cut_all(code, &flow, &stops);
        recompute::localise(&blocks, &recompute::cheap_values(body, &blocks, &variation, &counts));
        suspend::at_cuts(code, body, &blocks, &cuts, &variation, &mut frame);
    }
    if frame.bytes <= frame::MAX_BYTES { Ok(frame) } else { Err(Refusal::LargeLocals) }
}
