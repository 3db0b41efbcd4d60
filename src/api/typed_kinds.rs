//! The kinds of event and the ranges of clip depth, as enums.

use super::flags::{DEPTH_MINUS_ONE_TO_ONE, DEPTH_REVERSED, DEPTH_ZERO_TO_ONE};
use super::report::*;

/// What an [`Event`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The view sees the object, and did not before.
    Entered,
    /// The view has not seen the object for its `exit_delay`.
    Exited,
    /// A visible object is in another band.
    Band,
    /// A number that no world gives, as in a default event.
    Unknown,
}

impl Event {
    /// The field `kind`, with its type.
    pub const fn kind(&self) -> EventKind {
        match self.kind {
            EVENT_ENTERED => EventKind::Entered,
            EVENT_EXITED => EventKind::Exited,
            EVENT_BAND => EventKind::Band,
            _ => EventKind::Unknown,
        }
    }
}

/// What a [`ZoneEvent`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ZoneEventKind {
    /// The view can see into the zone, and could not before.
    Shown,
    /// The view can no longer see into the zone.
    Hidden,
    /// A number that no world gives, as in a default event.
    Unknown,
}

impl ZoneEvent {
    /// The field `kind`, with its type.
    pub const fn kind(&self) -> ZoneEventKind {
        match self.kind {
            EVENT_ZONE_SHOWN => ZoneEventKind::Shown,
            EVENT_ZONE_HIDDEN => ZoneEventKind::Hidden,
            _ => ZoneEventKind::Unknown,
        }
    }
}

/// How a projection's clip depth runs, from the near plane to the far one. A perspective matrix shows
/// whether it is reversed, so there either order will do; an orthographic one does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DepthRange {
    /// As in OpenGL.
    MinusOneToOne,
    /// As in Direct3D, Metal, Vulkan and WebGPU.
    ZeroToOne,
    /// OpenGL's range, reversed.
    OneToMinusOne,
    /// The range from 0 to 1, reversed.
    OneToZero,
}

impl DepthRange {
    /// The range as `DEPTH_` constants, for [`World::set_camera`](crate::World::set_camera).
    pub const fn bits(self) -> u32 {
        match self {
            Self::MinusOneToOne => DEPTH_MINUS_ONE_TO_ONE,
            Self::ZeroToOne => DEPTH_ZERO_TO_ONE,
            Self::OneToMinusOne => DEPTH_MINUS_ONE_TO_ONE | DEPTH_REVERSED,
            Self::OneToZero => DEPTH_ZERO_TO_ONE | DEPTH_REVERSED,
        }
    }
}
