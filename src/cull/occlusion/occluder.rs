//! A solid box that hides what is behind it.

use crate::api::OccluderId;
use crate::cull::scenery::{Piece, Pieces};
use crate::geometry::{Cuboid, OrientedBox};

pub(crate) type Occluders = Pieces<Occluder>;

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
}

impl Piece for Occluder {
    fn shape(&self) -> &OrientedBox {
        &self.shape
    }

    fn solid(&self) -> &Cuboid {
        &self.solid
    }

    fn set_shape(&mut self, shape: OrientedBox) {
        *self = Self::new(self.id, shape);
    }
}
