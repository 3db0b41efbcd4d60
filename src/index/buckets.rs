//! Groups voxels into buckets, and buckets into levels above, and keeps their bounds.
//!
//! A full node splits at the coarsest cell wall between its children, so an evenly filled bucket is a
//! block of up to 4x4x4 voxels.

use super::node::{FANOUT, Node};
use super::store::Index;
use super::tree::{NONE, TreeKey};
use crate::api::Id;
use crate::base::memory::{Allocation, TryGrow};
use crate::geometry::Aabb;

/// Neighbouring nodes merge at half of what splits them, so that churn does not undo each at once.
const MERGED_NODE: usize = FANOUT / 2;

/// A voxel this many halvings (16 times the size) outside its bucket is a stray.
const STRAY_DEPTH: u32 = 12;

impl Index {
    /// The voxel at the start of a child of a node of this height.
    pub(super) fn first_voxel(&self, height: u8, child: u32) -> u32 {
        (0..height).fold(child, |node, _| self.nodes[node as usize].child(0))
    }

    /// The voxels under a root, in the order of their cells.
    pub(super) fn voxels_of(&self, root: u32) -> impl Iterator<Item = usize> {
        let first = self.first_voxel(self.nodes[root as usize].height + 1, root);
        let next = |&voxel: &u32| Some(self.cold_voxels[voxel as usize].next).filter(|&next| next != NONE);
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

    /// The depth of the smallest cell that holds both voxels, or 0 if one is `NONE`.
    pub(super) fn wall_between(&self, a: u32, b: u32) -> u32 {
        if a == NONE || b == NONE {
            return 0;
        }
        self.cold_voxels[a as usize].cell.shared_depth(&self.cold_voxels[b as usize].cell)
    }

    /// How many halvings of space it takes to part a child from the one before it. Fewer means a wider gap,
    /// and a better place to split. The child must not be its tree's first.
    fn wall_before(&self, node: &Node, position: usize) -> u32 {
        let voxel = self.first_voxel(node.height, node.child(position));
        self.wall_between(self.cold_voxels[voxel as usize].previous, voxel)
    }

    /// Calls `visit` with each bucket under a node.
    pub fn for_each_bucket(&self, node: u32, visit: &mut dyn FnMut(u32) -> Allocation) -> Allocation {
        let parent = &self.nodes[node as usize];
        if parent.is_bucket() {
            return visit(node);
        }
        parent.children().iter().try_for_each(|&child| self.for_each_bucket(child, visit))
    }

    pub(super) fn new_node(&mut self, tree: TreeKey, height: u8) -> Allocation<u32> {
        if self.first_free_node == NONE {
            self.nodes.try_room(self.nodes.len() + 1)?;
            self.bit_columns.reserve(self.voxels.capacity(), self.nodes.capacity())?;
            self.first_free_node = self.nodes.len() as u32;
            self.nodes.push(Node::UNUSED);
        }
        let id = self.first_free_node;
        let node = &mut self.nodes[id as usize];
        self.first_free_node = core::mem::replace(&mut node.parent, NONE);
        (node.tree, node.height) = (tree, height);
        Ok(id)
    }

    /// The node must be empty. Its version is kept, so that what was cached about it is not taken for its
    /// successor's.
    fn free_node(&mut self, id: u32) {
        let node = &mut self.nodes[id as usize];
        (node.bounds, node.largest_radius) = (Aabb::EMPTY, 0.0);
        node.parent = core::mem::replace(&mut self.first_free_node, id);
    }

    /// The node must have room. Its own bounds are left to the caller.
    pub(super) fn adopt(&mut self, id: u32, position: usize, child: u32, bounds: Aabb) {
        let node = &mut self.nodes[id as usize];
        node.insert(position, child, bounds);
        if node.is_bucket() {
            self.voxels[child as usize].bucket = id;
            node.moving_voxels += u8::from(self.voxels[child as usize].is_moving());
        } else {
            self.nodes[child as usize].parent = id;
        }
        let radius = match self.nodes[id as usize].is_bucket() {
            true => self.loose_bounds[child as usize].radius(),
            false => self.nodes[child as usize].largest_radius,
        };
        self.admit_radius(id, radius);
    }

    /// Raises the largest radius of a node and of those above it.
    #[inline]
    pub(super) fn admit_radius(&mut self, mut id: u32, radius: f32) {
        while let Some(node) = self.nodes.get_mut(id as usize).filter(|node| node.largest_radius < radius) {
            (node.largest_radius, node.version, id) = (radius, node.version + 1, node.parent);
        }
    }

    pub(super) fn set_child_bounds(&mut self, id: u32, child: u32, bounds: Aabb) {
        let node = &mut self.nodes[id as usize];
        let position = node.position_of(child);
        let old = node.child_bounds(position);
        if old != bounds {
            node.set_child_bounds(position, bounds);
            self.revision += 1;
            let union =
                if bounds.covers(&old) { node.bounds.union(bounds) } else { node.union_of_children() };
            self.set_node_bounds(id, union);
        }
    }

    fn set_node_bounds(&mut self, id: u32, bounds: Aabb) {
        let node = &mut self.nodes[id as usize];
        if core::mem::replace(&mut node.bounds, bounds) != bounds && node.parent != NONE {
            let parent = node.parent;
            self.set_child_bounds(parent, id, bounds);
        }
    }

    fn refit_node(&mut self, id: u32) {
        self.set_node_bounds(id, self.nodes[id as usize].union_of_children());
    }

    /// Splits the node if it is full. Its children may then have another parent.
    pub(super) fn make_room_in(&mut self, id: u32) -> Allocation {
        let node = &self.nodes[id as usize];
        if node.len() < FANOUT {
            return Ok(());
        }
        let coarsest = (1..FANOUT).min_by_key(|&position| self.wall_before(node, position));
        self.split_node(id, coarsest.unwrap_or(FANOUT / 2))
    }

    /// Gives the children from `position` on to a new sibling.
    fn split_node(&mut self, id: u32, position: usize) -> Allocation {
        let Node { parent, tree, height, bounds, .. } = self.nodes[id as usize];
        if parent == NONE {
            let root = self.new_node(tree, height + 1)?;
            self.adopt(root, 0, id, bounds);
            self.nodes[root as usize].bounds = bounds;
            self.trees.set_root(tree, root);
        } else {
            self.make_room_in(parent)?;
        }
        let sibling = self.new_node(tree, height)?;
        let parent = self.nodes[id as usize].parent;
        self.adopt(parent, self.nodes[parent as usize].position_of(id) + 1, sibling, Aabb::EMPTY);
        self.hand_over(id, position, sibling);
        self.refit_node(id);
        Ok(())
    }

    /// Moves the children of `from` that are at `position` or later to the end of `to`.
    fn hand_over(&mut self, from: u32, position: usize, to: u32) {
        let end = self.nodes[to as usize].len();
        for last in (position..self.nodes[from as usize].len()).rev() {
            let (child, bounds) = self.nodes[from as usize].remove(last);
            if self.nodes[from as usize].is_bucket() {
                self.nodes[from as usize].moving_voxels -= u8::from(self.voxels[child as usize].is_moving());
            }
            self.adopt(to, end, child, bounds);
        }
        self.bit_columns.mark_non_empty(self.bit_columns.non_empty_in(from), to);
        self.refit_node(to);
        self.revision += 1;
    }

    /// Gives the voxels at either end of a bucket one of their own if they lie far from its middle half,
    /// whose bounds they would stretch. Without the memory for that, they share.
    pub(super) fn set_strays_apart(&mut self, id: u32) {
        let all = self.nodes[id as usize].children();
        let len = all.len();
        if len <= 8 {
            return;
        }
        let (first, last) = (all[len / 4], all[len - 1 - len / 4]);
        let middle_depth = self.wall_between(first, last);
        let is_stray = |&&voxel: &&u32| self.wall_between(voxel, first) + STRAY_DEPTH <= middle_depth;
        let (before, after) =
            (all.iter().take_while(is_stray).count(), all.iter().rev().take_while(is_stray).count());
        for wall in [len - after, before].into_iter().filter(|wall| (1..len).contains(wall)) {
            self.attempt(|index| index.split_node(id, wall).map(drop));
        }
    }

    pub(super) fn remove_child(&mut self, id: u32, child: u32) {
        let node = &mut self.nodes[id as usize];
        node.remove(node.position_of(child));
        let Node { parent, tree, height, .. } = *node;
        match (node.children(), parent) {
            ([], NONE) => {
                self.trees.set_root(tree, NONE);
                self.free_node(id);
            }
            (&[only], NONE) if height > 0 => {
                node.remove(0);
                self.nodes[only as usize].parent = NONE;
                self.trees.set_root(tree, only);
                self.free_node(id);
            }
            ([], _) => {
                self.free_node(id);
                self.remove_child(parent, id);
            }
            _ => {
                self.refit_node(id);
                if parent != NONE {
                    self.merge_node_if_small(id, parent);
                }
            }
        }
    }

    fn merge_node_if_small(&mut self, id: u32, parent_id: u32) {
        if self.nodes[id as usize].len() >= MERGED_NODE {
            return;
        }
        let parent = &self.nodes[parent_id as usize];
        let position = parent.position_of(id);
        let walls = [position, position + 1].into_iter().filter(|wall| (1..parent.len()).contains(wall));
        let Some(finest) = walls.max_by_key(|&wall| self.wall_before(parent, wall)) else { return };
        let (lower, upper) = (parent.child(finest - 1), parent.child(finest));
        if self.nodes[lower as usize].len() + self.nodes[upper as usize].len() <= MERGED_NODE {
            self.hand_over(upper, 0, lower);
            self.free_node(upper);
            self.remove_child(parent_id, upper);
        }
    }
}
