//! Compiles each library to bitcode, with the host's calling convention, as device code itself is.

use std::mem::offset_of;

use cuf_abi::Device;
use cuf_abi::cpu::{
    AccessSite, Block, MAX_BLOCK_THREADS, MAX_SWEEPS, RECORD_THREAD_SHIFT, RECORD_TIME_AND_THREAD,
    Rehearsal, Shortcut, Sweep, TILING_BYTES, Thread,
};
use cuf_shim_build::{llvm_tool, out_folder, run};

const FLAGS: [&str; 14] = [
    "-std=c11",
    "-O1",
    "-ffreestanding",
    "-fno-math-errno",
    "-fcomplex-arithmetic=basic",
    "-fno-stack-protector",
    "-fno-strict-aliasing",
    // A lane may give a shuffle a variable that only the source lane has set.
    "-Xclang=-no-enable-noundef-analysis",
    "-fPIC",
    "-Wall",
    "-Wextra",
    "-Werror",
    "-emit-llvm",
    "-c",
];

/// For the variables of `cpu.c` that show a thread's position.
const FOR_DEBUGGERS: [&str; 2] = ["-g", "-fdebug-compilation-dir=."];

/// `cpu.c` holds its own records to these.
const OFFSETS: [(&str, usize); 16] = [
    ("BLOCK_SIZE_AT", offset_of!(Block, size)),
    ("BLOCK_GRID_AT", offset_of!(Block, grid)),
    ("BLOCK_SHARED_AT", offset_of!(Block, dynamic_shared)),
    ("BLOCK_CLUSTER_AT", offset_of!(Block, cluster)),
    ("THREAD_INDEX_AT", offset_of!(Thread, index)),
    ("SITE_SHORTCUT_AT", offset_of!(AccessSite, shortcut)),
    ("SHORTCUT_NOW_AT", offset_of!(Shortcut, times.now)),
    ("SHORTCUT_LAST_AT", offset_of!(Shortcut, last)),
    ("RECORD_THREAD_SHIFT", RECORD_THREAD_SHIFT as usize),
    ("RECORD_TIME_AND_THREAD", RECORD_TIME_AND_THREAD as usize),
    ("SWEEP_STRIDES_AT", offset_of!(Sweep, strides)),
    ("SWEEP_REPEATS_AT", offset_of!(Sweep, repeats)),
    ("REHEARSAL_SWEEPS_AT", offset_of!(Rehearsal, sweeps)),
    ("MAX_SWEEPS", MAX_SWEEPS),
    ("MAX_BLOCK_THREADS", MAX_BLOCK_THREADS as usize),
    ("TILING_BYTES", TILING_BYTES),
];

fn main() {
    println!("cargo:rerun-if-changed=c");
    cuf_shim_build::main(|| {
        Device::ALL.map(Device::name).into_iter().try_for_each(|name| {
            run(llvm_tool("clang")
                .args(FLAGS)
                .args(FOR_DEBUGGERS.into_iter().filter(|_| name == Device::Cpu.name()))
                .args(OFFSETS.map(|(name, offset)| format!("-D{name}={offset:#x}")))
                .args([&format!("c/{name}.c"), "-o"])
                .arg(out_folder().join(format!("{name}.bc"))))
        })
    });
}
