//! Keeps the index fit, a little each step. No answer depends on it, so without memory it just waits.

use glam::Vec4;

use super::block::BLOCK_LANES;
use super::cell::Grid;
use super::store::Index;
use super::tree::NONE;
use super::voxel::{ColdVoxel, VOXEL_LANES};
use crate::base::memory::Allocation;

/// A waiting voxel is visited within about this many steps.
const STEPS_TO_VISIT_ALL: usize = 64;

/// Neighbouring voxels merge at three quarters of what splits them.
const MERGED_VOXEL: usize = VOXEL_LANES * 3 / 4;

/// A voxel of moving objects in which nothing has moved for this many steps gives them back to the tree of
/// still ones, whose buckets clients can cache. At most two voxels do so in a step, to bound the cost.
const STEPS_TO_SETTLE: u16 = 180;
const SETTLINGS_A_STEP: usize = 2;

impl Index {
    pub fn set_voxel_size(&mut self, size: f32) {
        let depth = Grid::depth_for(size);
        if core::mem::replace(&mut self.grid.min_depth, depth) != depth {
            (0..self.voxels.len()).for_each(|voxel| self.schedule_upkeep(voxel));
        }
    }

    pub fn needs_upkeep(&self) -> bool {
        !self.upkeep_queue.is_empty() || self.is_freshly_loaded()
    }

    /// Visits a share of the voxels that lost objects or hold moving ones.
    pub fn upkeep(&mut self) {
        self.steps = self.steps.wrapping_add(1);
        let (mut settlings, is_freshly_loaded) = (SETTLINGS_A_STEP, self.is_freshly_loaded());
        for _ in 0..self.upkeep_queue.len().div_ceil(STEPS_TO_VISIT_ALL) {
            let Some(voxel) = self.upkeep_queue.pop_front().map(|voxel| voxel as usize) else { break };
            self.voxels[voxel].awaits_upkeep = false;
            if self.voxels[voxel].len() > 0 {
                let failed = self.maintain(voxel, &mut settlings).is_err();
                let is_coarse = self.cold_voxels[voxel].cell.depth() < self.grid.min_depth;
                if failed || is_coarse || self.voxels[voxel].tree.is_mobile() {
                    self.schedule_upkeep(voxel);
                }
                self.evict_oversized();
            }
        }
        if is_freshly_loaded {
            let _ = self.compact();
        }
        self.blocks.taken_lately = 0;
    }

    fn maintain(&mut self, voxel: usize, settlings: &mut usize) -> Allocation {
        let tree = self.voxels[voxel].tree;
        if tree.is_mobile() && self.has_settled(voxel) && *settlings > 0 {
            *settlings -= 1;
            return self.refile(voxel, tree.with_mobile(false), |_| true);
        }
        if self.cold_voxels[voxel].cell.depth() < self.grid.min_depth {
            return self.split(voxel);
        }
        let ColdVoxel { previous, next, .. } = self.cold_voxels[voxel];
        let pairs = [[previous, voxel as u32], [voxel as u32, next]];
        match pairs.into_iter().find(|&pair| self.can_merge(pair)) {
            Some(pair) => self.merge(pair),
            None => {
                self.shrink(voxel);
                Ok(())
            }
        }
    }

    /// Compares a checksum with that of the last visit, so that a move need not pay for setting a flag.
    fn has_settled(&mut self, voxel: usize) -> bool {
        let add = |sums: [u32; 4], values: Vec4| {
            core::array::from_fn(|i| sums[i].wrapping_add(values[i].to_bits()))
        };
        let sums = self.quads_of(voxel).fold([0; 4], |sums, quad| quad.into_iter().fold(sums, add));
        let sum = sums.into_iter().fold(0, u32::wrapping_add);
        let (checksum, now, cold) =
            ((sum ^ sum >> 16) as u16, self.steps as u16, &mut self.cold_voxels[voxel]);
        if core::mem::replace(&mut cold.checksum, checksum) != checksum {
            cold.still_since = now;
        }
        now.wrapping_sub(cold.still_since) >= STEPS_TO_SETTLE
    }

    /// Two voxels can merge if the cell that holds both holds no other.
    fn can_merge(&self, [lower, upper]: [u32; 2]) -> bool {
        if lower == NONE || upper == NONE {
            return false;
        }
        let wall = self.wall_between(lower, upper);
        let is_outside = |other: u32| other == NONE || self.wall_between(other, lower) < wall;
        self.voxels[lower as usize].len() + self.voxels[upper as usize].len() <= MERGED_VOXEL
            && wall >= self.grid.min_depth
            && is_outside(self.cold_voxels[lower as usize].previous)
            && is_outside(self.cold_voxels[upper as usize].next)
    }

    fn merge(&mut self, [lower, upper]: [u32; 2]) -> Allocation {
        self.reserve_voxels(self.voxel_count())?;
        self.blocks.reserve(MERGED_VOXEL / BLOCK_LANES)?;
        let wall = self.wall_between(lower, upper);
        let (lower, upper) = (lower as usize, upper as usize);
        for lane in (0..self.voxels[upper].len()).rev() {
            let member = self.take(self.at(upper, lane));
            self.put(lower, &member);
        }
        self.free_voxel(upper);
        self.set_cell(lower, self.cold_voxels[lower].cell.at_depth(wall));
        self.refit(lower);
        Ok(())
    }
}
