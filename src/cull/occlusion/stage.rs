//! Which occluders matter to a view, and how much.

use glam::DVec3;

use super::occluder::Occluder;
use crate::base::bits;
use crate::cull::camera::{Camera, NEAR};
use crate::cull::focus::Focus;
use crate::cull::scenery::BoxNode;
use crate::geometry::Plane;

/// The part of the world that a view could see if nothing stood in the way.
pub(crate) struct Stage<'a> {
    pub camera: &'a Camera,
    /// The camera's, with the view's margin, and the clip planes.
    pub planes: &'a [Plane],
    pub clip_planes: &'a [Plane],
    pub focus: Focus,
    pub render_distance: f32,
}

impl Stage<'_> {
    pub(super) fn may_be_hidden_by(&self, occluder: &Occluder) -> bool {
        let Occluder { solid, radius, surface, .. } = occluder;
        let reaches_into = |plane: &Plane| {
            let distance = plane.distance(solid.center);
            distance >= 0.0 || distance >= -radius && distance >= -solid.reach(plane.normal)
        };
        let is_in_range = || !self.has_range() || self.is_in_range(solid.center, *radius);
        surface.is_none()
            && self.planes.iter().all(reaches_into)
            && is_in_range()
            && self.eyes().all(|eye| solid.distance(eye) > 0.0)
    }

    /// The points that an occluder must not be around. A 2D camera is infinitely far back, and has none.
    #[inline]
    pub(super) fn eyes(&self) -> impl Iterator<Item = DVec3> + use<> {
        let Camera { eye, standpoint, direction, planes, .. } = *self.camera;
        let count = if direction.is_some() && planes[NEAR].is_none() {
            0
        } else {
            1 + usize::from(eye != standpoint)
        };
        [eye, standpoint].into_iter().take(count)
    }

    /// No occluder that is further from the eye hides anything in range.
    pub(super) fn reach(&self) -> f32 {
        if self.has_range() { self.render_distance } else { f32::INFINITY }
    }

    /// Those of `planes` that cross a node, or `None` if no occluder under it can hide anything.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn planes_across(&self, node: &BoxNode, planes: u64) -> Option<u64> {
        let (low, high) = (node.bounds.low.as_dvec3(), node.bounds.high.as_dvec3());
        // A little larger, so that rounding never rules out what `may_be_hidden_by` accepts.
        let (center, half) = (low.midpoint(high), (high - low) * 0.500_001);
        let mut across = 0;
        for i in bits::ones(planes) {
            let (distance, reach) = (self.planes[i].distance(center), self.planes[i].normal.abs().dot(half));
            if distance < -reach {
                return None;
            }
            across |= u64::from(distance < reach) << i;
        }
        (!self.has_range() || self.is_in_range(center, half.length() + f64::from(node.radius)))
            .then_some(across)
    }

    /// Rises with radius over distance.
    #[inline(always)]
    pub(super) fn prominence(&self, center: DVec3, radius: f64) -> f64 {
        match self.camera.direction {
            Some(_) => radius,
            None => radius * radius / (center.distance_squared(self.camera.eye) + f64::MIN_POSITIVE),
        }
    }

    /// Where distances run from elsewhere, an occluder out of range may still stand before an object.
    fn has_range(&self) -> bool {
        self.render_distance.is_finite() && self.focus.point == self.camera.eye
    }

    fn is_in_range(&self, center: DVec3, radius: f64) -> bool {
        self.focus.distance(center) - radius <= f64::from(self.render_distance)
    }
}
