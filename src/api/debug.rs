//! What the debugging calls take and give. C sees the constants and the lines too.

use super::ids::{OccluderId, ZoneId};

/// Plane number: the camera's left side.
pub const PLANE_LEFT: u32 = 0;
/// Plane number: the camera's right side.
pub const PLANE_RIGHT: u32 = 1;
/// Plane number: the camera's bottom.
pub const PLANE_BOTTOM: u32 = 2;
/// Plane number: the camera's top.
pub const PLANE_TOP: u32 = 3;
/// Plane number: the camera's near plane.
pub const PLANE_NEAR: u32 = 4;
/// Plane number: the camera's far plane.
pub const PLANE_FAR: u32 = 5;
/// Plane number: the view's first clip plane. The others follow it.
pub const PLANE_FIRST_CLIP: u32 = 6;

/// Lines flag: the bounds of voxels with a visible object; green if all are visible, else yellow.
pub const LINES_VOXELS: u32 = 1;
/// Lines flag: the bounds of the other voxels in the view's layers, in grey.
pub const LINES_HIDDEN_VOXELS: u32 = 2;
/// Lines flag: what the camera's planes and the clip planes keep, in white.
pub const LINES_FRUSTUM: u32 = 4;
/// Lines flag: the occluders; orange if they cast a shadow in the view, else brown.
pub const LINES_OCCLUDERS: u32 = 8;
/// Lines flag: the parts of their shadow volumes that lie in the frustum, in red.
pub const LINES_SHADOWS: u32 = 16;
/// Lines flag: the zones; cyan if shown, else purple.
pub const LINES_ZONES: u32 = 32;
/// All the lines flags of this version. A later one may add to it.
pub const LINES_ALL: u32 = 63;

/// The pixels in each row of a view's depth buffer.
pub const DEPTH_BUFFER_WIDTH: u32 = 256;
/// Its rows.
pub const DEPTH_BUFFER_HEIGHT: u32 = 144;

/// What hides an object from a view. Where several things do, the first in this list is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hidden {
    /// The view has not been stepped with a camera.
    NoCamera,
    /// The object is disabled.
    Disabled,
    /// Its layer is not in the view's mask.
    Layer,
    /// It is wholly outside the plane with this `PLANE_` number.
    Plane(u32),
    /// It is beyond the render distance or its layer's `max_distance`.
    Distance,
    /// It is wholly in this occluder's shadow.
    Occluder(OccluderId),
    /// All the zones that it touches are hidden. This is one of them.
    Zone(ZoneId),
    /// It is smaller on screen than its layer's `min_screen_size`.
    Size,
    /// The view is a shadow view, and the object can cast no shadow on its receiver.
    Receiver,
    /// It is behind a mesh, a heightfield, or occluders that hide it together. This ranks just after `Occluder`.
    FusedOccluders,
}

/// A line for the host to draw, in world space. Its layout never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Line {
    /// One end.
    pub start: [f32; 3],
    /// The other.
    pub finish: [f32; 3],
    /// Red, green, blue and alpha, as 0xRRGGBBAA.
    pub color: u32,
    /// The `LINES_` flag that asked for it.
    pub kind: u32,
}
