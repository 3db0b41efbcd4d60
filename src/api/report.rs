//! The elements of the lists that a world gives its host. Their layout never changes.

use super::ids::{Id, ViewId, ZoneId};

/// Event kind: the view sees the object, and did not before.
pub const EVENT_ENTERED: u32 = 1;
/// Event kind: the view has not seen the object for its `exit_delay`.
pub const EVENT_EXITED: u32 = 2;
/// Event kind: a visible object is in another band.
pub const EVENT_BAND: u32 = 3;
/// Zone event kind: the view can see into the zone, and could not before.
pub const EVENT_ZONE_SHOWN: u32 = 4;
/// Zone event kind: the view can no longer see into the zone.
pub const EVENT_ZONE_HIDDEN: u32 = 5;

/// Update flag: the object's first update since it came into view.
pub const UPDATE_ENTERED: u32 = 1;
/// Update flag: the object has waited `1 / worst_rate` in view, or has just come into view.
pub const UPDATE_OVERDUE: u32 = 2;
/// Update flag: no view sees the object, and it is updated at `hidden_rate`.
pub const UPDATE_HIDDEN: u32 = 4;

/// A change in what a view sees of an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Event {
    /// The object's user data.
    pub user_data: u64,
    /// The object.
    pub id: Id,
    /// `EVENT_ENTERED`, `EVENT_EXITED` or `EVENT_BAND`.
    pub kind: u32,
    /// The view, or 0 in the list of all views together.
    pub view: ViewId,
    /// The object's band; for an exit, the last that it had. In the list of all views
    /// together, the lowest among them for an entry, and 0 for an exit.
    pub band: u32,
    /// The band before a band change; otherwise the same as `band`.
    pub previous_band: u32,
    /// Always 0.
    pub(crate) reserved: u32,
}

/// A change in whether a view can see into a zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct ZoneEvent {
    /// The zone's user data.
    pub user_data: u64,
    /// The zone.
    pub zone: ZoneId,
    /// `EVENT_ZONE_SHOWN` or `EVENT_ZONE_HIDDEN`.
    pub kind: u32,
    /// The view.
    pub view: ViewId,
    /// Always 0.
    pub(crate) reserved: u32,
}

/// An object that the host should update now.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Update {
    /// The object's user data.
    pub user_data: u64,
    /// Seconds of game time since the object was last handed out, or added.
    pub dt: f64,
    /// The object.
    pub id: Id,
    /// `UPDATE_` flags.
    pub flags: u32,
    /// From the focus to the centre, in the view where the object is largest; 0 without a camera.
    pub distance: f32,
    /// The bounding radius over half that view's height at the object's distance, in perspective at most 1e6;
    /// 0 without a camera.
    pub screen_size: f32,
    /// The object's band in that view.
    pub band: u32,
    /// Always 0.
    pub(crate) reserved: u32,
}
