//! The entry points of the CUF runtime that lowered code calls.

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
    };
    (@result) => { None };
    (@result $result:ident) => { Some(Kind::$result) };
}

entries! {
    REGISTER_ALLOCATOR = _FortranACUFRegisterAllocator();
    REGISTER_VARIABLE = _FortranACUFRegisterVariable(Handle, Bytes, Bytes, I64);
    REGISTER_MANAGED_VARIABLE = _FortranACUFRegisterManagedVariable(Handle, Handle, Bytes, I64);
    INIT_MODULE = _FortranACUFInitModule(Handle);

    REPORT_FATAL_USER_ERROR = _FortranAReportFatalUserError(Bytes, SourceFile, SourceLine);
}
