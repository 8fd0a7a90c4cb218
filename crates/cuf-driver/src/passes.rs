//! The options that a compilation gives the passes, and the goals that it has the scheduler reach.

use cuf_abi::{Device, OptLevel};
use cuf_constructor::{Abi, LowerRegistration};
use cuf_diagnostics::{Code, Diagnostic, Rejection, Severity};
use cuf_ir::{Fact, Module};
use cuf_lowering::facts::{self, DEVICE_READY, DEVICE_VERIFIED, HOST_READY, KERNEL_ENDS_MARKED};
use cuf_lowering::{LowerHlfir, Mapping, OutlineKernelLoops, SetTarget};
use cuf_pipeline::{Observer, Registry, Schedule, Verification};

#[derive(Clone, Copy)]
pub(crate) struct Choices {
    pub device: Device,
    pub level: OptLevel,
    pub device_level: OptLevel,
    pub is_checked: bool,
    pub is_debugged: bool,
    pub is_self_contained: bool,
    pub reports_loops: bool,
    pub checks_subscripts: bool,
    pub is_verbose: bool,
    /// IR comes from a frontend that has applied the language's rules itself.
    pub is_from_source: bool,
}

pub(crate) struct Passes {
    choices: Choices,
    registry: Registry,
    /// Picks among the orders that the contracts allow, to show that any will do.
    shuffler: Option<fastrand::Rng>,
}

impl Passes {
    pub(crate) fn new(choices: Choices) -> Result<Self, Rejection> {
        let seed = std::env::var("CUFKIT_ORDER").ok().map(|seed| seed.parse());
        let seed = seed
            .transpose()
            .map_err(|error| Rejection::new(Code::Usage, format!("CUFKIT_ORDER: {error}")))?;
        Ok(Self {
            choices,
            registry: registry(choices),
            shuffler: seed.map(fastrand::Rng::with_seed),
        })
    }

    pub(crate) fn mend_plain_fortran(&mut self, module: &mut Module<'_>) -> Result<(), Rejection> {
        let mut goals = vec![
            facts::INTERFACES_RECORDED,
            facts::LOWER_BOUNDS_RESTORED,
            facts::NO_NEEDLESS_START,
        ];
        goals.extend(self.choices.checks_subscripts.then_some(facts::SUBSCRIPTS_CHECKED));
        goals.extend(self.tidying());
        self.registry.schedule(&[], &goals)?.into_pipeline().run_with(
            module,
            Verification::Never,
            &mut (),
        )
    }

    /// IR that is lowered already is taken as it stands, even if it registers too little, so that it
    /// can be edited and tried.
    pub(crate) fn lower(&mut self, module: &mut Module<'_>) -> Result<(), Rejection> {
        if facts::is_lowered(module.unit()) {
            return Ok(());
        }
        let goals = Vec::from_iter(
            [DEVICE_VERIFIED, facts::INTERFACES_RECORDED]
                .into_iter()
                .chain(self.choices.is_from_source.then_some(facts::DEVICE_CALLS_CHECKED))
                .chain(self.tidying())
                .chain(self.choices.checks_subscripts.then_some(facts::SUBSCRIPTS_CHECKED))
                .chain(module.unit().has_unified_memory().then_some(facts::HOST_VARIABLES_SHARED))
                .chain(
                    [KERNEL_ENDS_MARKED, facts::ELEMENTS_CHECKED]
                        .into_iter()
                        .filter(|_| self.choices.is_checked),
                ),
        );
        self.run(self.registry.schedule(&[], &goals)?, module, Verification::AtEnd)
    }

    /// A debugger may be asked for any variable that is in scope.
    fn tidying(&self) -> Option<Fact> {
        (self.choices.is_from_source && !self.choices.is_debugged)
            .then_some(facts::NO_UNUSED_IMPORTS)
    }

    pub(crate) fn prepare_device(&mut self, lowered: &mut Module<'_>) -> Result<(), Rejection> {
        self.prepare(lowered, DEVICE_READY)
    }

    pub(crate) fn prepare_host(&mut self, lowered: &mut Module<'_>) -> Result<(), Rejection> {
        self.prepare(lowered, HOST_READY)
    }

    /// Flang verifies what it is given.
    fn prepare(&mut self, lowered: &mut Module<'_>, goal: Fact) -> Result<(), Rejection> {
        self.run(
            self.registry.continuing(&self.registry.lowering()?, goal)?,
            lowered,
            Verification::Never,
        )
    }

    fn run(
        &mut self,
        schedule: Schedule,
        module: &mut Module<'_>,
        usual: Verification,
    ) -> Result<(), Rejection> {
        let (pipeline, verification) = match &mut self.shuffler {
            Some(shuffler) => (
                schedule.into_pipeline_choosing(|ready| shuffler.usize(..ready)),
                Verification::EachPass,
            ),
            None if self.choices.is_verbose => {
                eprint!("{schedule}");
                (schedule.into_pipeline(), usual)
            }
            None => (schedule.into_pipeline(), usual),
        };
        pipeline.run_with(module, verification, &mut Reporter)
    }
}

fn registry(
    Choices { device, level, device_level, is_checked, is_self_contained, reports_loops, .. }: Choices,
) -> Registry {
    // The checks run what a GPU would. From level 1, array intrinsics are expanded in place, where
    // a GPU has no runtime for them and the checks would not see its accesses. Device code
    // that is to be optimised needs that too, even if the host's is not.
    let (least, mapping) = match device.is_gpu() || is_checked {
        true => (OptLevel::O1, Mapping::Strided),
        false => (device_level.min(OptLevel::O1), Mapping::Chunked),
    };
    let abi = if is_self_contained { Abi::Direct(device.vendor()) } else { Abi::OffloadEntries };
    let mut registry = Registry::standard();
    registry
        .add(LowerHlfir { level: level.max(least) })
        .add(OutlineKernelLoops { mapping, checks_reads: is_checked, reports: reports_loops })
        .add(LowerRegistration {
            abi,
            offload_kind: device.vendor(),
            ..LowerRegistration::default()
        })
        .add(SetTarget { device: Some(device) });
    registry
}

struct Reporter;

impl Observer for Reporter {
    fn report(&mut self, diagnostic: Diagnostic) {
        // `-Minfo` is a listing, with no source lines.
        if diagnostic.severity == Severity::Remark {
            eprintln!("{diagnostic}");
            diagnostic.notes.iter().for_each(|note| eprintln!("  {}", note.message));
        } else {
            cuf_diagnostics::Renderer::new("cufc").for_fortran().show(&diagnostic);
        }
    }
}
