//! A world as C holds it, and the two ways into it: `read` for const calls and `edit` for the rest.

use core::ffi::c_char;
use core::fmt::{self, Write};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::status;
use super::status::{Failure, Outcome, Status, fine_status};
use crate::World;
use crate::base::float_mode::in_default_mode;

/// Objects, the views that see them and the queues that update them.
pub struct Handle {
    /// Atomic because const calls, which may overlap, can set it.
    poisoned: AtomicBool,
    world: World,
    last_error: Message,
}

impl Handle {
    pub(super) fn new(world: World) -> Self {
        Self { poisoned: AtomicBool::new(false), world, last_error: Message::EMPTY }
    }

    pub(super) fn last_error(&self) -> *const c_char {
        if self.poisoned.load(Relaxed) {
            return status::message(status::ERROR_POISONED).as_ptr();
        }
        self.last_error.bytes.as_ptr().cast()
    }
}

/// Why a pointer cannot be a world, if it cannot.
#[inline(always)]
pub(super) fn refusal(handle: *const Handle) -> Option<Status> {
    if handle.is_null() {
        return Some(status::ERROR_NULL_POINTER);
    }
    (!handle.is_aligned()).then_some(status::ERROR_INVALID_ARGUMENT)
}

/// Runs a const call. It may overlap others, so it writes no message and returns the finest status.
#[inline(always)]
pub(super) unsafe fn read(handle: *const Handle, call: impl FnOnce(&World) -> Outcome) -> Status {
    refusal(handle).unwrap_or_else(|| {
        let Handle { poisoned, world, .. } = &*handle;
        guard(poisoned, || fine_status(|| call(world)))
    })
}

/// Runs a call that has the world alone, and keeps the message of its failure.
#[inline(always)]
pub(super) unsafe fn edit(handle: *mut Handle, call: impl FnOnce(&mut World) -> Outcome) -> Status {
    refusal(handle).unwrap_or_else(|| {
        let Handle { poisoned, world, last_error } = &mut *handle;
        guard(poisoned, || call(world).map_or_else(|failure| last_error.keep(&failure), |()| status::OK))
    })
}

#[inline(always)]
fn guard(poisoned: &AtomicBool, call: impl FnOnce() -> Status) -> Status {
    // Only a panic that was caught can poison a world.
    if cfg!(feature = "std") && poisoned.load(Relaxed) {
        return status::ERROR_POISONED;
    }
    in_default_mode(|| {
        catch_panic(call).unwrap_or_else(|| {
            poisoned.store(true, Relaxed);
            status::ERROR_POISONED
        })
    })
}

#[cfg(feature = "std")]
#[inline(always)]
pub(super) fn catch_panic<T>(call: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(core::panic::AssertUnwindSafe(call)).ok()
}

/// Without `std` a panic aborts.
#[cfg(not(feature = "std"))]
#[inline(always)]
pub(super) fn catch_panic<T>(call: impl FnOnce() -> T) -> Option<T> {
    Some(call())
}

/// A C string in a fixed buffer, so that running out of memory can be reported too.
struct Message {
    len: usize,
    bytes: [u8; 256],
}

impl Message {
    const EMPTY: Self = Self { len: 0, bytes: [0; _] };

    #[cold]
    #[inline(never)]
    fn keep(&mut self, failure: &Failure) -> Status {
        *self = Self::EMPTY;
        // `write_str` cuts a long message short, and never fails.
        let _ = write!(self, "{}", failure.0);
        failure.coarse_status()
    }
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.len().min(self.bytes.len() - 1 - self.len);
        self.bytes[self.len..][..fits].copy_from_slice(&text.as_bytes()[..fits]);
        self.len += fits;
        Ok(())
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use core::ffi::CStr;

    use super::*;
    use crate::WorldConfig;

    fn handle() -> Handle {
        Handle::new(World::new(&WorldConfig::default()).unwrap())
    }

    #[test]
    fn a_panic_in_either_kind_of_call_poisons_the_world() {
        let (mut edited, mut only_read) = (handle(), handle());
        // SAFETY: the pointers are to live handles, which this thread has alone.
        unsafe {
            assert_eq!(edit(&mut edited, |_| panic!("a fault")), status::ERROR_POISONED);
            assert_eq!(read(&only_read, |_| panic!("a fault")), status::ERROR_POISONED);
            for handle in [&mut edited, &mut only_read] {
                assert_eq!(edit(handle, |_| Ok(())), status::ERROR_POISONED);
                assert_eq!(read(handle, |_| Ok(())), status::ERROR_POISONED);
                assert_eq!(CStr::from_ptr(handle.last_error()), status::message(status::ERROR_POISONED));
            }
        }
    }

    #[test]
    fn a_long_message_keeps_its_terminator() {
        let mut message = Message::EMPTY;
        write!(message, "{:x>200}{:y>200}", "", "").unwrap();
        assert_eq!(CStr::from_bytes_until_nul(&message.bytes).unwrap().count_bytes(), 255);
    }
}
