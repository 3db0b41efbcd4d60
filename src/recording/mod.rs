//! The format of recordings, and the log that a world writes one into. docs/recording.md describes the format.

pub(crate) mod format;

pub(crate) mod digest;
mod field;
mod record;

mod log;

pub(crate) use self::log::Log;
#[cfg(feature = "replay")]
pub(crate) use self::record::Tag;
pub(crate) use self::record::{BatchShape, Record};
