//! Chooses the most prominent occluders in a view, and casts their volumes.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::occluder::Occluder;
use super::volume::OcclusionVolume;
use crate::api::{MAX_CLIP_PLANES, MAX_VIEW_OCCLUDERS, ViewConfig};
use crate::base::bits;
use crate::base::memory::{Allocation, TryGrow};
use crate::cull::camera::{Camera, NEAR};
use crate::cull::focus::Focus;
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
    fn may_be_hidden_by(&self, occluder: &Occluder) -> bool {
        let (camera, Occluder { solid, radius, .. }) = (self.camera, occluder);
        let reaches_into = |plane: &Plane| {
            let distance = plane.distance(solid.center);
            distance >= 0.0 || distance >= -radius && distance >= -solid.reach(plane.normal)
        };
        // Where distances run from elsewhere, an occluder out of range may still stand before an object.
        let is_in_range = || {
            self.render_distance.is_infinite()
                || self.focus.point != camera.eye
                || self.focus.distance(solid.center) - radius <= f64::from(self.render_distance)
        };
        // A 2D camera is infinitely far back, so no occluder can be around its eye.
        let is_2d = camera.direction.is_some() && camera.planes[NEAR].is_none();
        self.planes.iter().all(reaches_into) && is_in_range() && (is_2d || solid.distance(camera.eye) > 0.0)
    }
}

/// A bit for each place among the volumes.
#[derive(Default)]
pub(crate) struct Cast {
    pub active: u64,
    /// Those with the same occluder and as many planes as in the last search, whose drift can be measured.
    pub continued: u64,
}

/// `before` has the places that were active in the last search. An occluder keeps its place for as long as
/// it stays chosen, so that the proofs under it live on.
pub(crate) fn cast(
    volumes: &mut Vec<OcclusionVolume>,
    before: u64,
    occluders: &[Occluder],
    stage: &Stage,
    config: &ViewConfig,
) -> Allocation<Cast> {
    let (camera, mut cast) = (stage.camera, Cast::default());
    let chosen = most_prominent(occluders, stage, config.max_occluders as usize);
    if chosen.is_empty() {
        return Ok(cast);
    }
    volumes.try_extend_to(config.max_occluders as usize, OcclusionVolume::default)?;
    let held_by =
        |volumes: &[OcclusionVolume], id| bits::ones(before).find(|&place| volumes[place].occluder == id);
    let kept = chosen.iter().filter_map(|(_, occluder)| held_by(volumes, occluder.id));
    let mut taken = kept.fold(0u64, |taken, place| taken | 1 << place);

    let near_reach = camera.near_reach();
    let mut cuts = SmallVec::<[Plane; MAX_CLIP_PLANES as usize + 1]>::from_slice(stage.clip_planes);
    cuts.extend(camera.planes[NEAR]);
    for (_, occluder) in chosen {
        let held = held_by(volumes, occluder.id);
        let place = held.unwrap_or(taken.trailing_ones() as usize);
        taken |= 1 << place;
        let is_clear_of_near = occluder.solid.distance(camera.eye) > near_reach;
        let cuts = if is_clear_of_near { stage.clip_planes } else { &cuts };
        let volume = &mut volumes[place];
        volume.occluder = occluder.id;
        if let Some(is_comparable) =
            volume.cast(&occluder.solid, camera.viewpoint(), cuts, config.margin.into())
        {
            cast.active |= 1 << place;
            cast.continued |= u64::from(is_comparable && held.is_some()) << place;
        }
    }
    Ok(cast)
}

fn most_prominent<'a>(
    occluders: &'a [Occluder],
    stage: &Stage,
    most: usize,
) -> SmallVec<[(f64, &'a Occluder); MAX_VIEW_OCCLUDERS as usize]> {
    let mut chosen = SmallVec::<[(f64, &Occluder); MAX_VIEW_OCCLUDERS as usize]>::new();
    for occluder in occluders.iter().filter(|_| most > 0) {
        let prominence = occluder.prominence(stage.camera);
        let is_worse = chosen.get(most - 1).is_some_and(|&(least, _)| prominence <= least);
        if !is_worse && stage.may_be_hidden_by(occluder) {
            chosen.truncate(most - 1);
            chosen.insert(chosen.partition_point(|&(other, _)| other >= prominence), (prominence, occluder));
        }
    }
    chosen
}
