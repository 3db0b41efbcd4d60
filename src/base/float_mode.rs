//! Keeps a C host's floating-point traps and rounding mode out of the library.
//!
//! Rust code assumes that no exception traps and that results round to nearest, and the kernels work with infinities
//! and with lanes that hold anything. Flushing tiny numbers to zero is left as the host has it.

/// Runs `work` in the default mode, and leaves the thread's mode as it was. `work` must not unwind.
#[inline(always)]
pub(crate) fn in_default_mode<T>(work: impl FnOnce() -> T) -> T {
    let hosts = enter_default_mode();
    let result = work();
    if cfg!(cullis_small) || is_foreign(hosts) {
        // The compiler does not know that arithmetic depends on the mode, so it is made to finish first.
        let result = core::hint::black_box(result);
        leave_default_mode(hosts);
        return result;
    }
    result
}

#[inline(always)]
fn is_foreign(mode: u32) -> bool {
    mode & register::MODE != register::DEFAULT
}

/// Returns the host's. A build for size calls it, so that each export has one path through it.
#[cfg_attr(cullis_small, inline(never))]
#[cfg_attr(not(cullis_small), inline(always))]
fn enter_default_mode() -> u32 {
    let hosts = register::read();
    if is_foreign(hosts) {
        switch(hosts & !register::MODE | register::DEFAULT);
    }
    hosts
}

#[cfg_attr(cullis_small, inline(never))]
#[cfg_attr(not(cullis_small), inline(always))]
fn leave_default_mode(hosts: u32) {
    if is_foreign(hosts) {
        switch(hosts);
    }
}

#[cold]
#[inline(never)]
fn switch(mode: u32) {
    register::write(mode);
}

#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse", not(miri)))]
mod register {
    use core::arch::asm;
    use core::mem::MaybeUninit;

    /// MXCSR's six masks and its rounding.
    pub const MODE: u32 = 0x7f80;
    pub const DEFAULT: u32 = 0x1f80;

    #[inline(always)]
    pub fn read() -> u32 {
        let mut value = MaybeUninit::<u32>::uninit();
        // SAFETY: the instruction writes those four bytes and nothing else.
        unsafe {
            asm!("stmxcsr [{}]", in(reg) value.as_mut_ptr(), options(nostack, preserves_flags));
            value.assume_init()
        }
    }

    pub fn write(value: u32) {
        // SAFETY: the mode is either the one that Rust assumes, or the host's as the call ends.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &value, options(nostack)) }
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon", not(miri)))]
mod register {
    use core::arch::asm;

    /// FPCR's six trap enables and its rounding.
    pub const MODE: u32 = 0xc0_9f00;
    pub const DEFAULT: u32 = 0;

    #[inline(always)]
    pub fn read() -> u32 {
        let value: u64;
        // SAFETY: any program may read the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) value, options(nomem, nostack, preserves_flags)) };
        value as u32
    }

    pub fn write(value: u32) {
        // SAFETY: the mode is either the one that Rust assumes, or the host's as the call ends.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(value), options(nostack)) }
    }
}

/// WebAssembly has no modes, and 32-bit Arm phones do not trap.
#[cfg(any(
    miri,
    not(any(
        all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"),
        all(target_arch = "aarch64", target_feature = "neon")
    ))
))]
mod register {
    pub const MODE: u32 = 0;
    pub const DEFAULT: u32 = 0;

    pub fn read() -> u32 {
        DEFAULT
    }

    pub fn write(_: u32) {}
}
