//! Puts the blocks in the order of their voxels after a bulk load.
//!
//! Objects that arrive in no order leave each voxel's blocks on different pages of memory, and in a
//! large world reaching a page costs far more than reading it.

use alloc::vec::Vec;

use super::{Index, Location};
use crate::memory::{Allocation, TryGrow};

/// Fewer blocks than this lie within easy reach in any order.
const WORTH_COMPACTING: usize = 1024;

impl Index {
    /// Whether the host has filled most of the blocks since the last step. Compacting touches them all,
    /// so it is only done then, when the host's own calls have cost several times as much.
    pub(super) fn is_freshly_loaded(&self) -> bool {
        self.blocks.taken_lately >= WORTH_COMPACTING.max(self.blocks.in_use() / 2)
    }

    pub(super) fn compact(&mut self) -> Allocation {
        let mut order = Vec::new();
        order.try_room(self.voxel_count())?;
        self.trees.all_roots(u32::MAX).for_each(|root| order.extend(self.voxels_of(root)));
        // By block, its new number, or 0 if it is free.
        let mut targets = Vec::new();
        targets.try_extend_to(self.blocks.span(), || 0)?;

        let mut count = 0;
        for &voxel in &order {
            for block in self.voxels[voxel].blocks.iter_mut().filter(|block| **block != 0) {
                count += 1;
                targets[core::mem::replace(block, count) as usize] = count;
            }
        }
        self.blocks.rearrange(&mut targets, count);
        for voxel in order {
            let entry = self.voxels[voxel];
            (0..entry.len()).for_each(|lane| self.slots.prefetch(self.id_at(voxel, lane).0));
            for at in (0..entry.len()).map(|lane| Location { voxel, lane, block: entry.block_of(lane) }) {
                at.store(self.slots.of_mut(self.blocks[at.block].id(at.lane).0), entry.tree.is_mobile());
            }
        }
        self.departures += 1;
        Ok(())
    }
}
