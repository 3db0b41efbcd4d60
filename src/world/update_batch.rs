//! The updates that a loop has pulled and not yet yielded.

use core::ops::Range;

use super::layers::as_room;
use super::state::World;
use crate::api::{Result, Update};
use crate::schedule::Pull;

/// Enough that a pull and its reading of the clock cost little for each update.
const CAPACITY: usize = 64;

pub(super) struct UpdateBatch {
    updates: [Update; CAPACITY],
    unread: Range<usize>,
    pub layer: u32,
    /// Whether the host could have removed an object since the pull. Looking each one up waits for memory.
    pub may_be_stale: bool,
}

impl UpdateBatch {
    pub fn new() -> Self {
        Self { updates: [Update::default(); CAPACITY], unread: 0..0, layer: 0, may_be_stale: false }
    }

    /// Refills a batch that has been read to its end. Returns false if there is no more to give.
    pub fn pull(&mut self, world: &mut World, from: Pull) -> Result<bool> {
        let (count, layer) = world.pull_from(from, as_room(&mut self.updates))?;
        (self.unread, self.layer, self.may_be_stale) = (0..count, layer as u32, false);
        Ok(count > 0)
    }

    /// The next update whose object is still in the world.
    #[inline]
    pub fn take(&mut self, world: &World) -> Option<Update> {
        let mut unread = self.unread.by_ref().map(|position| self.updates[position]);
        unread.find(|update| !self.may_be_stale || world.is_tracked(update.id))
    }

    pub fn give_back(&mut self, world: &mut World) {
        // It is only refused if the host has ended the batch itself, by a step or by another pull.
        let _ = world.return_updates(self.layer, core::mem::take(&mut self.unread).len());
    }
}
