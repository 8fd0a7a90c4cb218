//! From `cuf.kernel_launch` to `gpu.launch_func`.

use cuf_ir::dialect::Procedure;
use cuf_ir::dialect::cuf::{KernelLaunch, ProcAttr};
use cuf_ir::dialect::fir::Global;
use cuf_ir::dialect::gpu::LaunchShape;
use cuf_ir::{Editor, Rejection, Side, Type};

use super::Planner;
use super::globals::device_address;
use crate::analysis::launches::launched_kernel;

pub(super) struct Launch<'u> {
    op: KernelLaunch<'u>,
    kernel: Procedure<'u>,
    attr: ProcAttr,
    cluster: Option<[i64; 3]>,
    /// For each argument: the parameter's type, and the module variable whose descriptor it is.
    arguments: Vec<(Type<'u>, Option<Global<'u>>)>,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("the kernel '{kernel}' takes {expected} arguments, but the launch gives {given}")]
    Count { kernel: String, expected: usize, given: usize },
    #[error(
        "argument {position} of the kernel '{kernel}' has the type {expected}, but the launch gives {given}"
    )]
    Type { kernel: String, position: usize, expected: String, given: String },
}

impl<'u> Planner<'u> {
    pub(super) fn launch(&self, op: KernelLaunch<'u>) -> Result<Launch<'u>, Rejection> {
        self.unit.check_device_module_name()?;
        let kernel = launched_kernel(self.unit, op)?;
        let given = op.arguments();
        let parameters = match kernel.signature() {
            Some((parameters, _)) => parameters,
            None => given.iter().map(|argument| argument.ty()).collect(),
        };
        let name = || kernel.name().to_owned();
        if parameters.len() != given.len() {
            return Err(op.reject(Error::Count {
                kernel: name(),
                expected: parameters.len(),
                given: given.len(),
            }));
        }
        let mut arguments = Vec::new();
        for (position, (parameter, argument)) in (1..).zip(parameters.into_iter().zip(given)) {
            if !is_passable(argument.ty(), parameter) {
                let (expected, given) = (parameter.to_string(), argument.ty().to_string());
                return Err(op.reject(Error::Type { kernel: name(), position, expected, given }));
            }
            let descriptor =
                Some(argument).filter(|argument| argument.ty().is_descriptor_address());
            arguments.push((
                parameter,
                descriptor.and_then(|it| self.residences.of(it).doubled_descriptor()),
            ));
        }
        // Only the host's symbol keeps what the source said about the kernel.
        let source = self.unit.get::<Procedure>(Side::Host, kernel.name()).unwrap_or(kernel);
        let attr = source.proc_attr().filter(|attr| attr.is_kernel()).unwrap_or(ProcAttr::Global);
        Ok(Launch { op, kernel, attr, cluster: source.cluster_dims(), arguments })
    }
}

fn is_passable(argument: Type<'_>, parameter: Type<'_>) -> bool {
    argument == parameter
        || (argument.pointee().is_some() && parameter.pointee().is_some())
        || (argument.is_descriptor() && parameter.is_descriptor())
}

impl<'u> Launch<'u> {
    pub(super) fn apply(self, edit: &mut Editor<'u>) {
        let Self { op, kernel, attr, cluster, arguments } = self;
        edit.get_or_define(Side::Device, kernel.name(), kernel.location(), |b| {
            *b.declare_on_device(kernel)
        });

        let (chevrons, index) = (op.chevrons(), edit.cx().index());
        let mut b = edit.before(*op);
        let mut values = Vec::new();
        for (given, (parameter, doubled)) in op.arguments().into_iter().zip(arguments) {
            let value = doubled.map_or(given, |global| device_address(&mut b, global));
            values.push(b.convert(value, parameter));
        }
        let stream = chevrons.stream.map(|stream| b.stream_address(stream));
        let shape = LaunchShape {
            grid: chevrons.grid.map(|size| b.index_cast(size, index)),
            block: chevrons.block.map(|size| b.index_cast(size, index)),
            cluster: cluster.map(|sizes| sizes.map(|size| b.index(size))),
            shared_bytes: Some(chevrons.shared_bytes.unwrap_or_else(|| b.i32(0))),
            dependency: stream.map(|stream| b.stream_cast(stream)),
        };
        b.gpu_launch(kernel.name(), attr, shape, &values);
        edit.erase(*op);
    }
}
