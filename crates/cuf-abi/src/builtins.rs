//! The functions of the device library that compiled code calls by name.
//!
//! Objects hold such calls, so no row may go or change. A test holds each target's library to the table.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::Device;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Builtin {
    pub symbol: &'static str,
    pub parameters: &'static [Type],
    pub result: Option<Type>,
    pub class: Class,
    pub devices: &'static [Device],
    /// The generic by which Fortran knows it, and the names of its dummies, if Flang's modules lack it.
    pub generic: Option<(&'static str, &'static [&'static str])>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    I32,
    I64,
    F16,
    F32,
    F64,
    /// Fortran's, of kind 4.
    Logical,
    /// Of so many bytes, as C returns one.
    Complex(u8),
    Address,
    /// The address of an `I64` that is set.
    OutI64,
    /// The address of shared data of any type and rank.
    Shared,
    /// The type of `cooperative_groups` that has this name: its address, or as a result its value.
    Group(&'static str),
    /// The address of the state of the generator of random numbers that has this name.
    State(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Reads what the launch has given the thread.
    Register,
    /// Waits for the block, and does nothing else.
    Barrier,
    /// Waits for the block and counts its votes, or waits for the grid.
    Meeting,
    /// Waits for lanes of the warp.
    WarpBarrier,
    /// Passes values among the lanes of a warp.
    Warp,
    /// Reads the block's place in its cluster, waits for the cluster, or finds its shared memory.
    Cluster,
    Fence,
    Clock,
    /// Reads or writes the program's memory on its behalf.
    Access,
    /// Only what a target adds after the device link calls it.
    Late,
    /// Tells the CPU device's checks what the thread does.
    Check,
    /// Does part of a Fortran statement's work.
    Support,
}

const EVERY: &[Device] = &Device::ALL;
const CPU: &[Device] = &[Device::Cpu];
const GPUS: &[Device] = &[Device::Nvidia, Device::Amd];
const AMD: &[Device] = &[Device::Amd];
const NOT_AMD: &[Device] = &[Device::Cpu, Device::Nvidia];

macro_rules! builtin {
    ($symbol:expr, $class:ident, $devices:ident, ($($parameter:expr),*) $(-> $result:expr)?
        $(; $generic:literal($($dummy:ident),*))?) => {
        Builtin {
            symbol: $symbol,
            parameters: &[$($parameter),*],
            result: builtin!(@optional $($result)?),
            class: Class::$class,
            devices: $devices,
            generic: builtin!(@optional $(($generic, &[$(stringify!($dummy)),*]))?),
        }
    };
    (@optional) => { None };
    (@optional $value:expr) => { Some($value) };
}

macro_rules! builtins {
    ($($class:ident on $devices:ident {
        $($constant:ident = $name:ident $parameters:tt $(-> $result:expr)? $(=> $generic:literal $dummies:tt)?;)*
    })*) => {
        $($(pub const $constant: Builtin = builtin!(
            concat!("__cufkit_", stringify!($name)), $class, $devices, $parameters $(-> $result)?
            $(; $generic $dummies)?
        );)*)*

        const NAMED: &[Builtin] = &[$($($constant),*),*];
    };
}

use Type::{
    Address, Bool, Complex, F16, F32, F64, Group, I32, I64, Logical, OutI64, Shared, State,
};

builtins! {
    Register on EVERY {
        THREAD_X = tid_x() -> I32; THREAD_Y = tid_y() -> I32; THREAD_Z = tid_z() -> I32;
        BLOCK_X = ctaid_x() -> I32; BLOCK_Y = ctaid_y() -> I32; BLOCK_Z = ctaid_z() -> I32;
        THREADS_X = ntid_x() -> I32; THREADS_Y = ntid_y() -> I32; THREADS_Z = ntid_z() -> I32;
        BLOCKS_X = nctaid_x() -> I32; BLOCKS_Y = nctaid_y() -> I32; BLOCKS_Z = nctaid_z() -> I32;
        DYNAMIC_SHARED = dynamic_shared() -> Address;
        THIS_WARP = this_warp() -> Group("coalesced_group") => "this_warp"();
    }
    Barrier on EVERY {
        BARRIER = barrier();
        BARRIER_OF_BLOCK = barrier_of_block(Group("thread_group")) => "syncthreads"(group);
    }
    Meeting on EVERY {
        BARRIER_AND = barrier_and(I32) -> I32;
        BARRIER_OR = barrier_or(I32) -> I32;
        BARRIER_COUNT = barrier_count(I32) -> I32;
        GRID_BARRIER = grid_barrier();
        BARRIER_OF_GRID = barrier_of_grid(Group("grid_group")) => "syncthreads"(group);
    }
    WarpBarrier on EVERY {
        WARP_BARRIER = warp_barrier(I32);
        BARRIER_OF_WARP = warp_barrier_of_group(Group("coalesced_group")) => "syncthreads"(group);
    }
    Warp on EVERY {
        ACTIVE_LANES = warp_active_lanes() -> I32 => "activemask"();
        VOTE_ALL = vote_all(I32, Bool) -> Bool;
        VOTE_ANY = vote_any(I32, Bool) -> Bool;
        VOTE_BALLOT = vote_ballot(I32, Bool) -> I32;
        BALLOT = vote_whole_warp(Logical) -> I32 => "ballot"(pred);
        BALLOT_I4 = vote_whole_warp_i4(I32) -> I32 => "ballot"(pred);
        ALL_THREADS = vote_all_of_warp(Logical) -> Logical => "allthreads"(pred);
        ALL_THREADS_I4 = vote_all_of_warp_i4(I32) -> Logical => "allthreads"(pred);
        ANY_THREAD = vote_any_of_warp(Logical) -> Logical => "anythread"(pred);
        ANY_THREAD_I4 = vote_any_of_warp_i4(I32) -> Logical => "anythread"(pred);
        MATCH_ANY = match_any(I32, I32) -> I32;
        MATCH_ANY_64 = match_any64(I32, I64) -> I32;
        MATCH_ALL = match_all(I32, I32) -> I32;
        MATCH_ALL_64 = match_all64(I32, I64) -> I32;
    }
    Cluster on NOT_AMD {
        CLUSTER_BLOCK_X = cluster_ctaid_x() -> I32; CLUSTER_BLOCKS_X = cluster_nctaid_x() -> I32;
        CLUSTER_BLOCK_Y = cluster_ctaid_y() -> I32; CLUSTER_BLOCKS_Y = cluster_nctaid_y() -> I32;
        CLUSTER_BLOCK_Z = cluster_ctaid_z() -> I32; CLUSTER_BLOCKS_Z = cluster_nctaid_z() -> I32;
        CLUSTER_BLOCK = cluster_ctarank() -> I32; CLUSTER_BLOCKS = cluster_nctarank() -> I32;
        BARRIER_OF_CLUSTER = barrier_of_cluster(Group("cluster_group")) => "syncthreads"(group);
        MAP_SHARED = map_shared(Shared, I32) -> I64 => "cluster_map_shared_rank"(array, rank);
    }
    Fence on EVERY {
        FENCE_BLOCK = fence_block();
        FENCE_DEVICE = fence_device();
        FENCE_SYSTEM = fence_system();
    }
    Clock on EVERY {
        CLOCK = clock() -> I32;
        CLOCK_64 = clock64() -> I64;
        STORE_CLOCK = store_clock(OutI64) => "gpu_time"(clock);
    }
    Clock on NOT_AMD {
        GLOBAL_TIMER = global_timer() -> I64;
    }
    Support on EVERY {
        ATOMIC_ADD_LANE = atomic_add_lane(Address, I32, F32) -> F32;
        COPY_WITH_TYPE = copy_with_type(Address, Address, I32, Address);
        COPY_BACK = copy_back(Address, Address);
    }
    Support on CPU {
        FREE_STORAGE = free_storage(Address);
        TRANSFER = transfer(Address, Address, Address, Address, I32);
        INITIALISE = initialise(Address, Address, I32);
        POINT_AT = point_at(Address, Address);
    }
    Check on CPU {
        CHECK_BYTES = check_bytes(Address, Address, I64, I64, I64, I64, I64, I64);
        CHECK_WITHIN = check_within(Address, I64, Address, Address, I64, I64, I64, I64, I64, I64);
        CHECK_VISIT = check_visit(Address, Address);
        CHECK_END = check_end();
        CHECK_READ = check_read(Address, Address, I64, I64, I64, I64, I64, I64);
        CHECK_WRITE = check_write(Address, Address, I64, I64, I64, I64, I64, I64);
        CHECK_VALUE = check_value(Address, Address, Bool, I64, I64, I64, I64, I64);
        CHECK_FENCE = check_fence(Bool);
        SUBSCRIPT = subscript(Address, Address, I32, I64, I64, I64);
        CHECK_CALL = check_call(Address);
    }
    Register on CPU {
        OWN_LANE = own_lane() -> I32;
    }
    Warp on CPU {
        EXCHANGE = exchange(I32, Bool, I32) -> I32;
        EXCHANGE_64 = exchange64(I64, Bool, I32) -> I64;
    }
    Support on GPUS {
        ASSIGN_INTRINSIC = assign_intrinsic(Address, Address, Address, I32);
        ALLOCATE = allocate(I64) -> Address;
        FREE = free(Address);
        BEGIN_PRINT = begin_print(Address, I32) -> Address;
        FRAME_OPEN = frame_open(Address);
        FRAME_TAKE = frame_take(Address, Address, I64, I64) -> Address;
        FRAME_MARK = frame_mark(Address) -> Address;
        FRAME_RELEASE = frame_release(Address, Address);
    }
    Late on CPU {
        STEP = step(I32);
        FENCE_STEP = fence_step();
        CHECK_ROUND = check_round(Bool) -> Bool;
        REHEARSE_LESS = rehearse_less(Address, I64, I64, I64, I64, I64, I64);
        REHEARSE_WITHIN = rehearse_within(Address, I64, I64, I64, I64, I64) -> Bool;
        REHEARSE_ACCESS = rehearse_access(Address, Address, Address, Address, I64, I64, I64) -> Bool;
        REHEARSE_KEEP = rehearse_keep(Address, Address);
        REHEARSE_END = rehearse_end(Address, Address, I64) -> Bool;
        BEGIN_TILES = begin_tiles(Address, Address, I64, I32, Bool);
        OFFER_TILE = offer_tile(Address, Address) -> Bool;
        CLOSE_TILE = close_tile(Address, Address) -> I64;
        LOCATE_ANCHOR = locate_anchor() -> Address;
        ENTER_BLOCK = enter_block(Address);
        ENTER_THREAD = enter_thread(Address);
        ENTER_POSITION = enter_position(I32, I32, I32, I32);
        VECTOR_BITS = vector_bits() -> I32;
        FETCH = fetch(Address, I64);
        FIND_PRESENT = find_present(Address, Address, Address, I32, I32);
        FIND_IN_ROW = find_in_row(Address, Address, Address, I64, I64);
        ANSWER_EXCHANGES = answer_exchanges(Address, Address, Address, I32, Address, I32);
        ANSWER_BALLOTS = answer_ballots(Address, Address, Address, I32);
        ANSWER_MATCHES = answer_matches(Address, Address, Address, I32);
        ANSWER_COUNT = answer_count(Address, Address, Address, I32);
    }
    Late on AMD {
        ENTER_RECURSION = enter_recursion(I64);
    }
}

/// Each mode moves each type, within the whole warp or within groups of `width` lanes.
macro_rules! shuffles {
    ($($mode:literal $generic:literal $step:ident),*) => {
        [$(shuffles!(@mode $mode $generic $step: "i4" I32, "i8" I64, "r4" F32, "r8" F64)),*]
    };
    (@mode $mode:literal $generic:literal $step:ident: $($suffix:literal $ty:ident),*) => {[$(
        builtin!(concat!("__cufkit_shuffle_", $mode, "_", $suffix, "_in"), Warp, EVERY,
            ($ty, I32, I32) -> $ty; $generic(var, $step, width)),
        builtin!(concat!("__cufkit_shuffle_", $mode, "_", $suffix), Warp, EVERY,
            ($ty, I32) -> $ty; $generic(var, $step))
    ),*]};
}

const SHUFFLES: [[Builtin; 8]; 4] = shuffles!(
    "index" "__shfl" srcLane, "up" "__shfl_up" delta, "down" "__shfl_down" delta,
    "xor" "__shfl_xor" laneMask
);

/// The loads and stores that name a cache policy, under the names that Flang's `cudadevice` gives them.
macro_rules! hinted {
    ($kind:ident: $($policy:literal)*) => { [$(hinted!(@$kind $policy)),*] };
    (@loads $policy:literal) => { hinted!(@each "__ld" $policy:
        "i4"(Address) -> I32, "i8"(Address) -> I64, "r2"(Address) -> F16, "r4"(Address) -> F32,
        "r8"(Address) -> F64, "c4x"(Address) -> Complex(8), "c8x"(Address) -> Complex(16),
        "i4x4_"(Address, Address), "i8x2_"(Address, Address), "r2x2_"(Address, Address),
        "r4x4_"(Address, Address), "r8x2_"(Address, Address)
    ) };
    (@stores $policy:literal) => { hinted!(@each "__st" $policy:
        "i4"(Address, I32), "i8"(Address, I64), "r2"(Address, F16), "r4"(Address, F32),
        "r8"(Address, F64), "c4"(Address, Address), "c8"(Address, Address),
        "i4x4"(Address, Address), "i8x2"(Address, Address), "r2x2"(Address, Address),
        "r4x4"(Address, Address), "r8x2"(Address, Address)
    ) };
    (@each $stem:literal $policy:literal: $($suffix:literal $parameters:tt $(-> $result:expr)?),*) => {
        [$(builtin!(concat!($stem, $policy, "_", $suffix), Access, EVERY, $parameters $(-> $result)?)),*]
    };
}

const LOADS: [[Builtin; 12]; 5] = hinted!(loads: "ca" "cs" "lu" "cg" "cv");
const STORES: [[Builtin; 12]; 4] = hinted!(stores: "wb" "cs" "cg" "wt");

/// Each generator of `curand_device` has every function.
macro_rules! generators {
    ($($state:literal),*) => {
        [$(generators!(@each $state:
            "init"(I64, I64, I64, State($state)); "curand_init"(seed, sequence, offset, state),
            "skip"(I64, State($state)); "skipahead"(n, state),
            "skip_sequences"(I64, State($state)); "skipahead_sequence"(n, state),
            "bits"(State($state)) -> I32; "curand"(state),
            "uniform_float"(State($state)) -> F32; "curand_uniform"(state),
            "uniform_double"(State($state)) -> F64; "curand_uniform_double"(state),
            "normal_float"(State($state)) -> F32; "curand_normal"(state),
            "normal_double"(State($state)) -> F64; "curand_normal_double"(state),
            "log_normal_float"(State($state), F32, F32) -> F32; "curand_log_normal"(state, mean, stddev),
            "log_normal_double"(State($state), F64, F64) -> F64; "curand_log_normal_double"(state, mean, stddev)
        )),*]
    };
    (@each $state:literal: $($name:literal $parameters:tt $(-> $result:expr)?; $generic:literal $dummies:tt),*) => {
        [$(builtin!(concat!("__cufkit_random_", $name, "_", $state), Access, EVERY,
            $parameters $(-> $result)?; $generic $dummies)),*]
    };
}

const RANDOM: [[Builtin; 10]; 3] = generators!("XORWOW", "MRG32k3a", "Philox4_32_10");

pub fn all() -> impl Iterator<Item = &'static Builtin> {
    [
        NAMED,
        SHUFFLES.as_flattened(),
        LOADS.as_flattened(),
        STORES.as_flattened(),
        RANDOM.as_flattened(),
    ]
    .into_iter()
    .flatten()
}

pub fn find(symbol: &str) -> Option<&'static Builtin> {
    static BY_SYMBOL: LazyLock<HashMap<&str, &Builtin>> =
        LazyLock::new(|| all().map(|builtin| (builtin.symbol, builtin)).collect());
    BY_SYMBOL.get(symbol).copied()
}

pub fn class_of(symbol: &str) -> Option<Class> {
    Some(find(symbol)?.class)
}
