//! Moves the whole world.

use glam::{Vec3, Vec3A};

use super::store::Index;
use crate::api::check::is_coordinate;
use crate::base::simd::WITH_SHORTCUTS;
use crate::geometry::Aabb;

impl Index {
    /// Two corners between which all centres lie, if some might leave the range of coordinates under `offset`.
    pub fn extremes(&self, offset: Vec3) -> impl Iterator<Item = Vec3> {
        let stays_in_range = |corner: Vec3A| is_coordinate((Vec3::from(corner) + offset).abs().max_element());
        let roots = self.trees.all_roots(u32::MAX).filter(|&root| {
            let Aabb { low, high } = self.nodes[root as usize].bounds;
            !(stays_in_range(low) && stays_in_range(high))
        });
        let all = roots
            .flat_map(|root| self.voxels_of(root))
            .map(|voxel| self.tight_bounds(voxel).0)
            .reduce(Aabb::union);
        all.into_iter().flat_map(|all| [all.low.into(), all.high.into()])
    }

    /// Moves every object, and the grid with them, so that none changes lanes.
    pub fn shift(&mut self, offset: Vec3) {
        self.grid.shift(offset);
        for block in 1..self.blocks.end() as u32 {
            self.blocks.as_mut().at(block).shift(offset.into());
        }
        for (octets, bounds) in
            self.octet_bounds.iter_mut().zip(&self.loose_bounds).filter(|_| WITH_SHORTCUTS)
        {
            octets.shift(
                offset,
                4.0 * f32::EPSILON * (bounds.outer().magnitude() + offset.abs().max_element()),
            );
        }
        // Rounding is monotonic, so bounds that move as their centres do still cover them.
        self.loose_bounds.iter_mut().for_each(|bounds| bounds.shift(offset));
        // The nodes are borrowed to be changed, so the roots are counted rather than iterated.
        for position in 0..self.trees.all_roots(u32::MAX).count() {
            if let Some(root) = self.trees.all_roots(u32::MAX).nth(position) {
                self.refit_under(root);
            }
        }
        self.revision += 1;
    }

    fn refit_under(&mut self, id: u32) -> Aabb {
        for position in 0..self.nodes[id as usize].len() {
            let (node, child) = (&self.nodes[id as usize], self.nodes[id as usize].child(position));
            let bounds = if node.is_bucket() {
                self.loose_bounds[child as usize].outer()
            } else {
                self.refit_under(child)
            };
            self.nodes[id as usize].set_child_bounds(position, bounds);
        }
        let node = &mut self.nodes[id as usize];
        node.bounds = node.union_of_children();
        node.bounds
    }
}
