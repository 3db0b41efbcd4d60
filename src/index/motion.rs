//! Moves objects. One that stays inside its voxel's loose bounds costs three stores.

use glam::{Vec3A, Vec4};

use super::location::Location;
use super::store::Index;
use super::tree::TreeKey;
use crate::api::{Id, MAX_COORDINATE};
use crate::base::bits;
use crate::geometry::OrientedBox;

/// While at most one object in this many moves in a step, movers go to a tree of their own, so that what
/// clients cache about the others stays valid. With more, that would cost more than it saves.
const OBJECTS_A_RARE_MOVER: usize = 128;
/// So many movers are rare in any world, and no more go to that tree in one step.
const MOST_SET_APART: usize = 256;

impl Index {
    /// The id must be live and the centre valid.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn move_one(&mut self, id: Id, center: [f32; 3]) {
        let at = self.location(id);
        if self.lane(at).center() != center {
            self.moves.this_step += 1;
            self.place(id, at, center, 0.0);
        }
    }

    /// Does what `reshape` would, if the object is a box of that size already and the rest is in range and stays within
    /// its loose bounds. Else it returns false and has changed nothing. Hosts call it for every update, and a short
    /// path lets the processor work on several at once.
    #[inline(always)]
    pub fn repose_box(&mut self, id: Id, shape: &OrientedBox) -> bool {
        let [x, y, z] = shape.center;
        let center = Vec4::new(x, y, z, 0.0);
        if !shape.has_unit_rotation() || !center.abs().cmple(Vec4::splat(MAX_COORDINATE)).all() {
            return false;
        }
        let Some(at) = self.locate(id) else { return false };
        let Some(part) = self.box_parts.get_mut(id.index()) else { return false };
        let is_as_large = part.half_extents.map(f32::to_bits) == shape.half_extents.map(f32::to_bits);
        if !is_as_large || !bits::has(self.voxels[at.voxel].boxes, at.lane) {
            return false;
        }
        let mut object = self.blocks.lane_mut(at.place());
        if object.center() != shape.center {
            if !self.loose_bounds[at.voxel].admit(center) {
                return false;
            }
            object.set_center(shape.center);
            self.moves.this_step += 1;
        }
        part.rotation = shape.rotation;
        self.revision += 1;
        true
    }

    /// Sets an object's centre. `radius` is its new one, which is in its lane already, or else 0.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn place(&mut self, id: Id, at: Location, center: [f32; 3], radius: f32) {
        let [x, y, z] = center;
        if self.loose_bounds[at.voxel].admit(Vec4::new(x, y, z, radius)) {
            self.lane_mut(at).set_center(center);
            self.revision += 1;
        } else {
            self.place_slowly(id, center, self.voxels[at.voxel].tree);
        }
    }

    /// For a move that leaves the loose bounds, or that is the first in its voxel for a while. Without the memory
    /// to file the object anew, its voxel stretches to cover it.
    #[inline(never)]
    pub(super) fn place_slowly(&mut self, id: Id, center: [f32; 3], mut tree: TreeKey) {
        let (voxel, point) = (self.location(id).voxel, Vec3A::from(center));
        let bounds = self.loose_bounds[voxel];
        if !bounds.are_open() && !tree.is_mobile() && self.movers_are_rare() {
            self.moves.set_apart += 1;
            tree = tree.with_mobile(true);
        }
        let cell = &self.cold_voxels[voxel].cell;
        let belongs = cell.tree == tree
            && (bounds.centers().contains(point) || cell.contains(&self.grid.key(point, id, tree)));
        if belongs || !self.attempt(|index| index.relocate(id, center, tree)) {
            let at = self.location(id);
            self.lane_mut(at).set_center(center);
            self.mark_moving(at.voxel);
            self.cover(at.voxel, point, self.lane(at).radius());
        }
        self.evict_oversized();
    }

    /// Whether the host moved objects in the step before.
    pub fn is_being_moved(&self) -> bool {
        self.moves.last_step > 0
    }

    /// Asks for what an edit of one object reads by its id.
    #[inline(always)]
    pub fn prefetch_for_edit(&self, id: Id) {
        self.slots.prefetch(id.0);
        self.slots.prefetch_generation(id.0);
        self.prefetch_box(id);
    }

    fn movers_are_rare(&self) -> bool {
        let most = MOST_SET_APART.max(self.len() / OBJECTS_A_RARE_MOVER);
        self.moves.this_step.max(self.moves.last_step) <= most && self.moves.set_apart < MOST_SET_APART
    }
}
