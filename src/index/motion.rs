//! Moves objects. One that stays inside its voxel's fence costs three stores.

use glam::{Vec3, Vec3A};

use super::{Index, Location, TreeKey};
use crate::error::is_coordinate;
use crate::geometry::Aabb;
use crate::id::Id;
use crate::strided::Strided;

/// How many moves ahead a batch asks for the memory that it will write.
const LOOKAHEAD: usize = 12;

impl Index {
    /// The id must be live and the centre valid.
    #[inline(always)]
    pub fn move_one(&mut self, id: Id, center: [f32; 3]) {
        let slot = self.slots.of(id.0);
        let at = Location::of(slot);
        let block = &mut self.blocks[at.block];
        if block.center(at.lane) == center {
            return;
        }
        if slot.word & Location::MOBILE != 0 && self.fences[at.voxel].contains(center.into()) {
            block.set_center(at.lane, center);
            self.revision += 1;
        } else {
            self.move_to(id, center, self.voxels[at.voxel].tree.with_mobile(true));
        }
    }

    /// Moves nothing, and returns false, unless every id is live and every centre valid.
    pub fn move_many(&mut self, ids: Strided<Id>, centers: Strided<[f32; 3]>) -> bool {
        let are_valid =
            |values: &[f32]| values.iter().fold(true, |valid, &value| valid & is_coordinate(value));
        let valid = match centers.as_slice() {
            Some(packed) => are_valid(packed.as_flattened()),
            None => centers.iter().all(|center| are_valid(&center)),
        };
        if !valid || !ids.iter().all(|id| self.slots.get(id.0).is_some()) {
            return false;
        }
        for (i, (id, center)) in ids.iter().zip(centers.iter()).enumerate() {
            if i + LOOKAHEAD < ids.len() {
                let ahead = self.location(ids.get(i + LOOKAHEAD));
                self.block(ahead).prefetch_sphere(ahead.lane);
            }
            self.move_one(id, center);
        }
        true
    }

    /// The slow path. Without the memory to file the object anew, its voxel stretches to cover it.
    #[inline(never)]
    pub(super) fn move_to(&mut self, id: Id, center: [f32; 3], tree: TreeKey) {
        let cell = &self.sites[self.location(id).voxel].cell;
        let belongs = cell.tree == tree && cell.contains(&self.grid.key(center.into(), id, tree));
        if belongs || self.relocate(id, center, tree).is_err() {
            let at = self.location(id);
            self.blocks[at.block].set_center(at.lane, center);
            self.cover(at.voxel, center.into(), self.block(at).radius(at.lane));
            self.schedule_upkeep(at.voxel);
        }
        self.evict_oversized();
    }

    /// Two corners between which all centres lie, or nothing in an empty world.
    pub fn extremes(&self) -> impl Iterator<Item = Vec3> {
        let voxels = self.trees.all_roots(u32::MAX).flat_map(|root| self.voxels_of(root));
        let all = voxels.map(|voxel| self.tight_bounds(voxel).0).reduce(Aabb::union);
        all.into_iter().flat_map(|all| [all.low.into(), all.high.into()])
    }

    /// Moves every object, and the grid with them, so that none changes lanes.
    pub fn shift(&mut self, offset: Vec3) {
        self.grid.shift(offset);
        for voxel in 0..self.voxels.len() {
            for lane in 0..self.voxels[voxel].len() {
                let block = &mut self.blocks[self.voxels[voxel].block_of(lane)];
                block.set_center(lane, (Vec3A::from(block.center(lane)) + Vec3A::from(offset)).into());
            }
            if self.voxels[voxel].len() > 0 {
                self.refit(voxel);
            }
        }
    }
}
