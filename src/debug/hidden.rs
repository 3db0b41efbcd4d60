//! Why a view does not see an object, from the same exact tests that define visibility.

use glam::Vec3A;

use crate::api::{Hidden, ZoneId};
use crate::base::bits;
use crate::cull::Zones;
use crate::cull::cull_tests::{ALL_OWN_PLANES, ALL_PLANES, ALL_VOLUMES, DISTANCE, OWN_PLANES, SIZE, ZONES};
use crate::geometry::{Aabb, KERNEL_ERROR, Shape};
use crate::index::{Index, Location};
use crate::visibility::View;

pub(crate) fn why_hidden(index: &Index, view: &View, zones: &Zones, at: Location) -> Option<Hidden> {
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
    let (layer, is_seen) = (tree.layer(), index.bit_columns.is_set(view.slot, at));
    let first_of = |which: u64| tests.first_to_hide(tests.for_layer(layer) & which, layer, &shape, is_seen);
    let zone = || bits::has(tests.active, ZONES).then(|| hiding_zone(view, zones, &shape)).flatten();
    let is_behind_buffer = || {
        view.culler
            .drawn_buffer()
            .is_some_and(|buffer| buffer.hidden_lanes(index, at.voxel, 1 << at.lane) != 0)
    };
    match first_of(ALL_OWN_PLANES | 1 << DISTANCE | ALL_VOLUMES) {
        Some(plane @ 0..OWN_PLANES) => Some(Hidden::Plane(plane as u32)),
        Some(DISTANCE) => Some(Hidden::Distance),
        Some(volume) => Some(Hidden::Occluder(tests.volume(volume).occluder)),
        None if is_behind_buffer() => Some(Hidden::FusedOccluders),
        None => (zone().map(Hidden::Zone))
            .or_else(|| first_of(1 << SIZE).map(|_| Hidden::Size))
            .or_else(|| first_of(ALL_PLANES & !ALL_OWN_PLANES).map(|_| Hidden::Receiver)),
    }
}

fn hiding_zone(view: &View, zones: &Zones, shape: &Shape) -> Option<ZoneId> {
    let sphere = shape.bounding_sphere();
    let center = Vec3A::from(sphere.center);
    let bounds = Aabb::point(center).padded(sphere.radius + KERNEL_ERROR * (center.abs() + sphere.radius));
    let (mut first, mut is_shown) = (zones.len(), false);
    zones.tree().for_each_near(bounds, |position| {
        if !is_shown && zones[position].solid.touches(shape) {
            is_shown = view.culler.zones.was_shown(zones[position].id);
            first = first.min(position);
        }
    });
    (!is_shown && first < zones.len()).then(|| zones[first].id)
}
