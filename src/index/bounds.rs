//! Keeps each voxel's bounds around its objects.

use glam::{Vec3A, Vec4};

use super::store::Index;
use crate::geometry::Aabb;

/// A mobile voxel's fence is this share of its size wider than its centres, so that most moves stay in.
const FENCE_PAD: f32 = 1.0 / 32.0;

impl Index {
    /// The x, y, z and radius of a voxel's objects, four at a time. The last four may repeat some.
    #[inline]
    pub(super) fn quads_of(&self, voxel: usize) -> impl Iterator<Item = [Vec4; 4]> {
        let voxel = &self.voxels[voxel];
        (0..voxel.len()).step_by(4).map(|lane| {
            let is_used = Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat((voxel.len() - lane) as f32));
            let quad = self.blocks[voxel.block_of(lane)].quad(lane);
            quad.map(|values| Vec4::select(is_used, values.into(), Vec4::splat(values[0])))
        })
    }

    /// Grows a voxel's bounds to cover an object that was put, moved or grown in it.
    #[inline]
    pub(super) fn cover(&mut self, voxel: usize, center: Vec3A, radius: f32) {
        self.touch(voxel);
        if !self.fences[voxel].contains(center) || radius > self.sites[voxel].radius {
            self.grow(voxel, center, radius);
        }
    }

    fn grow(&mut self, voxel: usize, center: Vec3A, radius: f32) {
        let old = self.fences[voxel];
        let mut fence = old.union(Aabb::point(center));
        if self.voxels[voxel].tree.is_mobile() {
            let padded = fence.padded(fence.size() * FENCE_PAD);
            fence.low = Vec3A::select(center.cmplt(old.low), padded.low, fence.low);
            fence.high = Vec3A::select(center.cmpgt(old.high), padded.high, fence.high);
        }
        let old_radius = self.sites[voxel].radius;
        self.set_bounds(voxel, fence, radius.max(old_radius));
        if radius > old_radius {
            self.suspect(voxel);
        }
    }

    /// The smallest fence and radius that cover a voxel's objects.
    pub(super) fn tight_bounds(&self, voxel: usize) -> (Aabb, f32) {
        let (mut low, mut high) = ([Vec4::INFINITY; 4], [Vec4::NEG_INFINITY; 4]);
        for quad in self.quads_of(voxel) {
            for (column, values) in quad.into_iter().enumerate() {
                (low[column], high[column]) = (low[column].min(values), high[column].max(values));
            }
        }
        let ([x, y, z, _], [u, v, w, radius]) = (low.map(Vec4::min_element), high.map(Vec4::max_element));
        (Aabb { low: Vec3A::new(x, y, z), high: Vec3A::new(u, v, w) }, radius)
    }

    /// Fits a voxel's bounds to its objects, after many came or went.
    pub(super) fn refit(&mut self, voxel: usize) {
        let (fence, radius) = self.tight_bounds(voxel);
        let pad = if self.voxels[voxel].tree.is_mobile() { FENCE_PAD } else { 0.0 };
        self.set_bounds(voxel, fence.padded(fence.size() * pad), radius);
        self.touch(voxel);
    }

    pub(super) fn set_bounds(&mut self, voxel: usize, fence: Aabb, radius: f32) {
        self.fences[voxel] = fence;
        self.sites[voxel].radius = radius;
        self.set_child_bounds(self.voxels[voxel].bucket, voxel as u32, fence.padded(Vec3A::splat(radius)));
    }

    pub(super) fn shrink(&mut self, voxel: usize) {
        let (tight, radius) = self.tight_bounds(voxel);
        let pad = if self.voxels[voxel].tree.is_mobile() { FENCE_PAD } else { 0.0 };
        self.set_bounds(voxel, tight.padded(tight.size() * pad).intersection(self.fences[voxel]), radius);
    }

    /// The radius above which an object would swell this voxel's bounds by half.
    pub(super) fn swelling_radius(&self, voxel: usize) -> f32 {
        self.fences[voxel].size().max_element() / 4.0
    }

    pub(super) fn suspect(&mut self, voxel: usize) {
        let has_room = self.suspects.len() < self.suspects.inline_size();
        if has_room && self.sites[voxel].radius > self.swelling_radius(voxel) {
            self.suspects.push(voxel as u32);
        }
    }
}
