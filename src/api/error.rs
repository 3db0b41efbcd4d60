//! Errors that name their cause without allocating, and the checks that raise them.

use core::fmt;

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

/// Why a call failed. Its `Display` names the argument, its value and its place in a batch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Error {
    kind: ErrorKind,
    subject: &'static str,
    problem: &'static str,
    value: Value,
    batch_index: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    None,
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
    /// Reads as "`subject` `problem`", as in "sphere.radius must not be negative".
    #[cold]
    pub(crate) fn new(kind: ErrorKind, subject: &'static str, problem: &'static str) -> Self {
        Self { kind, subject, problem, value: Value::None, batch_index: None }
    }

    pub(crate) fn invalid(subject: &'static str, problem: &'static str) -> Self {
        Self::new(ErrorKind::InvalidArgument, subject, problem)
    }

    pub(crate) fn stale(subject: &'static str, id: u32) -> Self {
        Self::new(ErrorKind::StaleId, subject, "is stale or was never given out").got(id)
    }

    pub(crate) fn got(self, value: impl Into<Value>) -> Self {
        Self { value: value.into(), ..self }
    }

    pub(crate) fn at(self, batch_index: usize) -> Self {
        Self { batch_index: Some(batch_index as u32), ..self }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Which element of a batch or list was refused.
    pub fn batch_index(&self) -> Option<usize> {
        self.batch_index.map(|index| index as usize)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.subject, self.problem)?;
        match self.value {
            Value::None => {}
            Value::Integer(value) => write!(f, " (got {value})")?,
            Value::Real(value) => write!(f, " (got {})", Rounded(value))?,
        }
        self.batch_index.map_or(Ok(()), |index| write!(f, " at index {index}"))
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

    use super::Rounded;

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
