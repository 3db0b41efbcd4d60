//! Adds, reads, changes and removes objects. Input is checked before it gets here.

use glam::Vec3A;

use super::lanes::Lane;
use super::voxel::Member;
use super::{BoxPart, Index, Location, NONE, Place, Record, TreeKey};
use crate::api::{Id, ObjectOptions};
use crate::base::bits;
use crate::base::memory::Allocation;
use crate::base::strided::Strided;
use crate::base::time::GameTime;
use crate::geometry::{OrientedBox, Shape, Sphere};

impl Index {
    #[inline(always)]
    pub fn locate(&self, id: Id) -> Option<Location> {
        self.slots.get(id.0).map(Location::of)
    }

    /// Where an object is now, if it is live. If it is still at `place`, its slot is not read, which in a
    /// large world would wait for memory.
    #[inline(always)]
    pub fn follow(&self, id: Id, place: Place) -> Option<Place> {
        if self.blocks[place.block()].id(place.lane()) == id {
            Some(place)
        } else {
            self.locate(id).map(Location::place)
        }
    }

    /// The location of an object that is known to be live.
    #[inline(always)]
    pub fn location(&self, id: Id) -> Location {
        Location::of(self.slots.of(id.0))
    }

    #[inline]
    pub fn shape(&self, at: Location) -> Shape {
        let block = self.block(at);
        let center = block.center(at.lane);
        if !bits::has(self.voxels[at.voxel].boxes, at.lane) {
            return Sphere::new(center, block.radius(at.lane)).into();
        }
        self.box_at(block.id(at.lane), center).into()
    }

    /// The shape of an object that is known to be a box with this centre.
    #[inline]
    pub fn box_at(&self, id: Id, center: [f32; 3]) -> OrientedBox {
        let part = self.box_parts.get(id.index());
        OrientedBox::new(center, part.half_extents, part.rotation)
    }

    #[inline]
    pub fn prefetch_box(&self, id: Id) {
        self.box_parts.prefetch(id.index());
    }

    pub fn options(&self, at: Location) -> ObjectOptions {
        let (lane, tree) = (self.block(at).read(at.lane), self.voxels[at.voxel].tree);
        ObjectOptions {
            layer: tree.layer() as u32,
            flags: tree.flags(),
            importance: self.importance(at),
            user_data: lane.record.user_data,
            cost: self.costs.get(lane.id.index()),
            ..ObjectOptions::default()
        }
    }

    pub fn add(&mut self, shape: &Shape, options: &ObjectOptions, time: GameTime) -> Allocation<Id> {
        self.slots.reserve(1)?;
        let voxel = self.prepare_for(self.slots.next_index(), shape, options)?;
        let id = Id(self.slots.insert());
        self.file(id, voxel, shape, options, time);
        Ok(id)
    }

    /// Makes room for a new object with this dense index, and returns the voxel to `file` it in.
    pub(super) fn prepare_for(
        &mut self,
        index: usize,
        shape: &Shape,
        options: &ObjectOptions,
    ) -> Allocation<usize> {
        self.blocks.reserve_importance(options.importance)?;
        self.reserve_shape(index, shape)?;
        self.reserve_cost(index, options.cost)?;
        let tree = TreeKey::new(options.layer, options.flags);
        self.voxel_with_room(&self.grid.key(shape.center().into(), Id(index as u32), tree))
    }

    pub(super) fn file(
        &mut self,
        id: Id,
        voxel: usize,
        shape: &Shape,
        options: &ObjectOptions,
        time: GameTime,
    ) {
        let Sphere { center, radius } = shape.bounding_sphere();
        let record = Record { user_data: options.user_data, updated_at: -time.seconds };
        let lane = Lane { center, radius, id, record, waiting_since: time.stamp };
        let is_box = self.store_box_part(id, shape);
        self.costs.set(id.index(), options.cost);
        self.put(voxel, &Member { lane, importance: options.importance, is_box, seats: 0 });
        self.cover(voxel, center.into(), radius);
        self.layer_counts[options.layer as usize] += 1;
        self.evict_oversized();
    }

    #[inline]
    pub fn reserve_shape(&mut self, index: usize, shape: &Shape) -> Allocation {
        if matches!(shape, Shape::Box(_)) { self.box_parts.reserve(index) } else { Ok(()) }
    }

    #[inline]
    fn reserve_cost(&mut self, index: usize, cost: f32) -> Allocation {
        if cost == self.costs.get(index) { Ok(()) } else { self.costs.reserve(index) }
    }

    /// Returns whether the shape is a box.
    #[inline]
    fn store_box_part(&mut self, id: Id, shape: &Shape) -> bool {
        let Shape::Box(OrientedBox { half_extents, rotation, .. }) = *shape else { return false };
        self.box_parts.set(id.index(), BoxPart { half_extents, rotation });
        true
    }

