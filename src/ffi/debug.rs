//! The calls that explain a view.

use super::handle::{Handle, read};
use super::pointer::{Buffer, Output};
use super::status::Status;
use crate::{Hidden, Id, Line, ViewId};

/// Reason: nothing hides the object.
pub const HIDDEN_BY_NOTHING: u32 = 0;
/// Reason: the view has not been stepped with a camera.
pub const HIDDEN_BY_NO_CAMERA: u32 = 1;
/// Reason: the object is disabled.
pub const HIDDEN_BY_DISABLED: u32 = 2;
/// Reason: its layer is not in the view's mask.
pub const HIDDEN_BY_LAYER: u32 = 3;
/// Reason: it is wholly outside a plane. The culprit is that plane's `PLANE_` number.
pub const HIDDEN_BY_PLANE: u32 = 4;
/// Reason: it is beyond the render distance or its layer's `max_distance`.
pub const HIDDEN_BY_DISTANCE: u32 = 5;
/// Reason: it is behind occluders. The culprit is the id of a box whose own shadow holds it, or else 0: then it is
/// behind a mesh, a heightfield, or occluders that hide it together.
pub const HIDDEN_BY_OCCLUDER: u32 = 6;
/// Reason: all the zones that it touches are hidden. The culprit is the id of one of them.
pub const HIDDEN_BY_ZONE: u32 = 7;
/// Reason: it is smaller on screen than its layer's `min_screen_size`.
pub const HIDDEN_BY_SIZE: u32 = 8;
/// Reason: the view is a shadow view, and the object can cast no shadow on its receiver.
pub const HIDDEN_BY_RECEIVER: u32 = 9;

/// Gives the lowest `HIDDEN_BY_` reason that holds for an object as it is now, under the camera,
/// distances, shadows and zones that the view had in the latest step. `culprit` is 0 for a reason that
/// has none. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_why_hidden(
    world: *const Handle,
    view: ViewId,
    id: Id,
    reason: *mut u32,
    culprit: *mut u32,
) -> Status {
    read(world, |world| {
        let (reason, culprit) = (Output::new("reason", reason)?, Output::new("culprit", culprit)?);
        let answer = match world.why_hidden(view, id)? {
            None => (HIDDEN_BY_NOTHING, 0),
            Some(Hidden::NoCamera) => (HIDDEN_BY_NO_CAMERA, 0),
            Some(Hidden::Disabled) => (HIDDEN_BY_DISABLED, 0),
            Some(Hidden::Layer) => (HIDDEN_BY_LAYER, 0),
            Some(Hidden::Plane(plane)) => (HIDDEN_BY_PLANE, plane),
            Some(Hidden::Distance) => (HIDDEN_BY_DISTANCE, 0),
            Some(Hidden::Occluder(occluder)) => (HIDDEN_BY_OCCLUDER, occluder.to_bits()),
            Some(Hidden::FusedOccluders) => (HIDDEN_BY_OCCLUDER, 0),
            Some(Hidden::Zone(zone)) => (HIDDEN_BY_ZONE, zone.to_bits()),
            Some(Hidden::Size) => (HIDDEN_BY_SIZE, 0),
            Some(Hidden::Receiver) => (HIDDEN_BY_RECEIVER, 0),
        };
        reason.put(answer.0)?;
        culprit.put(answer.1)
    })
}

/// Copies coloured outlines of the `LINES_` kinds in `flags`, as the view had them in the latest step.
/// The frustum and shadows are cut off `max_distance` ahead of the eye, which must be finite.
/// Errors: `ERROR_STALE_ID`, `ERROR_UNKNOWN_FLAG`, `ERROR_NOT_FINITE`, `ERROR_NEGATIVE`, `ERROR_LIMIT`,
/// `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_debug_lines(
    world: *const Handle,
    view: ViewId,
    flags: u32,
    max_distance: f32,
    lines: *mut Line,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        let mut drawn = Buffer::new("lines", lines, capacity, count)?;
        world.draw(view, flags, max_distance, &mut drawn.results)?;
        drawn.finish()
    })
}

/// Copies the depth buffer that the view drew in the latest step: `DEPTH_BUFFER_HEIGHT` rows from the top, each of
/// `DEPTH_BUFFER_WIDTH` pixels from the left. A pixel has the depth, as in a draw item, behind which all of it is hidden,
/// or infinity. Errors: `ERROR_STALE_ID`, `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_depth_buffer(
    world: *const Handle,
    view: ViewId,
    depths: *mut f32,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| Buffer::new("depths", depths, capacity, count)?.fill(world.depth_buffer(view)?))
}
