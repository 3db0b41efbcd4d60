//! Chooses the occluders that cast a shadow in a view.

use smallvec::SmallVec;

use super::camera::{CAMERA_PLANES, Camera, NEAR};
use super::limits::{ALL_PLANES, ALL_SHADOWS, FIRST_SHADOW, Limits, PLANES};
use super::shadow::Shadow;
use crate::api::{MAX_VIEW_OCCLUDERS, OccluderId, ViewConfig};
use crate::base::bits;
use crate::base::memory::{Allocation, TryGrow};
use crate::geometry::{Cuboid, OrientedBox, Plane};

pub(crate) struct Occluder {
    pub id: OccluderId,
    pub shape: OrientedBox,
    pub solid: Cuboid,
    radius: f64,
}

impl Occluder {
    pub fn new(id: OccluderId, shape: OrientedBox) -> Self {
        Self { id, shape, solid: Cuboid::new(&shape), radius: shape.bounding_radius().into() }
    }

    /// Rises with radius over distance.
    fn prominence(&self, camera: &Camera) -> f64 {
        match camera.direction {
            Some(_) => self.radius,
            None => {
                self.radius * self.radius
                    / (self.solid.center.distance_squared(camera.eye) + f64::MIN_POSITIVE)
            }
        }
    }

    fn can_hide_anything(&self, camera: &Camera, limits: &Limits, render_distance: f32) -> bool {
        let reaches_into = |plane: &Plane| {
            let distance = plane.distance(self.solid.center);
            distance >= 0.0 || distance >= -self.radius && distance >= -self.solid.reach(plane.normal)
        };
        // Where distances run from elsewhere, an occluder out of range may still stand before an object.
        let is_in_range = || {
            render_distance.is_infinite()
                || limits.focus.point != camera.eye
                || limits.focus.distance(self.solid.center) - self.radius <= f64::from(render_distance)
        };
        let is_at_no_depth = camera.direction.is_some() && camera.planes[NEAR].is_none();
        bits::ones(limits.active & ALL_PLANES).all(|limit| reaches_into(&limits.planes[limit]))
            && is_in_range()
            && (is_at_no_depth || self.solid.distance(camera.eye) > 0.0)
    }
}

/// Sets the shadows of `limits`, whose planes and focus are set. An occluder keeps its limit for as long
/// as it stays chosen, so that the proofs under it live on.
pub(super) fn cast_shadows(
    limits: &mut Limits,
    occluders: &[Occluder],
    camera: &Camera,
    config: &ViewConfig,
    render_distance: f32,
) -> Allocation {
    let before = limits.active & ALL_SHADOWS;
    limits.active &= !ALL_SHADOWS;
    let chosen = most_prominent(limits, occluders, camera, config.max_occluders as usize, render_distance);
    let mut unbroken = 0;
    if !chosen.is_empty() {
        limits.shadows.try_extend_to(config.max_occluders as usize, Shadow::default)?;
        let held_by =
            |limits: &Limits, id| bits::ones(before).find(|&limit| limits.shadow(limit).occluder == id);
        let kept = chosen.iter().filter_map(|(_, occluder)| held_by(limits, occluder.id));
        let mut taken = kept.fold(!ALL_SHADOWS, |taken, limit| taken | 1 << limit);

        let near_reach = camera.near_reach();
        let clips = bits::ones(limits.active & ALL_PLANES).filter(|&limit| limit >= CAMERA_PLANES);
        let mut cuts: SmallVec<[Plane; PLANES]> = clips.map(|limit| limits.planes[limit]).collect();
        let clip_count = cuts.len();
        cuts.extend(camera.planes[NEAR]);
        for (_, occluder) in chosen {
            let held = held_by(limits, occluder.id);
            let limit = held.unwrap_or(taken.trailing_ones() as usize);
            taken |= 1 << limit;
            let is_clear_of_near = occluder.solid.distance(camera.eye) > near_reach;
            let cuts = if is_clear_of_near { &cuts[..clip_count] } else { &cuts };
            let shadow = &mut limits.shadows[limit - FIRST_SHADOW];
            shadow.occluder = occluder.id;
            if let Some(is_comparable) =
                shadow.cast(&occluder.solid, camera.viewpoint(), cuts, config.margin.into())
            {
                limits.active |= 1 << limit;
                unbroken |= u64::from(is_comparable && held.is_some()) << limit;
            }
        }
    }
    limits.broken |= ALL_SHADOWS & !unbroken;
    Ok(())
}

fn most_prominent<'a>(
    limits: &Limits,
    occluders: &'a [Occluder],
    camera: &Camera,
    most: usize,
    render_distance: f32,
) -> SmallVec<[(f64, &'a Occluder); MAX_VIEW_OCCLUDERS as usize]> {
    let mut chosen = SmallVec::<[(f64, &Occluder); MAX_VIEW_OCCLUDERS as usize]>::new();
    for occluder in occluders.iter().filter(|_| most > 0) {
        let prominence = occluder.prominence(camera);
        let is_worse = chosen.get(most - 1).is_some_and(|&(least, _)| prominence <= least);
        if !is_worse && occluder.can_hide_anything(camera, limits, render_distance) {
            chosen.truncate(most - 1);
            chosen.insert(chosen.partition_point(|&(other, _)| other >= prominence), (prominence, occluder));
        }
    }
    chosen
}