    /// Needs `reserve_shape` first. Proofs only rely on a box's bounding sphere, so spinning one voids
    /// none, unless `zones_exist`: which zones it touches does depend on its corners.
    pub fn reshape(&mut self, id: Id, shape: &Shape, zones_exist: bool) {
        let at = self.location(id);
        let Sphere { center, radius } = shape.bounding_sphere();
        let is_box = self.store_box_part(id, shape);
        let boxes = &mut self.voxels[at.voxel].boxes;
        if bits::has(*boxes, at.lane) != is_box || is_box && zones_exist {
            bits::assign(boxes, at.lane, is_box);
            self.touch(at.voxel);
        }
        self.revision += u64::from(is_box);
        let old_radius = self.block(at).radius(at.lane);
        if radius == old_radius {
            return self.move_one(id, center);
        }
        self.blocks[at.block].set_radius(at.lane, radius);
        // An object that has shrunk may fit among smaller ones again. If not, it is evicted anew.
        let tree = self.voxels[at.voxel].tree.with_mobile(true);
        self.move_to(id, center, if radius < 0.75 * old_radius { tree.first_tier() } else { tree });
    }

    pub fn set_options(&mut self, id: Id, options: &ObjectOptions) -> Allocation {
        self.reserve_cost(id.index(), options.cost)?;
        self.blocks.reserve_importance(options.importance)?;
        let at = self.location(id);
        let old = self.voxels[at.voxel].tree;
        let tree = TreeKey::new(options.layer, options.flags).filed_like(old);
        if tree != old {
            self.relocate(id, self.block(at).center(at.lane), tree)?;
            self.layer_counts[old.layer()] -= 1;
            self.layer_counts[tree.layer()] += 1;
            self.regroupings += 1;
            self.evict_oversized();
        }
        let at = self.location(id);
        self.blocks.set_importance(at, options.importance);
        self.blocks[at.block].record_mut(at.lane).user_data = options.user_data;
        self.revision += u64::from(self.costs.get(id.index()) != options.cost);
        self.costs.set(id.index(), options.cost);
        Ok(())
    }

    pub fn remove(&mut self, id: Id) {
        let at = self.location(id);
        self.layer_counts[self.voxels[at.voxel].tree.layer()] -= 1;
        self.take(at);
        self.slots.remove(id.0);
        self.after_taking_from(at.voxel);
    }

    /// Files an object under a centre in a tree. If that fails, its centre and tree are as they were.
    pub(super) fn relocate(&mut self, id: Id, center: [f32; 3], tree: TreeKey) -> Allocation {
        let voxel = self.voxel_with_room(&self.grid.key(center.into(), id, tree))?;
        let at = self.location(id);
        let mut member = self.take(at);
        member.lane.center = center;
        self.put(voxel, &member);
        self.cover(voxel, Vec3A::from(center), member.lane.radius);
        self.after_taking_from(at.voxel);
        Ok(())
    }

    fn after_taking_from(&mut self, voxel: usize) {
        if self.voxels[voxel].len() == 0 {
            return self.free_voxel(voxel);
        }
        self.touch(voxel);
        self.schedule_upkeep(voxel);
    }

    /// The position of the first id that came before. All must be live.
    pub fn first_repeat(&mut self, ids: Strided<Id>) -> Option<usize> {
        let repeat = ids.iter().position(|id| {
            let word = &mut self.slots.of_mut(id.0).word;
            core::mem::replace(word, *word | Location::MARK) & Location::MARK != 0
        });
        ids.iter().for_each(|id| self.slots.of_mut(id.0).word &= !Location::MARK);
        repeat
    }

    pub fn count(&self, layers: u32) -> usize {
        bits::ones(layers).map(|layer| self.layer_counts[layer] as usize).sum()
    }

    /// The voxels under a root, in the order of their cells.
    pub(super) fn voxels_of(&self, root: u32) -> impl Iterator<Item = usize> {
        let first = self.first_voxel(self.nodes[root as usize].height + 1, root);
        let next = |&voxel: &u32| Some(self.sites[voxel as usize].next).filter(|&next| next != NONE);
        core::iter::successors(Some(first), next).map(|voxel| voxel as usize)
    }

    pub fn ids(&self, layers: u32) -> impl Iterator<Item = Id> {
        let voxels = self.trees.all_roots(layers).flat_map(|root| self.voxels_of(root));
        voxels.flat_map(move |voxel| (0..self.voxels[voxel].len()).map(move |lane| self.id_at(voxel, lane)))
    }

    pub fn any_id(&self, layers: u32) -> Option<Id> {
        let voxel = self.voxels_of(self.trees.all_roots(layers).next()?).next()?;
        Some(self.id_at(voxel, self.voxels[voxel].len() - 1))
    }

    #[inline]
    pub fn id_at(&self, voxel: usize, lane: usize) -> Id {
        self.block(self.at(voxel, lane)).id(lane)
    }
}
