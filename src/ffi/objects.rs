//! `cullis_objects_*`: batches, and whole layers.

use super::handle::{Handle, edit, read};
use super::pointer::{Buffer, Output, batch, checked_step};
use super::status::{Outcome, Status};
use super::versioned::{OPTIONS, load_or_default};
use crate::base::strided::Strided;
use crate::recording::BatchShape;
use crate::{Id, ObjectOptions, OrientedBox, Sphere, World};

const IDS: [&str; 2] = ["ids", "id_stride"];
const SPHERES: [&str; 2] = ["spheres", "sphere_stride"];
const BOXES: [&str; 2] = ["boxes", "box_stride"];

unsafe fn add<T: BatchShape>(
    world: &mut World,
    shapes: Strided<T>,
    (user_data, user_data_stride): (*const u64, u32),
    options: *const ObjectOptions,
    (ids, id_stride): (*mut Id, u32),
) -> Outcome {
    let count = shapes.len() as u32;
    let user_data = (!user_data.is_null())
        .then(|| batch(["user_data", "user_data_stride"], user_data, user_data_stride, count))
        .transpose()?;
    let id_step = checked_step(IDS, ids, id_stride, count)?;
    let mut give_id = |index: usize, id| ids.byte_add(index * id_step).write_unaligned(id);
    Ok(world.add_batch(shapes, user_data, &load_or_default(OPTIONS, options)?, &mut give_id)?)
}

/// Adds `count` spheres, all or none, and writes their `ids`. `user_data` has a value for each, or is null
/// for the one in `options`, which may be null for the defaults.
/// Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_objects_add_spheres(
    world: *mut Handle,
    spheres: *const Sphere,
    sphere_stride: u32,
    user_data: *const u64,
    user_data_stride: u32,
    count: u32,
    options: *const ObjectOptions,
    ids: *mut Id,
    id_stride: u32,
) -> Status {
    edit(world, |world| {
        let spheres = batch(SPHERES, spheres, sphere_stride, count)?;
        add(world, spheres, (user_data, user_data_stride), options, (ids, id_stride))
    })
}

/// As cullis_objects_add_spheres, for oriented boxes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_objects_add_boxes(
    world: *mut Handle,
    boxes: *const OrientedBox,
    box_stride: u32,
    user_data: *const u64,
    user_data_stride: u32,
    count: u32,
    options: *const ObjectOptions,
    ids: *mut Id,
    id_stride: u32,
) -> Status {
    edit(world, |world| {
        let boxes = batch(BOXES, boxes, box_stride, count)?;
        add(world, boxes, (user_data, user_data_stride), options, (ids, id_stride))
    })
}

/// Moves `count` objects, all or none. A centre is three floats. If an id comes twice, its last centre
/// counts. Errors: as `cullis_object_move`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_objects_move(
    world: *mut Handle,
    ids: *const Id,
    id_stride: u32,
    centers: *const f32,
    center_stride: u32,
    count: u32,
) -> Status {
    edit(world, |world| {
        let ids = batch(IDS, ids, id_stride, count)?;
        Ok(world
            .move_batch(ids, batch(["centers", "center_stride"], centers.cast(), center_stride, count)?)?)
    })
}

/// Makes `count` objects these spheres, all or none. Errors: `ERROR_STALE_ID`,
/// `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_objects_set_spheres(
    world: *mut Handle,
    ids: *const Id,
    id_stride: u32,
    spheres: *const Sphere,
    sphere_stride: u32,
    count: u32,
) -> Status {
    edit(world, |world| {
        let ids = batch(IDS, ids, id_stride, count)?;
        Ok(world.reshape_batch(ids, batch(SPHERES, spheres, sphere_stride, count)?)?)
    })
}

/// As cullis_objects_set_spheres, for oriented boxes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_objects_set_boxes(
    world: *mut Handle,
    ids: *const Id,
    id_stride: u32,
    boxes: *const OrientedBox,
    box_stride: u32,
    count: u32,
) -> Status {
    edit(world, |world| {
        let ids = batch(IDS, ids, id_stride, count)?;
        Ok(world.reshape_batch(ids, batch(BOXES, boxes, box_stride, count)?)?)
    })
}

/// Gives each of `count` objects the box of its local `bounds` (six floats: min, then max) under its affine
/// matrix (sixteen), all or none. Scale and mirroring are exact, up to rounding; under shear the box covers
/// the bounds. Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_objects_set_transforms(
    world: *mut Handle,
    ids: *const Id,
    id_stride: u32,
    bounds: *const f32,
    bounds_stride: u32,
    matrices: *const f32,
    matrix_stride: u32,
    count: u32,
) -> Status {
    edit(world, |world| {
        let ids = batch(IDS, ids, id_stride, count)?;
        let bounds = batch(["bounds", "bounds_stride"], bounds.cast(), bounds_stride, count)?;
        let matrices = batch(["matrices", "matrix_stride"], matrices.cast(), matrix_stride, count)?;
        Ok(world.transform_batch(ids, bounds, &|i| matrices.get(i))?)
    })
}

/// Removes `count` objects, all or none, without events.
/// Errors: `ERROR_STALE_ID`, also for an id that comes twice; `ERROR_INVALID_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_objects_remove(
    world: *mut Handle,
    ids: *const Id,
    id_stride: u32,
    count: u32,
) -> Status {
    edit(world, |world| Ok(world.remove_batch(batch(IDS, ids, id_stride, count)?)?))
}

/// Counts the objects in a mask of `layers`, disabled ones too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_objects_count(world: *const Handle, layers: u32, count: *mut u32) -> Status {
    read(world, |world| Output::new("count", count)?.put(world.count_objects(layers) as u32))
}

/// Copies the ids of the objects in a mask of `layers`, disabled ones too, in no set order.
/// Errors: `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_objects_list(
    world: *const Handle,
    layers: u32,
    ids: *mut Id,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| Buffer::new("ids", ids, capacity, count)?.fill(world.list_objects(layers)))
}

/// Removes every object in a mask of `layers`, without events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_objects_clear(world: *mut Handle, layers: u32) -> Status {
    edit(world, |world| {
        world.clear_objects(layers);
        Ok(())
    })
}
