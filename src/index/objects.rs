//! Adds, changes and removes objects. Input is checked before it gets here.

use super::cell::Cell;
use super::lane::Lane;
use super::lanes::Member;
use super::location::Location;
use super::page::{Payload, Record};
use super::store::{BoxPart, Index};
use super::tree::TreeKey;
use crate::api::{Id, ObjectOptions};
use crate::base::bits;
use crate::base::memory::Allocation;
use crate::base::strided::Strided;
use crate::geometry::{OrientedBox, Shape, Sphere};

impl Index {
    pub fn add(&mut self, shape: &Shape, options: &ObjectOptions, payload: Payload) -> Allocation<Id> {
        self.reserve_ids(1)?;
        let index = self.slots.next_index();
        let voxel = self.prepare_for(index, &self.key_for(index, shape, options), shape, options)?;
        let id = Id(self.slots.insert());
        self.file(id, voxel, shape, options, payload);
        Ok(id)
    }

    #[inline(always)]
    pub(super) fn key_for(&self, index: usize, shape: &Shape, options: &ObjectOptions) -> Cell {
        self.grid.key(shape.center().into(), Id(index as u32), TreeKey::new(options.layer, options.flags))
    }

    /// Makes room for a new object with this dense index, and returns the voxel to `file` it in.
    pub(super) fn prepare_for(
        &mut self,
        index: usize,
        key: &Cell,
        shape: &Shape,
        options: &ObjectOptions,
    ) -> Allocation<usize> {
        self.blocks.reserve_importance(options.importance)?;
        self.reserve_shape(index, shape)?;
        self.reserve_costs(index, options)?;
        self.voxel_with_room(key)
    }

    pub(super) fn file(
        &mut self,
        id: Id,
        voxel: usize,
        shape: &Shape,
        options: &ObjectOptions,
        payload: Payload,
    ) {
        let Sphere { center, radius } = shape.bounding_sphere();
        let record = Record { user_data: options.user_data, cold_payload: payload.cold };
        let lane = Lane { center, radius, id, record, hot_payload: payload.hot };
        let is_box = self.store_box_part(id, shape);
        self.costs.set(id.index(), options.cost);
        self.update_costs.set(id.index(), options.update_cost);
        self.put(voxel, &Member { lane, importance: options.importance, plan_offset: 0, is_box, columns: 0 });
        self.cover(voxel, center.into(), radius);
        self.layer_counts[options.layer as usize] += 1;
        self.evict_oversized();
    }

    #[inline(always)]
    pub fn reserve_shape(&mut self, index: usize, shape: &Shape) -> Allocation {
        if matches!(shape, Shape::Box(_)) { self.box_parts.reserve(index) } else { Ok(()) }
    }

    #[inline]
    fn reserve_costs(&mut self, index: usize, options: &ObjectOptions) -> Allocation {
        for (costs, cost) in [(&mut self.costs, options.cost), (&mut self.update_costs, options.update_cost)]
        {
            if cost != costs.get(index) {
                costs.reserve(index)?;
            }
        }
        Ok(())
    }

    /// Returns whether the shape is a box.
    #[inline]
    fn store_box_part(&mut self, id: Id, shape: &Shape) -> bool {
        let Shape::Box(OrientedBox { half_extents, rotation, .. }) = *shape else { return false };
        self.box_parts.set(id.index(), BoxPart { half_extents, rotation });
        true
    }

    /// Needs `reserve_shape` first. A box that only turns keeps its bounding sphere, and so leaves its
    /// bucket's version alone, unless `turns_are_edits`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn reshape(&mut self, id: Id, at: Location, shape: &Shape, turns_are_edits: bool) {
        let (was_box, old_radius) = (bits::has(self.voxels[at.voxel].boxes, at.lane), self.lane(at).radius());
        let Sphere { center, radius } = shape.bounding_sphere();
        let is_box = self.store_box_part(id, shape);
        if was_box != is_box || is_box && turns_are_edits {
            bits::assign(&mut self.voxels[at.voxel].boxes, at.lane, is_box);
            self.touch(at.voxel);
        }
        self.revision += u64::from(is_box);
        if radius == old_radius && center == self.lane(at).center() {
            return;
        }
        self.lane_mut(at).set_radius(radius);
        self.moves.this_step += 1;
        let tree = self.voxels[at.voxel].tree;
        if radius < 0.75 * old_radius && tree != tree.first_size_class() {
            // It may fit among smaller ones again. If not, it is evicted anew.
            self.place_slowly(id, center, tree.first_size_class());
        } else {
            self.place(id, at, center, radius);
        }
    }

    pub fn set_options(&mut self, id: Id, options: &ObjectOptions) -> Allocation {
        self.reserve_costs(id.index(), options)?;
        self.blocks.reserve_importance(options.importance)?;
        let at = self.location(id);
        let old = self.voxels[at.voxel].tree;
        let tree = TreeKey::new(options.layer, options.flags).filed_like(old);
        if tree != old {
            self.relocate(id, self.lane(at).center(), tree)?;
            self.layer_counts[old.layer()] -= 1;
            self.layer_counts[tree.layer()] += 1;
            self.regroupings += 1;
            self.evict_oversized();
        }
        let at = self.location(id);
        self.blocks.set_importance(at, options.importance);
        self.lane_mut(at).record_mut().user_data = options.user_data;
        self.revision += u64::from(self.costs.get(id.index()) != options.cost);
        self.costs.set(id.index(), options.cost);
        self.update_costs.set(id.index(), options.update_cost);
        Ok(())
    }

    pub fn remove(&mut self, id: Id) {
        let at = self.location(id);
        self.layer_counts[self.voxels[at.voxel].tree.layer()] -= 1;
        self.unbind(at);
        self.take(at);
        self.slots.remove(id.0);
        self.after_taking_from(at.voxel);
    }

    /// The position of the first id that came before. All must be live.
    pub fn first_repeat(&mut self, ids: Strided<Id>) -> Option<usize> {
        let repeat = ids.iter().position(|id| !self.marks.insert(id.index()));
        ids.iter().for_each(|id| self.marks.remove(id.index()));
        repeat
    }
}
