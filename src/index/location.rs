//! Where an object is among the blocks, and how its slot records that.

use super::page::BLOCK_LANES;
use crate::api::MAX_OBJECTS;

/// Where an object is. Any edit of the index may change it.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub voxel: usize,
    /// From 0 to 63.
    pub lane: usize,
    pub block: u32,
}

/// A lane of a block, where an object was last known to be: the block times 16, plus the lane.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place(pub u32);

impl Place {
    #[inline(always)]
    pub fn new(block: u32, lane: usize) -> Self {
        Self(block * BLOCK_LANES as u32 + (lane % BLOCK_LANES) as u32)
    }

    #[inline(always)]
    pub fn block(self) -> u32 {
        self.0 / BLOCK_LANES as u32
    }
}

impl Location {
    #[inline(always)]
    pub fn place(self) -> Place {
        Place::new(self.block, self.lane)
    }

    /// What an object's slot holds. Its voxel is its block's owner, so voxels can be renumbered without the slots.
    #[inline(always)]
    pub(super) fn slot(self) -> u32 {
        const { assert!(MAX_OBJECTS < u32::MAX / 128) };
        self.block * 64 + self.lane as u32
    }

    #[inline(always)]
    pub(super) fn of(slot: u32, owners: &[u32]) -> Self {
        Self { voxel: owners[slot as usize / 64] as usize, lane: slot as usize % 64, block: slot / 64 }
    }
}
