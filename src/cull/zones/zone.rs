//! A box that confines what is seen from inside it.

use glam::Vec3;

use crate::api::ZoneId;
use crate::base::archive::{Archive, Transfer};
use crate::cull::scenery::{Piece, Skin};
use crate::geometry::{Cuboid, OrientedBox};

pub(crate) struct Zone {
    pub id: ZoneId,
    pub shape: OrientedBox,
    /// With its skin, so that what lies on the face between two zones is in both.
    pub solid: Cuboid,
    skin: Skin,
    pub user_data: u64,
}

impl Zone {
    pub(super) fn new(id: ZoneId, shape: OrientedBox, user_data: u64) -> Self {
        let bare = Cuboid::new(&shape);
        let skin = Skin::of(&bare);
        Self { id, shape, solid: skin.around(&bare), skin, user_data }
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

    fn shift(&mut self, offset: Vec3) {
        self.shape = self.shape.shifted(offset);
        let bare = Cuboid::new(&self.shape);
        self.skin = Skin::of(&bare).after(self.skin);
        self.solid = self.skin.around(&bare);
    }

    fn blank(id: u32) -> Self {
        Self::new(ZoneId(id), OrientedBox::aligned([0.0; 3], [0.0; 3]), 0)
    }

    fn id(&self) -> u32 {
        self.id.0
    }

    fn transfer<A: Archive>(&mut self, archive: &mut A) -> Transfer {
        self.skin.transfer(archive, &mut self.shape)?;
        if A::LOADS {
            self.solid = self.skin.around(&Cuboid::new(&self.shape));
        }
        archive.value(&mut self.user_data)
    }
}
