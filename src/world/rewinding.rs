//! Keeping the layers' history, and queries of the past.

use super::queries::fill;
use super::state::World;
use crate::api::{Error, ErrorKind, Hit, Id, LayerConfig, ObjectOptions, Ray, Result};
use crate::base::memory::{Allocation, try_box};
use crate::geometry::{Shape, Sphere};
use crate::history::{History, Keeper, Past};
use crate::index::Index;
use crate::query;

/// These calls answer for the moment `seconds_ago` before the latest step, in the layers that have a
/// [`history`](LayerConfig::history). Other layers answer from the present. A time beyond the history of any layer
/// that is asked is [`ErrorKind::BeyondHistory`]. They are as exact as the queries of the present, and allocate nothing.
impl World {
    /// An object's shape at that moment, or [`ErrorKind::NotThere`] if it was not yet added, was disabled, or has had
    /// its history restarted since.
    pub fn shape_at(&self, id: Id, seconds_ago: f64) -> Result<Shape> {
        let layer = self.index.voxels[self.locate(id)?.voxel].tree.layer();
        let shape = self.past(1 << layer, seconds_ago)?.shape(&self.index, id);
        shape.ok_or_else(|| Error::new(ErrorKind::NotThere, "id", "was not there at that time").got(id.0))
    }

    /// As [`query_ray`](Self::query_ray).
    pub fn query_ray_at(&self, ray: Ray, layers: u32, seconds_ago: f64) -> Result<Option<Hit>> {
        query::first_hit_at(&self.index, self.past(layers, seconds_ago)?, &ray)
    }

    /// As [`query_ray_all`](Self::query_ray_all), so that a host can skip the shooter's own boxes.
    pub fn query_ray_all_at(
        &self,
        ray: Ray,
        layers: u32,
        seconds_ago: f64,
        hits: &mut [Hit],
    ) -> Result<usize> {
        fill(hits, |found| query::all_hits_at(&self.index, self.past(layers, seconds_ago)?, &ray, found))
    }

    /// As [`query_sphere`](Self::query_sphere).
    pub fn query_sphere_at(
        &self,
        sphere: Sphere,
        layers: u32,
        seconds_ago: f64,
        ids: &mut [Id],
    ) -> Result<usize> {
        fill(ids, |found| query::in_sphere_at(&self.index, self.past(layers, seconds_ago)?, sphere, found))
    }

    #[inline(never)]
    pub(crate) fn past(&self, layers: u32, seconds_ago: f64) -> Result<Past<'_>> {
        Past::new(
            self.history.as_ref().map(|keeper| keeper.history()),
            layers,
            self.time.seconds,
            seconds_ago,
        )
    }
}

impl World {
    /// Does nothing in a world without history.
    #[inline(always)]
    pub(super) fn with_history(
        &mut self,
        call: impl FnOnce(&mut dyn Keeper, &Index) -> Allocation,
    ) -> Allocation {
        self.history.as_deref_mut().map_or(Ok(()), |history| call(history, &self.index))
    }

    #[inline]
    pub(super) fn restart_history(&mut self, id: Id, options: Option<&ObjectOptions>) {
        self.history.iter_mut().for_each(|history| history.restart(id, options));
    }

    pub(super) fn configure_history(&mut self, layer: usize, config: &LayerConfig) -> Allocation {
        let history = match &mut self.history {
            Some(keeper) => keeper.history_mut(),
            None if config.history == 0.0 => return Ok(()),
            none => none.insert(try_box(History::default())?).history_mut(),
        };
        let has_stepped = self.time.seconds > 0.0;
        let outcome = history.configure(&self.index, layer, config, has_stepped);
        if history.is_unused() {
            self.history = None;
        }
        outcome
    }
}
