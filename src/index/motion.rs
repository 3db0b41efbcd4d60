//! Moves objects. One that stays inside its voxel's loose bounds costs three stores.

use core::ops::Range;

use glam::{Vec3, Vec3A, Vec4};

use super::location::Location;
use super::store::Index;
use super::tree::TreeKey;
use crate::api::Id;
use crate::api::check::is_coordinate;
use crate::base::simd::vectorized;
use crate::base::slots::Slot;
use crate::base::strided::Strided;
use crate::geometry::Aabb;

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
        if slot.word & Location::MOBILE != 0 && self.loose_bounds[at.voxel].contains(center.into()) {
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
            is_coordinate(f32::from_bits(most)) && self.slots.are_live(Id::strided_words(ids))
        });
        let mut done = 0;
        while is_valid && done < ids.len() {
            // SAFETY: every id was found live, and moves remove no object.
            done = vectorized!(self.vectors, _simd => unsafe {
                if let (Some(ids), Some(centers)) = (ids.as_slice(), centers.as_slice()) {
                    // One load takes a centre and the start of the next, so the last is left to `move_one`.
                    self.move_within_bounds(done..ids.len() - 1, |i| {
                        (*ids.get_unchecked(i), centers.as_ptr().add(i).cast::<[f32; 4]>().read())
                    })
                } else {
                    self.move_within_bounds(done..ids.len(), |i| {
                        let [x, y, z] = centers.get(i);
                        (ids.get(i), [x, y, z, 0.0])
                    })
                }
            });
            if done < ids.len() {
                self.move_one(ids.get(done), centers.get(done));
                done += 1;
            }
        }
        is_valid
    }

    /// Does the moves in a range, and returns its end or the first that needs the slow path. Unlike
    /// `move_one` it only writes a mobile object's lane, since reading it would wait for memory. Checking
    /// its indices would make it half as slow again.
    ///
    /// # Safety
    /// The ids that `move_at` gives for the range must be live.
    #[inline(always)]
    unsafe fn move_within_bounds(
        &mut self,
        Range { start: mut next, end }: Range<usize>,
        move_at: impl Fn(usize) -> (Id, [f32; 4]),
    ) -> usize {
        let (slots, loose_bounds, mut lanes) =
            (self.slots.as_slice(), &self.loose_bounds[..], self.blocks.centers());
        let fetch = |position: usize| {
            let (id, center) = move_at(position);
            // SAFETY: a live id has a slot.
            (unsafe { *slots.get_unchecked(id.index()) }, center)
        };
        let escapes = |slot: Slot, center: [f32; 4]| {
            // SAFETY: a live id's slot names its voxel.
            let bounds = unsafe { loose_bounds.get_unchecked(slot.link as usize) };
            let point = Vec3A::from_vec4(Vec4::from_array(center));
            point.min(bounds.high).max(bounds.low).cmpne(point)
        };
        let mut has_moved = false;
        while next < end {
            // Four at a time share their branches.
            while end - next >= 4 {
                let [a, b, c, d] = [fetch(next), fetch(next + 1), fetch(next + 2), fetch(next + 3)];
                if a.0.word & b.0.word & c.0.word & d.0.word & Location::MOBILE == 0
                    || (escapes(a.0, a.1) | escapes(b.0, b.1) | escapes(c.0, c.1) | escapes(d.0, d.1)).any()
                {
                    break;
                }
                for (slot, center) in [a, b, c, d] {
                    // SAFETY: the slot is a live id's.
                    let lane = unsafe { lanes.of(slot) };
                    [lane[0], lane[4], lane[8], _] = center;
                }
                (next, has_moved) = (next + 4, true);
            }
            for (slot, center) in (next..end.min(next + 4)).map(&fetch) {
                // SAFETY: as above.
                let (lane, is_mobile) = (unsafe { lanes.of(slot) }, slot.word & Location::MOBILE != 0);
                if is_mobile && !escapes(slot, center).any() {
                    ([lane[0], lane[4], lane[8], _], has_moved) = (center, true);
                } else if is_mobile || [lane[0], lane[4], lane[8]] != center[..3] {
                    self.revision += u64::from(has_moved);
                    return next;
                }
                next += 1;
            }
        }
        self.revision += u64::from(has_moved);
        next
    }

    /// The slow path. Without the memory to file the object anew, its voxel stretches to cover it.
    #[inline(never)]
    pub(super) fn move_to(&mut self, id: Id, center: [f32; 3], tree: TreeKey) {
        let cell = &self.cold_voxels[self.location(id).voxel].cell;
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
