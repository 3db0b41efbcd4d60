//! The flags as a type for each kind, so that one kind cannot be passed for another.

use bitflags::bitflags;

use super::config::{LayerConfig, ObjectOptions, ViewConfig, WorldConfig};
use super::debug::*;
use super::flags::*;
use super::report::*;

bitflags! {
    /// The flags of a [`WorldConfig`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct WorldFlags: u32 {
        /// The same answers without motion proofs or reuse of a frame, for tests and benchmarks.
        const NO_PROOF_CACHE = WORLD_NO_PROOF_CACHE;
        /// Also keep the visible set and the events of all views that drive updates, taken together.
        const COMBINE_VIEWS = WORLD_COMBINE_VIEWS;
    }

    /// The flags of [`ObjectOptions`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ObjectFlags: u32 {
        /// Kept, but in no result. It exits as if it had left the view.
        const DISABLED = OBJECT_DISABLED;
        /// Scheduled as if visible, wherever it is.
        const ALWAYS_ACTIVE = OBJECT_ALWAYS_ACTIVE;
        /// While it is visible or always active, it goes first in every step, whatever the rates and limits.
        const EVERY_STEP = OBJECT_EVERY_STEP;
    }

    /// The respects in which [`World::restart_object`](crate::World::restart_object) makes an object new.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct RestartFlags: u32 {
        /// Views forget it without an event, as on removal. It will enter anew.
        const SIGHT = RESTART_SIGHT;
        /// Its next `dt` counts from now.
        const TIME = RESTART_TIME;
        /// It has no past to rewind into.
        const HISTORY = RESTART_HISTORY;
    }

    /// The flags of a [`ViewConfig`]. The first four are on by default.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ViewFlags: u32 {
        /// Report entries, exits, band changes and zones.
        const EVENTS = VIEW_EVENTS;
        /// What the view sees is queued for updates. Turn it off for a shadow view.
        const DRIVES_UPDATES = VIEW_DRIVES_UPDATES;
        /// Occluders hide what is behind them.
        const OCCLUSION = VIEW_OCCLUSION;
        /// Zones hide what cannot be seen from the zones around the eye.
        const ZONES = VIEW_ZONES;
        /// Boxes hide together what none hides alone. It is off by default.
        const FUSE_OCCLUDERS = VIEW_FUSE_OCCLUDERS;
    }

    /// The flags of a [`LayerConfig`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct LayerFlags: u32 {
        /// Overdue objects are handed out however far they overrun `update_budget`.
        const STRICT = LAYER_STRICT;
        /// No object is updated more often than `best_rate`, even with budget to spare.
        const CAP_RATE = LAYER_CAP_RATE;
        /// Distance bands measure to the shape's nearest point, and not to its centre.
        const BANDS_FROM_SURFACE = LAYER_BANDS_FROM_SURFACE;
    }

    /// The flags of an [`Update`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct UpdateFlags: u32 {
        /// The object's first update since it came into view.
        const ENTERED = UPDATE_ENTERED;
        /// The object has waited `1 / worst_rate` in view, or has just come into view.
        const OVERDUE = UPDATE_OVERDUE;
        /// No view sees the object, and it is updated at `hidden_rate`.
        const HIDDEN = UPDATE_HIDDEN;
    }

    /// The kinds of [`Line`] that [`World::debug_lines_of`](crate::World::debug_lines_of) draws.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct LineFlags: u32 {
        /// The bounds of voxels with a visible object; green if all are visible, else yellow.
        const VOXELS = LINES_VOXELS;
        /// The bounds of the other voxels in the view's layers, in grey.
        const HIDDEN_VOXELS = LINES_HIDDEN_VOXELS;
        /// What the camera's planes and the clip planes keep, in white.
        const FRUSTUM = LINES_FRUSTUM;
        /// The occluders; orange if they cast a shadow in the view, else brown.
        const OCCLUDERS = LINES_OCCLUDERS;
        /// The parts of their shadow volumes that lie in the frustum, in red.
        const SHADOWS = LINES_SHADOWS;
        /// The zones; cyan if shown, else purple.
        const ZONES = LINES_ZONES;
    }
}

impl Default for ViewFlags {
    fn default() -> Self {
        ViewConfig::new().flags()
    }
}

macro_rules! typed_readers {
    ($($owner:ident . $field:ident : $flags:ident),* $(,)?) => {$(
        impl $owner {
            #[doc = concat!("The field `", stringify!($field), "`, with its type.")]
            pub const fn $field(&self) -> $flags {
                $flags::from_bits_retain(self.$field)
            }
        }
    )*};
}

typed_readers! {
    WorldConfig.flags: WorldFlags,
    ObjectOptions.flags: ObjectFlags,
    ViewConfig.flags: ViewFlags,
    LayerConfig.flags: LayerFlags,
    Update.flags: UpdateFlags,
    Line.kind: LineFlags,
}
