//! Keeps each voxel's bounds around its objects.

use glam::{Vec3A, Vec4};

use super::store::Index;
use crate::geometry::Aabb;

/// A voxel of moving objects pads its bounds by this share of their size, so that most moves stay inside.
const LOOSENESS: f32 = 1.0 / 32.0;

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
        if !self.loose_bounds[voxel].contains(center) || radius > self.cold_voxels[voxel].radius {
            self.grow(voxel, center, radius);
        }
    }

    fn grow(&mut self, voxel: usize, center: Vec3A, radius: f32) {
        let old = self.loose_bounds[voxel];
        let mut bounds = old.union(Aabb::point(center));
        if self.voxels[voxel].tree.is_mobile() {
            let padded = bounds.padded(bounds.size() * LOOSENESS);
            bounds.low = Vec3A::select(center.cmplt(old.low), padded.low, bounds.low);
            bounds.high = Vec3A::select(center.cmpgt(old.high), padded.high, bounds.high);
        }
        let old_radius = self.cold_voxels[voxel].radius;
        self.set_bounds(voxel, bounds, radius.max(old_radius));
        if radius > old_radius {
            self.note_if_oversized(voxel);
        }
    }

    /// The smallest bounds that hold a voxel's centres, and its largest radius.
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
        let (bounds, radius) = self.tight_bounds(voxel);
        let pad = if self.voxels[voxel].tree.is_mobile() { LOOSENESS } else { 0.0 };
        self.set_bounds(voxel, bounds.padded(bounds.size() * pad), radius);
        self.touch(voxel);
    }

    pub(super) fn set_bounds(&mut self, voxel: usize, bounds: Aabb, radius: f32) {
        self.loose_bounds[voxel] = bounds;
        self.cold_voxels[voxel].radius = radius;
        self.set_child_bounds(self.voxels[voxel].bucket, voxel as u32, bounds.padded(Vec3A::splat(radius)));
    }

    pub(super) fn shrink(&mut self, voxel: usize) {
        let (tight, radius) = self.tight_bounds(voxel);
        let pad = if self.voxels[voxel].tree.is_mobile() { LOOSENESS } else { 0.0 };
        self.set_bounds(
            voxel,
            tight.padded(tight.size() * pad).intersection(self.loose_bounds[voxel]),
            radius,
        );
    }

    /// The radius above which an object would swell this voxel's bounds by half.
    pub(super) fn swelling_radius(&self, voxel: usize) -> f32 {
        self.loose_bounds[voxel].size().max_element() / 4.0
    }

    pub(super) fn note_if_oversized(&mut self, voxel: usize) {
        let has_room = self.maybe_oversized.len() < self.maybe_oversized.inline_size();
        if has_room && self.cold_voxels[voxel].radius > self.swelling_radius(voxel) {
            self.maybe_oversized.push(voxel as u32);
        }
    }
}
