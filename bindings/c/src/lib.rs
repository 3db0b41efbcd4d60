//! Cullis as a C library: the exports of `cullis::ffi`, with the allocator and the panic handler that a
//! crate must not impose on its Rust users.
#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod allocator;
mod heap;

/// No input panics, so this is a fault of the library, and there is no unwinding to contain it.
#[cfg(not(feature = "std"))]
#[panic_handler]
fn abort(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: `abort` asks nothing of its caller.
    unsafe { libc::abort() }
}
