//! A view's gauge in single precision, for the distances and screen sizes that the host is given.

use glam::Vec3;

use crate::base::math;
use crate::base::simd::*;
use crate::cull::Gauge;

/// An eye at the very centre of an object gets a large screen size, but a finite one.
const LARGEST_SIZE: f32 = 1e6;

#[derive(Clone, Copy)]
pub(crate) struct Ruler {
    pub eye: Vec3,
    pub focus: Vec3,
    /// The direction of the line that distances run from, or zero for a point.
    pub axis: Vec3,
    pub is_perspective: bool,
    /// Perspective, with distances from the eye: the usual case, which needs one distance only.
    pub is_plain: bool,
    pub size_scale: f32,
}

impl Ruler {
    pub fn new(gauge: &Gauge) -> Self {
        Self {
            eye: gauge.apex.unwrap_or(gauge.focus.point).as_vec3(),
            focus: gauge.focus.point.as_vec3(),
            axis: gauge.focus.axis.as_vec3(),
            is_perspective: gauge.apex.is_some(),
            is_plain: gauge.apex == Some(gauge.focus.point),
            // An infinite scale would make the size of a point NaN.
            size_scale: math::min(gauge.size_scale, f32::MAX.into()) as f32,
        }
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
        let depth = math::sqrt((Vec3::from(center) - self.eye).length_squared());
        let size = math::min(radius * self.size_scale / (depth + f32::MIN_POSITIVE), LARGEST_SIZE);
        (distance, if self.is_perspective { size } else { radius * self.size_scale })
    }

    /// As `measure_eight`, if it is plain.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn measure_plainly<S: Simd>(&self, at: &Spheres<S>) -> [f32x8<S>; 2] {
        let (x, y, z) = (at.x - self.eye.x, at.y - self.eye.y, at.z - self.eye.z);
        let depth = (x * x + y * y + z * z).sqrt();
        [depth, (at.radius * self.size_scale / (depth + f32::MIN_POSITIVE)).min(LARGEST_SIZE)]
    }

    /// As `measure`, to the last bit.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn measure_eight<S: Simd>(&self, at: &Spheres<S>) -> [f32x8<S>; 2] {
        let [depth, size] = self.measure_plainly(at);
        if self.is_plain {
            return [depth, size];
        }
        let size = if self.is_perspective { size } else { at.radius * self.size_scale };
        let (axis, x, y, z) = (self.axis, at.x - self.focus.x, at.y - self.focus.y, at.z - self.focus.z);
        let along = x * axis.x + y * axis.y + z * axis.z;
        let (x, y, z) = (x - along * axis.x, y - along * axis.y, z - along * axis.z);
        [(x * x + y * y + z * z).sqrt(), size]
    }
}
