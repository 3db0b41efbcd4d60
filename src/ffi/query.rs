//! `cullis_query_*`.

use super::handle::{Handle, read};
use super::pointer::{Buffer, Output, batch, input};
use super::status::Status;
use crate::query::Contact;
use crate::{Hit, Id, Pair, Ray, Sphere, query};

/// Copies the ids of the objects in a mask of `layers` that touch a finite sphere, in no set order. Every
/// query sees all earlier edits without a step, skips disabled objects, counts touching as a match,
/// allocates nothing, and may overwrite the unused part of its buffer.
/// Errors: `ERROR_NOT_FINITE`, `ERROR_NEGATIVE`, `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_sphere(
    world: *const Handle,
    sphere: *const Sphere,
    layers: u32,
    ids: *mut Id,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("ids", ids, capacity, count)?;
        query::in_sphere(&world.index, input("sphere", sphere)?, layers, &mut found.results)?;
        found.finish()
    })
}

/// Copies the ids of the objects in a mask of `layers` that touch an axis-aligned box, in no set order.
/// `min` and `max` are its corners, three floats each.
/// Errors: `ERROR_NOT_FINITE`, `ERROR_INVALID_ARGUMENT` if `max` is below `min`, `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_box(
    world: *const Handle,
    min: *const f32,
    max: *const f32,
    layers: u32,
    ids: *mut Id,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("ids", ids, capacity, count)?;
        let (min, max) = (input("min", min.cast())?, input("max", max.cast())?);
        query::in_box(&world.index, min, max, layers, &mut found.results)?;
        found.finish()
    })
}

/// Copies the ids of the objects in a mask of `layers` that no plane has wholly outside, in no set order. A
/// plane is four floats a, b, c, d, and keeps the points where ax + by + cz + d >= 0. There may be from 0 to
/// `MAX_QUERY_PLANES`. Errors: `ERROR_NOT_FINITE`, `ERROR_ZERO_LENGTH`, `ERROR_LIMIT`,
/// `ERROR_INVALID_ARGUMENT` for a bad stride, `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_planes(
    world: *const Handle,
    planes: *const f32,
    plane_stride: u32,
    plane_count: u32,
    layers: u32,
    ids: *mut Id,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("ids", ids, capacity, count)?;
        let planes = batch(["planes", "plane_stride"], planes.cast(), plane_stride, plane_count)?;
        query::in_planes(&world.index, planes, layers, &mut found.results)?;
        found.finish()
    })
}

/// Copies the `capacity` objects in a mask of `layers` whose surfaces are nearest to `point` (three
/// floats), or fewer if fewer are within `max_distance`, which may be INFINITY. The nearest comes first,
/// and of equals the lowest id. Errors: `ERROR_NOT_FINITE`, `ERROR_NEGATIVE`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_nearest(
    world: *const Handle,
    point: *const f32,
    max_distance: f32,
    layers: u32,
    hits: *mut Hit,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("hits", hits, capacity, count)?;
        query::nearest(
            &world.index,
            input("point", point.cast())?,
            max_distance,
            layers,
            &mut found.results,
        )?;
        found.finish()
    })
}

/// Finds the first object in a mask of `layers` that a ray meets; one around its origin is met at
/// distance 0. For a miss, the hit's id is 0 and its distance INFINITY.
/// Errors: `ERROR_NOT_FINITE`, `ERROR_NEGATIVE`, `ERROR_ZERO_LENGTH`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_ray(
    world: *const Handle,
    ray: *const Ray,
    layers: u32,
    hit: *mut Hit,
) -> Status {
    read(world, |world| {
        let miss = Hit { id: Id::default(), distance: f32::INFINITY };
        Output::new("hit", hit)?.put(world.query_ray(input("ray", ray)?, layers)?.unwrap_or(miss))
    })
}

/// Copies every object in a mask of `layers` that a ray meets, the nearest first. A short buffer gets the
/// nearest. Errors: as `cullis_query_ray`, and `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_ray_all(
    world: *const Handle,
    ray: *const Ray,
    layers: u32,
    hits: *mut Hit,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("hits", hits, capacity, count)?;
        query::all_hits(&world.index, &input("ray", ray)?, layers, &mut found.results)?;
        found.finish()
    })
}

/// Copies the pairs of an object in `first_layers` and another in `second_layers` whose bounding spheres
/// have a gap of at most a finite `distance`, in no set order. Each pair comes once, even if the masks overlap.
/// `count` stops at UINT32_MAX. Errors: `ERROR_NOT_FINITE`, `ERROR_NEGATIVE`, `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_pairs(
    world: *const Handle,
    first_layers: u32,
    second_layers: u32,
    distance: f32,
    pairs: *mut Pair,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("pairs", pairs, capacity, count)?;
        query::pairs(&world.index, [first_layers, second_layers], distance, &mut found.results)?;
        found.finish()
    })
}

/// As cullis_query_pairs, for the pairs whose shapes themselves touch. Errors: `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_overlaps(
    world: *const Handle,
    first_layers: u32,
    second_layers: u32,
    pairs: *mut Pair,
    capacity: u32,
    count: *mut u32,
) -> Status {
    overlaps(world, [first_layers, second_layers], Contact::InSpace, pairs, capacity, count)
}

/// As cullis_query_overlaps, at any z: for the pairs whose outlines in the xy plane touch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_overlaps_2d(
    world: *const Handle,
    first_layers: u32,
    second_layers: u32,
    pairs: *mut Pair,
    capacity: u32,
    count: *mut u32,
) -> Status {
    overlaps(world, [first_layers, second_layers], Contact::AtAnyZ, pairs, capacity, count)
}

#[inline(never)]
unsafe fn overlaps(
    world: *const Handle,
    layers: [u32; 2],
    contact: Contact,
    pairs: *mut Pair,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("pairs", pairs, capacity, count)?;
        query::overlaps(&world.index, layers, contact, &mut found.results);
        found.finish()
    })
}

/// Copies the ids of the objects in a mask of `layers` whose outlines in the xy plane touch a finite circle, in no
/// set order. `center` is two floats. For a rectangle or a point, give cullis_query_box every z, up to FLT_MAX.
/// Errors: `ERROR_NOT_FINITE`, `ERROR_NEGATIVE`, `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_circle(
    world: *const Handle,
    center: *const f32,
    radius: f32,
    layers: u32,
    ids: *mut Id,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("ids", ids, capacity, count)?;
        query::in_circle(&world.index, input("center", center.cast())?, radius, layers, &mut found.results)?;
        found.finish()
    })
}

/// Copies every object in a mask of `layers` whose outline in the xy plane a segment meets, in order from `from`,
/// with distances in that plane. The ends are two floats each, and may be the same point. A short buffer gets the
/// nearest. Errors: `ERROR_NOT_FINITE`, `ERROR_LIMIT`, `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_query_segment_2d(
    world: *const Handle,
    from: *const f32,
    to: *const f32,
    layers: u32,
    hits: *mut Hit,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut found = Buffer::new("hits", hits, capacity, count)?;
        let ends = [input("from", from.cast())?, input("to", to.cast())?];
        query::segment_hits(&world.index, ends, layers, &mut found.results)?;
        found.finish()
    })
}
