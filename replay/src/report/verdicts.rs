//! What one view made of each object. `page/verdicts.js` has the same numbers.

use anyhow::Result;
use cullis::{DrawItem, DrawOrder, Hidden, ViewId, World};

use super::objects::Objects;

pub const COLUMNS: [&str; 2] = ["object.verdict", "object.culprit"];

/// A verdict is a reason in four bits, this bit if the view listed the object, and then its band. A spent budget
/// lists objects that have a reason.
pub const LISTED: u32 = 1 << 4;
const BAND_SHIFT: u32 = 5;

pub fn rows(world: &World, view: ViewId, objects: &Objects) -> Result<Vec<[u32; 2]>> {
    let judge =
        |id: &Option<_>| id.map_or(Ok([0; 2]), |id| world.why_hidden(view, id).map(reason_and_culprit));
    let mut rows = objects.ids.iter().map(judge).collect::<Result<Vec<_>, _>>()?;

    let mut items = vec![DrawItem::default(); world.visible(view)?.len()];
    let count = world.draw_list(view, u32::MAX, DrawOrder::Any, &mut items)?;
    for item in items.iter().take(count) {
        if let Some(row) = objects.row_of(item.id) {
            rows[row][0] |= LISTED | item.band << BAND_SHIFT;
        }
    }
    Ok(rows)
}

fn reason_and_culprit(hidden: Option<Hidden>) -> [u32; 2] {
    match hidden {
        None => [0, 0],
        Some(Hidden::NoCamera) => [1, 0],
        Some(Hidden::Disabled) => [2, 0],
        Some(Hidden::Layer) => [3, 0],
        Some(Hidden::Plane(plane)) => [4, plane],
        Some(Hidden::Distance) => [5, 0],
        Some(Hidden::Occluder(occluder)) => [6, occluder.to_bits()],
        Some(Hidden::FusedOccluders) => [7, 0],
        Some(Hidden::Zone(zone)) => [8, zone.to_bits()],
        Some(Hidden::Size) => [9, 0],
        Some(Hidden::Receiver) => [10, 0],
        Some(_) => [11, 0],
    }
}
