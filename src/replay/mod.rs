//! Plays a recording again. It is public for the package `cullis-replay`, and is no part of the Rust interface.

mod unreadable;

mod chunks;
mod playback;

pub mod scene;
mod session;

pub use self::playback::Results;
pub use self::session::{Difference, Maker, Moment, Replay};
pub use self::unreadable::Unreadable;
pub use crate::recording::format::{Ending, Timings};
