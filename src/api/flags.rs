//! The flags of worlds, objects, views and layers, and the ranges of clip depth.

/// Clip depth runs from -1 to 1, as in OpenGL.
pub const DEPTH_MINUS_ONE_TO_ONE: u32 = 0;
/// Clip depth runs from 0 to 1, as in Direct3D, Metal and Vulkan.
pub const DEPTH_ZERO_TO_ONE: u32 = 1;
/// Or-ed into a depth range: depth falls with distance. An orthographic matrix does not tell which
/// way it looks; a perspective one does, and there the flag is not needed.
pub const DEPTH_REVERSED: u32 = 2;

/// World flag: the same answers without motion proofs or reuse of a frame, for tests and benchmarks.
pub const WORLD_NO_PROOF_CACHE: u32 = 1;
/// World flag: also keep the visible set and the events of all views that drive updates, taken together.
pub const WORLD_COMBINE_VIEWS: u32 = 2;

/// Object flag: kept, but in no result. It exits as if it had left the view.
pub const OBJECT_DISABLED: u32 = 1;
/// Object flag: scheduled as if visible, wherever it is.
pub const OBJECT_ALWAYS_ACTIVE: u32 = 2;
/// Object flag: while it is visible or always active, it goes first in every step, whatever the layer's rates.
/// It counts towards the time budgets and `max_updates`, and only such objects can pass them. Unseen, it is
/// like any other.
pub const OBJECT_EVERY_STEP: u32 = 4;

/// Restart flag: views forget the object without an event, as on removal. It will enter anew.
pub const RESTART_SIGHT: u32 = 1;
/// Restart flag: its next `dt` counts from now.
pub const RESTART_TIME: u32 = 2;
/// Restart flag: it has no past to rewind into.
pub const RESTART_HISTORY: u32 = 4;

/// View flag, on by default: report entries, exits, band changes and zones.
pub const VIEW_EVENTS: u32 = 1;
/// View flag, on by default: what the view sees is queued for updates. Turn it off for a shadow view.
pub const VIEW_DRIVES_UPDATES: u32 = 2;
/// View flag, on by default: occluders hide what is behind them.
pub const VIEW_OCCLUSION: u32 = 4;
/// View flag, on by default: zones hide what cannot be seen from the zones around the eye.
pub const VIEW_ZONES: u32 = 8;
/// View flag, off by default: boxes hide together what none hides alone. It needs `VIEW_OCCLUSION`.
pub const VIEW_FUSE_OCCLUDERS: u32 = 16;

/// Layer flag: overdue objects are handed out however far they overrun `update_budget`.
pub const LAYER_STRICT: u32 = 1;
/// Layer flag: no object is updated more often than `best_rate`, even with budget to spare.
pub const LAYER_CAP_RATE: u32 = 2;
/// Layer flag: distance bands measure to the shape's nearest point, and not to its centre.
pub const LAYER_BANDS_FROM_SURFACE: u32 = 4;
