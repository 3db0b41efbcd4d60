//! Who sees what: each view's bits and list, their events and levels of detail, and the union of views.

mod band_search;
mod band_tracker;
mod bands;
mod columns;
mod cost;
mod events;
mod list;
mod phases;
mod render_distance;
mod restart;
mod union;
mod view;
mod zone_events;

pub(crate) use self::bands::{Bands, LayerBands};
pub(crate) use self::columns::{FIRST_FREE_COLUMN, ViewSlot};
pub(crate) use self::render_distance::{Costs, QueueLoad, RenderDistance};
pub(crate) use self::restart::forget_sight;
pub(crate) use self::union::ViewUnion;
pub(crate) use self::view::{ClipPlanes, View};
