//! A view that drives updates, and how prominent an object is in it.

use glam::{Vec3, Vec3A};

use crate::api::ViewId;
use crate::base::math;
use crate::base::simd::*;
use crate::cull::squared_distance;
use crate::visibility::{View, ViewSlot};

#[derive(Clone, Copy)]
pub(crate) struct Viewer {
    pub view: ViewId,
    pub slot: ViewSlot,
    pub eye: Vec3,
    focus: Vec3,
    /// The direction of the line that distances run from, or zero for a point.
    axis: Vec3,
    pub is_perspective: bool,
    /// Perspective, with distances from the eye: the usual case, which needs one distance only.
    pub is_plain: bool,
    size_scale: f32,
}

impl Viewer {
    pub fn of(view: &View) -> Option<Self> {
        let camera = view.camera.as_ref().filter(|_| view.drives_updates())?;
        let (focus, is_perspective) = (view.culler.tests.focus, camera.direction.is_none());
        Some(Self {
            view: view.id,
            slot: view.slot,
            eye: camera.eye.as_vec3(),
            focus: focus.point.as_vec3(),
            axis: focus.axis.as_vec3(),
            is_perspective,
            is_plain: is_perspective && focus.point == camera.eye,
            // An infinite scale would make the size of a point NaN.
            size_scale: math::min(camera.size_scale, f32::MAX.into()) as f32,
        })
    }

    pub fn shift(&mut self, by: Vec3) {
        self.eye += by;
        self.focus += by;
    }

    /// The distance from the focus, and the screen size.
    #[inline(always)]
    pub fn measure(&self, center: [f32; 3], radius: f32) -> (f32, f32) {
        let offset = Vec3::from(center) - self.focus;
        let distance = math::sqrt((offset - self.axis * offset.dot(self.axis)).length_squared());
        let size = self.measure_plainly(center, radius).1;
        (distance, if self.is_perspective { size } else { radius * self.size_scale })
    }

    /// The same, for a viewer that `is_plain`.
    #[inline(always)]
    pub fn measure_plainly(&self, center: [f32; 3], radius: f32) -> (f32, f32) {
        let depth = math::sqrt((Vec3::from(center) - self.eye).length_squared());
        // An eye at the very centre gets a large size, but a finite one.
        (depth, math::min(radius * self.size_scale / (depth + f32::MIN_POSITIVE), 1e6))
    }

    /// Its scale of nearness, as one over a squared distance: that of `typical` objects from the eye in
    /// perspective, else half the view's height.
    pub(super) fn nearness(&self, typical: &[Vec3A]) -> f32 {
        if !self.is_perspective || typical.is_empty() {
            return self.size_scale * self.size_scale;
        }
        let bits = typical.iter().map(|center| u64::from(center.distance_squared(self.eye.into()).to_bits()));
        1.0 / math::max(f32::from_bits((bits.sum::<u64>() / typical.len() as u64) as u32), 1e-20)
    }

    /// The square of screen size times importance times a factor for nearness to the focus, as the bits
    /// of a float. It may have overflowed, to infinity or NaN.
    #[cfg_attr(not(all(target_family = "wasm", debug_assertions)), inline(always))]
    pub(super) fn prominence<S: Simd, const PLAIN: bool>(
        &self,
        nearness: f32,
        at: &Spheres<S>,
        importance: f32x8<S>,
    ) -> u32x8<S> {
        let size = at.radius * importance;
        let squared = if PLAIN || self.is_perspective {
            // Never 0, so that a point at the eye has no size rather than any.
            let depth = squared_distance(self.eye, Vec3::ZERO, at.x, at.y, at.z).mul_add(nearness, 1e-30);
            let distance = if PLAIN {
                depth
            } else {
                squared_distance(self.focus, Vec3::ZERO, at.x, at.y, at.z) * nearness
            };
            // A nudge: 1.2 times as prominent at the focus as far from it.
            let scale = self.size_scale * self.size_scale * nearness;
            size * size * distance.mul_add(scale, 1.5 * scale) / depth.mul_add(distance, depth)
        } else {
            // Size does not fall with distance here, so nearness counts for eight times instead.
            let distance = squared_distance(self.focus, self.axis, at.x, at.y, at.z) * nearness;
            size * size * distance.mul_add(nearness / 4.0, nearness) / (distance + 1.0 / 16.0)
        };
        squared.bitcast()
    }
}
