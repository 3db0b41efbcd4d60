//! `cullis_zone_*`.

use super::handle::{Handle, edit, read};
use super::pointer::{Buffer, Output, batch, input};
use super::status::Status;
use crate::{OrientedBox, ZoneId};

/// Adds a zone, from which only itself can be seen until it has a list. `user_data` comes back in its
/// events. An object that touches it, up to rounding, is in it.
/// Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_zone_add(
    world: *mut Handle,
    r#box: *const OrientedBox,
    user_data: u64,
    id: *mut ZoneId,
) -> Status {
    edit(world, |world| Output::new("id", id)?.put(world.add_zone(input("box", r#box)?, user_data)?))
}

/// Moves or reshapes a zone. Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_zone_set_box(
    world: *mut Handle,
    id: ZoneId,
    r#box: *const OrientedBox,
) -> Status {
    edit(world, |world| Ok(world.set_zone_box(id, input("box", r#box)?)?))
}

/// Reads a zone's box, with a unit rotation and no negative extent. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_zone_get_box(
    world: *const Handle,
    id: ZoneId,
    r#box: *mut OrientedBox,
) -> Status {
    read(world, |world| Output::new("box", r#box)?.put(world.zone_box(id)?))
}

/// Replaces the list of the zones that can be seen from a zone, besides itself. Sight is one-way.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_zone_set_sees(
    world: *mut Handle,
    id: ZoneId,
    seen: *const ZoneId,
    seen_stride: u32,
    count: u32,
) -> Status {
    edit(world, |world| {
        Ok(world.set_zone_sees_strided(id, batch(["seen", "seen_stride"], seen, seen_stride, count)?)?)
    })
}

/// Copies the list that was set for a zone, without the zones that were removed since. A removal may
/// change its order.
/// Errors: `ERROR_STALE_ID`, `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_zone_get_sees(
    world: *const Handle,
    id: ZoneId,
    seen: *mut ZoneId,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        Buffer::new("seen", seen, capacity, count)?.fill(world.zone_sees(id)?.iter().copied())
    })
}

/// Removes a zone, without an event, and takes it off every list. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_zone_remove(world: *mut Handle, id: ZoneId) -> Status {
    edit(world, |world| Ok(world.remove_zone(id)?))
}
