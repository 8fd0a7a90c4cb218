//! The code that the link puts between a program and MPI's library.

use std::ffi::OsString;

use cuf_abi::{OptLevel, mpi};
use cuf_diagnostics::Rejection;
use cuf_link::Resolution;
use cuf_llvm_ir::inkwell::context::Context;
use cuf_llvm_ir::inkwell::targets::FileType;
use cuf_llvm_ir::inkwell::values::FunctionValue;
use cuf_llvm_ir::inkwell::{GlobalVisibility, IntPredicate};
use cuf_llvm_ir::{Backend, Code, Cursor, Module, Node, node};

use crate::buffer_uses;
use crate::routines::{ROUTINES, Routine, Type};

/// MPI may use the buffers of these long after they return, and no request says for how long.
const KEEPING: [&str; 10] = [
    "accumulate",
    "buffer_attach",
    "compare_and_swap",
    "fetch_and_op",
    "get",
    "get_accumulate",
    "get_address",
    "put",
    "win_attach",
    "win_create",
];

/// These may end the requests that they are given.
const ENDING: [&str; 8] =
    ["test", "testall", "testany", "testsome", "wait", "waitall", "waitany", "waitsome"];

/// The program learns in some other way that the request has ended.
const LOSING: [&str; 3] = ["cancel", "request_free", "request_get_status"];

const REQUEST: Type = Type::Handle("request");

/// What must be done about buffers in device memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    /// They are ordinary memory.
    None,
    /// They are on a GPU, which this MPI may not know of.
    Admit,
    /// The checks keep the host out of them, unless they are lent.
    Lend,
}

pub struct Thunks {
    guard: Guard,
    /// Those that are called through `mpi_f08`.
    modern: Vec<&'static Routine>,
    guarded: Vec<&'static Routine>,
}

/// Whether the program calls MPI, and the link line has no library for that.
pub fn is_missing(link: &Resolution) -> bool {
    let (used, defined) = (link.host_needs(), link.host_definitions());
    let is_used = |name: String| used.contains(name.as_bytes());
    let lacks = |symbol: String| !defined.contains(symbol.as_bytes());
    let is_called = |it: &&Routine| is_used(it.symbol()) || is_used(it.modern_name() + "_");
    ROUTINES.iter().filter(is_called).any(|routine| lacks(routine.symbol()))
}

impl Thunks {
    /// `None` if the link needs none.
    pub fn of(link: &Resolution, guard: Guard) -> Option<Self> {
        let (used, mut modern, mut guarded) = (link.host_needs(), Vec::new(), Vec::new());
        for routine in ROUTINES.iter() {
            let is_modern = used.contains((routine.modern_name() + "_").as_bytes());
            let matters = routine.positions_of(Type::Buffer).next().is_some()
                || guard == Guard::Lend && [&ENDING[..], &LOSING].concat().contains(&routine.name);
            let is_used = is_modern || used.contains(routine.symbol().as_bytes());
            modern.extend(is_modern.then_some(routine));
            guarded.extend((guard != Guard::None && matters && is_used).then_some(routine));
        }
        (modern.len() + guarded.len() > 0).then_some(Self { guard, modern, guarded })
    }

    /// Wrapping leaves MPI's own profiling interface free for tools.
    pub fn link_flags(&self) -> impl Iterator<Item = OsString> {
        self.guarded.iter().map(|routine| format!("-Wl,--wrap={}", routine.symbol()).into())
    }

    pub fn object(&self) -> Result<Vec<u8>, Rejection> {
        let (context, backend) = (Context::create(), Backend::host(OptLevel::O1)?);
        let mut code = Module::new(&context, "mpi");
        backend.adopt(&mut code);
        self.modern.iter().for_each(|routine| supply_error_argument(&code, routine));
        self.guarded.iter().for_each(|routine| guard_buffers(&code, routine, self.guard));
        backend.emit(&mut code, FileType::Object)
    }
}

/// Every argument is an address. The lengths of those that are text come last.
fn declare<'m>(code: Code<'m>, name: &str, routine: &Routine) -> FunctionValue<'m> {
    let mut parameters = vec![code.pointer(); routine.arguments.len() + 1];
    parameters.extend(routine.positions_of(Type::Text).map(|_| code.integer_type(64)));
    code.declare(name, &parameters, None)
}

fn define<'m>(code: Code<'m>, name: &str, routine: &Routine) -> (Cursor<'m>, Vec<Node<'m>>) {
    let function = declare(code, name, routine);
    function.as_global_value().set_visibility(GlobalVisibility::Hidden);
    (Cursor::defining(function), node::parameters(function))
}

/// A handle of `mpi_f08` holds just the integer, so only the optional `ierror` sets the two apart.
fn supply_error_argument(code: Code<'_>, routine: &Routine) {
    let (cursor, mut arguments) = define(code, &(routine.modern_name() + "_"), routine);
    let (error, spare) =
        (&mut arguments[routine.arguments.len()], cursor.alloca(code.integer_type(32)));
    let number = cursor.reinterpret(*error, code.integer_type(64));
    *error =
        cursor.select(cursor.compare(IntPredicate::EQ, number, code.integer(64, 0)), spare, *error);
    cursor.call(declare(code, &routine.symbol(), routine), &arguments);
    cursor.return_nothing();
}

fn guard_buffers<'m>(code: Code<'m>, routine: &Routine, guard: Guard) {
    let (cursor, arguments) = define(code, &format!("__wrap_{}", routine.symbol()), routine);
    let tell = |name, addresses: &[Node<'m>]| {
        cursor.call(code.declare(name, &vec![code.pointer(); addresses.len()], None), addresses);
    };
    let real = declare(code, &format!("__real_{}", routine.symbol()), routine);
    let buffers = routine.positions_of(Type::Buffer).map(|position| arguments[position]);
    let request = routine.positions_of(REQUEST).next();
    if guard == Guard::Admit {
        let name = code.c_string(format!("mpi_{}", routine.name));
        buffers.for_each(|buffer| tell(mpi::ADMIT, &[buffer, name]));
        cursor.call(real, &arguments);
    } else if let Some(position) = request.filter(|_| ENDING.contains(&routine.name)) {
        let count = if position == 0 { code.null() } else { arguments[0] };
        tell(mpi::WATCH_REQUESTS, &[arguments[position], count]);
        cursor.call(real, &arguments);
        tell(mpi::SETTLE_REQUESTS, &[arguments[position]]);
    } else if LOSING.contains(&routine.name) {
        tell(mpi::LOSE_REQUEST, &arguments[..1]);
        cursor.call(real, &arguments);
    } else {
        buffers.clone().for_each(|buffer| tell(mpi::LEND, &[buffer]));
        cursor.call(real, &arguments);
        for used in buffer_uses::of(routine) {
            tell(mpi::USE, &[used.write(code, &cursor, routine, &arguments)]);
        }
        let request = request.map_or(code.null(), |position| arguments[position]);
        let is_kept = KEEPING.contains(&routine.name) || routine.name.ends_with("_begin");
        buffers.filter(|_| !is_kept).for_each(|buffer| tell(mpi::RECLAIM, &[buffer, request]));
    }
    cursor.return_nothing();
}
