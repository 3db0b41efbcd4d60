//! Meshes and heightfields, and how they are drawn into a depth buffer.

mod canvas;
mod heightfield;
mod mesh;
mod mesh_drawing;
mod mesh_parts;
mod placement;
mod surface;
mod terrain_drawing;
mod terrain_horizon;

pub(super) use self::canvas::{Canvas, Pace, Scratch};
pub(crate) use self::heightfield::Heightfield;
pub(crate) use self::mesh::Mesh;
pub(crate) use self::mesh_parts::Indices;
pub(crate) use self::placement::Placement;
pub(crate) use self::surface::Surface;
pub(super) use self::surface::load_surface;
