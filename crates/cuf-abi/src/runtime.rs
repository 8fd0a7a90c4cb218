//! The entry points of the CUF runtime that lowered code calls.

pub mod types;

/// How a `*` in the chevrons comes to a launch.
pub const STAR_GRID: i64 = -1;
/// How a grid comes that the program itself made -1.
pub const GRID_OF_MINUS_ONE: i64 = i64::MIN;

/// The function of Flang's own runtime that has this symbol, without the prefix that all have.
pub fn of_flang(symbol: &str) -> Option<&str> {
    symbol.strip_prefix("_FortranA")
}

/// `void (void)`. The frontend has every main program call it, with or without CUDA Fortran.
pub const INITIALISE: &str = "_FortranACUFInit";

/// `void (u64 stack_bytes, u64 heap_bytes)`. Says what an image needs for each thread.
pub const NEED_PER_THREAD: &str = "cufkitNeedPerThread";

/// `void (void)`. Says that an image has a kernel that prints.
pub const EXPECT_OUTPUT: &str = "cufkitExpectOutput";

/// `void (storage, first_value, u64 bytes, address)`. Puts the address into a managed variable's
/// storage wherever the host's first value has it.
pub const RESTORE_ADDRESS: &str = "cufkitRestoreAddress";

/// `void (key, variable)`. Under unified memory, has the device variable of that key hold the host
/// variable's address. A null key only says that device code uses the host's memory.
pub const SHARE_HOST_VARIABLE: &str = "cufkitShareHostVariable";
/// The constructor that calls it.
pub const SHARING_CONSTRUCTOR: &str = "__cudaFortranShareHostVariables";

/// Takes an array's name, a dimension, the subscript and the bounds. `cuf-modules` defines it.
pub const REPORT_SUBSCRIPT: Entry = {
    use Kind::{Bytes, I32, I64, SourceFile, SourceLine};
    let parameters = &[Bytes, I32, I64, I64, I64, SourceFile, SourceLine];
    Entry { name: "cufkitReportSubscript", parameters, result: None }
};

/// Of a constructor that must run before any that registers an image.
pub const EARLY_PRIORITY: u16 = 100;

/// A function that compiled code calls by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: &'static str,
    pub parameters: &'static [Kind],
    pub result: Option<Kind>,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    I32,
    I64,
    /// The address of data of any type.
    Address,
    /// The address of bytes: a C string, or the key that a variable is registered under.
    Bytes,
    /// The address of an address: a module handle, an argument block or a managed slot.
    Handle,
    /// The address of a descriptor that may be changed.
    Descriptor,
    /// The address of a descriptor that is only read; it may be null.
    ConstDescriptor,
    /// The address of a 64-bit stream handle; null is the default stream.
    Stream,
    /// The address of a one-byte flag; it may be null.
    Flag,
    /// The name of the source file, as a C string. The compiler supplies it.
    SourceFile,
    /// The line in that file. The compiler supplies it.
    SourceLine,
}

macro_rules! entries {
    ($($constant:ident = $name:ident($($parameter:ident),*) $(-> $result:ident)?;)*) => {
        $(pub const $constant: Entry = Entry {
            name: stringify!($name),
            parameters: &[$(Kind::$parameter),*],
            result: entries!(@result $($result)?),
        };)*

        pub const ALL: &[Entry] = &[$($constant),*];

        /// The type of each entry, under its own name. The runtime checks its definitions by these.
        #[allow(non_camel_case_types)]
        pub mod signatures {
            use super::types;

            $(pub type $name = unsafe extern "C" fn($(types::$parameter),*) $(-> types::$result)?;)*
        }
    };
    (@result) => { None };
    (@result $result:ident) => { Some(Kind::$result) };
}

