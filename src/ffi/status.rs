//! Statuses, and the failures that become them.

use core::ffi::{CStr, c_char};

use crate::api::{Error, ErrorKind};

/// What a call that can fail returns: `OK` or one of the `ERROR_` values. Later versions may add more.
pub type Status = i32;

/// The call succeeded.
pub const OK: Status = 0;
/// A pointer is null that must not be.
pub const ERROR_NULL_POINTER: Status = 1;
/// An argument or field has a value that the call cannot use.
pub const ERROR_INVALID_ARGUMENT: Status = 2;
/// An id names nothing, or something that was removed.
pub const ERROR_STALE_ID: Status = 3;
/// One of the `MAX_` limits would be passed, other than `MAX_LAYERS`.
pub const ERROR_LIMIT: Status = 4;
/// An allocation failed. The world is whole and usable.
pub const ERROR_OUT_OF_MEMORY: Status = 5;
/// There are more results than `capacity`. The buffer is full, and the count says how many there are.
pub const ERROR_BUFFER_TOO_SMALL: Status = 6;
/// A fault of the library stopped a call half way. The world can only be destroyed.
pub const ERROR_POISONED: Status = 7;
/// A number is NaN, or infinite where it must be finite. This status and the next five come only from
/// calls that cannot write the last error; the others give `ERROR_INVALID_ARGUMENT` and a message.
pub const ERROR_NOT_FINITE: Status = 8;
/// A radius, distance, time, budget or rate is negative.
pub const ERROR_NEGATIVE: Status = 9;
/// A quaternion or a direction has no length.
pub const ERROR_ZERO_LENGTH: Status = 10;
/// A flag is set that this version does not know.
pub const ERROR_UNKNOWN_FLAG: Status = 11;
/// A layer is not in 0 to 31.
pub const ERROR_UNKNOWN_LAYER: Status = 12;
/// A `size` or `struct_size` is below 8, ends inside a field, or is larger than this library's struct.
pub const ERROR_STRUCT_SIZE: Status = 13;
/// The result is only kept when a flag asks for it.
pub const ERROR_NOT_ENABLED: Status = 14;
/// The allocator cannot change while a world exists.
pub const ERROR_IN_USE: Status = 15;
/// The self-check found a fault of the library.
pub const ERROR_INTERNAL: Status = 16;
/// `seconds_ago` is more than a layer's `history`, or is from before the layer kept that much.
pub const ERROR_BEYOND_HISTORY: Status = 17;
/// At that time the object was not yet added or was disabled, or its history has been restarted since.
pub const ERROR_NOT_THERE: Status = 18;

/// Spells a status out in English, an unknown one too. The text is static and never null.
#[unsafe(no_mangle)]
pub extern "C" fn cullis_status_message(status: Status) -> *const c_char {
    message(status).as_ptr()
}

pub(super) fn message(status: Status) -> &'static CStr {
    match status {
        OK => c"success",
        ERROR_NULL_POINTER => c"a pointer is null that must not be",
        ERROR_INVALID_ARGUMENT => c"an argument is invalid",
        ERROR_STALE_ID => c"an id is stale or was never given out",
        ERROR_LIMIT => c"a count or a coordinate is past its CULLIS_MAX_ limit",
        ERROR_OUT_OF_MEMORY => c"the allocator is out of memory",
        ERROR_BUFFER_TOO_SMALL => c"the buffer is too small; the count gives the capacity it needs",
        ERROR_POISONED => c"the world is poisoned by a fault of the library, and can only be destroyed",
        ERROR_NOT_FINITE => c"a number is not finite: it is NaN or infinite",
        ERROR_NEGATIVE => c"a radius, distance, size, time, budget or rate is negative",
        ERROR_ZERO_LENGTH => c"a rotation or a direction has length 0",
        ERROR_UNKNOWN_FLAG => c"flags has an unknown flag",
        ERROR_UNKNOWN_LAYER => c"the layer is not from 0 to 31",
        ERROR_STRUCT_SIZE => c"struct_size or size is not a size that this struct has had; pass its sizeof",
        ERROR_NOT_ENABLED => c"the result is not kept; the world needs CULLIS_WORLD_COMBINE_VIEWS",
        ERROR_IN_USE => c"the allocator is in use; destroy every world before changing it",
        ERROR_INTERNAL => c"the self-check found a fault of the library",
        ERROR_BEYOND_HISTORY => c"seconds_ago is beyond the history that the layer has kept",
        ERROR_NOT_THERE => {
            c"the object was not there at that time: not yet added, disabled, or restarted since"
        }
        _ => c"unknown status",
    }
}

pub(super) type Outcome<T = ()> = Result<T, Failure>;

/// An error with its finest status. The boundary has causes, such as null, that Rust callers never meet.
pub(super) struct Failure(pub Error);

/// Causes from here up are the boundary's own, and hold a status.
const FIRST_OWN_CAUSE: u8 = 128;

impl Failure {
    #[cold]
    pub fn new(status: Status, subject: &'static str, problem: &'static str) -> Self {
        Self(Error::with_cause(FIRST_OWN_CAUSE + status as u8, subject, problem))
    }

    pub fn got(self, value: u32) -> Self {
        Self(self.0.got(value))
    }

    /// The status for a call that also leaves a message, which tells the fine causes apart.
    pub fn coarse_status(&self) -> Status {
        match self.fine_status() {
            ERROR_NOT_FINITE..=ERROR_STRUCT_SIZE => ERROR_INVALID_ARGUMENT,
            status => status,
        }
    }

    #[inline(always)]
    fn fine_status(&self) -> Status {
        status_of(self.0.cause())
    }
}

impl From<Error> for Failure {
    #[inline(always)]
    fn from(error: Error) -> Self {
        Self(error)
    }
}

#[cold]
#[inline(never)]
fn status_of(cause: u8) -> Status {
    match ErrorKind::numbered(cause) {
        None => (cause - FIRST_OWN_CAUSE).into(),
        Some(kind) => match kind {
            ErrorKind::InvalidArgument => ERROR_INVALID_ARGUMENT,
            ErrorKind::NotFinite => ERROR_NOT_FINITE,
            ErrorKind::Negative => ERROR_NEGATIVE,
            ErrorKind::ZeroLength => ERROR_ZERO_LENGTH,
            ErrorKind::UnknownFlag => ERROR_UNKNOWN_FLAG,
            ErrorKind::UnknownLayer => ERROR_UNKNOWN_LAYER,
            ErrorKind::StaleId => ERROR_STALE_ID,
            ErrorKind::Limit => ERROR_LIMIT,
            ErrorKind::OutOfMemory => ERROR_OUT_OF_MEMORY,
            ErrorKind::NotEnabled => ERROR_NOT_ENABLED,
            ErrorKind::BeyondHistory => ERROR_BEYOND_HISTORY,
            ErrorKind::NotThere => ERROR_NOT_THERE,
        },
    }
}

/// For calls that have no world to leave a message in.
#[inline(always)]
pub(super) fn fine_status(call: impl FnOnce() -> Outcome) -> Status {
    call().map_or_else(|failure| failure.fine_status(), |()| OK)
}
