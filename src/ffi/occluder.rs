//! `cullis_occluder_*`.

use super::handle::{Handle, edit, read};
use super::pointer::{Output, input};
use super::status::Status;
use crate::{OccluderId, OrientedBox};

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

/// Moves or reshapes an occluder. Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_occluder_set_box(
    world: *mut Handle,
    id: OccluderId,
    r#box: *const OrientedBox,
) -> Status {
    edit(world, |world| Ok(world.set_occluder_box(id, input("box", r#box)?)?))
}

/// Reads an occluder's box, with a unit rotation and no negative extent. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_occluder_get_box(
    world: *const Handle,
    id: OccluderId,
    r#box: *mut OrientedBox,
) -> Status {
    read(world, |world| Output::new("box", r#box)?.put(world.occluder_box(id)?))
}

/// Removes an occluder. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_occluder_remove(world: *mut Handle, id: OccluderId) -> Status {
    edit(world, |world| Ok(world.remove_occluder(id)?))
}
