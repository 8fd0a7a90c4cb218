//! How a program hands its device code to CUDA's runtime or to HIP's.

use std::str::FromStr;

/// All that differs between the two runtimes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vendor {
    /// The prefix of its functions, as in `cudaLaunchKernel` and `__cudaRegisterVar`.
    pub name: &'static str,
    pub wrapper_magic: u32,
    pub wrapper_section: &'static str,
    pub image_section: &'static str,
    pub image_alignment: u64,
    /// Whether `RegisterFatBinaryEnd` closes the registration.
    pub ends_registration: bool,
    /// Whether the image is registered only while the handle is null, and the handle cleared after.
    pub guards_handle: bool,
    pub managed: ManagedForm,
    /// CUDA 12 dropped the calls that register surfaces and textures.
    pub registers_textures: bool,
    /// Selects the launch function that gives each host thread a default stream of its own.
    pub per_thread_suffix: &'static str,
    /// Its number in an [`OffloadEntry`].
    pub offload_kind: u16,
}

/// The arguments of `RegisterManagedVar`, after the handle and the slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ManagedForm {
    /// As for any variable. The slots are filled by `InitModule`.
    LikeVariable,
    /// The first value, the name, the size and the alignment.
    WithInitialValue,
}

pub const CUDA: Vendor = Vendor {
    name: "cuda",
    wrapper_magic: 0x4662_43B1,
    wrapper_section: ".nvFatBinSegment",
    image_section: ".nv_fatbin",
    image_alignment: 8,
    ends_registration: true,
    guards_handle: false,
    managed: ManagedForm::LikeVariable,
    registers_textures: false,
    per_thread_suffix: "_ptsz",
    offload_kind: 2,
};

pub const HIP: Vendor = Vendor {
    name: "hip",
    wrapper_magic: 0x4849_5046,
    wrapper_section: ".hipFatBinSegment",
    image_section: ".hip_fatbin",
    image_alignment: 4096,
    ends_registration: false,
    guards_handle: true,
    managed: ManagedForm::WithInitialValue,
    registers_textures: true,
    per_thread_suffix: "_spt",
    offload_kind: 4,
};

pub const WRAPPER_VERSION: u32 = 1;

impl Vendor {
    /// One of the runtime's internal functions: `RegisterVar` is `__cudaRegisterVar`.
    pub fn function(&self, name: &str) -> String {
        format!("__{}{name}", self.name)
    }

    /// One of the symbols that a program defines: `module_ctor` is `__cuda_module_ctor`.
    pub fn symbol(&self, name: &str) -> String {
        format!("__{}_{name}", self.name)
    }
}

impl FromStr for Vendor {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        [CUDA, HIP].into_iter().find(|vendor| vendor.name == name).ok_or("expected cuda or hip")
    }
}

/// LLVM 22's record of one kernel or variable. The linker gathers them into one table.
pub struct OffloadEntry;

impl OffloadEntry {
    pub const SECTION: &str = "llvm_offload_entries";
    pub const NAME_SECTION: &str = ".llvm.rodata.offloading";
    pub const VERSION: u16 = 1;
    pub const ALIGNMENT: u64 = 8;

    /// The low bits of the flags hold an [`EntryClass`].
    pub const CLASS_MASK: u32 = 7;
    pub const EXTERN: u32 = 8;
    pub const CONSTANT: u32 = 16;
    pub const NORMALIZED: u32 = 32;
    /// Ours alone. A size of zero means a kernel, so an empty variable has this flag and size 1.
    pub const EMPTY: u32 = 1 << 16;
}

/// The fields of an [`OffloadEntry`], in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryField {
    Reserved,
    Version,
    Kind,
    Flags,
    /// The kernel's or the variable's key; for a managed variable, its first value.
    Address,
    Name,
    Size,
    /// The alignment of a managed variable, or the dimension of a surface or a texture.
    Data,
    /// The slot of a managed variable.
    Auxiliary,
}

impl EntryField {
    pub const ALL: [Self; 9] = [
        Self::Reserved,
        Self::Version,
        Self::Kind,
        Self::Flags,
        Self::Address,
        Self::Name,
        Self::Size,
        Self::Data,
        Self::Auxiliary,
    ];

    /// The width of an integer field; `None` for a pointer.
    pub fn bits(self) -> Option<u32> {
        match self {
            Self::Version | Self::Kind => Some(16),
            Self::Flags => Some(32),
            Self::Reserved | Self::Size | Self::Data => Some(64),
            Self::Address | Self::Name | Self::Auxiliary => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryClass {
    Global = 0,
    Managed = 1,
    Surface = 2,
    Texture = 3,
}
