//! Turns a kernel's segmentation fault or division by zero into a message, and hands the checks their faults. Any
//! other goes to the handler that was there before.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{self, null, null_mut};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, PoisonError};

use cuf_abi::cpu::Kernel;

use crate::stack::{self, STACK_BYTES};
use crate::{checks, ending, image};

/// Looking whether another library has taken a signal costs a system call.
const LAUNCHES_BETWEEN_LOOKS: u32 = 64;

type Detailed = extern "C" fn(i32, &libc::siginfo_t, *mut c_void);

/// A handler that ours replaced. The list only grows, so a signal can read it at any moment.
struct Replaced {
    action: libc::sigaction,
    earlier: *const Replaced,
}

fn replaced_for(signal: i32) -> &'static AtomicPtr<Replaced> {
    static LISTS: [AtomicPtr<Replaced>; 2] = [const { AtomicPtr::new(null_mut()) }; 2];
    &LISTS[usize::from(signal == libc::SIGFPE)]
}

/// A fault that has been handed on, and may be handed back by a handler that had replaced ours.
#[derive(Clone, Copy)]
struct Handover {
    context: *mut c_void,
    frame: usize,
    next: *const Replaced,
}

thread_local! {
    static RUNNING: Cell<Option<&'static Kernel>> = const { Cell::new(None) };
    static HANDOVER: Cell<Option<Handover>> = const { Cell::new(None) };
    static LAUNCHES: Cell<u32> = const { Cell::new(0) };
}

pub fn during(kernel: &'static Kernel, run: impl FnOnce()) {
    let launches = LAUNCHES.replace(LAUNCHES.get().wrapping_add(1));
    if launches < LAUNCHES_BETWEEN_LOOKS || launches.is_multiple_of(LAUNCHES_BETWEEN_LOOKS) {
        catch();
    }
    RUNNING.set(Some(kernel));
    crate::traps::without(run);
    RUNNING.set(None);
}

/// Installs the handlers, again if they have been replaced, and gives this thread a stack for them.
pub fn catch() {
    static TURN: Mutex<()> = Mutex::new(());

    stack::give_signals_a_stack();
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    for (signal, handler) in [(libc::SIGSEGV, on_fault as Detailed), (libc::SIGFPE, on_arithmetic)]
    {
        // SAFETY: all zeros are an action with no flags, and the handler has `SA_SIGINFO`'s signature.
        unsafe {
            let [mut ours, mut action]: [libc::sigaction; 2] = std::mem::zeroed();
            ours.sa_sigaction = handler as usize;
            ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(signal, null(), &mut action);
            if action.sa_sigaction != ours.sa_sigaction {
                let replaced = Replaced { action, earlier: replaced_for(signal).load(Acquire) };
                replaced_for(signal).store(Box::into_raw(Box::new(replaced)), Release);
                libc::sigaction(signal, &ours, null_mut());
            }
        }
    }
}

/// A kernel's reals never [trap](crate::traps). A GPU would go on, with a value of no meaning.
extern "C" fn on_arithmetic(signal: i32, details: &libc::siginfo_t, context: *mut c_void) {
    if let Some(kernel) = RUNNING.get().filter(|_| details.si_code > 0) {
        // SAFETY: the label is an image's.
        let kernel = unsafe { image::label(kernel.label) };
        ending::stop_from_signal(format_args!(
            "{kernel} divided an integer by zero, or the most negative one by -1"
        ));
    }
    hand_on(signal, details, context);
}

/// On return the access is tried again. Outside `-gpu=check` this takes no lock and allocates nothing.
extern "C" fn on_fault(signal: i32, details: &libc::siginfo_t, context: *mut c_void) {
    // A signal that was sent has no address, and is not the kernel's doing.
    // SAFETY: a fault has an address.
    if let Some(address) = (details.si_code > 0).then(|| unsafe { details.si_addr() }.addr()) {
        if let Some(kernel) = RUNNING.get().filter(|_| stack::has_overflowed(address, context)) {
            // SAFETY: the label is an image's.
            let kernel = unsafe { image::label(kernel.label) };
            let limit = STACK_BYTES >> 10;
            ending::stop_from_signal(format_args!(
                "a thread of {kernel} ran out of stack; CUDA allows it {limit} KiB of local variables"
            ));
        }
        if checks::are_on() && excuse(address, context) {
            return;
        }
        if let Some(kernel) = RUNNING.get() {
            // SAFETY: the label is an image's.
            let kernel = unsafe { image::label(kernel.label) };
            ending::stop_from_signal(format_args!(
                "{kernel} made an illegal memory access at {address:#x}; -gpu=check finds the thread and the line"
            ));
        }
    }
    hand_on(signal, details, context);
}

fn excuse(address: usize, context: *mut c_void) -> bool {
    const OF_WRITE: i64 = 2;
    // SAFETY: a handler is given the state of the thread, which has the processor's code for the fault.
    let registers = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs };
    let is_write = registers[libc::REG_ERR as usize] & OF_WRITE != 0;
    checks::at_instruction(registers[libc::REG_RIP as usize] as usize, || {
        checks::excuse_fault(address, is_write)
    })
}

fn hand_on(signal: i32, details: &libc::siginfo_t, context: *mut c_void) {
    type Plain = extern "C" fn(i32);

    let frame = ptr::from_ref(&signal).addr();
    let outer = HANDOVER.get().filter(|outer| outer.context == context && frame < outer.frame);
    // SAFETY: the list is never freed.
    let replaced = unsafe {
        outer.map_or(replaced_for(signal).load(Acquire).cast_const(), |it| it.next).as_ref()
    };
    // SAFETY: each handler is called as its flags say, and the rest only ends the process.
    unsafe {
        match replaced
            .filter(|it| ![libc::SIG_DFL, libc::SIG_IGN].contains(&it.action.sa_sigaction))
        {
            Some(&Replaced { action, earlier }) => {
                HANDOVER.set(Some(Handover { context, frame, next: earlier }));
                let handler = ptr::with_exposed_provenance::<()>(action.sa_sigaction);
                if action.sa_flags & libc::SA_RESETHAND != 0 {
                    libc::signal(signal, libc::SIG_DFL);
                }
                if action.sa_flags & libc::SA_SIGINFO != 0 {
                    std::mem::transmute::<*const (), Detailed>(handler)(signal, details, context);
                } else {
                    std::mem::transmute::<*const (), Plain>(handler)(signal);
                }
                HANDOVER.set(outer);
            }
            None => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
        }
    }
}
