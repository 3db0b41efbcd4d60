//! Keeps the index fit, a little each step. No answer depends on it, so without memory it just waits.

use super::cell::Grid;
use super::page::BLOCK_LANES;
use super::store::{Index, MoveCounts};
use super::tree::NONE;
use super::voxel::{ColdVoxel, VOXEL_LANES};
use crate::base::memory::Allocation;

/// A waiting voxel is visited within about this many steps.
const STEPS_TO_VISIT_ALL: usize = 64;

/// Neighbouring voxels merge at three quarters of what splits them.
const MERGED_VOXEL: usize = VOXEL_LANES * 3 / 4;

/// A voxel in which nothing has moved for this many steps counts as still, so that clients can cache it.
const STEPS_TO_STOP: u16 = 60;
/// After this many, one in a tree of movers gives its objects back. That costs as much as adding them, so at
/// most two voxels do so in a step.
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
        !self.upkeep_queue.is_empty()
    }

    /// Visits a share of the voxels that lost objects or hold moving ones.
    pub fn upkeep(&mut self) {
        self.steps = self.steps.wrapping_add(1);
        self.moves = MoveCounts { last_step: self.moves.this_step, ..MoveCounts::default() };
        self.drop_lapsed_plans();
        let mut settlings = SETTLINGS_A_STEP;
        for _ in 0..self.upkeep_queue.len().div_ceil(STEPS_TO_VISIT_ALL) {
            let Some(voxel) = self.upkeep_queue.pop_front().map(|voxel| voxel as usize) else { break };
            self.cold_voxels[voxel].awaits_upkeep = false;
            if self.voxels[voxel].len() > 0 {
                let failed = !self.attempt(|index| index.maintain(voxel, &mut settlings));
                let is_coarse = self.cold_voxels[voxel].cell.depth() < self.grid.min_depth;
                let (is_moving, tree) = (self.voxels[voxel].is_moving(), self.voxels[voxel].tree);
                if failed || is_coarse || is_moving || tree.is_mobile() {
                    self.schedule_upkeep(voxel);
                }
                self.evict_oversized();
            }
        }
        self.blocks.taken_lately = 0;
    }

    fn maintain(&mut self, voxel: usize, settlings: &mut usize) -> Allocation {
        let (tree, steps_still) = (self.voxels[voxel].tree, self.watch_for_moves(voxel));
        // What a plan moves stays, since it would only be set apart again.
        let unplanned = self.voxels[voxel].all() & !self.planned_lanes(voxel);
        if tree.is_mobile() && steps_still >= STEPS_TO_SETTLE && unplanned != 0 && *settlings > 0 {
            *settlings -= 1;
            return self.refile(voxel, tree.with_mobile(false), unplanned);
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

    /// Closes a voxel's loose bounds, so that the next visit can tell whether anything has moved. Returns for how
    /// many steps nothing has.
    fn watch_for_moves(&mut self, voxel: usize) -> u16 {
        let (now, cold, bounds) =
            (self.steps as u16, &mut self.cold_voxels[voxel], &mut self.loose_bounds[voxel]);
        if bounds.are_open() {
            bounds.set_open(false);
            cold.moved_at = now;
        }
        let steps_still = now.wrapping_sub(cold.moved_at);
        if steps_still >= STEPS_TO_STOP {
            self.set_moving(voxel, false);
        }
        steps_still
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
        if self.voxels[upper].is_moving() {
            self.mark_moving(lower);
        }
        self.free_voxel(upper);
        self.set_cell(lower, self.cold_voxels[lower].cell.at_depth(wall));
        self.refit(lower);
        Ok(())
    }
}
