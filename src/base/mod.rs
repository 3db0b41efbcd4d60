//! What any part may need, and that knows nothing of culling: bits, clocks, jobs, memory and vectors.

pub(crate) mod archive;
pub(crate) mod bits;
pub(crate) mod clock;
pub(crate) mod float_mode;
mod hints;
pub(crate) mod jobs;
pub(crate) mod math;
pub(crate) mod memory;
#[cfg(feature = "std")]
pub(crate) mod panics;
pub(crate) mod plain;
#[cfg(feature = "replay")]
pub(crate) mod reader;
pub(crate) mod registry;
pub(crate) mod simd;
pub(crate) mod slot_set;
pub(crate) mod slots;
pub(crate) mod strided;
pub(crate) mod time;
pub(crate) mod writer;
