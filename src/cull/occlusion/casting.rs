//! Casts the volumes of a view's most prominent occluders.

use alloc::vec::Vec;

use arrayvec::ArrayVec;

use super::choice::{Chosen, most_prominent};
use super::occluder::Occluders;
use super::stage::Stage;
use super::volume::OcclusionVolume;
use crate::api::{MAX_CLIP_PLANES, VIEW_OCCLUSION, ViewConfig};
use crate::base::bits;
use crate::base::memory::{Allocation, TryGrow};
use crate::cull::camera::NEAR;
use crate::geometry::Plane;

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
    occluders: &Occluders,
    stage: &Stage,
    config: &ViewConfig,
) -> Allocation<Cast> {
    let (camera, mut cast) = (stage.camera, Cast::default());
    let mut chosen = Chosen::new();
    if config.flags & VIEW_OCCLUSION != 0 {
        most_prominent(occluders, stage, config.max_occluders as usize, &mut chosen);
    }
    if chosen.is_empty() {
        return Ok(cast);
    }
    volumes.try_extend_to(config.max_occluders as usize, OcclusionVolume::default)?;
    let held_by =
        |volumes: &[OcclusionVolume], id| bits::ones(before).find(|&place| volumes[place].occluder == id);
    let kept = chosen.iter().filter_map(|(_, occluder)| held_by(volumes, occluder.id));
    let mut taken = kept.fold(0u64, |taken, place| taken | 1 << place);

    let near_reach = camera.near_reach();
    let mut cuts = ArrayVec::<Plane, { MAX_CLIP_PLANES as usize + 1 }>::new();
    cuts.extend(stage.clip_planes.iter().copied());
    cuts.extend(camera.planes[NEAR]);
    for (_, occluder) in &chosen {
        let held = held_by(volumes, occluder.id);
        let place = held.unwrap_or(taken.trailing_ones() as usize);
        taken |= 1 << place;
        let is_clear_of_near = occluder.solid.distance(camera.eye) > near_reach;
        let cuts = if is_clear_of_near { stage.clip_planes } else { &cuts };
        let volume = &mut volumes[place];
        volume.occluder = occluder.id;
        if let Some(is_comparable) = volume.cast(occluder, camera.viewpoint(), cuts, config.margin.into()) {
            cast.active |= 1 << place;
            cast.continued |= u64::from(is_comparable && held.is_some()) << place;
        }
    }
    Ok(cast)
}
