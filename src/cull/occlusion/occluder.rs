//! A solid box that hides what is behind it.

use glam::Vec3;

use crate::api::OccluderId;
use crate::cull::scenery::{Piece, Pieces, Skin};
use crate::geometry::{Cuboid, OrientedBox};

pub(crate) type Occluders = Pieces<Occluder>;

pub(crate) struct Occluder {
    pub id: OccluderId,
    pub shape: OrientedBox,
    pub solid: Cuboid,
    /// What is no deeper in the shadow than this may lie on the surface, and is not hidden.
    pub(super) skin: Skin,
    pub(super) radius: f64,
}

impl Occluder {
    pub fn new(id: OccluderId, shape: OrientedBox) -> Self {
        let solid = Cuboid::new(&shape);
        Self { id, shape, solid, skin: Skin::of(&solid), radius: shape.bounding_radius().into() }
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

    fn shift(&mut self, offset: Vec3) {
        let moved = Self::new(self.id, self.shape.shifted(offset));
        *self = Self { skin: moved.skin.after(self.skin), ..moved };
    }
}
