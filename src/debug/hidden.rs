//! Why a view does not see an object, from the same exact tests that define visibility.

use crate::bits;
use crate::geometry::Shape;
use crate::id::{OccluderId, ZoneId};
use crate::index::{Index, Location};
use crate::view::limits::{ALL_PLANES, DISTANCE, PLANES, ZONES};
use crate::view::{View, Zone};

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
}

pub(crate) fn why_hidden(index: &Index, view: &View, zones: &[Zone], at: Location) -> Option<Hidden> {
    let (tree, limits) = (index.voxels[at.voxel].tree, &view.limits);
    if limits.active & ALL_PLANES == 0 {
        return Some(Hidden::NoCamera);
    }
    if tree.is_disabled() {
        return Some(Hidden::Disabled);
    }
    if !bits::has(view.config.layers.into(), tree.layer()) {
        return Some(Hidden::Layer);
    }
    let shape = index.shape(at);
    match limits.first_to_hide(limits.for_layer(tree.layer()), tree.layer(), &shape) {
        Some(plane @ 0..PLANES) => Some(Hidden::Plane(plane as u32)),
        Some(DISTANCE) => Some(Hidden::Distance),
        Some(shadow) => Some(Hidden::Occluder(limits.shadow(shadow).occluder)),
        None if bits::has(limits.active, ZONES) => hiding_zone(view, zones, &shape).map(Hidden::Zone),
        None => None,
    }
}

fn hiding_zone(view: &View, zones: &[Zone], shape: &Shape) -> Option<ZoneId> {
    let mut hiding = None;
    for zone in zones.iter().filter(|zone| zone.solid.touches(shape)) {
        if view.zones.was_shown(zone.id) {
            return None;
        }
        hiding = hiding.or(Some(zone.id));
    }
    hiding
}
