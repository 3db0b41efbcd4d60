//! What an occluder needs of a mesh or a heightfield. Through this trait, a game only links the kinds that it adds.

use alloc::boxed::Box;
use alloc::vec::Vec;

use glam::DVec3;

use super::canvas::Canvas;
use super::heightfield::{HOLE, Heightfield};
use super::mesh::Mesh;
use super::mesh_parts::Indices;
use super::placement::Placement;
use super::{mesh_drawing, terrain_drawing};
use crate::api::check;
use crate::base::archive::{Archive, Fault, Transfer};
use crate::base::memory::{Allocation, HeapSize, try_box};
use crate::base::writer::Writer;
use crate::geometry::Aabb;

pub(crate) trait Surface: HeapSize + Send + Sync {
    /// In its own space.
    fn bounds(&self) -> Aabb;

    fn draw(&self, placement: &Placement, canvas: &mut Canvas) -> Allocation;

    /// For `load_surface`.
    fn save(&self, writer: &mut Writer);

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

    /// The triangles are in the order of their parts, from which `Mesh::new` makes the same parts again.
    fn save(&self, writer: &mut Writer) {
        writer.put(&0u8);
        writer.put(&[self.bounds.low, self.bounds.high].map(<[f32; 3]>::from));
        writer.put_list(self.vertices[..].into());
        writer.put(&(3 * self.triangles.len() as u32));
        for (part, number) in self.parts.iter().zip(0..) {
            for triangle in self.part(number).2 {
                writer.put(&triangle.vertices.map(|vertex| part.vertices.start + u32::from(vertex)));
            }
        }
    }
}

impl Surface for Heightfield {
    fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn draw(&self, placement: &Placement, canvas: &mut Canvas) -> Allocation {
        terrain_drawing::draw(self, placement, canvas)
    }

    fn save(&self, writer: &mut Writer) {
        writer.put(&1u8);
        writer.put(&self.cells.map(|cells| cells as u32 + 1));
        writer.put_list(self.heights[..].into());
    }

    fn is_terrain(&self) -> bool {
        true
    }

    fn buries(&self, point: DVec3) -> bool {
        self.is_over(point)
    }
}

pub(in crate::cull) fn load_surface(archive: &mut impl Archive) -> Transfer<Box<dyn Surface>> {
    const FAULT: &str = "a mesh or a heightfield is out of range";
    let refused = |_| Fault::Damage(FAULT);
    let is_terrain = archive.flag(false)?;
    if is_terrain {
        let ([columns, rows], mut heights) = (archive.pass([0u32; 2])?, Vec::new());
        archive.list(&mut heights)?;
        let len = Heightfield::check_size(columns, rows).map_err(refused)?;
        archive.require(|| heights.len() == len as usize, FAULT)?;
        heights.iter_mut().filter(|height| **height == HOLE).for_each(|height| *height = f32::NAN);
        let bounds = Heightfield::check(heights[..].into(), columns, rows).map_err(refused)?;
        return Ok(try_box(Heightfield::new(heights[..].into(), bounds)?)?);
    }
    // Triangles of no area count towards a mesh's bounds, and are not kept.
    let ([low, high], mut vertices, mut indices) = (archive.pass([[0.0; 3]; 2])?, Vec::new(), Vec::new());
    check::coordinates("bounds", [low, high].as_flattened()).map_err(refused)?;
    archive.list(&mut vertices)?;
    archive.list(&mut indices)?;
    let (stored, triangles) =
        (Aabb { low: low.into(), high: high.into() }, Indices::Long(indices[..].into()));
    let least = Mesh::check(vertices[..].into(), triangles).map_err(refused)?;
    archive.require(
        || stored.low.cmple(stored.high).all() && (indices.is_empty() || stored.union(least) == stored),
        FAULT,
    )?;
    Ok(try_box(Mesh::new(vertices[..].into(), triangles, stored)?)?)
}
