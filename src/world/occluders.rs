//! Occluders: boxes, meshes and heightfields.

use alloc::boxed::Box;

use glam::Mat4;

use super::state::World;
use crate::api::{Error, ErrorKind, MAX_OCCLUDERS, OccluderId, Result};
use crate::base::memory::{TryGrow, try_box};
use crate::base::strided::Strided;
use crate::cull::{Heightfield, Indices, Mesh, Occluder, PlacedSurface, Placement, Surface};
use crate::geometry::OrientedBox;
use crate::recording::Record;

const IDENTITY: [f32; 16] = Mat4::IDENTITY.to_cols_array();

impl World {
    /// Marks a box as solid, so that it hides what is wholly behind it.
    pub fn add_occluder(&mut self, shape: OrientedBox) -> Result<OccluderId> {
        let shape = shape.checked()?;
        self.check_room_for_occluder()?;
        let id = self.file_occluder(Occluder::new(OccluderId::default(), shape))?;
        self.record(&Record::AddOccluder { shape });
        Ok(id)
    }

    /// Copies a list of triangles, each opaque from both sides, under a matrix or else the identity. It need not be closed
    /// or welded: equal vertices count as one, and triangles of no area are skipped.
    pub fn add_occluder_mesh(
        &mut self,
        vertices: &[[f32; 3]],
        indices: &[u32],
        matrix: Option<&[f32; 16]>,
    ) -> Result<OccluderId> {
        self.add_mesh(vertices.into(), Indices::Long(indices.into()), matrix)
    }

    /// As [`add_occluder_mesh`](Self::add_occluder_mesh), with indices of 16 bits.
    pub fn add_occluder_mesh_u16(
        &mut self,
        vertices: &[[f32; 3]],
        indices: &[u16],
        matrix: Option<&[f32; 16]>,
    ) -> Result<OccluderId> {
        self.add_mesh(vertices.into(), Indices::Short(indices.into()), matrix)
    }

    pub(crate) fn add_mesh(
        &mut self,
        vertices: Strided<[f32; 3]>,
        indices: Indices,
        matrix: Option<&[f32; 16]>,
    ) -> Result<OccluderId> {
        self.check_room_for_occluder()?;
        let bounds = Mesh::check(vertices, indices)?;
        let matrix = *matrix.unwrap_or(&IDENTITY);
        let placement = Placement::new(&matrix, &bounds)?;
        let id = self.add_surface(try_box(Mesh::new(vertices, indices, bounds)?)?, placement)?;
        self.record(&Record::AddMesh { vertices, indices, matrix });
        Ok(id)
    }

    /// Copies a terrain. Before the matrix, `heights[row * columns + column]` lies at (column, height, row). The ground is
    /// solid below it, whichever way the host splits its cells, and a NaN makes a hole. It hides nothing from an eye below
    /// its surface.
    pub fn add_occluder_heightfield(
        &mut self,
        heights: &[f32],
        columns: u32,
        rows: u32,
        matrix: Option<&[f32; 16]>,
    ) -> Result<OccluderId> {
        if heights.len() != Heightfield::check_size(columns, rows)? as usize {
            return Err(Error::invalid("heights", "must be columns times rows long").got(heights.len()));
        }
        self.add_heightfield(heights.into(), columns, rows, matrix)
    }

    /// The size must have been checked, and be that of `heights`.
    pub(crate) fn add_heightfield(
        &mut self,
        heights: Strided<f32>,
        columns: u32,
        rows: u32,
        matrix: Option<&[f32; 16]>,
    ) -> Result<OccluderId> {
        self.check_room_for_occluder()?;
        let bounds = Heightfield::check(heights, columns, rows)?;
        let matrix = *matrix.unwrap_or(&IDENTITY);
        let placement = Placement::new(&matrix, &bounds)?;
        let id = self.add_surface(try_box(Heightfield::new(heights, bounds)?)?, placement)?;
        self.record(&Record::AddHeightfield { columns, rows, heights, matrix });
        Ok(id)
    }

