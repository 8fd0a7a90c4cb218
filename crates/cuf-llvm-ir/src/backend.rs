//! Optimising and emitting.

use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Once, PoisonError, RwLock, RwLockReadGuard};
use std::thread;

use cuf_abi::OptLevel;
use cuf_diagnostics::Rejection;
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{
    CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple,
};
use inkwell::values::{AsValueRef, FunctionValue};

use crate::module::contents;
use crate::{Module, internal, shim};

/// LLVM's options are the whole process's.
static OPTIONS: RwLock<()> = RwLock::new(());

/// Keeps other threads from changing LLVM's options, for a caller that runs LLVM's passes itself.
pub fn hold_options() -> RwLockReadGuard<'static, ()> {
    OPTIONS.read().unwrap_or_else(PoisonError::into_inner)
}

pub fn initialize() {
    static INITIALIZED: Once = Once::new();
    INITIALIZED.call_once(|| {
        // SAFETY: it writes to a global registry, and `Once` keeps other threads out meanwhile.
        unsafe { shim::cufInitializeHostTarget() };
        Target::initialize_nvptx(&InitializationConfig::default());
        Target::initialize_amd_gpu(&InitializationConfig::default());
    });
}

pub struct Compiled {
    pub object: Vec<u8>,
    /// The optimised IR, if it was asked for.
    pub text: Vec<u8>,
}

/// Optimises and emits for one processor.
pub struct Backend {
    machine: TargetMachine,
    level: OptLevel,
}

impl Backend {
    pub fn new(
        triple: &TargetTriple,
        processor: &str,
        features: &str,
        level: OptLevel,
    ) -> Result<Self, Rejection> {
        initialize();
        let effort = match level {
            OptLevel::O0 => OptimizationLevel::None,
            OptLevel::O1 => OptimizationLevel::Less,
            OptLevel::O2 => OptimizationLevel::Default,
            OptLevel::O3 => OptimizationLevel::Aggressive,
        };
        let target = Target::from_triple(triple).map_err(internal)?;
        let machine = target.create_target_machine(
            triple,
            processor,
            features,
            effort,
            RelocMode::PIC,
            CodeModel::Default,
        );
        Ok(Self {
            machine: machine.ok_or_else(|| internal(format!("no code generator for {triple}")))?,
            level,
        })
    }

    /// Functions that name a processor of their own keep it.
    pub fn host(level: OptLevel) -> Result<Self, Rejection> {
        let backend = Self::new(&TargetMachine::get_default_triple(), "", "", level)?;
        // SAFETY: the machine is live, and has emitted nothing yet.
        unsafe { shim::cufUseInitArray(backend.machine.as_mut_ptr().cast()) };
        Ok(backend)
    }

    pub fn adopt(&self, module: &mut Module<'_>) {
        let module = module.whole();
        module.set_triple(&self.machine.get_triple());
        module.set_data_layout(&self.machine.get_target_data().get_data_layout());
    }

    pub fn run(&self, module: &mut Module<'_>, passes: &str) -> Result<(), Rejection> {
        let _held = hold_options();
        self.run_unguarded(module, passes)
    }

    /// The same for passes over one function.
    pub fn run_on(
        &self,
        module: &mut Module<'_>,
        function: &str,
        passes: &str,
    ) -> Result<(), Rejection> {
        let (_held, options) = (hold_options(), PassBuilderOptions::create());
        module.whole();
        module.function(function)?.run_passes(passes, &self.machine, options).map_err(internal)
    }

    /// Whether the processor that a function is compiled for has all of these, such as `+avx2,+fma`.
    pub fn has_features(&self, function: FunctionValue<'_>, list: &str) -> bool {
        let (machine, function) = (self.machine.as_mut_ptr(), function.as_value_ref());
        // SAFETY: both are live, and the list is only read.
        CString::new(list).is_ok_and(|list| unsafe {
            shim::cufHasFeatures(machine.cast(), function.cast(), list.as_ptr())
        })
    }

