//! What a recording's writer and its reader agree on, besides the records.

use twox_hash::XxHash32;

use crate::base::plain::plain;

/// The first byte and the line ends show whether it was handled as text.
pub(crate) const MAGIC: [u8; 8] = *b"\x89Cullis\n";
/// Rises when the layout changes. The reader must go on reading every earlier one.
pub(crate) const VERSION: u32 = 1;
/// Rises when the library comes to give other, equally valid, results for the same calls.
pub(crate) const EDITION: u32 = 5;

pub(crate) const CHUNK_HEADER_SIZE: usize = 16;

/// Why a recording ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The host stopped it, or started another.
    Stopped = 0,
    /// More than `max_bytes` would have waited to be taken.
    NoRoom = 1,
    /// The game ran out of memory.
    NoMemory = 2,
    /// The file ends without saying so, as after a crash.
    #[cfg(feature = "replay")]
    CutShort,
}

/// What a step and its pulls cost the game. Times are in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Timings {
    /// Finding what the views see.
    pub search: f32,
    /// Making their lists and events.
    pub report: f32,
    /// Putting the queues in order.
    pub scoring: f32,
    /// The host's own work on updates, in the layers that have a time budget or a reported cost.
    pub updates: f32,
    /// Regions that counted as visible because the search budget had ended.
    pub fallbacks: u32,
    /// Objects that got a coarse priority because the scoring budget had.
    pub coarse: u32,
}

plain!(Timings: [u32; 6]);

#[inline(never)]
pub(crate) fn hash(seed: u32, bytes: &[u8]) -> u32 {
    XxHash32::oneshot(seed, bytes)
}

/// A chunk's length, its hash, and a hash of those two, which tells a damaged length from a file that was cut short.
pub(crate) fn chunk_header(len: u64, contents_hash: u32) -> [u8; CHUNK_HEADER_SIZE] {
    let mut header = [0; _];
    header[..8].copy_from_slice(&len.to_le_bytes());
    header[8..12].copy_from_slice(&contents_hash.to_le_bytes());
    let own_hash = hash(0, &header[..12]);
    header[12..].copy_from_slice(&own_hash.to_le_bytes());
    header
}
