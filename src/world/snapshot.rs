//! The world as a recording begins with it.

use super::state::World;
use crate::api::{
    LayerConfig, MAIN_VIEW, MAX_LAYERS, MAX_OCCLUDERS, MAX_VIEWS, MAX_WORKERS, ViewConfig, ViewId,
};
use crate::base::archive::{Archive, Fault, Transfer};
use crate::base::bits;
use crate::cull::Search;
use crate::visibility::View;

impl World {
    /// Saves the world, or loads it into a new one, and leaves it the same either way. It is for the start of a step, once
    /// idle queues have been tended. If saving fails, the world is still sound.
    pub(crate) fn transfer<A: Archive>(&mut self, archive: &mut A) -> Transfer {
        // Each is named, so that a new part cannot be forgotten. The next step overwrites the unused ones, or they follow
        // from the others, or no result depends on them.
        let Self {
            config,
            time,
            index,
            views,
            occluders,
            fusing,
            zones,
            search,
            combined,
            bands,
            scheduler,
            jobs,
            revision: _,
            stages: _,
            aim_shadow_view: _,
            events: _,
            zone_events: _,
            retired_lists: _,
            layer_reach: _,
            least_sizes: _,
            history: _,
            search_time: _,
            report_time: _,
            deferred_error: _,
            clock: _,
            recorder: _,
        } = self;
        scheduler.begin_step(index, *time, *time);
        views.iter_mut().for_each(View::restart);
        *search = Search::default();

        time.transfer(archive)?;
        archive.value(config)?;
        jobs.workers = archive.pass(jobs.workers.max(1) as u8)?.into();
        let is_valid = || config.check().is_ok() && (1..=MAX_WORKERS as usize).contains(&jobs.workers);
        archive.require(is_valid, "the world's settings are out of range")?;
        occluders.transfer(archive, MAX_OCCLUDERS)?;
        fusing.restart(occluders)?;
        zones.transfer(archive)?;
        if A::LOADS {
            index.set_voxel_size(config.voxel_size);
        }
        index.transfer(archive)?;

        // From here on saving cannot fail, so no part is left with what it knew of the old index.
        views.transfer_ids(archive, MAX_VIEWS, |id| View::new(ViewId(id), 0, &ViewConfig::new()))?;
        views.iter_mut().try_for_each(|view| view.transfer(archive, index, zones))?;
        combined.transfer(archive, index)?;
        scheduler.transfer(archive, index)?;
        bands.transfer(archive)?;
        if A::LOADS {
            return self.finish_loading();
        }
        // Without the memory, the world grows as it goes.
        let _ = index.reserve(config.capacity as usize);
        Ok(())
    }

    fn finish_loading(&mut self) -> Transfer {
        let slots = self.views.iter().fold(0u64, |slots, view| slots | 1 << view.slot.min(63));
        let are_sound = self.views.get(MAIN_VIEW.0).is_some()
            && slots.count_ones() as usize == self.views.len()
            && slots == self.index.bit_columns.opened() & bits::first(MAX_VIEWS as usize);
        if !are_sound {
            return Err(Fault::Damage("the views do not match the sets of what they see"));
        }
        self.stages.link_occluders();
        self.stages.link_zones();
        for position in 0..self.views.len() {
            let light = self.views[position].id;
            if let Some(target) = self.views[position].shadow_target {
                let outcome = self.set_receiver(light, target.camera, target.depths[0], target.depths[1]);
                outcome.map_err(|_| Fault::Damage("a shadow view's receiver is no camera"))?;
            }
        }
        for layer in 0..MAX_LAYERS {
            // No result of a step depends on history, and it could take any amount of memory.
            let config = LayerConfig { history: 0.0, ..*self.scheduler.config(layer as usize) };
            self.set_layer_config(layer, &config).map_err(|_| Fault::OutOfMemory)?;
        }
        Ok(())
    }
}
