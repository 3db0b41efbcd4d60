//! `cullis_occluder_*`.

use core::ffi::c_void;

use super::handle::{Handle, edit, read};
use super::pointer::{Output, batch, input};
use super::status::Status;
use crate::cull::{Heightfield, Indices};
use crate::{Error, OccluderId, OrientedBox};

/// Marks a box as solid, so that from the next step it hides what is wholly behind it. What lies on
/// a face that is turned to the eye, up to rounding, is in front of it.
/// Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_occluder_add(
    world: *mut Handle,
    r#box: *const OrientedBox,
    id: *mut OccluderId,
) -> Status {
    edit(world, |world| Output::new("id", id)?.put(world.add_occluder(input("box", r#box)?)?))
}

/// Copies an indexed list of triangles, each opaque from both sides. `index_size` is 2 or 4 bytes, and `matrix` is 16
/// floats, or null for the identity. It need not be closed or welded: equal vertices count as one, and triangles of no
/// area are skipped. A mesh hides in every view that has `VIEW_OCCLUSION`.
/// Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_occluder_add_mesh(
    world: *mut Handle,
    vertices: *const f32,
    vertex_stride: u32,
    vertex_count: u32,
    indices: *const c_void,
    index_size: u32,
    index_count: u32,
    matrix: *const f32,
    id: *mut OccluderId,
) -> Status {
    edit(world, |world| {
        let (id, names) = (Output::new("id", id)?, ["indices", "index_size"]);
        let vertices = batch(["vertices", "vertex_stride"], vertices.cast(), vertex_stride, vertex_count)?;
        let indices = match index_size {
            2 => Indices::Short(batch(names, indices.cast(), 0, index_count)?),
            4 => Indices::Long(batch(names, indices.cast(), 0, index_count)?),
            _ => return Err(Error::invalid("index_size", "must be 2 or 4").got(index_size).into()),
        };
        id.put(world.add_mesh(vertices, indices, optional_matrix(matrix).as_ref())?)
    })
}

/// Copies a terrain. Before `matrix`, which may be null for the identity, sample number `row * columns + column` lies at
/// (column, height, row). The ground is solid below it, whichever way the host splits its cells, and a NaN makes a hole.
/// It hides as a mesh does, but nothing from an eye below its surface.
/// Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_occluder_add_heightfield(
    world: *mut Handle,
    heights: *const f32,
    height_stride: u32,
    columns: u32,
    rows: u32,
    matrix: *const f32,
    id: *mut OccluderId,
) -> Status {
    edit(world, |world| {
        let (id, count) = (Output::new("id", id)?, Heightfield::check_size(columns, rows)?);
        let heights = batch(["heights", "height_stride"], heights, height_stride, count)?;
        id.put(world.add_heightfield(heights, columns, rows, optional_matrix(matrix).as_ref())?)
    })
}

/// Replaces the matrix of a mesh or a heightfield. Null is the identity.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_occluder_set_transform(
    world: *mut Handle,
    id: OccluderId,
    matrix: *const f32,
) -> Status {
    edit(world, |world| Ok(world.set_occluder_transform(id, optional_matrix(matrix).as_ref())?))
}

unsafe fn optional_matrix(matrix: *const f32) -> Option<[f32; 16]> {
    (!matrix.is_null()).then(|| matrix.cast::<[f32; 16]>().read_unaligned())
}

/// Moves or reshapes an occluder that is a box. Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_occluder_set_box(
    world: *mut Handle,
    id: OccluderId,
    r#box: *const OrientedBox,
) -> Status {
    edit(world, |world| Ok(world.set_occluder_box(id, input("box", r#box)?)?))
}

/// Reads the box of an occluder that is one, with a unit rotation and no negative extent.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_occluder_get_box(
    world: *const Handle,
    id: OccluderId,
    r#box: *mut OrientedBox,
) -> Status {
    read(world, |world| Output::new("box", r#box)?.put(world.occluder_box(id)?))
}

/// Removes an occluder of any kind. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_occluder_remove(world: *mut Handle, id: OccluderId) -> Status {
    edit(world, |world| Ok(world.remove_occluder(id)?))
}
