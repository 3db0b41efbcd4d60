//! What hides what is behind it: a solid box, or a surface inside one.

use alloc::boxed::Box;

use glam::Vec3;

use crate::api::OccluderId;
use crate::base::archive::{Archive, Transfer};
use crate::base::memory::try_box;
use crate::cull::scenery::{Piece, Pieces, Skin};
use crate::cull::surfaces::{Placement, Surface, load_surface};
use crate::geometry::{Cuboid, OrientedBox};

pub(crate) type Occluders = Pieces<Occluder>;

pub(crate) struct Occluder {
    pub id: OccluderId,
    pub shape: OrientedBox,
    pub solid: Cuboid,
    /// What is no deeper in the shadow than this may lie on the surface, and is not hidden.
    pub(super) skin: Skin,
    pub(super) radius: f64,
    /// If it has one, the box is only that one's bounds.
    pub surface: Option<Box<PlacedSurface>>,
}

pub(crate) struct PlacedSurface {
    pub surface: Box<dyn Surface>,
    pub placement: Placement,
}

impl Occluder {
    pub fn new(id: OccluderId, shape: OrientedBox) -> Self {
        let solid = Cuboid::new(&shape);
        Self {
            id,
            shape,
            solid,
            skin: Skin::of(&solid),
            radius: shape.bounding_radius().into(),
            surface: None,
        }
    }

    pub fn of_surface(id: OccluderId, placed: Box<PlacedSurface>) -> Self {
        let bounds = Self::new(id, placed.placement.bounds);
        Self { surface: Some(placed), ..bounds }
    }

    /// Changes the placement of its surface, if it has one.
    pub fn place(&mut self, change: impl FnOnce(&mut Placement)) {
        if let Some(mut placed) = self.surface.take() {
            change(&mut placed.placement);
            *self = Self::of_surface(self.id, placed);
        }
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
        if self.surface.is_some() {
            return self.place(|placement| placement.shift(offset));
        }
        let moved = Self::new(self.id, self.shape.shifted(offset));
        *self = Self { skin: moved.skin.after(self.skin), ..moved };
    }

    fn blank(id: u32) -> Self {
        Self::new(OccluderId(id), OrientedBox::aligned([0.0; 3], [0.0; 3]))
    }

    fn id(&self) -> u32 {
        self.id.0
    }

    fn transfer<A: Archive>(&mut self, archive: &mut A) -> Transfer {
        if !archive.flag(self.surface.is_some())? {
            self.skin.transfer(archive, &mut self.shape)?;
            if A::LOADS {
                *self = Self { skin: self.skin, ..Self::new(self.id, self.shape) };
            }
        } else if let (Some(placed), Some(writer)) = (&self.surface, archive.writer()) {
            placed.surface.save(writer);
            placed.placement.save(writer);
        } else if A::LOADS {
            let surface = load_surface(archive)?;
            let placement = Placement::load(archive, &surface.bounds())?;
            *self = Self::of_surface(self.id, try_box(PlacedSurface { surface, placement })?);
        }
        Ok(())
    }
}
