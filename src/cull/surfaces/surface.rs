//! What an occluder needs of a mesh or a heightfield. Through this trait, a game only links the kinds that it adds.

use glam::DVec3;

use super::canvas::Canvas;
use super::heightfield::Heightfield;
use super::mesh::Mesh;
use super::placement::Placement;
use super::{mesh_drawing, terrain_drawing};
use crate::base::memory::{Allocation, HeapSize};
use crate::geometry::Aabb;

pub(crate) trait Surface: HeapSize + Send + Sync {
    /// In its own space.
    fn bounds(&self) -> Aabb;

    fn draw(&self, placement: &Placement, canvas: &mut Canvas) -> Allocation;

    fn is_terrain(&self) -> bool {
        false
    }

    /// Whether it is ground, and a point of its own space is not above it.
    fn buries(&self, _point: DVec3) -> bool {
        false
    }
}

impl Surface for Mesh {
    fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn draw(&self, placement: &Placement, canvas: &mut Canvas) -> Allocation {
        mesh_drawing::draw(self, placement, canvas)
    }
}

impl Surface for Heightfield {
    fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn draw(&self, placement: &Placement, canvas: &mut Canvas) -> Allocation {
        terrain_drawing::draw(self, placement, canvas)
    }

    fn is_terrain(&self) -> bool {
        true
    }

    fn buries(&self, point: DVec3) -> bool {
        self.is_over(point)
    }
}
