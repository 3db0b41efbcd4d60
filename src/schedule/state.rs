//! What the scheduler keeps for each object. The index carries it, as a payload and a bit column.

use crate::base::time::GameTime;
use crate::index::{BitColumn, Block, Payload};
use crate::visibility::FIRST_FREE_COLUMN;

/// The objects that were in their layer's queue, as visible or active, when it was last scored.
pub(super) const QUEUED: BitColumn = FIRST_FREE_COLUMN;

/// The lowest bit of an object's stamp: it has come into view, and has had no update since.
pub(super) const ENTERED: u32 = 1;

/// The state of an object that is being added.
pub(crate) fn new_payload(time: GameTime) -> Payload {
    Payload { hot: time.stamp, cold: (-time.seconds).to_bits() }
}

/// A block's payloads, as the scheduler means them.
pub(super) trait Waits {
    /// When each object's wait for an update began, as a `GameTime` stamp.
    fn waiting_since(&self) -> &[u32; 16];

    fn waiting_since_mut(&mut self, lane: usize) -> &mut u32;

    /// The game time at which it was last handed out, or the negative of that at which it was added.
    fn updated_at(&self, lane: usize) -> f64;

    fn set_updated_at(&mut self, lane: usize, seconds: f64);
}

impl Waits for Block {
    #[inline(always)]
    fn waiting_since(&self) -> &[u32; 16] {
        &self.hot_payloads
    }

    #[inline(always)]
    fn waiting_since_mut(&mut self, lane: usize) -> &mut u32 {
        &mut self.hot_payloads[lane % 16]
    }

    #[inline(always)]
    fn updated_at(&self, lane: usize) -> f64 {
        f64::from_bits(self.record(lane).cold_payload)
    }

    #[inline(always)]
    fn set_updated_at(&mut self, lane: usize, seconds: f64) {
        self.record_mut(lane).cold_payload = seconds.to_bits();
    }
}
