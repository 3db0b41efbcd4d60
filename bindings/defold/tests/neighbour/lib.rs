//! Has what every Rust archive has, and what could clash with another: an allocator and a panic handler.
#![no_std]

extern crate alloc;

use core::alloc::{GlobalAlloc, Layout};

struct Exhausted;

// SAFETY: it never gives a block.
unsafe impl GlobalAlloc for Exhausted {
    unsafe fn alloc(&self, _: Layout) -> *mut u8 {
        core::ptr::null_mut()
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

#[global_allocator]
static ALLOCATOR: Exhausted = Exhausted;

#[panic_handler]
fn wait(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

#[unsafe(no_mangle)]
extern "C" fn neighbour_digits(number: u32) -> usize {
    alloc::format!("{number}").len()
}