    fn run_unguarded(&self, module: &mut Module<'_>, passes: &str) -> Result<(), Rejection> {
        let options = PassBuilderOptions::create();
        options.set_loop_vectorization(self.level >= OptLevel::O2);
        options.set_loop_slp_vectorization(self.level >= OptLevel::O2);
        module.whole().run_passes(passes, &self.machine, options).map_err(internal)
    }

    pub fn verify(module: &mut Module<'_>) -> Result<(), String> {
        module.whole().verify().map_err(|error| error.to_string())
    }

    pub fn optimise(&self, module: &mut Module<'_>) -> Result<(), Rejection> {
        let _held = hold_options();
        self.optimise_unguarded(module)
    }

    fn optimise_unguarded(&self, module: &mut Module<'_>) -> Result<(), Rejection> {
        Self::verify(module).map_err(internal)?;
        self.run_unguarded(module, &format!("default<O{}>", self.level as u8))
    }

    /// Optimises and emits each piece of bitcode for the host, on all cores. It is for code with loops that are
    /// marked parallel. In those, LLVM 22 merges strided accesses into wide ones without regard to their order
    /// within one iteration, so merging is turned off.
    pub fn compile_parallel_loops(
        &self,
        pieces: &[&[u8]],
        wants_text: bool,
    ) -> Result<Vec<Compiled>, Rejection> {
        const OPTION: &CStr = c"enable-interleaved-mem-accesses";
        let _alone = OPTIONS.write().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: LLVM copies the strings, and the lock keeps every reader out.
        let set = |value| unsafe { shim::cufSetLlvmOption(OPTION.as_ptr(), value) };
        if !set(c"false".as_ptr()) {
            return Err(internal(format!("LLVM has no option {OPTION:?}")));
        }
        let level = self.level;
        let outcome = on_all_cores(pieces, |piece| {
            let (context, backend) = (Context::create(), Self::host(level)?);
            let mut module = Module::new(&context, "").read(piece).map_err(internal)?;
            backend.optimise_unguarded(&mut module)?;
            if level > OptLevel::O1 {
                // Loops that vectorising and unrolling have emptied.
                backend.run_unguarded(&mut module, "function(loop(loop-deletion),simplifycfg)")?;
            }
            let text = if wants_text { module.to_text() } else { Vec::new() };
            Ok(Compiled { text, object: backend.emit_unguarded(&mut module, FileType::Object)? })
        });
        set(std::ptr::null());
        outcome
    }

    pub fn emit(&self, module: &mut Module<'_>, kind: FileType) -> Result<Vec<u8>, Rejection> {
        let _held = hold_options();
        self.emit_unguarded(module, kind)
    }

    fn emit_unguarded(
        &self,
        module: &mut Module<'_>,
        kind: FileType,
    ) -> Result<Vec<u8>, Rejection> {
        Ok(contents(&self.machine.write_to_memory_buffer(module.whole(), kind).map_err(internal)?))
    }
}

/// The results are in the order of the jobs. This thread takes part, so no other is needed.
fn on_all_cores<R: Send>(
    jobs: &[&[u8]],
    work: impl Fn(&[u8]) -> Result<R, Rejection> + Sync,
) -> Result<Vec<R>, Rejection> {
    // LLVM recurses as deep as the code is long.
    const STACK_BYTES: usize = 256 << 20;
    let next = AtomicUsize::new(0);
    let take = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        Vec::from_iter(numbers.map_while(|number| Some((number, work(jobs.get(number)?)))))
    };
    let mut results = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from).min(jobs.len());
        let start =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take).ok();
        let (others, mut results) = (Vec::from_iter((1..cores).filter_map(start)), take());
        results.extend(
            others
                .into_iter()
                .flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        );
        results
    });
    results.sort_by_key(|it| it.0);
    results.into_iter().map(|it| it.1).collect()
}
