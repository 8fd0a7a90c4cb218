//! Copies to the device the kernel arguments that the frontend leaves in host memory.

use cuf_abi::TransferMode;
use cuf_ir::dialect::cuf::KernelLaunch;
use cuf_ir::dialect::fir::EmboxChar;
use cuf_ir::layout::Layout;
use cuf_ir::{Builder, Contract, Editor, Pass, Rejection, Unit, Use, Value};

use crate::analysis::launches::host_arguments;
use crate::analysis::residence::Residences;
use crate::facts::{ARGUMENTS_ON_DEVICE, NO_ALLOCATION_OPS, NO_KERNEL_LOOPS};

#[derive(Clone, Copy, Debug, Default)]
pub struct StageKernelArguments;

pub struct Staging<'u> {
    argument: Use<'u>,
    /// The address of the data, with a type that gives its size.
    address: Value<'u>,
    size: u64,
    is_optional: bool,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "an argument of the kernel '{kernel}' is {name}, which is in host memory and has no fixed size; assign it to a device variable and pass that"
)]
struct HostArgument {
    kernel: String,
    name: String,
}

impl Pass for StageKernelArguments {
    const CONTRACT: Contract = Contract::named("cuf-stage-kernel-arguments")
        .requires(&[NO_KERNEL_LOOPS])
        .provides(&[ARGUMENTS_ON_DEVICE])
        .invalidates(&[NO_ALLOCATION_OPS]);
    const SUMMARY: &'static str =
        "Copy host temporaries that a launch passes by address to the device";

    type Plan<'u> = Vec<Staging<'u>>;

    fn plan<'u>(&self, unit: Unit<'u>) -> Result<Self::Plan<'u>, Rejection> {
        let (layout, residences) = (Layout::of_unit(unit), Residences::new(unit));
        let staging = |argument: Use<'u>| {
            let value = argument.value();
            let address =
                value.defined_by::<EmboxChar>().map_or(value, EmboxChar::address).unconverted();
            let residence = residences.of(value);
            let Some(footprint) = address.ty().pointee().and_then(|ty| layout.of(ty).ok()) else {
                let kernel =
                    argument.user.cast().map(KernelLaunch::kernel).unwrap_or_default().into();
                return Err(argument.user.reject(HostArgument { kernel, name: residence.name() }));
            };
            Ok(Staging {
                argument,
                address,
                size: footprint.size,
                is_optional: residence.is_optional,
            })
        };
        host_arguments(unit).into_iter().map(staging).collect()
    }

    fn apply<'u>(&self, plan: Self::Plan<'u>, edit: &mut Editor<'u>) {
        plan.into_iter().for_each(|staging| stage(edit, staging));
    }
}

fn stage<'u>(edit: &mut Editor<'u>, Staging { argument, address, size, is_optional }: Staging<'u>) {
    let (launch, value) = (argument.user, argument.value());
    let bytes = edit.cx().integer(8).array(&[Some(size)]);
    let mut b = edit.before(launch);
    let (host, device) = (b.convert(address, bytes.reference()), b.device_alloc(bytes, &[]));
    let is_present = is_optional.then(|| b.is_present(address));
    b.only_if(is_present, |b| b.data_transfer(host, device, None, TransferMode::HostToDevice));
    let mut copy = retype(&mut b, device, value);
    if let Some(is_present) = is_present {
        let absent = b.absent(value.ty());
        copy = b.select(is_present, copy, absent);
    }
    edit.set_operand(argument, copy);

    let mut b = edit.after(launch);
    // A kernel can change nothing else that is passed this way.
    if address.ty().is_pointer_variable() {
        b.only_if(is_present, |b| b.data_transfer(device, host, None, TransferMode::DeviceToHost));
    }
    // Freeing device memory waits for the kernel.
    b.device_free(device);
}

/// `device`, in the form that `original` has.
fn retype<'u>(b: &mut Builder<'_, 'u>, device: Value<'u>, original: Value<'u>) -> Value<'u> {
    match original.defined_by::<EmboxChar>() {
        Some(text) => {
            let address = b.convert(device, text.address().ty());
            b.copy_mapped(*text, &mut [(text.address(), address)].into_iter().collect()).result()
        }
        None => b.convert(device, original.ty()),
    }
}
