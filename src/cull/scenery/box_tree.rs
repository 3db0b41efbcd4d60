//! A binary tree of bounds over a dense list of boxes.
//!
//! Each fork is at the first bit in which the keys under it differ. So the shape does not depend on the
//! order of the edits, and nothing is ever balanced or rebuilt. Keys only decide where a box is filed:
//! every answer comes from the bounds.

use alloc::vec::Vec;

use glam::DVec3;

use super::key::{Grid, Key};
use crate::base::memory::{Allocation, HeapSize, Paged, TryGrow};
use crate::geometry::Aabb;

const NONE: u32 = u32::MAX;
/// The depth of a leaf, which is below every fork.
const LEAF: u32 = u32::MAX;

/// What the tree knows of a box.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub bounds: Aabb,
    pub radius: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct BoxNode {
    pub bounds: Aabb,
    /// The radius and position of the largest box under it, and of the earliest if several are as large.
    pub radius: f32,
    pub position: u32,
    /// In a free node, the next.
    parent: u32,
    pub children: [u32; 2],
    /// The bit of the keys that picks the child.
    depth: u32,
}

impl Default for BoxNode {
    fn default() -> Self {
        Self::leaf(Extent { bounds: Aabb::EMPTY, radius: 0.0 }, 0, NONE)
    }
}

impl BoxNode {
    fn leaf(Extent { bounds, radius }: Extent, position: usize, parent: u32) -> Self {
        Self { bounds, radius, position: position as u32, parent, children: [NONE; 2], depth: LEAF }
    }

    pub fn is_leaf(&self) -> bool {
        self.depth == LEAF
    }

    fn summary(&self) -> (Aabb, f32, u32) {
        (self.bounds, self.radius, self.position)
    }
}

pub(crate) struct BoxTree {
    /// In pages, since copying them all to make room would be a hitch. The first `used` have been taken.
    nodes: Paged<BoxNode, 64>,
    used: u32,
    /// By position, each box's key and node.
    leaves: Vec<(Key, u32)>,
    root: u32,
    first_free: u32,
    grid: Grid,
}

impl Default for BoxTree {
    fn default() -> Self {
        Self {
            nodes: Paged::default(),
            used: 0,
            leaves: Vec::new(),
            root: NONE,
            first_free: NONE,
            grid: Grid::default(),
        }
    }
}

impl BoxTree {
    pub fn root(&self) -> Option<&BoxNode> {
        (self.root != NONE).then(|| self.node(self.root))
    }

    pub fn root_number(&self) -> Option<u32> {
        (self.root != NONE).then_some(self.root)
    }

    /// The node must not be a leaf.
    #[inline]
    pub fn children(&self, fork: &BoxNode) -> [&BoxNode; 2] {
        [self.node(fork.children[0]), self.node(fork.children[1])]
    }

    /// Walks down from the root. `narrow` gets a node and those of `wanted` that its parent kept, and
    /// returns those that the node keeps. The walk turns back where none is left.
    pub fn walk(&self, wanted: u64, narrow: &mut dyn FnMut(&BoxNode, u64) -> u64) {
        if let Some(root) = self.root() {
            self.walk_from(root, wanted, narrow);
        }
    }

    fn walk_from(&self, node: &BoxNode, wanted: u64, narrow: &mut dyn FnMut(&BoxNode, u64) -> u64) {
        let wanted = narrow(node, wanted);
        if wanted != 0 && !node.is_leaf() {
            self.children(node).into_iter().for_each(|child| self.walk_from(child, wanted, narrow));
        }
    }

    /// Gives the position of each box whose bounds touch `bounds`.
    pub fn for_each_near(&self, bounds: Aabb, mut found: impl FnMut(usize)) {
        self.walk(1, &mut |node, _| {
            let touches = node.bounds.touches(&bounds);
            if touches && node.is_leaf() {
                found(node.position as usize);
            }
            touches.into()
        });
    }

    /// Makes room for one call of `push`. No other edit needs any.
    pub(super) fn reserve(&mut self) -> Allocation {
        self.leaves.try_room(self.leaves.len() + 1)?;
        self.nodes.extend_to(2 * self.leaves.len() + 1)
    }

    /// No other box may have the same `id`.
    pub(super) fn push(&mut self, extent: Extent, id: u32) {
        let (key, leaf) = (self.key(extent, id), self.occupy(BoxNode::leaf(extent, self.leaves.len(), NONE)));
        self.leaves.push((key, leaf));
        self.attach(leaf, &key);
    }

    pub(super) fn set(&mut self, position: usize, extent: Extent) {
        let (old_key, leaf) = self.leaves[position];
        let (key, parent) = (self.key(extent, old_key.id), self.node(leaf).parent);
        self.leaves[position].0 = key;
        *self.node_mut(leaf) = BoxNode::leaf(extent, position, parent);
        if parent == NONE || key.shared_bits(&old_key) > self.node(parent).depth {
            self.refit_from(parent);
        } else {
            self.detach(leaf);
            self.attach(leaf, &key);
        }
    }

    /// The last box takes the position.
    pub(super) fn swap_remove(&mut self, position: usize) {
        let (_, leaf) = self.leaves.swap_remove(position);
        self.detach(leaf);
        self.free(leaf);
        if let Some(&(_, moved)) = self.leaves.get(position) {
            self.node_mut(moved).position = position as u32;
            self.refit_from(self.node(moved).parent);
        }
    }

