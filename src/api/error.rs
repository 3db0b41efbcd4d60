//! Errors that name their cause without allocating, and the checks that raise them.

use core::fmt;
use core::ptr::NonNull;

use crate::base::memory::OutOfMemory;

pub(crate) type Result<T = ()> = core::result::Result<T, Error>;

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is wrong in a way that no other kind names.
    InvalidArgument,
    /// A number is NaN, or infinite where it must be finite.
    NotFinite,
    /// A radius, distance, time or rate is negative.
    Negative,
    /// A quaternion or a direction has no length.
    ZeroLength,
    /// A flag is set that this version does not know.
    UnknownFlag,
    /// A layer is not in 0 to 31.
    UnknownLayer,
    /// An id names nothing, or something that was removed.
    StaleId,
    /// One of the `MAX_` limits would be passed, other than `MAX_LAYERS`.
    Limit,
    /// An allocation failed. The world is whole and usable.
    OutOfMemory,
    /// The result is only kept when a flag asks for it.
    NotEnabled,
    /// A time is further back than a layer's history.
    BeyondHistory,
    /// The object was not there at that time.
    NotThere,
}

impl ErrorKind {
    /// Every kind, in the order above.
    const ALL: [Self; 12] = [
        Self::InvalidArgument,
        Self::NotFinite,
        Self::Negative,
        Self::ZeroLength,
        Self::UnknownFlag,
        Self::UnknownLayer,
        Self::StaleId,
        Self::Limit,
        Self::OutOfMemory,
        Self::NotEnabled,
        Self::BeyondHistory,
        Self::NotThere,
    ];

    pub(crate) fn numbered(number: u8) -> Option<Self> {
        Self::ALL.get(usize::from(number)).copied()
    }
}

/// Why a call failed. Its `Display` names the argument, its value and its place in a batch.
// Four words without padding. Every `?` copies it, and as plain fields that took a large part of each call's code.
#[derive(Clone, Copy)]
pub struct Error {
    subject: NonNull<u8>,
    problem: NonNull<u8>,
    /// The value's bits, and above them the index in the batch.
    numbers: u64,
    /// Each `Part`.
    parts: u32,
}

// SAFETY: its pointers are those of static strings.
unsafe impl Send for Error {}
// SAFETY: as above.
unsafe impl Sync for Error {}

/// The lowest bit of something in `Error::parts`, and how many it has.
#[derive(Clone, Copy)]
struct Part(u32, u32);

impl Part {
    const SUBJECT_LEN: Self = Self(0, 8);
    const PROBLEM_LEN: Self = Self(8, 8);
    /// An `ErrorKind`, or a cause that only the C boundary has.
    const CAUSE: Self = Self(16, 8);
    const IS_INTEGER: Self = Self(24, 1);
    const IS_REAL: Self = Self(25, 1);
    const IS_IN_BATCH: Self = Self(26, 1);

    #[inline(always)]
    fn holding(self, value: usize) -> u32 {
        assert!(value >> self.1 == 0);
        (value as u32) << self.0
    }

    #[inline(always)]
    fn of(self, error: &Error) -> usize {
        (error.parts >> self.0 & ((1 << self.1) - 1)) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Integer(u32),
    Real(f32),
}

impl From<u32> for Value {
    fn from(value: u32) -> Self {
        Self::Integer(value)
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Self::Integer(value.try_into().unwrap_or(u32::MAX))
    }
}

impl From<f32> for Value {
    fn from(value: f32) -> Self {
        Self::Real(value)
    }
}

impl Error {
    /// Reads as "`subject` `problem`", as in "sphere.radius must not be negative". Each is shorter than 256 bytes.
    #[cold]
    pub(crate) fn new(kind: ErrorKind, subject: &'static str, problem: &'static str) -> Self {
        Self::with_cause(kind as u8, subject, problem)
    }

    #[inline(always)]
    pub(crate) fn with_cause(cause: u8, subject: &'static str, problem: &'static str) -> Self {
        Self {
            subject: NonNull::from(subject).cast(),
            problem: NonNull::from(problem).cast(),
            numbers: 0,
            parts: Part::SUBJECT_LEN.holding(subject.len())
                | Part::PROBLEM_LEN.holding(problem.len())
                | Part::CAUSE.holding(cause.into()),
        }
    }

    pub(crate) fn invalid(subject: &'static str, problem: &'static str) -> Self {
        Self::new(ErrorKind::InvalidArgument, subject, problem)
    }

    pub(crate) fn stale(subject: &'static str, id: u32) -> Self {
        Self::new(ErrorKind::StaleId, subject, "is stale or was never given out").got(id)
    }

    #[inline(always)]
    pub(crate) fn got(self, value: impl Into<Value>) -> Self {
        let (part, bits) = match value.into() {
            Value::Integer(value) => (Part::IS_INTEGER, value),
            Value::Real(value) => (Part::IS_REAL, value.to_bits()),
        };
        let others = self.parts & !(Part::IS_INTEGER.holding(1) | Part::IS_REAL.holding(1));
        Self { numbers: self.numbers >> 32 << 32 | u64::from(bits), parts: others | part.holding(1), ..self }
    }

