//! Kernel launches. CUDA judges each one, so a refusal becomes its last error.

use std::cell::Cell;
use std::fmt;

use cuf_abi::runtime::types::{self, Address, Handle, SourceFile};
use cuf_abi::runtime::{GRID_OF_MINUS_ONE, STAR_GRID as STAR};

use crate::cuda::{self, Dim3, LaunchAttribute, LaunchConfig, Status, Stream};
use crate::failure::Source;
use crate::{chosen_streams, device_limits, exit, used_devices};

thread_local! {
    static WAS_ACCEPTED: Cell<bool> = const { Cell::new(true) };
}

macro_rules! launch_entry {
    ($name:ident = $function:path) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            kernel: Address,
            grid_x: i64,
            grid_y: i64,
            grid_z: i64,
            block_x: i64,
            block_y: i64,
            block_z: i64,
            stream: types::Stream,
            shared_bytes: i32,
            arguments: Handle,
            _extra: Handle,
        ) {
            let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
            let chevrons = Chevrons { grid, block, shared_bytes };
            // SAFETY: the compiler laid the arguments out for this kernel.
            chevrons.launch(kernel, |grid, block, shared_bytes| unsafe {
                $function(
                    kernel,
                    grid,
                    block,
                    arguments,
                    shared_bytes,
                    chosen_streams::for_launch(stream),
                )
            });
        }
    };
}

launch_entry!(_FortranACUFLaunchKernel = cuda::cudaLaunchKernel);
launch_entry!(_FortranACUFLaunchCooperativeKernel = cuda::cudaLaunchCooperativeKernel);

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranACUFLaunchClusterKernel(
    kernel: Address,
    cluster_x: i64,
    cluster_y: i64,
    cluster_z: i64,
    grid_x: i64,
    grid_y: i64,
    grid_z: i64,
    block_x: i64,
    block_y: i64,
    block_z: i64,
    stream: types::Stream,
    shared_bytes: i32,
    arguments: Handle,
    _extra: Handle,
) {
    let (given, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
    let cluster = dim3([cluster_x, cluster_y, cluster_z]);
    Chevrons { grid: given, block, shared_bytes }.launch(
        kernel,
        |mut grid, block, shared_bytes| {
            for axis in (0..3).filter(|&axis| given[axis] == STAR) {
                grid.0[axis] = grid.0[axis].next_multiple_of(cluster.0[axis].max(1));
            }
            let attributes = &LaunchAttribute::cluster(cluster);
            // SAFETY: the compiler laid the arguments out for this kernel.
            unsafe {
                let stream = chosen_streams::for_launch(stream);
                let config = LaunchConfig {
                    grid,
                    block,
                    shared_bytes,
                    stream,
                    attributes,
                    attribute_count: 1,
                };
                cuda::cudaLaunchKernelExC(&config, kernel, arguments)
            }
        },
    );
}

/// With no stream, waits for the default one and for those that `cudaforSetDefaultStream` named.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cufkitSynchronizeStream(
    stream: types::Stream,
    file: SourceFile,
    line: i32,
) {
    let chosen = if stream.is_null() { chosen_streams::wait() } else { Ok(()) };
    // SAFETY: the entry points' contract.
    let waited =
        chosen.and_then(|()| unsafe { cuda::cudaStreamSynchronize(Stream::at(stream)) }.result());
    // With no GPU there is nothing to wait for, and the program may be doing without.
    if !waited.is_err_and(Status::means_no_gpu) {
        Source { file, line }.require("wait for a stream", waited);
    }
}

/// Of this thread's last launch.
#[unsafe(no_mangle)]
pub extern "C" fn cufkitLaunchWasAccepted() -> bool {
    WAS_ACCEPTED.get()
}

struct Chevrons {
    grid: [i64; 3],
    block: [i64; 3],
    shared_bytes: i32,
}

impl Chevrons {
    fn launch(&self, kernel: Address, launch: impl FnOnce(Dim3, Dim3, usize) -> Status) {
        used_devices::note_launch(device_limits::prepare);
        crate::host_memory::prepare();
        crate::output::flush_before_launch();

        // A negative size becomes one that is past every limit.
        let status =
            launch(self.resolved_grid(kernel), dim3(self.block), self.shared_bytes as u32 as usize);
        if status.means_no_gpu() {
            Source::UNKNOWN.fail_in_cuda("launch a kernel", status);
        }
        exit::watch();
        WAS_ACCEPTED.set(status == Status::SUCCESS);
        if status != Status::SUCCESS {
            exit::record_refusal(status, self);
        }
    }

    /// The first `*` makes the grid just fill the device; any other is 1.
    fn resolved_grid(&self, kernel: Address) -> Dim3 {
        let mut grid = dim3(self.grid.map(|size| if size == STAR { 1 } else { size }));
        if let Some(axis) = self.grid.iter().position(|&size| size == STAR) {
            // If CUDA cannot say, it will refuse the launch too, and give the reason then.
            let resident = self.resident_blocks(kernel).unwrap_or(1);
            grid.0[axis] = (resident / volume(grid).max(1)).max(1);
        }
        grid
    }

    fn resident_blocks(&self, kernel: Address) -> Result<u32, Status> {
        let (device, mut processors, mut blocks) = (cuda::current_device()?, 0, 0);
        let threads = volume(dim3(self.block)).try_into().unwrap_or(i32::MAX);
        let shared_bytes = self.shared_bytes as u32 as usize;
        cuda::cudaDeviceGetAttribute(
            Some(&mut processors),
            cuda::ATTRIBUTE_MULTIPROCESSOR_COUNT,
            device,
        )
        .result()?;
        cuda::cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            Some(&mut blocks),
            kernel,
            threads,
            shared_bytes,
        )
        .result()?;
        Ok((processors * blocks) as u32)
    }
}

impl fmt::Display for Chevrons {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { grid, block: [bx, by, bz], shared_bytes } = self;
        let [gx, gy, gz] = grid.map(|size| if size == GRID_OF_MINUS_ONE { -1 } else { size });
        write!(f, "<<<dim3({gx},{gy},{gz}), dim3({bx},{by},{bz}), {shared_bytes}>>>")
    }
}

/// A size that does not fit becomes zero, which CUDA refuses, rather than wrapping to a legal one.
fn dim3(sizes: [i64; 3]) -> Dim3 {
    Dim3(sizes.map(|size| size.try_into().unwrap_or(0)))
}

fn volume(sizes: Dim3) -> u32 {
    sizes.0.into_iter().fold(1, u32::saturating_mul)
}
