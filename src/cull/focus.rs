//! What a view's distances run from.

use glam::{DVec3, Vec3};

use super::camera::Camera;
use crate::base::simd::*;

/// A point, or a line through it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Focus {
    pub point: DVec3,
    /// The line's direction, or zero.
    pub axis: DVec3,
}

impl Focus {
    pub fn of(camera: &Camera, chosen: Option<DVec3>) -> Self {
        match chosen {
            Some(point) => Self { point, axis: DVec3::ZERO },
            None => Self { point: camera.standpoint, axis: camera.direction.unwrap_or_default() },
        }
    }

    #[inline]
    pub fn distance(&self, to: DVec3) -> f64 {
        let offset = to - self.point;
        (offset - self.axis * offset.dot(self.axis)).length()
    }
}

/// From a point, or from the line through it along `axis` unless that is zero.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(crate) fn squared_distance<S: Simd>(
    point: Vec3,
    axis: Vec3,
    x: f32x8<S>,
    y: f32x8<S>,
    z: f32x8<S>,
) -> f32x8<S> {
    let (mut x, mut y, mut z) = (x - point.x, y - point.y, z - point.z);
    if axis != Vec3::ZERO {
        let along = x.mul_add(axis.x, y.mul_add(axis.y, z * axis.z));
        (x, y, z) = (along.mul_add(-axis.x, x), along.mul_add(-axis.y, y), along.mul_add(-axis.z, z));
    }
    x.mul_add(x, y.mul_add(y, z * z))
}
