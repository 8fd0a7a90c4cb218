//! The ways to launch a kernel.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::null;

use cuf_runtime::cuda::{Dim3, LaunchAttribute, LaunchConfig, Status, Stream};

use super::errors::{call, require};
use super::streams::lane_for_kernels;
use crate::launch::Launch;
use crate::queue::{IS_LATE, Lane};
use crate::trace::Activity;
use crate::{capture, checks, clusters, cooperative, image, limits, registry, work};

const MAX_CLUSTER_BLOCKS: u32 = 8;

macro_rules! launchers {
    ($($name:ident = $check:path, $run:path;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            kernel: *const c_void,
            grid: Dim3,
            block: Dim3,
            arguments: *mut *mut c_void,
            shared_bytes: usize,
            stream: Stream,
        ) -> Status {
            let config = LaunchConfig { grid, block, shared_bytes, stream, attributes: null(), attribute_count: 0 };
            // SAFETY: the caller answers for the arguments.
            call(|| unsafe { launch(&config, kernel, arguments, $check, $run) })
        }
    )*};
}

launchers! {
    cudaLaunchKernel = limits::check, Launch::run;
    cudaLaunchKernel_ptsz = limits::check, Launch::run;
    cudaLaunchCooperativeKernel = cooperative::check, cooperative::run;
}

/// # Safety
/// As for [`submit`], and the configuration has as many attributes as it says.
unsafe fn launch(
    config: &LaunchConfig,
    kernel: *const c_void,
    arguments: *mut *mut c_void,
    check: fn(&Launch) -> Result<(), Status>,
    run: unsafe fn(&Launch),
) -> Result<(), Status> {
    let &LaunchConfig { grid: Dim3(grid), block: Dim3(block), shared_bytes, .. } = config;
    // SAFETY: the caller's promise.
    let mut attributes =
        (0..config.attribute_count as usize).map(|index| unsafe { &*config.attributes.add(index) });
    let cluster = attributes.try_fold([1; 3], |_, attribute| cluster_size(attribute, grid))?;
    let (kernel, arguments) = (registry::kernel(kernel)?, arguments.cast_const().cast());
    let lane = lane_for_kernels(config.stream)?;
    let launch =
        Launch { kernel, device: lane.device, grid, block, cluster, shared_bytes, arguments };
    checks::check_launch(kernel);
    // SAFETY: the caller's promise.
    check(&launch).and_then(|()| unsafe { submit(lane, launch, run) })
}

/// # Safety
/// The arguments are those that the kernel takes, and `run` asks no more.
unsafe fn submit(lane: Lane, launch: Launch, run: unsafe fn(&Launch)) -> Result<(), Status> {
    let (activity, is_put_off) =
        (Activity::Kernel(launch.kernel), capture::is_capturing(lane)? || *IS_LATE);
    let additions = is_put_off.then(|| image::additions(launch.kernel)).flatten();
    let Some(sizes) = additions.map(|it| it.parameter_bytes) else {
        // An image of version 2 does not say how large the arguments are, so no graph can keep them.
        capture::forbid_waiting(lane)?;
        // SAFETY: the caller's promise.
        work::do_now(lane, activity, || unsafe { run(&launch) });
        return Ok(());
    };
    let copy = |(index, &bytes): (usize, &u64)| {
        let mut aligned = vec![0u128; (bytes as usize).div_ceil(size_of::<u128>())];
        // SAFETY: the caller's promise; the image says how large each argument is.
        unsafe {
            aligned
                .as_mut_ptr()
                .cast::<u8>()
                .copy_from((*launch.arguments.add(index)).cast(), bytes as usize)
        };
        aligned
    };
    let copies: Vec<Vec<u128>> = sizes.iter().enumerate().map(copy).collect();
    work::submit(lane, activity, move || {
        let addresses: Vec<*const c_void> =
            copies.iter().map(|copy| copy.as_ptr().cast()).collect();
        // SAFETY: the caller's promise holds for the copies.
        unsafe { run(&Launch { arguments: addresses.as_ptr(), ..launch }) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaLaunchKernelExC(
    config: &LaunchConfig,
    kernel: *const c_void,
    arguments: *mut *mut c_void,
) -> Status {
    // SAFETY: the caller answers for the configuration and the arguments.
    call(|| unsafe { launch(config, kernel, arguments, limits::check, clusters::run) })
}

fn cluster_size(attribute: &LaunchAttribute, grid: [u32; 3]) -> Result<[u32; 3], Status> {
    require(attribute.id == LaunchAttribute::CLUSTER_DIMENSION, Status::NOT_SUPPORTED)?;
    let cluster = [0, 1, 2].map(|axis| attribute.value[axis]);
    let blocks = cluster.into_iter().fold(1, u32::saturating_mul);
    let divides = grid.into_iter().zip(cluster).all(|(grid, cluster)| grid.is_multiple_of(cluster));
    require((1..=MAX_CLUSTER_BLOCKS).contains(&blocks) && divides, Status::INVALID_CLUSTER_SIZE)?;
    Ok(cluster)
}

thread_local! {
    /// A stack, since a launch's arguments may themselves launch kernels.
    static CONFIGURATIONS: RefCell<Vec<(Dim3, Dim3, usize, Stream)>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
pub extern "C" fn __cudaPushCallConfiguration(
    grid: Dim3,
    block: Dim3,
    shared_bytes: usize,
    stream: Stream,
) -> Status {
    let configuration = (grid, block, shared_bytes, stream);
    call(|| {
        CONFIGURATIONS
            .try_with(|stack| stack.borrow_mut().push(configuration))
            .or(Err(Status::UNLOADING))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __cudaPopCallConfiguration(
    grid: *mut Dim3,
    block: *mut Dim3,
    shared_bytes: *mut usize,
    stream: *mut Stream,
) -> Status {
    call(|| {
        let pushed = CONFIGURATIONS.try_with(|stack| stack.borrow_mut().pop());
        let pushed = pushed.ok().flatten().ok_or(Status::MISSING_CONFIGURATION)?;
        // SAFETY: the kernel's stub passes the addresses of four of its variables.
        unsafe { (*grid, *block, *shared_bytes, *stream) = pushed };
        Ok(())
    })
}
