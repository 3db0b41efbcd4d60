//! A bucket of up to 64 voxels, or a group of up to 64 nodes, with their bounds in columns.

use glam::Vec3A;

use super::tree::{NONE, TreeKey};
use crate::base::simd::prefetch;
use crate::base::{bits, math};
use crate::geometry::Aabb;

pub(crate) const FANOUT: usize = 64;

/// Columns past the last child hold empty bounds, which touch nothing.
#[repr(C, align(64))]
pub(crate) struct Node {
    pub bounds: Aabb,
    /// Counts changes to the children's bounds, and in a bucket to its objects, but for moves in moving voxels.
    pub version: u64,
    pub(super) parent: u32,
    pub tree: TreeKey,
    /// 0 for a bucket.
    pub height: u8,
    count: u8,
    pub(super) moving_voxels: u8,
    /// No object under it has a larger radius. It only falls when the node is freed.
    pub largest_radius: f32,
    _rest_of_line: [u8; 8],
    /// By axis and child.
    pub low: [[f32; FANOUT]; 3],
    pub high: [[f32; FANOUT]; 3],
    /// `Aabb::magnitude` of each child.
    pub magnitude: [f32; FANOUT],
    /// In the order of their cells.
    children: [u32; FANOUT],
}

impl Node {
    pub(super) const UNUSED: Self = Self {
        bounds: Aabb::EMPTY,
        version: 0,
        parent: NONE,
        tree: TreeKey::FIRST,
        height: 0,
        count: 0,
        moving_voxels: 0,
        largest_radius: 0.0,
        _rest_of_line: [0; 8],
        low: [[f32::INFINITY; FANOUT]; 3],
        high: [[f32::NEG_INFINITY; FANOUT]; 3],
        magnitude: [0.0; FANOUT],
        children: [NONE; FANOUT],
    };

    #[inline(always)]
    pub fn is_bucket(&self) -> bool {
        self.height == 0
    }

    /// Whether objects in it may move without a change of its version.
    #[inline(always)]
    pub fn has_motion(&self) -> bool {
        self.moving_voxels > 0
    }

    /// Asks for all that a search of its children reads.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn prefetch_children(&self) {
        for line in 0..self.len().div_ceil(16) {
            self.low
                .iter()
                .chain(&self.high)
                .chain([&self.magnitude])
                .for_each(|column| prefetch(&column[16 * line]));
            prefetch(&self.children[16 * line]);
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        usize::from(self.count).min(FANOUT)
    }

    #[inline(always)]
    pub fn children(&self) -> &[u32] {
        &self.children[..self.len()]
    }

    /// The voxels of a bucket, and none of a group.
    #[inline]
    pub fn voxels(&self) -> &[u32] {
        if self.is_bucket() { self.children() } else { &[] }
    }

    pub(super) fn voxels_mut(&mut self) -> &mut [u32] {
        let len = self.voxels().len();
        &mut self.children[..len]
    }

    #[inline(always)]
    pub fn child(&self, position: usize) -> u32 {
        self.children[position]
    }

    /// A bit for each child.
    #[inline(always)]
    pub fn all(&self) -> u64 {
        bits::first(self.len())
    }

    #[inline]
    pub fn child_bounds(&self, position: usize) -> Aabb {
        let corner = |columns: &[[f32; FANOUT]; 3]| {
            Vec3A::new(columns[0][position], columns[1][position], columns[2][position])
        };
        Aabb { low: corner(&self.low), high: corner(&self.high) }
    }

    pub(super) fn position_of(&self, child: u32) -> usize {
        // Without an early exit, this compiles to vector code.
        self.children
            .iter()
            .zip(0..)
            .map(|(&other, position)| if other == child { position } else { 0 })
            .sum::<u32>() as usize
    }

    #[inline]
    pub(super) fn set_child_bounds(&mut self, position: usize, bounds: Aabb) {
        for axis in 0..3 {
            self.low[axis][position] = bounds.low[axis];
            self.high[axis][position] = bounds.high[axis];
        }
        self.magnitude[position] = if bounds == Aabb::EMPTY { 0.0 } else { bounds.magnitude() };
        self.version += 1;
    }

    pub(super) fn insert(&mut self, position: usize, child: u32, bounds: Aabb) {
        self.slide(position..self.len(), position + 1);
        self.count += 1;
        self.children[position] = child;
        self.set_child_bounds(position, bounds);
    }

    pub(super) fn remove(&mut self, position: usize) -> (u32, Aabb) {
        let removed = (self.children[position], self.child_bounds(position));
        self.slide(position + 1..self.len(), position);
        self.count -= 1;
        self.children[self.len()] = NONE;
        self.set_child_bounds(self.len(), Aabb::EMPTY);
        removed
    }

    fn slide(&mut self, from: core::ops::Range<usize>, to: usize) {
        if !from.is_empty() {
            for column in self.low.iter_mut().chain(&mut self.high).chain([&mut self.magnitude]) {
                column.copy_within(from.clone(), to);
            }
            self.children.copy_within(from, to);
        }
    }

    pub(super) fn union_of_children(&self) -> Aabb {
        fn fold(column: &[f32; FANOUT], pick: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
            let quads = column.as_chunks::<4>().0;
            let [a, b, c, d] =
                quads.iter().fold(quads[0], |best, quad| core::array::from_fn(|i| pick(best[i], quad[i])));
            pick(pick(a, b), pick(c, d))
        }
        Aabb {
            low: self.low.each_ref().map(|column| fold(column, math::min)).into(),
            high: self.high.each_ref().map(|column| fold(column, math::max)).into(),
        }
    }
}