    /// Takes the new extent of each position, after all have moved by about `offset`.
    pub(super) fn shift(&mut self, offset: DVec3, extent: &mut dyn FnMut(usize) -> Extent) {
        self.grid.shift(offset);
        for (position, &(_, leaf)) in self.leaves.iter().enumerate() {
            let (node, Extent { bounds, radius }) = (&mut self.nodes[leaf as usize], extent(position));
            (node.bounds, node.radius) = (bounds, radius);
        }
        if self.root != NONE {
            self.refit_under(self.root);
        }
    }

    fn key(&self, Extent { bounds, radius }: Extent, id: u32) -> Key {
        self.grid.key(bounds.low.as_dvec3().midpoint(bounds.high.as_dvec3()), radius, id)
    }

    #[inline]
    pub fn node(&self, at: u32) -> &BoxNode {
        &self.nodes[at as usize]
    }

    fn node_mut(&mut self, at: u32) -> &mut BoxNode {
        &mut self.nodes[at as usize]
    }

    fn occupy(&mut self, node: BoxNode) -> u32 {
        let at = self.first_free;
        if at == NONE {
            *self.node_mut(self.used) = node;
            self.used += 1;
            return self.used - 1;
        }
        self.first_free = core::mem::replace(self.node_mut(at), node).parent;
        at
    }

    fn free(&mut self, at: u32) {
        self.node_mut(at).parent = core::mem::replace(&mut self.first_free, at);
    }

    /// The first node on a key's path that is at least `depth` deep.
    fn descend(&self, key: &Key, depth: u32) -> u32 {
        let mut at = self.root;
        while self.node(at).depth < depth {
            at = self.node(at).children[key.bit(self.node(at).depth)];
        }
        at
    }

    fn key_under(&self, node: &BoxNode) -> &Key {
        &self.leaves[node.position as usize].0
    }

    fn attach(&mut self, leaf: u32, key: &Key) {
        if self.root == NONE {
            self.root = leaf;
            return;
        }
        let depth = key.shared_bits(self.key_under(self.node(self.descend(key, LEAF))));
        let sibling = self.descend(key, depth);
        let children = if key.bit(depth) == 0 { [leaf, sibling] } else { [sibling, leaf] };
        // With the sibling's summary, which is what those above have counted.
        let fork = self.occupy(BoxNode { children, depth, ..*self.node(sibling) });
        self.replace(sibling, fork);
        children.into_iter().for_each(|child| self.node_mut(child).parent = fork);
        self.refit_from(fork);
    }

    fn detach(&mut self, leaf: u32) {
        let fork = self.node(leaf).parent;
        if fork == NONE {
            self.root = NONE;
            return;
        }
        let BoxNode { children, parent, .. } = *self.node(fork);
        self.replace(fork, children[usize::from(children[0] == leaf)]);
        self.free(fork);
        self.refit_from(parent);
    }

    /// Hangs `new` where `old` hangs.
    fn replace(&mut self, old: u32, new: u32) {
        let parent = self.node(old).parent;
        self.node_mut(new).parent = parent;
        if parent == NONE {
            self.root = new;
        } else {
            let children = &mut self.node_mut(parent).children;
            children[usize::from(children[1] == old)] = new;
        }
    }

    fn summary_of_children(&self, fork: &BoxNode) -> (Aabb, f32, u32) {
        let [a, b] = self.children(fork);
        let largest = if (a.radius, b.position) > (b.radius, a.position) { a } else { b };
        (a.bounds.union(b.bounds), largest.radius, largest.position)
    }

    /// Returns whether the fork changed.
    fn refit(&mut self, at: u32) -> bool {
        let summary = self.summary_of_children(self.node(at));
        let fork = self.node_mut(at);
        let has_changed = fork.summary() != summary;
        (fork.bounds, fork.radius, fork.position) = summary;
        has_changed
    }

    fn refit_from(&mut self, mut at: u32) {
        while at != NONE && self.refit(at) {
            at = self.node(at).parent;
        }
    }

    fn refit_under(&mut self, at: u32) {
        if !self.node(at).is_leaf() {
            self.node(at).children.into_iter().for_each(|child| self.refit_under(child));
            self.refit(at);
        }
    }

    /// Checks that the tree holds just these boxes.
    pub(super) fn check(&self, extents: &mut dyn Iterator<Item = Extent>) -> Result<(), &'static str> {
        let mut count = 0;
        for (position, extent) in extents.enumerate() {
            let leaf = self.leaves.get(position).map(|&(_, leaf)| self.node(leaf).summary());
            if leaf != Some((extent.bounds, extent.radius, position as u32)) {
                return Err("a box of the scenery differs from its leaf");
            }
            count += 1;
        }
        let (mut reached, mut is_sound) = (0, self.root().is_none_or(|root| root.parent == NONE));
        self.walk(1, &mut |node, _| {
            reached += usize::from(node.is_leaf());
            is_sound &= node.is_leaf() || self.is_sound(node);
            is_sound.into()
        });
        match is_sound && reached == count && self.leaves.len() == count {
            true => Ok(()),
            false => Err("a fork of the scenery's tree disagrees with its children"),
        }
    }

    fn is_sound(&self, fork: &BoxNode) -> bool {
        let [a, b] = self.children(fork);
        let is_child =
            |child: &BoxNode| child.depth > fork.depth && core::ptr::eq(self.node(child.parent), fork);
        is_child(a)
            && is_child(b)
            && fork.summary() == self.summary_of_children(fork)
            && self.key_under(a).shared_bits(self.key_under(b)) == fork.depth
            && self.key_under(a).bit(fork.depth) == 0
    }
}

impl HeapSize for BoxTree {
    fn heap_size(&self) -> usize {
        self.nodes.heap_size() + self.leaves.heap_size()
    }
}
