//! Why a view does not see an object, from the same exact tests that define visibility.

use crate::api::{Hidden, ZoneId};
use crate::base::bits;
use crate::cull::Zone;
use crate::cull::cull_tests::{ALL_PLANES, DISTANCE, PLANES, ZONES};
use crate::geometry::Shape;
use crate::index::{Index, Location};
use crate::visibility::View;

pub(crate) fn why_hidden(index: &Index, view: &View, zones: &[Zone], at: Location) -> Option<Hidden> {
    let (tree, tests) = (index.voxels[at.voxel].tree, &view.culler.tests);
    if tests.active & ALL_PLANES == 0 {
        return Some(Hidden::NoCamera);
    }
    if tree.is_disabled() {
        return Some(Hidden::Disabled);
    }
    if !bits::has(view.config.layers.into(), tree.layer()) {
        return Some(Hidden::Layer);
    }
    let shape = index.shape(at);
    match tests.first_to_hide(tests.for_layer(tree.layer()), tree.layer(), &shape) {
        Some(plane @ 0..PLANES) => Some(Hidden::Plane(plane as u32)),
        Some(DISTANCE) => Some(Hidden::Distance),
        Some(volume) => Some(Hidden::Occluder(tests.volume(volume).occluder)),
        None if bits::has(tests.active, ZONES) => hiding_zone(view, zones, &shape).map(Hidden::Zone),
        None => None,
    }
}

fn hiding_zone(view: &View, zones: &[Zone], shape: &Shape) -> Option<ZoneId> {
    let mut hiding = None;
    for zone in zones.iter().filter(|zone| zone.solid.touches(shape)) {
        if view.culler.zones.was_shown(zone.id) {
            return None;
        }
        hiding = hiding.or(Some(zone.id));
    }
    hiding
}
