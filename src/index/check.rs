//! The rules that the index keeps, as a check.

use glam::Vec3A;

use super::location::Location;
use super::store::Index;
use super::tree::NONE;
use super::voxel::VOXEL_LANES;
use crate::base::bits;
use crate::geometry::Aabb;

type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

impl Index {
    pub fn check(&self) -> Verdict {
        let (mut voxels, mut blocks, mut objects) = (0, 0, [0; 32]);
        for root in self.trees.all_roots(u32::MAX) {
            require(self.nodes[root as usize].parent == NONE, "a root has no parent")?;
            let mut in_order = self.voxels_of(root);
            self.check_node(root, &mut in_order)?;
            require(in_order.next().is_none(), "every linked voxel is in a bucket")?;
            for voxel in self.voxels_of(root).map(|voxel| &self.voxels[voxel]) {
                voxels += 1;
                blocks += voxel.used_blocks().len();
                objects[voxel.tree.layer()] += voxel.len() as u32;
            }
        }
        require(voxels == self.table.len(), "the hash holds the occupied voxels and no others")?;
        require(blocks == self.blocks.in_use(), "no block is lost")?;
        require(objects == self.layer_counts, "each layer's count is right")?;
        let ids = (0..self.blocks.end() as u32)
            .take_while(|_| voxels > 0)
            .flat_map(|block| self.blocks.at(block).ids());
        require(ids.filter(|&&id| id != 0).count() == self.len(), "lanes that are not in use hold no id")?;
        for (number, plan) in self.plans.plans.iter().enumerate() {
            for (position, &id) in plan.ids.iter().enumerate().filter(|(_, id)| id.0 != 0) {
                let binding = self.locate(id).and_then(|at| self.binding(at));
                require(binding == Some((number, position)), "each object of a plan knows its position")?;
            }
        }
        require(self.count(u32::MAX) == self.len(), "every id has a lane")
    }

    fn check_node(&self, id: u32, in_order: &mut dyn Iterator<Item = usize>) -> Verdict {
        let node = &self.nodes[id as usize];
        require(node.len() > 0, "no node is empty")?;
        require(node.bounds == node.union_of_children(), "a node's bounds are those of its children")?;
        let moving = node.voxels().iter().filter(|&&voxel| self.voxels[voxel as usize].is_moving()).count();
        require(moving == node.moving_voxels.into(), "a bucket counts its moving voxels")?;
        for (position, &child) in node.children().iter().enumerate() {
            let bounds = if node.is_bucket() {
                let voxel = &self.voxels[child as usize];
                require(voxel.bucket == id && voxel.tree == node.tree, "a voxel knows its bucket")?;
                require(in_order.next() == Some(child as usize), "buckets hold voxels in linked order")?;
                require(
                    self.loose_bounds[child as usize].radius() <= node.largest_radius,
                    "a bucket knows its largest radius",
                )?;
                self.check_voxel(child as usize)?;
                self.loose_bounds[child as usize].outer()
            } else {
                let inner = &self.nodes[child as usize];
                require(inner.parent == id && inner.height + 1 == node.height, "a node knows its parent")?;
                require(inner.largest_radius <= node.largest_radius, "a group knows its largest radius")?;
                self.check_node(child, in_order)?;
                inner.bounds
            };
            require(node.child_bounds(position) == bounds, "a node has each child's bounds")?;
        }
        Ok(())
    }

    fn check_voxel(&self, id: usize) -> Verdict {
        let (voxel, cold) = (&self.voxels[id], &self.cold_voxels[id]);
        require(voxel.len() > 0, "an emptied voxel is freed")?;
        require(
            self.table.find(cold.cell.hash(), |&other| other as usize == id).is_some(),
            "the hash finds a voxel",
        )?;
        if let Some(next) = self.cold_voxels.get(cold.next as usize) {
            let wall = cold.cell.shared_depth(&next.cell);
            let apart = wall < cold.cell.depth().min(next.cell.depth()) && next.cell.is_upper_at(wall);
            require(next.previous as usize == id && apart, "cells are apart and in order")?;
        }
        let (tight, radius) = self.tight_bounds(id);
        require(
            self.loose_bounds[id].centers().covers(&tight) && self.loose_bounds[id].radius() >= radius,
            "a voxel's bounds cover its objects",
        )?;
        require(voxel.is_moving() || !self.loose_bounds[id].are_open(), "only a moving voxel admits moves")?;
        require(!voxel.is_moving() || cold.awaits_upkeep, "upkeep watches every moving voxel")?;
        let radius_of = |lane: usize| self.blocks.at(voxel.block_of(lane)).lane(lane).radius();
        require(
            (voxel.len()..VOXEL_LANES).all(|lane| radius_of(lane) == f32::NEG_INFINITY),
            "lanes that are not in use are never kept",
        )?;
        let is_in_its_octet = |lane: usize| {
            let object = self.lane(self.at(id, lane));
            let own = Aabb::point(object.center().into()).padded(Vec3A::splat(object.radius()));
            self.octet_bounds(id).is_none_or(|bounds| bounds.of_octet(lane / 8).covers(&own))
        };
        require((0..voxel.len()).all(is_in_its_octet), "an octet's bounds cover its objects")?;
        require(voxel.boxes & !voxel.all() == 0, "only lanes in use hold boxes")?;
        for column in self.bit_columns.columns() {
            let lanes = self.bit_columns.lanes(column)[id];
            require(lanes & !voxel.all() == 0, "only lanes in use are seen")?;
            require(
                lanes == 0 || bits::has(self.bit_columns.non_empty_in(voxel.bucket), column),
                "a seen voxel's bucket is non_empty",
            )?;
        }
        (0..voxel.len()).try_for_each(|lane| {
            let slot = self.slots.get(self.id_at(id, lane).0).ok_or("a lane's id is live")?;
            let at = Location::of(slot, &self.blocks.owners);
            require(
                (at.voxel, at.lane, at.block) == (id, lane, voxel.block_of(lane)),
                "an id leads to its lane",
            )?;
            let planned_id =
                self.binding(at).map(|(plan, position)| self.plans.plans[plan].ids.get(position));
            require(
                planned_id.is_none_or(|planned| planned == Some(&self.id_at(id, lane))),
                "a plan knows each lane that it fills",
            )
        })
    }
}
