//! A box with a list of the zones that can be seen from it.

use alloc::vec::Vec;

use glam::DVec3;

use crate::api::ZoneId;
use crate::geometry::{Aabb, Cuboid, OrientedBox, Shape, Sphere};

pub(crate) struct Zone {
    pub id: ZoneId,
    pub shape: OrientedBox,
    pub solid: Cuboid,
    pub(super) bounds: Aabb,
    pub user_data: u64,
    pub sees: Vec<ZoneId>,
}

impl Zone {
    pub fn new(id: ZoneId, shape: OrientedBox, user_data: u64) -> Self {
        let solid = Cuboid::new(&shape);
        Self { id, shape, solid, bounds: solid.bounds(), user_data, sees: Vec::new() }
    }

    pub fn set_shape(&mut self, shape: OrientedBox) {
        *self = Self { sees: core::mem::take(&mut self.sees), ..Self::new(self.id, shape, self.user_data) };
    }

    pub(super) fn holds(&self, point: DVec3) -> bool {
        let rounded = point.as_vec3a();
        self.bounds.contains(rounded) && self.solid.touches(&Shape::Sphere(Sphere::new(rounded.into(), 0.0)))
    }
}
