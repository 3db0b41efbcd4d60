//! Makes the views forget an object that stays in the world.

use super::columns::UNION;
use super::union::ViewUnion;
use super::view::View;
use crate::index::{Index, Location};

/// It gives no event, and the next step that sees the object reports an entry.
pub(crate) fn forget_sight(index: &mut Index, views: &mut [View], union: &mut ViewUnion, at: Location) {
    let mut was_seen = union.tracker.restart(index, UNION, at);
    let id = index.lane(at).id();
    for view in views {
        view.note_cost(index, id, index.costs.get(id.index()), 0.0);
        was_seen |= view.tracker.restart(index, view.slot, at);
    }
    if was_seen {
        // A view only compares its bits with what it finds where something has changed.
        index.touch(at.voxel);
    }
}
