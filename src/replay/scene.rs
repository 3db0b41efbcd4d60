//! What a report draws that the public calls do not list: views, occluders and zones.

use crate::api::{OccluderId, ViewId, ZoneId};
use crate::base::bits;
use crate::cull::cull_tests::ALL_VOLUMES;
use crate::geometry::OrientedBox;
use crate::world::World;

/// Where a view stands. Just after a step, that is where the step saw it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Viewpoint {
    /// The view.
    pub id: ViewId,
    /// Without one, the points below are 0.
    pub has_camera: bool,
    /// Whether its lines of sight are parallel.
    pub is_orthographic: bool,
    /// Whether it has a receiver.
    pub is_shadow: bool,
    /// Where the camera stands.
    pub eye: [f32; 3],
    /// The way that it looks, of length 1.
    pub ahead: [f32; 3],
    /// Where distances are measured from.
    pub focus: [f32; 3],
}

/// Every view.
pub fn views(world: &World) -> impl Iterator<Item = Viewpoint> {
    world.views.iter().map(|view| {
        let blind =
            Viewpoint { id: view.id, is_shadow: view.shadow_target.is_some(), ..Viewpoint::default() };
        view.camera.map_or(blind, |camera| Viewpoint {
            has_camera: true,
            is_orthographic: camera.direction.is_some(),
            eye: camera.standpoint.as_vec3().into(),
            ahead: camera.ahead.as_vec3().into(),
            focus: view.stance.gauge.focus.point.as_vec3().into(),
            ..blind
        })
    })
}

/// Every occluder, whether it is a mesh or a terrain, and its box or else its bounds.
pub fn occluders(world: &World) -> impl Iterator<Item = (OccluderId, bool, OrientedBox)> {
    world.occluders.iter().map(|occluder| (occluder.id, occluder.surface.is_some(), occluder.shape))
}

/// The boxes that cast a shadow of their own in a view's latest step.
pub fn casting_occluders(world: &World, view: ViewId) -> impl Iterator<Item = OccluderId> {
    let tests = world.views.get(view.0).map(|view| &view.culler.tests).into_iter();
    tests.flat_map(|tests| bits::ones(tests.active & ALL_VOLUMES).map(|test| tests.volume(test).occluder))
}

/// Every zone, its user data and its box.
pub fn zones(world: &World) -> impl Iterator<Item = (ZoneId, u64, OrientedBox)> {
    world.zones.iter().map(|zone| (zone.id, zone.user_data, zone.shape))
}
