//! Keeps each voxel's bounds around its objects.

use glam::{Vec3A, Vec4};

use super::octet_bounds::OctetBounds;
use super::store::Index;
use super::voxel::Activity;
use crate::base::simd::WITH_SHORTCUTS;
use crate::geometry::Aabb;

/// A voxel of moving objects pads its bounds by this share of their size, so that most moves stay inside.
const LOOSENESS: f32 = 1.0 / 12.0;

impl Index {
    /// The x, y, z and radius of a voxel's objects, four at a time. The last four may repeat some.
    #[inline]
    pub(super) fn quads_of(&self, voxel: usize) -> impl Iterator<Item = [Vec4; 4]> {
        let voxel = &self.voxels[voxel];
        (0..voxel.len()).step_by(4).map(|lane| {
            let is_used = Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat((voxel.len() - lane) as f32));
            let quad = self.blocks.at(voxel.block_of(lane)).lane(lane).quad();
            quad.map(|values| Vec4::select(is_used, values.into(), Vec4::splat(values[0])))
        })
    }

    /// Lets a voxel's objects move without notice, until upkeep finds that they have stopped.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn mark_moving(&mut self, voxel: usize) {
        if !self.loose_bounds[voxel].are_open() {
            self.loose_bounds[voxel].set_open(true);
            self.set_moving(voxel, true);
            self.schedule_upkeep(voxel);
        }
    }

    /// Its loose bounds must be closed before it stops.
    pub(super) fn set_moving(&mut self, voxel: usize, is_moving: bool) {
        let entry = &mut self.voxels[voxel];
        if entry.is_moving() != is_moving {
            entry.activity = if is_moving { Activity::Moving } else { Activity::Edited };
            let bucket = &mut self.nodes[entry.bucket as usize];
            bucket.moving_voxels =
                if is_moving { bucket.moving_voxels + 1 } else { bucket.moving_voxels - 1 };
            self.touch(voxel);
        }
    }

    /// Grows a voxel's bounds to cover an object that was put, moved or grown in it, and is in its lane.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn cover(&mut self, voxel: usize, center: Vec3A, radius: f32) {
        self.touch(voxel);
        if !self.loose_bounds[voxel].centers().contains(center) || radius > self.loose_bounds[voxel].radius()
        {
            self.grow(voxel, center, radius);
        }
    }

    fn grow(&mut self, voxel: usize, center: Vec3A, radius: f32) {
        let (old, old_radius) = (self.loose_bounds[voxel].centers(), self.loose_bounds[voxel].radius());
        // On every side, since the others are likely to be crossed next.
        let is_moving_out = self.voxels[voxel].is_moving() && !old.contains(center);
        let bounds = match is_moving_out {
            true => old.union(self.loosened(voxel, self.tight_bounds(voxel).0)),
            false => old.union(Aabb::point(center)),
        };
        self.set_bounds(voxel, bounds, radius.max(old_radius));
        if radius > old_radius {
            self.note_if_oversized(voxel);
        }
    }

    fn loosened(&self, voxel: usize, bounds: Aabb) -> Aabb {
        if self.voxels[voxel].is_moving() { bounds.padded(bounds.size() * LOOSENESS) } else { bounds }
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
        let (tight, radius) = self.tight_bounds(voxel);
        self.set_bounds(voxel, self.loosened(voxel, tight), radius);
        self.touch(voxel);
    }

    /// As `refit`, but they never grow. One at rest gets its octet bounds too.
    pub(super) fn shrink(&mut self, voxel: usize) {
        if self.voxels[voxel].activity != Activity::Fitted {
            let (tight, radius) = self.tight_bounds(voxel);
            let centers = self.loosened(voxel, tight).intersection(self.loose_bounds[voxel].centers());
            self.set_bounds(voxel, centers, radius);
            self.fit_octet_bounds(voxel);
        }
    }

    /// After this, `shrink` passes the voxel over. Its next edit voids them, so a moving one gets none.
    pub(super) fn fit_octet_bounds(&mut self, voxel: usize) {
        if self.voxels[voxel].activity == Activity::Edited {
            self.voxels[voxel].activity = Activity::Fitted;
            if WITH_SHORTCUTS {
                let mut fitted = OctetBounds::EMPTY;
                self.quads_of(voxel).enumerate().for_each(|(quad, spheres)| fitted.cover(quad / 2, spheres));
                self.octet_bounds[voxel] = fitted;
            }
        }
    }

    fn set_bounds(&mut self, voxel: usize, centers: Aabb, radius: f32) {
        if radius != self.loose_bounds[voxel].radius() {
            self.admit_radius(self.voxels[voxel].bucket, radius);
            self.touch(voxel);
        }
        self.loose_bounds[voxel].set(centers, radius);
        self.set_child_bounds(self.voxels[voxel].bucket, voxel as u32, self.loose_bounds[voxel].outer());
    }

    /// The radius above which an object would swell this voxel's bounds by half.
    pub(super) fn swelling_radius(&self, voxel: usize) -> f32 {
        self.loose_bounds[voxel].centers().size().max_element() / 4.0
    }

    pub(super) fn note_if_oversized(&mut self, voxel: usize) {
        let has_room = !self.maybe_oversized.is_full();
        if has_room && self.loose_bounds[voxel].radius() > self.swelling_radius(voxel) {
            self.maybe_oversized.push(voxel as u32);
        }
    }
}
