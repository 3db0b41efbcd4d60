//! A voxel: up to 64 objects in dense lanes.

use super::block::BLOCK_LANES;
use super::cell::Cell;
use super::tree::TreeKey;
use crate::base::bits;

pub(crate) const VOXEL_LANES: usize = 64;

/// The part of a voxel that searches read.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Voxel {
    /// 0 where it has none.
    pub blocks: [u32; VOXEL_LANES / BLOCK_LANES],
    /// The lanes that hold a box.
    pub boxes: u64,
    pub(super) bucket: u32,
    pub tree: TreeKey,
    pub(super) count: u8,
    /// Whether its number is in `upkeep_queue`, which outlasts the voxel's being freed and reused.
    pub(super) awaits_upkeep: bool,
}

impl Voxel {
    #[inline(always)]
    pub fn len(&self) -> usize {
        usize::from(self.count).min(VOXEL_LANES)
    }

    /// A bit for each lane in use.
    #[inline(always)]
    pub fn all(&self) -> u64 {
        bits::first(self.len())
    }

    #[inline(always)]
    pub fn block_of(&self, lane: usize) -> u32 {
        self.blocks[lane / BLOCK_LANES % 4]
    }

    /// The blocks in use.
    #[inline(always)]
    pub fn used_blocks(&self) -> &[u32] {
        &self.blocks[..self.len().div_ceil(BLOCK_LANES)]
    }
}

/// The part of a voxel that only edits read.
#[derive(Clone, Copy, Default)]
pub(super) struct ColdVoxel {
    pub cell: Cell,
    /// The neighbours in its tree, in the order of their cells. `next` also links free voxels.
    pub previous: u32,
    pub next: u32,
    /// No object in the voxel has a larger one.
    pub radius: f32,
    /// A hash of the spheres at the latest upkeep, and the step since which it has been the same.
    pub checksum: u16,
    pub still_since: u16,
}
