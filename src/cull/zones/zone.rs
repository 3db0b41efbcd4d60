//! A box that confines what is seen from inside it.

use crate::api::ZoneId;
use crate::cull::scenery::Piece;
use crate::geometry::{Cuboid, OrientedBox};

pub(crate) struct Zone {
    pub id: ZoneId,
    pub shape: OrientedBox,
    pub solid: Cuboid,
    pub user_data: u64,
}

impl Zone {
    pub(super) fn new(id: ZoneId, shape: OrientedBox, user_data: u64) -> Self {
        Self { id, shape, solid: Cuboid::new(&shape), user_data }
    }
}

impl Piece for Zone {
    fn shape(&self) -> &OrientedBox {
        &self.shape
    }

    fn solid(&self) -> &Cuboid {
        &self.solid
    }

    fn set_shape(&mut self, shape: OrientedBox) {
        *self = Self::new(self.id, shape, self.user_data);
    }
}
