//! The calls that end in `_at`.

use super::handle::{Handle, read};
use super::object::FlatShape;
use super::pointer::{Buffer, Output, input};
use super::status::Status;
use crate::{Hit, Id, Ray, Sphere, query};

/// Reads an object's shape as it was `seconds_ago` before the latest step. Centres and sizes are blended linearly
/// between samples, and rotations along the shorter arc. In a layer whose `history` is 0, it is the present shape.
/// Errors: `ERROR_STALE_ID`, `ERROR_NOT_FINITE`, `ERROR_NEGATIVE`, `ERROR_BEYOND_HISTORY`, `ERROR_NOT_THERE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_get_shape_at(
    world: *const Handle,
    id: Id,
    seconds_ago: f64,
    shape: *mut FlatShape,
) -> Status {
    read(world, |world| Output::new("shape", shape)?.put(world.shape_at(id, seconds_ago)?.into()))
}

/// As `cullis_query_ray`, for the shapes as they were `seconds_ago` before the latest step. Layers whose `history` is 0
/// answer from the present. Errors: those, and `ERROR_BEYOND_HISTORY` if any layer in the mask keeps too little.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_ray_at(
    world: *const Handle,
    ray: *const Ray,
    layers: u32,
    seconds_ago: f64,
    hit: *mut Hit,
) -> Status {
    read(world, |world| {
        let miss = Hit { id: Id::default(), distance: f32::INFINITY };
        Output::new("hit", hit)?
            .put(world.query_ray_at(input("ray", ray)?, layers, seconds_ago)?.unwrap_or(miss))
    })
}

/// As `cullis_query_ray_all`, for that moment: every hit, the nearest first, so that a host can skip the shooter's own
/// boxes. Errors: as `cullis_query_ray_at`, and `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_ray_all_at(
    world: *const Handle,
    ray: *const Ray,
    layers: u32,
    seconds_ago: f64,
    hits: *mut Hit,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("hits", hits, capacity, count)?;
        query::all_hits_at(
            &world.index,
            world.past(layers, seconds_ago)?,
            &input("ray", ray)?,
            &mut found.results,
        )?;
        found.finish()
    })
}

/// As `cullis_query_sphere`, for that moment. Errors: those, and `ERROR_BEYOND_HISTORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_sphere_at(
    world: *const Handle,
    sphere: *const Sphere,
    layers: u32,
    seconds_ago: f64,
    ids: *mut Id,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("ids", ids, capacity, count)?;
        let past = world.past(layers, seconds_ago)?;
        query::in_sphere_at(&world.index, past, input("sphere", sphere)?, &mut found.results)?;
        found.finish()
    })
}
