//! A solid box that hides what is behind it.

use crate::api::OccluderId;
use crate::cull::camera::Camera;
use crate::geometry::{Cuboid, OrientedBox};

pub(crate) struct Occluder {
    pub id: OccluderId,
    pub shape: OrientedBox,
    pub solid: Cuboid,
    pub(super) radius: f64,
}

impl Occluder {
    pub fn new(id: OccluderId, shape: OrientedBox) -> Self {
        Self { id, shape, solid: Cuboid::new(&shape), radius: shape.bounding_radius().into() }
    }

    /// Rises with radius over distance.
    pub(super) fn prominence(&self, camera: &Camera) -> f64 {
        match camera.direction {
            Some(_) => self.radius,
            None => {
                self.radius * self.radius
                    / (self.solid.center.distance_squared(camera.eye) + f64::MIN_POSITIVE)
            }
        }
    }
}