    #[inline(always)]
    pub(crate) fn at(self, batch_index: usize) -> Self {
        let numbers = (batch_index as u64) << 32 | u64::from(self.numbers as u32);
        Self { numbers, parts: self.parts | Part::IS_IN_BATCH.holding(1), ..self }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        ErrorKind::numbered(self.cause()).unwrap_or(ErrorKind::InvalidArgument)
    }

    /// Which element of a batch or list was refused.
    pub fn batch_index(&self) -> Option<usize> {
        (Part::IS_IN_BATCH.of(self) != 0).then_some((self.numbers >> 32) as usize)
    }

    pub(crate) fn cause(&self) -> u8 {
        Part::CAUSE.of(self) as u8
    }

    /// The subject and the problem.
    fn words(&self) -> (&'static str, &'static str) {
        // SAFETY: each start and length is that of a static string.
        let text = |start: NonNull<u8>, len: Part| unsafe {
            str::from_utf8_unchecked(core::slice::from_raw_parts(start.as_ptr(), len.of(self)))
        };
        (text(self.subject, Part::SUBJECT_LEN), text(self.problem, Part::PROBLEM_LEN))
    }

    fn value(&self) -> Option<Value> {
        let bits = self.numbers as u32;
        if Part::IS_REAL.of(self) != 0 {
            return Some(Value::Real(f32::from_bits(bits)));
        }
        (Part::IS_INTEGER.of(self) != 0).then_some(Value::Integer(bits))
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        let meaning = |error: &Self| (error.cause(), error.words(), error.value(), error.batch_index());
        meaning(self) == meaning(other)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, problem) = self.words();
        f.debug_struct("Error")
            .field("kind", &self.kind())
            .field("subject", &subject)
            .field("problem", &problem)
            .field("value", &self.value())
            .field("batch_index", &self.batch_index())
            .finish()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, problem) = self.words();
        write!(f, "{subject} {problem}")?;
        match self.value() {
            None => {}
            Some(Value::Integer(value)) => write!(f, " (got {value})")?,
            Some(Value::Real(value)) => write!(f, " (got {})", Rounded(value))?,
        }
        self.batch_index().map_or(Ok(()), |index| write!(f, " at index {index}"))
    }
}

/// Shows six significant digits. The float formatting of `core` would add 13 KB to an engine.
struct Rounded(f32);

impl fmt::Display for Rounded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, mut size) = (if self.0 < 0.0 { "-" } else { "" }, f64::from(self.0.abs()));
        if !size.is_normal() {
            return write!(
                f,
                "{sign}{}",
                if size.is_nan() {
                    "NaN"
                } else if size == 0.0 {
                    "0"
                } else {
                    "inf"
                }
            );
        }
        let mut exponent = 0i32;
        while size < 1e5 {
            (size, exponent) = (size * 10.0, exponent - 1);
        }
        while size >= 1e6 {
            (size, exponent) = (size / 10.0, exponent + 1);
        }
        let mut digits = (size + 0.5) as u32;
        while digits.is_multiple_of(10) {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        let (places, scale) = (exponent.unsigned_abs() as usize, 10u32.wrapping_pow(exponent.unsigned_abs()));
        match exponent {
            -9..0 => write!(f, "{sign}{}.{:0places$}", digits / scale, digits % scale),
            0..=6 => write!(f, "{sign}{}", u64::from(digits) * u64::from(scale)),
            _ => write!(f, "{sign}{digits}e{exponent}"),
        }
    }
}

impl core::error::Error for Error {}

impl From<OutOfMemory> for Error {
    fn from(_: OutOfMemory) -> Self {
        Self::new(ErrorKind::OutOfMemory, "the allocator", "is out of memory")
    }
}

#[cfg(test)]
mod tests {
    use std::string::ToString;

    use super::{Error, ErrorKind, Rounded};

    #[test]
    fn an_error_gives_back_all_that_it_was_given() {
        for kind in ErrorKind::ALL {
            let error = Error::new(kind, "ids", "is wrong");
            assert_eq!((error.kind(), error.batch_index()), (kind, None));
            assert_eq!(error.to_string(), "ids is wrong");
            let error = error.at(7).got(0.5).at(u32::MAX as usize).got(u32::MAX);
            assert_eq!((error.kind(), error.batch_index()), (kind, Some(u32::MAX as usize)));
            assert_eq!(error.to_string(), "ids is wrong (got 4294967295) at index 4294967295");
            assert_eq!(error.got(-0.5).at(0).to_string(), "ids is wrong (got -0.5) at index 0");
        }
    }

    #[test]
    fn errors_are_equal_by_their_words_wherever_those_are_stored() {
        let error = Error::invalid("ids", "is wrong");
        assert_eq!(error, Error::invalid(&"all ids"[4..], "is wrong"));
        assert_ne!(error, Error::invalid("idz", "is wrong"));
        assert_ne!(error, error.got(0u32));
        assert_ne!(error, error.at(0));
    }

    #[test]
    fn values_in_messages_read_as_they_were_written() {
        for text in
            ["0", "-13", "0.2", "-0.0004", "1.01", "2500", "3.14159", "2e12", "15e-31", "inf", "-inf", "NaN"]
        {
            let value: f32 = text.parse().unwrap();
            assert_eq!(Rounded(value).to_string(), text);
        }
        assert_eq!(Rounded(0.999_999_94).to_string(), "1");
    }
}
