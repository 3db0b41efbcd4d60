//! A view that drives updates, and how prominent an object is in it.

use glam::{Vec3, Vec3A};

use crate::api::ViewId;
use crate::base::math;
use crate::base::simd::*;
use crate::cull::squared_distance;
use crate::visibility::{Ruler, View, ViewSlot};

/// In perspective, an object's squared prominence is this many times as great at the focus as far from it.
const NUDGE: f32 = 1.5;
/// From this many times the typical squared distance, it is the same. Else a sample that is at the eye, such as the player,
/// would make the others' prominences overflow.
const END_OF_NUDGE: f32 = 4096.0;
/// Up to this nearness, no prominence of objects in range overflows on the way.
pub(super) const SAFE_NEARNESS: f32 = 1e8;

/// With a plain ruler, a squared prominence is a squared size over `d (d + 1) / (d + NUDGE)`, where `d` is the squared
/// distance times the nearness. That is convex, so it is never below `slope * d - drop`, its tangent at the typical `d` of 1.
pub(super) const TANGENT_SLOPE: f32 = 1.0 - NUDGE * (NUDGE - 1.0) / ((1.0 + NUDGE) * (1.0 + NUDGE));
pub(super) const TANGENT_DROP: f32 = TANGENT_SLOPE - 2.0 / (1.0 + NUDGE);

#[derive(Clone, Copy)]
pub(crate) struct Viewer {
    pub view: ViewId,
    pub slot: ViewSlot,
    pub ruler: Ruler,
}

impl Viewer {
    pub fn of(view: &View) -> Option<Self> {
        (view.camera.is_some() && view.drives_updates()).then(|| Self {
            view: view.id,
            slot: view.slot,
            ruler: Ruler::new(&view.stance.gauge),
        })
    }

    /// Its scale of nearness, as one over a squared distance: that of `typical` objects from the eye in
    /// perspective, else half the view's height.
    pub(super) fn nearness(&self, typical: &[Vec3A]) -> f32 {
        if !self.ruler.is_perspective || typical.is_empty() {
            return self.ruler.size_scale * self.ruler.size_scale;
        }
        let bits =
            typical.iter().map(|center| u64::from(center.distance_squared(self.ruler.eye.into()).to_bits()));
        1.0 / math::max(f32::from_bits((bits.sum::<u64>() / typical.len() as u64) as u32), 1e-20)
    }

    /// The square of screen size times importance times a factor for nearness to the focus, as the bits
    /// of a float. It may have overflowed, to infinity or NaN.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn prominence<S: Simd, const PLAIN: bool>(
        &self,
        nearness: f32,
        at: &Spheres<S>,
        importance: f32x8<S>,
    ) -> u32x8<S> {
        let size = at.radius * importance;
        let squared = if PLAIN || self.ruler.is_perspective {
            // Never 0, so that a point at the eye has no size rather than any.
            let depth =
                squared_distance(self.ruler.eye, Vec3::ZERO, at.x, at.y, at.z).mul_add(nearness, 1e-30);
            let distance = if PLAIN {
                depth
            } else {
                squared_distance(self.ruler.focus, Vec3::ZERO, at.x, at.y, at.z) * nearness
            };
            let (distance, scale) =
                (distance.min(END_OF_NUDGE), self.ruler.size_scale * self.ruler.size_scale * nearness);
            size * size * distance.mul_add(scale, NUDGE * scale) / depth.mul_add(distance, depth)
        } else {
            // Size does not fall with distance here, so nearness counts for eight times instead.
            let distance = squared_distance(self.ruler.focus, self.ruler.axis, at.x, at.y, at.z) * nearness;
            size * size * distance.mul_add(nearness / 4.0, nearness) / (distance + 1.0 / 16.0)
        };
        squared.bitcast()
    }
}
