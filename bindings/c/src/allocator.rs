//! The library's allocator, which a host can replace.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::UnsafeCell;
use core::ffi::c_void;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cullis_core::ffi::status::{self, Status};

use crate::heap::{Heap, move_block};

/// Returns `size` bytes, never 0, at a multiple of `alignment`, a power of two; or null if there are none.
pub type AllocateFn =
    Option<unsafe extern "C" fn(size: u64, alignment: u32, context: *mut c_void) -> *mut c_void>;

/// Frees a block, never null, that was allocated with this `size` and `alignment`.
pub type FreeFn =
    Option<unsafe extern "C" fn(block: *mut c_void, size: u64, alignment: u32, context: *mut c_void)>;

/// Makes the whole library take its memory from the host; with both callbacks null, from malloc again. Call
/// it while no world exists and no other call runs. The callbacks are called by any thread that calls the
/// library or runs its tasks, maybe at once. Any allocation may fail, and a misaligned one counts as
/// failed. `context` may be null, and is kept until they are replaced. Errors: `ERROR_IN_USE`.
#[unsafe(no_mangle)]
unsafe extern "C" fn cullis_library_set_allocator(
    allocate: AllocateFn,
    deallocate: FreeFn,
    context: *mut c_void,
) -> Status {
    let hook = match (allocate, deallocate) {
        (Some(allocate), Some(deallocate)) => Some(Hook { allocate, deallocate, context }),
        (None, None) => None,
        _ => return status::ERROR_NULL_POINTER,
    };
    if ALLOCATOR.live_blocks.load(Relaxed) > 0 {
        return status::ERROR_IN_USE;
    }
    // SAFETY: the host promises that no other call runs, so nothing reads the hook.
    unsafe { *ALLOCATOR.hook.get() = hook };
    status::OK
}

#[derive(Clone, Copy)]
struct Hook {
    allocate: unsafe extern "C" fn(u64, u32, *mut c_void) -> *mut c_void,
    deallocate: unsafe extern "C" fn(*mut c_void, u64, u32, *mut c_void),
    context: *mut c_void,
}

// SAFETY: the host promises blocks of the size asked for, and misaligned ones are given back.
unsafe impl GlobalAlloc for Hook {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the host promised that its callbacks can be called with its context.
        unsafe {
            let block =
                (self.allocate)(layout.size() as u64, layout.align() as u32, self.context).cast::<u8>();
            if block.addr().is_multiple_of(layout.align()) {
                return block;
            }
            self.dealloc(block, layout);
        }
        core::ptr::null_mut()
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`, which gave this block.
        unsafe { (self.deallocate)(block.cast(), layout.size() as u64, layout.align() as u32, self.context) }
    }
}

struct Allocator {
    hook: UnsafeCell<Option<Hook>>,
    /// A block must go back where it came from, so the hook only changes while this is 0.
    live_blocks: AtomicUsize,
}

#[global_allocator]
static ALLOCATOR: Allocator = Allocator { hook: UnsafeCell::new(None), live_blocks: AtomicUsize::new(0) };

// SAFETY: the hook is only written while no other call runs, and its callbacks may run on any thread.
unsafe impl Sync for Allocator {}

impl Allocator {
    fn hook(&self) -> Option<Hook> {
        // SAFETY: it is not written while the library runs.
        unsafe { *self.hook.get() }
    }
}

// SAFETY: every call goes to one allocator for as long as any of its blocks lives. They are not inlined,
// which would copy both branches into every place that grows or frees a list.
unsafe impl GlobalAlloc for Allocator {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        let block = unsafe { self.hook().map_or_else(|| Heap.alloc(layout), |hook| hook.alloc(layout)) };
        self.live_blocks.fetch_add(usize::from(!block.is_null()), Relaxed);
        block
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe {
            self.hook().map_or_else(|| Heap.dealloc(block, layout), |hook| hook.dealloc(block, layout))
        };
        self.live_blocks.fetch_sub(1, Relaxed);
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        unsafe {
            match self.hook() {
                Some(hook) => move_block(&hook, block, layout, new_size),
                None => Heap.realloc(block, layout, new_size),
            }
        }
    }
}
