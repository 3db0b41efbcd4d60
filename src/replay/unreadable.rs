//! Why a file cannot be replayed.

use std::{error, fmt, io};

use crate::api::{Error, ErrorKind};
use crate::base::archive::Fault;
use crate::recording::format::VERSION;

/// Why a file cannot be replayed. Offsets are those of the chunk at fault, in bytes.
#[derive(Debug)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Unreadable {
    Io(io::Error),
    NotARecording,
    NewerVersion(u32),
    Damaged { offset: u64, cause: &'static str },
    RefusedCall { offset: u64, error: Error },
    OutOfMemory,
}

/// What is wrong inside a chunk.
pub(super) enum Flaw {
    Fault(Fault),
    Refusal(Error),
}

impl From<Fault> for Flaw {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        Self::Refusal(error)
    }
}

impl Flaw {
    pub fn at(self, offset: u64) -> Unreadable {
        match self {
            Self::Fault(Fault::Damage(cause)) => Unreadable::Damaged { offset, cause },
            Self::Refusal(error) if error.kind() != ErrorKind::OutOfMemory => {
                Unreadable::RefusedCall { offset, error }
            }
            _ => Unreadable::OutOfMemory,
        }
    }
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::NotARecording => write!(
                f,
                "it is not a Cullis recording: it does not start with the magic number and a version"
            ),
            Self::NewerVersion(version) => {
                write!(
                    f,
                    "it is in version {version} of the format, which is newer than this release's version {VERSION}"
                )
            }
            Self::Damaged { offset, cause } => write!(f, "it is damaged at byte {offset}: {cause}"),
            Self::RefusedCall { offset, error } => {
                write!(
                    f,
                    "it is damaged at byte {offset}: it holds a call that cannot have succeeded: {error}"
                )
            }
            Self::OutOfMemory => write!(f, "there is not enough memory for its world"),
        }
    }
}

impl error::Error for Unreadable {}
