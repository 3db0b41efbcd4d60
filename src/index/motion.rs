//! Moves objects. One that stays inside its voxel's fence costs three stores.

use glam::{Vec3, Vec3A, Vec4};

use super::{Index, Location, TreeKey};
use crate::error::is_coordinate;
use crate::geometry::Aabb;
use crate::id::Id;
use crate::simd::{prefetch, vectorized};
use crate::strided::Strided;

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
        let is_valid = vectorized!(self.vectors, _simd => {
            // The bits of sizes order as the sizes do, with NaN above all.
            let largest = |most: u32, value: &f32| most.max(value.abs().to_bits());
            let most = match centers.as_slice() {
                Some(packed) => packed.as_flattened().iter().fold(0, largest),
                None => centers.iter().fold(0, |most, center| center.iter().fold(most, largest)),
            };
            is_coordinate(f32::from_bits(most)) && self.slots.are_live(ids)
        });
        let mut done = 0;
        while is_valid && done < ids.len() {
            // SAFETY: every id was found live, and moves remove no object.
            done += vectorized!(self.vectors, _simd => unsafe {
                if let (Some(ids), Some(centers)) = (ids.as_slice(), centers.as_slice()) {
                    // One load takes a centre and the start of the next, so the last is left to `move_one`.
                    let overlapping = (done..ids.len() - 1).map(|i| {
                        (*ids.get_unchecked(i), centers.as_ptr().add(i).cast::<[f32; 4]>().read())
                    });
                    self.move_inside_fences(overlapping)
                } else {
                    let centers = centers.iter_from(done).map(|[x, y, z]| [x, y, z, 0.0]);
                    self.move_inside_fences(ids.iter_from(done).zip(centers))
                }
            });
            if done < ids.len() {
                self.move_one(ids.get(done), centers.get(done));
                done += 1;
            }
        }
        is_valid
    }

    /// Returns how many objects it moved before one needed the slow path. Unlike `move_one` it only
    /// writes a mobile object's lane, since reading it would wait for memory. Checking its indices
    /// would make it half as slow again.
    ///
    /// # Safety
    /// The ids must be live.
    #[inline(always)]
    unsafe fn move_inside_fences(&mut self, moves: impl Iterator<Item = (Id, [f32; 4])>) -> usize {
        let (slots, fences, mut lanes) = (self.slots.as_slice(), &self.fences[..], self.blocks.centers());
        let (mut count, mut flags) = (0, 0);
        for (id, center) in moves {
            // SAFETY: a live id has a slot, which names its voxel and its lane.
            let (slot, fence, lane) = unsafe {
                let slot = *slots.get_unchecked(id.index());
                (slot, fences.get_unchecked(slot.link as usize), lanes.of(slot))
            };
            if slot.word & Location::MOBILE != 0 {
                // A prefetch starts at once, and a store only in its turn.
                prefetch(lane);
                let point = Vec3A::from_vec4(Vec4::from_array(center));
                if (point.cmplt(fence.low) | fence.high.cmplt(point)).any() {
                    break;
                }
                [lane[0], lane[4], lane[8], _] = center;
                flags |= slot.word;
            } else if [lane[0], lane[4], lane[8]] != center[..3] {
                break;
            }
            count += 1;
        }
        self.revision += u64::from(flags != 0);
        count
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
