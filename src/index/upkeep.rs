//! Keeps the index fit, a little each step. No answer depends on it, so without memory it just waits.

use glam::Vec4;

use super::cell::Grid;
use super::lanes::BLOCK_LANES;
use super::voxel::{FENCE_PAD, Site};
use super::{Index, NONE, TreeKey, VOXEL_LANES};
use crate::api::Id;
use crate::base::math::BITS_PER_OCTAVE;
use crate::base::memory::Allocation;

/// A waiting voxel is visited within about this many steps.
const ROUND: usize = 64;

/// Neighbouring voxels merge at three quarters of what splits them.
const MERGED_VOXEL: usize = VOXEL_LANES * 3 / 4;

/// A mobile voxel in which nothing has moved for this many steps gives its objects back to the still
/// ones, where proofs cover them. At most two voxels do in a step.
const STEPS_TO_SETTLE: u16 = 180;
const SETTLINGS_A_STEP: usize = 2;

/// In a voxel with fewer objects, too few suffer from a large one to be worth another tree.
const WORTH_EVICTING: usize = 12;

impl Index {
    pub(super) fn schedule_upkeep(&mut self, voxel: usize) {
        if !core::mem::replace(&mut self.voxels[voxel].in_rounds, true) {
            self.rounds.push_back(voxel as u32);
        }
    }

    pub fn set_voxel_size(&mut self, size: f32) {
        let depth = Grid::depth_for(size);
        if core::mem::replace(&mut self.grid.min_depth, depth) != depth {
            (0..self.voxels.len()).for_each(|voxel| self.schedule_upkeep(voxel));
        }
    }

    pub fn needs_upkeep(&self) -> bool {
        !self.rounds.is_empty() || self.is_freshly_loaded()
    }

    /// Visits a share of the voxels that lost objects or hold moving ones.
    pub fn upkeep(&mut self) {
        self.steps = self.steps.wrapping_add(1);
        let (mut settlings, is_freshly_loaded) = (SETTLINGS_A_STEP, self.is_freshly_loaded());
        for _ in 0..self.rounds.len().div_ceil(ROUND) {
            let Some(voxel) = self.rounds.pop_front().map(|voxel| voxel as usize) else { break };
            self.voxels[voxel].in_rounds = false;
            if self.voxels[voxel].len() > 0 {
                let failed = self.tend(voxel, &mut settlings).is_err();
                let is_coarse = self.sites[voxel].cell.depth() < self.grid.min_depth;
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

    fn tend(&mut self, voxel: usize, settlings: &mut usize) -> Allocation {
        let tree = self.voxels[voxel].tree;
        if tree.is_mobile() && self.has_settled(voxel) && *settlings > 0 {
            *settlings -= 1;
            return self.refile(voxel, tree.with_mobile(false), |_| true);
        }
        if self.sites[voxel].cell.depth() < self.grid.min_depth {
            return self.split(voxel);
        }
        let Site { previous, next, .. } = self.sites[voxel];
        let pairs = [[previous, voxel as u32], [voxel as u32, next]];
        match pairs.into_iter().find(|&pair| self.can_merge(pair)) {
            Some(pair) => self.merge(pair),
            None => {
                self.shrink(voxel);
                Ok(())
            }
        }
    }

    /// Compares checksums between visits, so that moves need not leave a mark.
    fn has_settled(&mut self, voxel: usize) -> bool {
        let add = |sums: [u32; 4], values: Vec4| {
            core::array::from_fn(|i| sums[i].wrapping_add(values[i].to_bits()))
        };
        let sums = self.quads_of(voxel).fold([0; 4], |sums, quad| quad.into_iter().fold(sums, add));
        let sum = sums.into_iter().fold(0, u32::wrapping_add);
        let (checksum, now, site) = ((sum ^ sum >> 16) as u16, self.steps as u16, &mut self.sites[voxel]);
        if core::mem::replace(&mut site.checksum, checksum) != checksum {
            site.still_since = now;
        }
        now.wrapping_sub(site.still_since) >= STEPS_TO_SETTLE
    }

    fn shrink(&mut self, voxel: usize) {
        let (tight, radius) = self.tight_bounds(voxel);
        let pad = if self.voxels[voxel].tree.is_mobile() { FENCE_PAD } else { 0.0 };
        self.set_bounds(voxel, tight.padded(tight.size() * pad).intersection(self.fences[voxel]), radius);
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
            && is_outside(self.sites[lower as usize].previous)
            && is_outside(self.sites[upper as usize].next)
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
        self.set_cell(lower, self.sites[lower].cell.at_depth(wall));
        self.refit(lower);
        Ok(())
    }

    /// Moves those of a voxel's objects whose radius is `chosen` to another tree.
    fn refile(&mut self, voxel: usize, tree: TreeKey, chosen: impl Fn(f32) -> bool) -> Allocation {
        // From the last lane down, so that the lanes still to be read stay where they are.
        for lane in (0..self.voxels[voxel].len()).rev() {
            let block = self.block(self.at(voxel, lane));
            let (id, center): (Id, _) = (block.id(lane), block.center(lane));
            if chosen(block.radius(lane)) {
                self.relocate(id, center, tree)?;
            }
        }
        Ok(())
    }

    /// The radius above which an object would swell this voxel's bounds by half.
    fn swelling_radius(&self, voxel: usize) -> f32 {
        self.fences[voxel].size().max_element() / 4.0
    }

    pub(super) fn suspect(&mut self, voxel: usize) {
        let has_room = self.suspects.len() < self.suspects.inline_size();
        if has_room && self.sites[voxel].radius > self.swelling_radius(voxel) {
            self.suspects.push(voxel as u32);
        }
    }

    /// Sends objects that are large both for their voxel and beside their neighbours up a tier.
    #[inline]
    pub(super) fn evict_oversized(&mut self) {
        while let Some(voxel) = self.suspects.pop() {
            self.evict_from(voxel as usize);
        }
    }

    #[inline(never)]
    fn evict_from(&mut self, voxel: usize) {
        let count = self.voxels[voxel].len();
        let Some(tier) = self.voxels[voxel].tree.next_tier().filter(|_| count >= WORTH_EVICTING) else {
            return;
        };
        let radii = (0..count).map(|lane| self.block(self.at(voxel, lane)).radius(lane));
        let typical_bits = radii.map(|radius| u64::from(radius.to_bits())).sum::<u64>() / count as u64;
        let limit =
            f32::from_bits(typical_bits as u32 + 2 * BITS_PER_OCTAVE).max(self.swelling_radius(voxel));
        if self.sites[voxel].radius > limit {
            let _ = self.refile(voxel, tier, |radius| radius > limit);
            self.shrink(voxel);
        }
    }
}
