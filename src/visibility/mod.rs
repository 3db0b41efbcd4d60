//! Who sees what: each view's bits and list, their events and levels of detail, and the union of views.

mod band_intervals;
mod band_search;
mod band_tracker;
mod banding;
mod bands;
mod columns;
mod cost;
mod draw_list;
mod draw_sort;
mod events;
mod list;
mod phases;
mod render_distance;
mod restart;
mod returns;
mod ruler;
mod union;
mod view;
mod zone_events;

pub(crate) use self::banding::Banding;
pub(crate) use self::bands::{Bands, Measure};
pub(crate) use self::columns::{FIRST_FREE_COLUMN, ViewSlot};
pub(crate) use self::draw_list::DrawList;
pub(crate) use self::draw_sort::DrawSlot;
pub(crate) use self::render_distance::{Costs, QueueLoad, RenderDistance};
pub(crate) use self::restart::forget_sight;
pub(crate) use self::ruler::Ruler;
pub(crate) use self::union::ViewUnion;
pub(crate) use self::view::{ClipPlanes, ShadowTarget, View};