    fn add_surface(&mut self, surface: Box<dyn Surface>, placement: Placement) -> Result<OccluderId> {
        let (is_terrain, bytes) = (surface.is_terrain(), surface.heap_size());
        self.fusing.terrains.try_room(self.fusing.terrains.len() + usize::from(is_terrain))?;
        let placed = try_box(PlacedSurface { surface, placement })?;
        let id = self.file_occluder(Occluder::of_surface(OccluderId::default(), placed))?;
        self.fusing.terrains.extend(is_terrain.then_some(id.0));
        self.fusing.surfaces += 1;
        self.fusing.surface_bytes += bytes;
        Ok(id)
    }

    fn check_room_for_occluder(&self) -> Result {
        if self.occluders.len() == MAX_OCCLUDERS as usize {
            return Err(Error::new(ErrorKind::Limit, "the world", "would pass the limit of 65536 occluders"));
        }
        Ok(())
    }

    /// Gives it an id.
    fn file_occluder(&mut self, mut occluder: Occluder) -> Result<OccluderId> {
        let id = self.occluders.add(|id| {
            occluder.id = OccluderId(id);
            occluder
        })?;
        self.fusing.welds.forget_around(&self.occluders, id);
        self.stages.link_occluders();
        self.revision += 1;
        Ok(OccluderId(id))
    }

    /// Moves or reshapes an occluder that is a box.
    pub fn set_occluder_box(&mut self, occluder: OccluderId, shape: OrientedBox) -> Result {
        self.occluder_box(occluder)?;
        let shape = shape.checked()?;
        self.fusing.welds.forget_around(&self.occluders, occluder.0);
        self.occluders.set_shape(occluder.0, shape);
        self.fusing.welds.forget_around(&self.occluders, occluder.0);
        self.revision += 1;
        self.record(&Record::SetOccluderBox { occluder, shape });
        Ok(())
    }

    /// The box of an occluder that is one, with a unit rotation and no negative extent.
    pub fn occluder_box(&self, occluder: OccluderId) -> Result<OrientedBox> {
        match self.occluder(occluder)? {
            Occluder { surface: None, shape, .. } => Ok(*shape),
            _ => Err(Error::invalid("occluder", "is a mesh or a heightfield, and not a box").got(occluder.0)),
        }
    }

    /// Replaces the matrix of a mesh or a heightfield. `None` is the identity.
    pub fn set_occluder_transform(&mut self, occluder: OccluderId, matrix: Option<&[f32; 16]>) -> Result {
        let Some(placed) = &self.occluder(occluder)?.surface else {
            return Err(
                Error::invalid("occluder", "is a box, and not a mesh or a heightfield").got(occluder.0)
            );
        };
        let matrix = *matrix.unwrap_or(&IDENTITY);
        let placement = Placement::new(&matrix, &placed.surface.bounds())?;
        self.occluders.edit(occluder.0, |occluder| occluder.place(|old| *old = placement));
        self.revision += 1;
        self.record(&Record::SetOccluderTransform { occluder, matrix });
        Ok(())
    }

    /// Removes an occluder of any kind.
    pub fn remove_occluder(&mut self, occluder: OccluderId) -> Result {
        self.occluder(occluder)?;
        self.fusing.welds.forget_around(&self.occluders, occluder.0);
        if let Some(placed) = self.occluders.remove(occluder.0).and_then(|occluder| occluder.surface) {
            self.fusing.terrains.retain(|&id| id != occluder.0);
            self.fusing.surfaces -= 1;
            self.fusing.surface_bytes -= placed.surface.heap_size();
        }
        self.revision += 1;
        self.record(&Record::RemoveOccluder { occluder });
        Ok(())
    }

    fn occluder(&self, occluder: OccluderId) -> Result<&Occluder> {
        self.occluders.get(occluder.0).ok_or_else(|| Error::stale("occluder", occluder.0))
    }
}
