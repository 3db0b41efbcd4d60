//! Checks of the host's numbers. Each takes the name that its error gives the value.

use super::error::{Error, ErrorKind, Result};
use super::limits::{MAX_COORDINATE, MAX_LAYERS};

pub(crate) fn finite(subject: &'static str, values: &[f32]) -> Result {
    match values.iter().find(|value| !value.is_finite()) {
        Some(&value) => Err(Error::new(ErrorKind::NotFinite, subject, "must be finite").got(value)),
        None => Ok(()),
    }
}

/// Finite, and within [`MAX_COORDINATE`] of zero.
#[inline]
pub(crate) fn coordinates(subject: &'static str, values: &[f32]) -> Result {
    match values.iter().find(|value| !is_coordinate(**value)) {
        Some(&value) => {
            finite(subject, &[value])?;
            Err(Error::new(ErrorKind::Limit, subject, "must be within the limit of 1e12").got(value))
        }
        None => Ok(()),
    }
}

#[inline(always)]
pub(crate) fn is_coordinate(value: f32) -> bool {
    value.abs() <= MAX_COORDINATE
}

/// Zero or more, up to infinity.
#[inline]
pub(crate) fn not_negative(subject: &'static str, value: f32) -> Result {
    if value >= 0.0 {
        Ok(())
    } else if value.is_nan() {
        Err(Error::new(ErrorKind::NotFinite, subject, "must be a number").got(value))
    } else {
        Err(Error::new(ErrorKind::Negative, subject, "must not be negative").got(value))
    }
}

/// From zero to [`MAX_COORDINATE`].
#[inline]
pub(crate) fn magnitude(subject: &'static str, value: f32) -> Result {
    not_negative(subject, value)?;
    coordinates(subject, &[value])
}

/// A finite time that is not negative.
pub(crate) fn duration(subject: &'static str, seconds: f64) -> Result {
    if seconds < 0.0 {
        return Err(Error::new(ErrorKind::Negative, subject, "must not be negative").got(seconds as f32));
    }
    finite(subject, &[seconds as f32])
}

#[inline]
pub(crate) fn known_flags(subject: &'static str, flags: u32, known: u32) -> Result {
    match flags & !known {
        0 => Ok(()),
        _ => Err(Error::new(ErrorKind::UnknownFlag, subject, "has an unknown flag").got(flags)),
    }
}

#[inline]
pub(crate) fn layer(subject: &'static str, layer: u32) -> Result<usize> {
    match layer {
        0..MAX_LAYERS => Ok(layer as usize),
        _ => Err(Error::new(ErrorKind::UnknownLayer, subject, "must be from 0 to 31").got(layer)),
    }
}
