//! Puts the voxels and their blocks in the order of their cells after a bulk load.
//!
//! Objects that arrive in no order leave neighbours on different pages of memory, and in a large world
//! reaching a page costs far more than reading it.

use alloc::vec::Vec;

use glam::Vec3A;

use super::node::Node;
use super::store::Index;
use super::tree::NONE;
use super::voxel::VOXEL_LANES;
use crate::base::bits;
use crate::base::memory::{Allocation, TryGrow};

/// Fewer blocks than this fit in the caches, so their order does not matter.
const WORTH_COMPACTING: usize = 1024;

impl Index {
    /// Whether the host has filled most of the blocks since the last step. Compacting touches them all,
    /// so it is only done then, when the host's own calls have cost several times as much.
    pub(super) fn is_freshly_loaded(&self) -> bool {
            return false;
        }
        self.blocks.taken_lately >= WORTH_COMPACTING.max(self.blocks.in_use() / 2)
    }

    pub(super) fn compact(&mut self) -> Allocation {
        // By voxel and by block, its new number.
        let (mut numbers, mut targets) = (Vec::new(), Vec::new());
        numbers.try_extend_to(self.voxels.len(), || NONE)?;
        targets.try_extend_to(self.blocks.end(), || 0)?;
        self.sort_voxels(&mut numbers);

        let mut count = 0;
        for block in self.voxels.iter_mut().flat_map(|voxel| &mut voxel.blocks).filter(|block| **block != 0) {
            count += 1;
            targets[core::mem::replace(block, count) as usize] = count;
        }
        self.blocks.rearrange(&mut targets, count);
        (0..self.voxel_count()).for_each(|voxel| self.sort_lanes(voxel));
        Ok(())
    }

    /// Refills a voxel octant by octant, so that a plane through it leaves whole blocks on each side.
    /// That also tells each object's slot where it now is.
    fn sort_lanes(&mut self, voxel: usize) {
        let (bounds, all) = (self.loose_bounds[voxel].centers(), self.voxels[voxel].all());
        let (middle, longest) = (bounds.low.midpoint(bounds.high), bounds.size().max_position());
        let (mut members, mut upper) = ([const { None }; VOXEL_LANES], [0; 3]);
        for lane in (0..self.voxels[voxel].len()).rev() {
            let member = self.take(self.at(voxel, lane));
            self.slots.prefetch(member.lane.id.0);
            let sides = Vec3A::from(member.lane.center).cmpgt(middle).bitmask();
            let sides = (sides | sides << 3) >> longest;
            upper = core::array::from_fn(|axis| upper[axis] << 1 | u64::from(sides >> axis & 1));
            members[lane] = Some(member);
        }
        // Visit the octants in Gray-code order, so that neighbours share a block.
        for octant in [0, 4, 6, 2, 3, 7, 5, 1] {
            let side = |axis: usize| if octant >> axis & 1 != 0 { upper[axis] } else { !upper[axis] };
            let lanes = bits::ones(all & side(0) & side(1) & side(2));
            lanes.filter_map(|lane| members[lane].as_ref()).for_each(|member| self.put(voxel, member));
        }
        self.touch(voxel);
    }

    /// Renumbers the voxels, free ones last, everywhere but in the slots. `numbers` must be all `NONE`.
    fn sort_voxels(&mut self, numbers: &mut [u32]) {
        let mut fresh = 0..;
        for root in self.trees.all_roots(u32::MAX) {
            self.voxels_of(root).zip(&mut fresh).for_each(|(voxel, number)| numbers[voxel] = number);
        }
        numbers
            .iter_mut()
            .filter(|number| **number == NONE)
            .zip(fresh)
            .for_each(|(free, number)| *free = number);

        let renumber = |voxel: &mut u32| *voxel = numbers.get(*voxel as usize).copied().unwrap_or(NONE);
        self.nodes.iter_mut().flat_map(Node::voxels_mut).for_each(renumber);
        self.cold_voxels.iter_mut().flat_map(|cold| [&mut cold.previous, &mut cold.next]).for_each(renumber);
        self.table
            .iter_mut()
            .chain(&mut self.upkeep_queue)
            .chain(&mut self.maybe_oversized)
            .for_each(renumber);
        renumber(&mut self.first_free_voxel);
        for voxel in 0..numbers.len() {
            while numbers[voxel] as usize != voxel {
                let target = numbers[voxel] as usize;
                self.voxels.swap(voxel, target);
                self.loose_bounds.swap(voxel, target);
                self.cold_voxels.swap(voxel, target);
                self.bit_columns
                    .columns()
                    .for_each(|column| self.bit_columns.lanes_mut(column).swap(voxel, target));
                numbers.swap(voxel, target);
            }
        }
    }
}
