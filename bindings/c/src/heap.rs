//! The C runtime's heap, which is the allocator until the host sets its own.

use core::alloc::{GlobalAlloc, Layout};

pub struct Heap;

/// Every `malloc` aligns to 8 bytes, but a smaller block only to its size.
#[cfg(not(windows))]
fn malloc_aligns(size: usize, alignment: usize) -> bool {
    alignment <= size.min(8)
}

// SAFETY: each block has the size and alignment asked for, and `free` takes those of all three sources.
#[cfg(not(windows))]
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if malloc_aligns(layout.size(), layout.align()) {
            // SAFETY: `malloc` takes any size.
            return unsafe { libc::malloc(layout.size()).cast() };
        }
        let mut block = core::ptr::null_mut();
        // SAFETY: the alignment is a power of two, and no smaller than a pointer.
        let failure = unsafe { libc::posix_memalign(&mut block, layout.align().max(8), layout.size()) };
        if failure == 0 { block.cast() } else { core::ptr::null_mut() }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the caller gives up a block of this heap.
        unsafe { libc::free(block.cast()) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller holds a block of this heap with this layout.
        unsafe {
            if malloc_aligns(new_size, layout.align()) {
                libc::realloc(block.cast(), new_size).cast()
            } else {
                move_block(self, block, layout, new_size)
            }
        }
    }
}

// SAFETY: the runtime's aligned calls give the size and alignment asked for, and free their own blocks.
#[cfg(windows)]
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the alignment is a power of two.
        unsafe { libc::aligned_malloc(layout.size(), layout.align()).cast() }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the caller gives up a block of this heap.
        unsafe { libc::aligned_free(block.cast()) }
    }
}

/// Resizes a block by copying it. On failure the old block stays.
///
/// # Safety
/// As for [`GlobalAlloc::realloc`].
pub unsafe fn move_block(
    heap: &impl GlobalAlloc,
    block: *mut u8,
    layout: Layout,
    new_size: usize,
) -> *mut u8 {
    // SAFETY: the caller promises a valid new layout, and both blocks hold the smaller size.
    unsafe {
        let moved = heap.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
        if !moved.is_null() {
            moved.copy_from_nonoverlapping(block, layout.size().min(new_size));
            heap.dealloc(block, layout);
        }
        moved
    }
}
