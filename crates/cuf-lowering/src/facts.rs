//! The facts that this crate's passes provide.

use cuf_ir::dialect::cuf::{
    Alloc, Allocate, DataTransfer, Deallocate, DeviceAddress, Free, KernelLaunch, KernelLoop,
    SharedMemory, SyncDescriptor,
};
use cuf_ir::dialect::gpu::Launch;
use cuf_ir::facts::none_remain;
use cuf_ir::{Fact, Op, Rejection, Side, Unit, View};

use crate::analysis::residence::Residences;
use crate::analysis::{
    assignments, device_faults, device_operands, elements, expression_arguments, flang_faults,
    for_target, host_access, host_variables, imports, interfaces, kernel_ends, launches, managed,
    placement, private_copies, record_faults, reductions, subscripts, type_readings,
};

pub const LOWER_BOUNDS_RESTORED: Fact = Fact {
    name: "lower-bounds-restored",
    statement: "every descriptor that something is allocated from has its declared lower bounds",
    check: |unit| none_remain(flang_faults::lost_bounds(unit).iter().map(|it| it.op())),
};

pub const KERNEL_ENDS_MARKED: Fact = Fact {
    name: "kernel-ends-marked",
    statement: "every kernel that is still on the host says when a thread reaches its `end`",
    check: |unit| none_remain(kernel_ends::unmarked(unit).into_iter()),
};

pub const DEVICE_CALLS_CHECKED: Fact = Fact {
    name: "device-calls-checked",
    statement: "device code that is still on the host names no procedure that is for the host alone",
    check: crate::analysis::host_calls::check,
};

pub const SUBSCRIPTS_CHECKED: Fact = Fact {
    name: "subscripts-checked",
    statement: "host code tests each subscript of a variable against its bounds",
    check: |unit| none_remain(subscripts::unchecked(unit).into_iter().map(|it| it.op.op())),
};

pub const ELEMENTS_CHECKED: Fact = Fact {
    name: "elements-checked",
    statement: "device code tests each subscript of a variable against its bounds",
    check: |unit| none_remain(elements::unchecked(unit).into_iter().map(|(it, _)| it.op())),
};

pub const HOST_VARIABLES_SHARED: Fact = Fact {
    name: "host-variables-shared",
    statement: "under unified memory, device code reaches each host variable through a pointer",
    check: |unit| none_remain(host_variables::named_on_device(unit).iter().map(|it| it.0.op())),
};

pub const NO_NEEDLESS_START: Fact = Fact {
    name: "no-needless-start",
    statement: "a unit with no CUDA Fortran does not start its runtime",
    check: |unit| none_remain(flang_faults::needless_starts(unit).into_iter().map(View::op)),
};

pub const NO_UNUSED_IMPORTS: Fact = Fact {
    name: "no-unused-imports",
    statement: "while there is HLFIR, each declared variable of another unit's module is used",
    check: |unit| match unit.ops_of_dialect("hlfir").next() {
        Some(_) => none_remain(imports::unused(unit).into_iter()),
        None => Ok(()),
    },
};

pub const REDUCTIONS_ON_DEVICE: Fact = Fact {
    name: "reductions-on-device",
    statement: "host code has no `sum` or its kin that a kernel could compute",
    check: |unit| none_remain(reductions::find(unit).into_iter().map(|finding| finding.op.op())),
};

pub const ASSIGNMENTS_PLACED: Fact = Fact {
    name: "assignments-placed",
    statement: "each assignment of device data in host code is a transfer or a kernel loop, and none in device code has a needless temporary",
    check: |unit| none_remain(assignments::find(unit).into_iter().map(|finding| finding.op.op())),
};

pub const EXPRESSION_ARGUMENTS_PLACED: Fact = Fact {
    name: "expression-arguments-placed",
    statement: "no `device` or `managed` dummy is given an expression that is in host memory",
    check: |unit| {
        none_remain(expression_arguments::find(unit).into_iter().map(|(held, _)| held.op()))
    },
};

pub const INTERFACES_RECORDED: Fact = Fact {
    name: "interfaces-recorded",
    statement: "the linker can tell how each external procedure takes its arguments",
    check: |unit| none_remain(interfaces::unrecorded(unit).into_iter().map(|(it, _)| it.op())),
};

