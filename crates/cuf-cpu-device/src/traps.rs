//! A GPU traps no floating-point exception, so a kernel does not where the host does. Nor does it raise the host's flags.

use std::mem::MaybeUninit;

/// Room for any C library's `fenv_t`.
type Environment = MaybeUninit<[u64; 8]>;

/// Of x86-64, with the one for a subnormal operand.
const EVERY_FLAG: i32 = 0x3f;

#[link(name = "m")]
unsafe extern "C" {
    safe fn fegetexcept() -> i32;
    safe fn fetestexcept(flags: i32) -> i32;
    safe fn feclearexcept(flags: i32) -> i32;
    safe fn feholdexcept(saved: &mut Environment) -> i32;
    fn fesetenv(saved: &Environment) -> i32;
}

pub fn without(run: impl FnOnce()) {
    let (mut saved, has_traps) = (Environment::uninit(), fegetexcept() > 0);
    let is_held = has_traps && feholdexcept(&mut saved) == 0;
    let before = fetestexcept(EVERY_FLAG);
    run();
    if is_held {
        // SAFETY: it was just saved.
        unsafe { fesetenv(&saved) };
    } else if let raised @ 1.. = fetestexcept(EVERY_FLAG) & !before {
        // That is slow, and testing is not.
        feclearexcept(raised);
    }
}
