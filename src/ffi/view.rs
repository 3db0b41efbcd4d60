//! `cullis_view_*`.

use super::handle::{Handle, edit, read};
use super::pointer::{Output, batch, input, lend};
use super::status::{Status, fine_status};
use super::versioned::{CONFIG, load, load_or_default, store};
use crate::{CameraPose, Id, ViewConfig, ViewId, ViewStats, ZoneId};

/// Fills the first `size` bytes of `config` with the defaults. Errors: `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_config_init(config: *mut ViewConfig, size: u32) -> Status {
    fine_status(|| store(ViewConfig::default(), config, size))
}

/// Adds a view, which sees nothing until it has a camera. `config` may be null for the defaults.
/// Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_add(
    world: *mut Handle,
    config: *const ViewConfig,
    view: *mut ViewId,
) -> Status {
    edit(world, |world| Output::new("view", view)?.put(world.add_view(&load_or_default(CONFIG, config)?)?))
}

/// Removes a view, without events of its own. Its borrowed arrays last until the next step.
/// Errors: `ERROR_STALE_ID`; `ERROR_INVALID_ARGUMENT` for the main view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_remove(world: *mut Handle, view: ViewId) -> Status {
    edit(world, |world| Ok(world.remove_view(view)?))
}

/// Reads a view's settings into the first `size` bytes of `config`.
/// Errors: `ERROR_STALE_ID`, `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_get_config(
    world: *const Handle,
    view: ViewId,
    config: *mut ViewConfig,
    size: u32,
) -> Status {
    read(world, |world| store(world.view_config(view)?, config, size))
}

/// Replaces a view's settings, from the next step on.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_set_config(
    world: *mut Handle,
    view: ViewId,
    config: *const ViewConfig,
) -> Status {
    edit(world, |world| Ok(world.set_view_config(view, &load(CONFIG, config, || world.view_config(view))?)?))
}

/// Sets a view's camera from the host's own matrices, of 16 floats each: perspective or orthographic,
/// off-axis, mirrored, with or without a far plane. `depth_range` is made of the `DEPTH_` values.
/// Their product may be passed as either, with the identity as the other. The far plane is the farthest
/// that they could have been rounded from. A matrix that looks transposed is refused.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_set_camera(
    world: *mut Handle,
    view: ViewId,
    view_matrix: *const f32,
    projection: *const f32,
    depth_range: u32,
) -> Status {
    edit(world, |world| {
        let view_matrix = input("view_matrix", view_matrix.cast())?;
        Ok(world.set_camera(view, &view_matrix, &input("projection", projection.cast())?, depth_range)?)
    })
}

/// Sets a view's camera from a position, a rotation and a lens.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_set_camera_pose(
    world: *mut Handle,
    view: ViewId,
    pose: *const CameraPose,
) -> Status {
    edit(world, |world| Ok(world.set_camera_pose(view, &input("pose", pose)?)?))
}

/// Makes a view see a rectangle of x and y, at any z. It looks down -Z. Each max must be above its min.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_set_camera_2d(
    world: *mut Handle,
    view: ViewId,
    min_x: f32,
    min_y: f32,
    max_x: f32,
    max_y: f32,
) -> Status {
    edit(world, |world| Ok(world.set_camera_2d(view, [min_x, min_y], [max_x, max_y])?))
}

/// As cullis_view_set_camera_2d, with the rectangle turned about its centre by a finite `angle` in radians, from +x
/// towards +y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_set_camera_2d_turned(
    world: *mut Handle,
    view: ViewId,
    min_x: f32,
    min_y: f32,
    max_x: f32,
    max_y: f32,
    angle: f32,
) -> Status {
    edit(world, |world| Ok(world.set_camera_2d_turned(view, [min_x, min_y], [max_x, max_y], angle)?))
}

/// Sets the point from which a view measures distances and looks into zones. In perspective, while the
/// focus is in a zone, the zones around the eye count too.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_set_focus(
    world: *mut Handle,
    view: ViewId,
    x: f32,
    y: f32,
    z: f32,
) -> Status {
    edit(world, |world| Ok(world.set_focus(view, [x, y, z])?))
}

/// Goes back to measuring from the eye, or in an orthographic view from the nearest point of its centre
/// line. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_reset_focus(world: *mut Handle, view: ViewId) -> Status {
    edit(world, |world| Ok(world.reset_focus(view)?))
}

/// Replaces a view's clip planes. Each is four floats a, b, c, d, and keeps the points where
/// ax + by + cz + d >= 0. Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_set_clip_planes(
    world: *mut Handle,
    view: ViewId,
    planes: *const f32,
    plane_stride: u32,
    count: u32,
) -> Status {
    edit(world, |world| {
        let planes = batch(["planes", "plane_stride"], planes.cast(), plane_stride, count)?;
        Ok(world.set_clip_planes_strided(view, planes)?)
    })
}

/// Borrows the objects that a view saw in the latest step, in no set order. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_visible(
    world: *const Handle,
    view: ViewId,
    ids: *mut *const Id,
    count: *mut u32,
) -> Status {
    read(world, |world| lend("ids", world.visible(view)?, ids, count))
}

/// Whether a view saw an object in the latest step. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_is_visible(
    world: *const Handle,
    view: ViewId,
    id: Id,
    visible: *mut bool,
) -> Status {
    read(world, |world| Output::new("visible", visible)?.put(world.is_visible(view, id)?))
}

/// Whether a view could see into a zone in the latest step. From outside every zone, all are shown.
/// Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_is_zone_shown(
    world: *const Handle,
    view: ViewId,
    zone: ZoneId,
    shown: *mut bool,
) -> Status {
    read(world, |world| Output::new("shown", shown)?.put(world.is_zone_shown(view, zone)?))
}

/// Reads what the latest step did for one view into the first `size` bytes of `stats`.
/// Errors: `ERROR_STALE_ID`, `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_get_stats(
    world: *const Handle,
    view: ViewId,
    stats: *mut ViewStats,
    size: u32,
) -> Status {
    read(world, |world| store(world.view_stats(view)?, stats, size))
}