pub const MANAGED_DATA_AWAITED: Fact = Fact {
    name: "managed-data-awaited",
    statement: "host code waits for the default stream before it works on managed data as a whole",
    // Once HLFIR is gone, nothing says where a statement starts.
    check: |unit| {
        none_remain(managed::unawaited(unit).into_iter().filter(|op| op.is_of_dialect("hlfir")))
    },
};

pub const DEVICE_OPERANDS_FETCHED: Fact = Fact {
    name: "device-operands-fetched",
    statement: "no array expression of the host's reads a device array one element at a time",
    check: |unit| none_remain(device_operands::find(unit).into_iter().map(|it| it.reader)),
};

pub const PRIVATE_COPIES_PLACED: Fact = Fact {
    name: "private-copies-placed",
    statement: "OpenMP's copies of a variable are in the memory that its attribute names",
    check: |unit| none_remain(private_copies::find(unit)?.into_iter().map(|copy| copy.recipe.op())),
};

pub const NO_HLFIR: Fact = Fact {
    name: "no-hlfir",
    statement: "no HLFIR operation remains",
    check: |unit| none_remain(unit.ops_of_dialect("hlfir")),
};

pub const NO_KERNEL_LOOPS: Fact = Fact {
    name: "no-kernel-loops",
    statement: "no `cuf.kernel` remains",
    check: |unit| none_remain(unit.all::<KernelLoop>().map(View::op)),
};

pub const ARGUMENTS_ON_DEVICE: Fact = Fact {
    name: "arguments-on-device",
    statement: "no `cuf.kernel_launch` passes the address of a host temporary, descriptor or record",
    check: |unit| {
        let arguments = launches::host_arguments(unit, &Residences::new(unit));
        none_remain(arguments.into_iter().map(|argument| argument.launch.op()))
    },
};

pub const NO_THREAD_VARIABLES: Fact = Fact {
    name: "no-thread-variables",
    statement: "device code takes the address of none of `threadIdx`, `blockIdx`, `blockDim` and `gridDim`",
    check: |unit| none_remain(placement::thread_variables(unit).map(|(address, _)| address.op())),
};

pub const ON_DEVICE_FOLDED: Fact = Fact {
    name: "on-device-folded",
    statement: "nothing calls `on_device()`",
    check: |unit| none_remain(placement::on_device_calls(unit).map(View::op)),
};

pub const SHARED_MEMORY_PLACED: Fact = Fact {
    name: "shared-memory-placed",
    statement: "every shared variable has a backing global and an offset in it",
    check: |unit| {
        none_remain(unit.all::<SharedMemory>().filter(|it| it.offset().is_none()).map(View::op))
    },
};

pub const NO_ALLOCATION_OPS: Fact = Fact {
    name: "no-allocation-ops",
    statement: "no `cuf.alloc`, `cuf.free`, `cuf.allocate` or `cuf.deallocate` remains",
    check: |unit| {
        let allocates = |op: &Op<'_>| {
            op.is::<Alloc>() || op.is::<Free>() || op.is::<Allocate>() || op.is::<Deallocate>()
        };
        none_remain(unit.ops_of_dialect("cuf").filter(allocates))
    },
};

pub const HOST_CODE_LOWERED: Fact = Fact {
    name: "host-code-lowered",
    statement: "host code reaches device memory only through the runtime, and launches with `gpu.launch_func`",
    check: |unit| {
        let is_abstract = |op: &Op<'_>| {
            op.is::<DataTransfer>()
                || op.is::<KernelLaunch>()
                || op.is::<SyncDescriptor>()
                || op.is::<DeviceAddress>()
        };
        none_remain(unit.ops_of_dialect("cuf").filter(is_abstract))?;
        none_remain(host_access::find(unit).into_iter().map(|access| access.op))
    },
};

pub const LAUNCHES_MARKED: Fact = Fact {
    name: "launches-marked",
    statement: "every launch of an outlined kernel is marked as CUDA Fortran's",
    check: |unit| none_remain(launches::unmarked(unit).map(View::op)),
};