entries! {
    REGISTER_ALLOCATOR = _FortranACUFRegisterAllocator();
    REGISTER_VARIABLE = _FortranACUFRegisterVariable(Handle, Bytes, Bytes, I64);
    REGISTER_MANAGED_VARIABLE = _FortranACUFRegisterManagedVariable(Handle, Handle, Bytes, I64);
    INIT_MODULE = _FortranACUFInitModule(Handle);

    MEM_ALLOC = _FortranACUFMemAlloc(I64, I32, SourceFile, SourceLine) -> Address;
    MEM_FREE = _FortranACUFMemFree(Address, I32, SourceFile, SourceLine);
    // No pass calls these two, but stored objects and IR do.
    ALLOC_DESCRIPTOR = _FortranACUFAllocDescriptor(I64, SourceFile, SourceLine) -> Descriptor;
    FREE_DESCRIPTOR = _FortranACUFFreeDescriptor(Descriptor, SourceFile, SourceLine);
    GET_DEVICE_ADDRESS = _FortranACUFGetDeviceAddress(Address, SourceFile, SourceLine) -> Address;
    SYNC_GLOBAL_DESCRIPTOR = _FortranACUFSyncGlobalDescriptor(Address, SourceFile, SourceLine);

    ALLOCATABLE_ALLOCATE = _FortranACUFAllocatableAllocate(
        Descriptor, Stream, Flag, Bool, ConstDescriptor, SourceFile, SourceLine, Bool
    ) -> I32;
    ALLOCATABLE_ALLOCATE_SYNC = _FortranACUFAllocatableAllocateSync(
        Descriptor, Stream, Flag, Bool, ConstDescriptor, SourceFile, SourceLine, Bool
    ) -> I32;
    ALLOCATABLE_ALLOCATE_SOURCE = _FortranACUFAllocatableAllocateSource(
        Descriptor, ConstDescriptor, Stream, Flag, Bool, ConstDescriptor, SourceFile, SourceLine, Bool
    ) -> I32;
    ALLOCATABLE_ALLOCATE_SOURCE_SYNC = _FortranACUFAllocatableAllocateSourceSync(
        Descriptor, ConstDescriptor, Stream, Flag, Bool, ConstDescriptor, SourceFile, SourceLine, Bool
    ) -> I32;
    POINTER_ALLOCATE = _FortranACUFPointerAllocate(
        Descriptor, Stream, Flag, Bool, ConstDescriptor, SourceFile, SourceLine, Bool
    ) -> I32;
    POINTER_ALLOCATE_SYNC = _FortranACUFPointerAllocateSync(
        Descriptor, Stream, Flag, Bool, ConstDescriptor, SourceFile, SourceLine, Bool
    ) -> I32;
    POINTER_ALLOCATE_SOURCE = _FortranACUFPointerAllocateSource(
        Descriptor, ConstDescriptor, Stream, Flag, Bool, ConstDescriptor, SourceFile, SourceLine, Bool
    ) -> I32;
    POINTER_ALLOCATE_SOURCE_SYNC = _FortranACUFPointerAllocateSourceSync(
        Descriptor, ConstDescriptor, Stream, Flag, Bool, ConstDescriptor, SourceFile, SourceLine, Bool
    ) -> I32;
    ALLOCATABLE_DEALLOCATE_SYNC = _FortranACUFAllocatableDeallocate(
        Descriptor, Bool, ConstDescriptor, SourceFile, SourceLine
    ) -> I32;

    TRANSFER_BYTES = _FortranACUFDataTransferPtrPtr(Address, Address, I64, I32, SourceFile, SourceLine);
    TRANSFER_REALLOCATING = _FortranACUFDataTransferDescDesc(
        Descriptor, Descriptor, I32, SourceFile, SourceLine
    );
    TRANSFER_REALLOCATING_SYNC = _FortranACUFDataTransferGlobalDescDesc(
        Descriptor, Descriptor, I32, SourceFile, SourceLine
    );
    TRANSFER_IN_PLACE = _FortranACUFDataTransferDescDescNoRealloc(
        Descriptor, Descriptor, I32, SourceFile, SourceLine
    );
    TRANSFER_SCALAR = _FortranACUFDataTransferCstDesc(
        Descriptor, Descriptor, I32, SourceFile, SourceLine
    );

    // The kernel's key, any cluster, the grid, the block, then the stream, the dynamic shared
    // bytes, the addresses of the arguments, and a null.
    LAUNCH_KERNEL = _FortranACUFLaunchKernel(
        Address, I64, I64, I64, I64, I64, I64, Stream, I32, Handle, Handle
    );
    LAUNCH_COOPERATIVE_KERNEL = _FortranACUFLaunchCooperativeKernel(
        Address, I64, I64, I64, I64, I64, I64, Stream, I32, Handle, Handle
    );
    LAUNCH_CLUSTER_KERNEL = _FortranACUFLaunchClusterKernel(
        Address, I64, I64, I64, I64, I64, I64, I64, I64, I64, Stream, I32, Handle, Handle
    );

    // Ours alone: Flang's runtime has no way to wait for one stream.
    SYNCHRONIZE_STREAM = cufkitSynchronizeStream(Stream, SourceFile, SourceLine);

    // Ours alone too: Flang's own would touch the device's memory from the host.
    ASSIGN_RECORDS = cufkitAssignRecords(Descriptor, ConstDescriptor, I32, SourceFile, SourceLine);
    DEALLOCATE_RECORDS = cufkitDeallocateRecords(
        Descriptor, Bool, ConstDescriptor, SourceFile, SourceLine
    ) -> I32;

    // And these, where Flang would use the host's allocator whatever the descriptor says.
    FREE_STORAGE = cufkitFreeStorage(Descriptor, SourceFile, SourceLine);
    SET_ALLOCATOR = cufkitSetAllocator(Descriptor, I32);
    MOVE_STORAGE = cufkitMoveStorage(Descriptor, I32, SourceFile, SourceLine);
    COPY_IN = cufkitCopyIn(Descriptor, ConstDescriptor, I32, SourceFile, SourceLine);
    COPY_OUT = cufkitCopyOut(Descriptor, Descriptor, SourceFile, SourceLine);
    PUSH_RECORDS = cufkitPushRecords(Address, ConstDescriptor, SourceFile, SourceLine);

    // A local device variable, which gets its storage when it is first used.
    LOCAL_ADDRESS = cufkitLocalAddress(Handle, I64, SourceFile, SourceLine) -> Address;

    // Before and after a launch, for an argument that is in host memory.
    STAGE_ARGUMENT = cufkitStageArgument(Address, I64, Stream, SourceFile, SourceLine) -> Address;
    FINISH_ARGUMENT = cufkitFinishArgument(
        Address, Address, I64, Bool, Stream, SourceFile, SourceLine
    );
    // The same for data that may or may not be.
    LEND_DATA = cufkitLendData(Descriptor, Stream, SourceFile, SourceLine) -> Descriptor;
    RECLAIM_DATA = cufkitReclaimData(
        ConstDescriptor, Descriptor, Bool, Stream, SourceFile, SourceLine
    );
    LAUNCH_WAS_ACCEPTED = cufkitLaunchWasAccepted() -> Bool;

    // From Flang's ordinary runtime.
    ALLOCATABLE_DEALLOCATE = _FortranAAllocatableDeallocate(
        Descriptor, Bool, ConstDescriptor, SourceFile, SourceLine
    ) -> I32;
    POINTER_DEALLOCATE = _FortranAPointerDeallocate(
        Descriptor, Bool, ConstDescriptor, SourceFile, SourceLine
    ) -> I32;
    REPORT_FATAL_USER_ERROR = _FortranAReportFatalUserError(Bytes, SourceFile, SourceLine);
}
