//! Vectorises a round that has loops of its own, which LLVM's vectoriser cannot do.
//!
//! A *gang* is 8 or 16 neighbouring threads of a row, one in each lane of a vector. It goes wherever any of
//! them goes, with a mask of those that do. A value on which the threads of that mask agree stays a scalar.

mod control;
mod cost;
mod flatten;
mod forms;
mod locals;
mod operations;
mod plan;
mod processors;
mod schedule;
mod values;
mod visits;

use cuf_abi::OptLevel;
use cuf_diagnostics::Rejection;
use cuf_link::Settings;
use cuf_llvm_ir::inkwell::values::FunctionValue;
use cuf_llvm_ir::{Backend, Code};

pub(super) use self::flatten::flatten;
use self::plan::Plan;
use super::body::Body;
use super::frame::Frame;
use super::rounds;

/// Which of the rounds that can have gangs get them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Policy {
    Never,
    IfQuicker,
    Always,
}

impl Policy {
    /// `CUFKIT_GANGS` is for testing gangs, and for measuring them against the guess of their cost.
    pub(super) fn of(settings: Settings) -> Result<Self, Rejection> {
        let asked = match std::env::var("CUFKIT_GANGS").ok().as_deref() {
            None => Self::IfQuicker,
            Some("never") => Self::Never,
            Some("always") => Self::Always,
            Some(other) => {
                let message = format!("CUFKIT_GANGS is '{other}', not 'always' or 'never'");
                return Err(Rejection::new(cuf_diagnostics::Code::Usage, message));
            }
        };
        Ok(if settings.level < OptLevel::O2 || settings.is_checked { Self::Never } else { asked })
    }

    /// Those whose rounds are worth a look. One from a loop's header is an iteration for all the threads already,
    /// and any loop that is left in it runs far less often than it seems to.
    pub(super) fn places(self, frame: &Frame) -> impl Iterator<Item = usize> {
        let is_iteration = |place: usize| place > 0 && frame.stops[place - 1].wait.is_none();
        (0..frame.places())
            .filter(move |&it| self == Self::Always || self == Self::IfQuicker && !is_iteration(it))
    }
}

/// A round for some threads at once. It gets the first of them, and for a mode how many are left in the row.
pub(super) struct Gang<'c> {
    pub body: Body<'c>,
    pub lanes: u32,
    /// The vectors that the processor must prove to have, unless the kernel was compiled for one that does.
    pub needed_bits: Option<u32>,
    /// A shorter row is quicker thread by thread.
    pub fewest: u32,
}

/// Those that gain, the widest first. There are none unless the round was [flattened](flatten()).
pub(super) fn define<'c>(
    code: Code<'c>,
    backend: &Backend,
    kernel: FunctionValue<'c>,
    suffix: &str,
    policy: Policy,
) -> Vec<Gang<'c>> {
    let Some(flat) = flatten::find(code, kernel, suffix) else { return Vec::new() };
    flat.discard();
    flatten::copy_by_words(code, &flat);
    // Only the checks would move these later.
    rounds::locate_shared_variables(code, &flat);
    let Some(plan) = Plan::of(code, &flat) else { return Vec::new() };
    let gang = |processor: processors::Processor| {
        let (lanes, fewest) = (
            processor.lanes(),
            if policy == Policy::Always { 1 } else { cost::fewest_threads(&plan, processor)? },
        );
        let body = Body::declare(code, kernel, &format!("{suffix}.gang{lanes}"));
        processor.adopt(body.function);
        control::write(code, &plan, &body, processor);
        Some(Gang { body, lanes, needed_bits: processor.needed_bits(), fewest })
    };
    processors::for_kernel(backend, kernel).into_iter().filter_map(gang).collect()
}