pub const LAUNCHES_ARE_CALLS: Fact = Fact {
    name: "launches-are-calls",
    statement: "no `gpu.launch_func` of the device module, and no `cuf.shared_memory`, remains",
    check: |unit| {
        none_remain(
            unit.all::<Launch>().filter(|&launch| launches::is_ours(launch)).map(View::op),
        )?;
        none_remain(unit.all::<SharedMemory>().map(View::op))
    },
};

/// The goal of the whole lowering.
pub const DEVICE_VERIFIED: Fact = Fact {
    name: "device-verified",
    statement: "nothing is left that is known to fail on a GPU",
    check: device_faults::check,
};

pub const TARGET_CHOSEN: Fact = Fact {
    name: "target-chosen",
    statement: "the module names its kind of device",
    check: |unit| holds(unit, unit.target().is_some()),
};

pub const RECORDS_SUPPORTED: Fact = Fact {
    name: "records-supported",
    statement: "the chosen device can do all that device code does to records",
    check: record_faults::check,
};

pub const OWN_TYPES_USED: Fact = Fact {
    name: "own-types-used",
    statement: "device code follows no descriptor to the host's description of a type",
    check: |unit| {
        none_remain(type_readings::described_readings(unit).iter().map(|(it, _)| it.at.user))
    },
};

pub const FREED_BY_ALLOCATOR: Fact = Fact {
    name: "freed-by-allocator",
    statement: "on the CPU device, device code frees an allocatable through its own allocator",
    check: |unit| none_remain(for_target::plain_frees(unit).iter().map(|(free, _)| free.op())),
};

pub const ASSIGNMENTS_LIGHT: Fact = Fact {
    name: "assignments-light",
    statement: "on a GPU, no assignment of an intrinsic type calls the runtime's general one",
    check: |unit| none_remain(for_target::heavy_assignments(unit).into_iter().map(View::op)),
};

pub const MANAGED_AS_VENDOR_WANTS: Fact = Fact {
    name: "managed-as-vendor-wants",
    statement: "for AMD, the device's symbol of a managed variable is a pointer to it",
    check: |unit| none_remain(for_target::direct_managed_variables(unit).into_iter().map(View::op)),
};

pub const INTRINSICS_MENDED: Fact = Fact {
    name: "intrinsics-mended",
    statement: "`atomicCAS`, the votes and the matches mean what CUDA's do",
    check: |unit| none_remain(flang_faults::intrinsics(unit).into_iter().map(|it| it.op())),
};

pub const BUILTINS_CALLED: Fact = Fact {
    name: "builtins-called",
    statement: "device code has no `nvvm` operation, and asks a builtin for dynamic shared memory",
    check: |unit| {
        none_remain(
            for_target::intrinsics(unit, Side::Device)
                .chain(for_target::dynamic_areas(unit).map(View::op)),
        )
    },
};

pub const DEVICE_READY: Fact = Fact {
    name: "device-ready",
    statement: "the module is the device's code alone, as Flang's code generation takes it",
    check: |unit| holds(unit, unit.is_only(Side::Device)),
};

pub const HOST_READY: Fact = Fact {
    name: "host-ready",
    statement: "the module is the host's code alone, as Flang's code generation takes it",
    check: |unit| holds(unit, unit.is_only(Side::Host)),
};

fn holds(unit: Unit<'_>, is_so: bool) -> Result<(), Rejection> {
    if is_so { Ok(()) } else { Err(unit.root().reject("the module's attributes do not say so")) }
}

/// Whether the whole lowering has nothing left to rewrite, though the result may not pass its check.
pub fn is_lowered(unit: Unit<'_>) -> bool {
    let rewritten = [
        NO_HLFIR,
        NO_KERNEL_LOOPS,
        NO_THREAD_VARIABLES,
        ON_DEVICE_FOLDED,
        SHARED_MEMORY_PLACED,
        NO_ALLOCATION_OPS,
        HOST_CODE_LOWERED,
    ];
    unit.constructor().is_some() && rewritten.iter().all(|fact| (fact.check)(unit).is_ok())
}
