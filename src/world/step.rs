//! The order of a frame.

use super::state::World;
use crate::api::{MAX_LAYERS, Result, WORLD_COMBINE_VIEWS, check};
use crate::base::bits;
use crate::base::clock::Deadline;
use crate::base::memory::{Allocation, TryGrow};
use crate::cull::Surroundings;
use crate::schedule;
use crate::schedule::Viewer;
use crate::visibility::{RenderDistance, View};

/// How much each measure weighs in a view's load. The search has no slack, since it falls back at 1.
const SEARCH_WEIGHT: f32 = 1.3;
const WAIT_WEIGHT: f32 = 0.8;

impl World {
    /// Advances game time by `dt` seconds, finds what each view sees, and reports the changes. The lists
    /// of the step before end here, and every layer's queue starts anew.
    pub fn step(&mut self, dt: f64) -> Result {
        check::duration("dt", dt)?;
        self.tend_idle_queues();
        let times = self.search().and_then(|times| self.reserve().map(|()| times)).inspect_err(|_| {
            self.search.visits.clear();
            self.views.iter_mut().for_each(View::abandon);
            self.combined.abandon();
        })?;

        self.time = self.time.after(dt);
        self.report();
        bits::ones(core::mem::take(&mut self.pulled_layers)).for_each(|layer| self.queues[layer].close());
        self.retired_lists.clear();
        self.scoring_time = 0.0;
        (self.search_time, self.report_time) = match times {
            Some((start, search_time)) => (search_time, (self.clock.since(start) - search_time).max(0.0)),
            None => (0.0, 0.0),
        };
        Ok(())
    }

    /// Runs while the views still hold the step before.
    fn tend_idle_queues(&mut self) {
        let open = bits::ones(self.pulled_layers).filter(|&layer| self.queues[layer].is_open());
        let open = open.fold(0, |open, layer| open | 1 << layer);
        self.queued_layers = match self.queued_layers & !open {
            0 => open,
            idle => open | schedule::drop_unseen(&mut self.index, idle, &self.viewers),
        };
    }

    /// Returns when it started and how long it took, or `None` if there was nothing to do.
    fn search(&mut self) -> Allocation<Option<(f64, f32)>> {
        let mut wait_loads = None;
        let start = self.index.needs_upkeep().then(|| self.clock.now());
        // The loads are about the step before, so they are read before upkeep moves anything.
        if self.views.iter().any(|view| RenderDistance::floats(&view.config)) {
            wait_loads = Some(self.wait_loads());
        }
        self.index.upkeep();

        let uses_proofs = self.uses_proofs();
        let mut any_searches = false;
        for position in 0..self.views.len() {
            let view = &self.views[position];
            let distance = match &wait_loads {
                Some(wait_loads) if RenderDistance::floats(&view.config) => self.floated(view, wait_loads),
                _ => view.render_distance,
            };
            any_searches |= self.views[position].begin(distance, &self.index, self.revision, uses_proofs);
        }
        if !any_searches {
            return Ok(start.map(|start| (start, self.clock.since(start))));
        }

        let start = start.unwrap_or_else(|| self.clock.now());
        let deadline = Deadline::new(&self.clock, start, self.config.search_budget);
        let around = Surroundings {
            occluders: &self.occluders,
            zones: &self.zones,
            zone_revision: self.zone_revision,
            layer_reach: &self.layer_reach,
            uses_proofs,
        };
        for (position, view) in self.views.iter_mut().enumerate().filter(|(_, view)| view.is_searching) {
            view.plan(position, &self.index, &around, &mut self.search)?;
        }
        self.search.resolve(&self.views, &self.index, &self.zones, uses_proofs, &self.jobs, &deadline);
        Ok(Some((start, deadline.elapsed())))
    }

    /// By layer, the mean wait in view over the middle period, and whether scoring fell back.
    fn wait_loads(&self) -> [(f32, bool); MAX_LAYERS as usize] {
        let mut loads = [(0.0, false); MAX_LAYERS as usize];
        for layer in bits::ones(self.pulled_layers) {
            let (queue, stats) =
                (&self.queues[layer], self.queues[layer].stats(layer, &self.index, self.time));
            // No object can be served more often than once a step, however few there are.
            let middle_period =
                (0.5 / queue.config.best_rate + 0.5 / queue.config.worst_rate).max(self.time.dt);
            loads[layer] = (stats.mean_wait / middle_period, stats.coarse > 0);
        }
        loads
    }

    fn floated(&self, view: &View, wait_loads: &[(f32, bool); MAX_LAYERS as usize]) -> RenderDistance {
        let share = |used: f32, budget: f32| if used > 0.0 { used / budget } else { 0.0 };
        let search_load = SEARCH_WEIGHT * share(self.search_time, self.config.search_budget);
        let mut load = search_load.max(share(view.stats.visible_cost as f32, view.config.cost_budget));
        let mut fell_back = view.stats.regions_fallback > 0;
        if view.drives_updates() {
            load = load.max(share(self.scoring_time, self.config.ingest_budget));
            for (wait_load, is_coarse) in
                bits::ones(view.config.layers & self.pulled_layers).map(|layer| wait_loads[layer])
            {
                load = load.max(WAIT_WEIGHT * wait_load);
                fell_back |= is_coarse;
            }
        }
        view.render_distance.after(
            &view.config,
            load,
            (view.stats.reused == 0).then_some(search_load),
            fell_back,
        )
    }

    /// Makes room for all that `report` writes.
    fn reserve(&mut self) -> Allocation {
        let (mut events, mut zone_events) = (0, 0);
        for view in self.views.iter_mut() {
            let [most, most_of_zones] =
                view.reserve(&self.index, &self.bands, &self.zones, &mut self.search)?;
            (events, zone_events) = (events + most, zone_events + most_of_zones);
        }
        self.events.try_headroom(events)?;
        self.zone_events.try_headroom(zone_events)?;
        self.viewers.try_room(self.views.len())?;
        if self.combines_views() {
            self.combined.prepare(&mut self.index, &self.views, &self.search.visits)?;
        }
        Ok(())
    }

    fn report(&mut self) {
        let now = self.time.seconds;
        self.events.clear();
        self.zone_events.clear();
        for view in self.views.iter_mut() {
            view.commit(&mut self.index, &self.jobs, &mut self.search);
            if view.is_searching {
                view.report_entries(&self.index, &self.bands, &mut self.events);
            }
        }
        for view in self.views.iter_mut().filter(|view| view.is_searching) {
            view.report_bands(&self.index, self.revision, &self.bands, &self.search, &mut self.events);
        }
        self.views.iter_mut().for_each(|view| view.report_exits(&self.index, now, &mut self.events));
        for shown in [true, false].into_iter().filter(|_| !self.zones.is_empty()) {
            for view in self.views.iter_mut().filter(|view| view.is_searching && view.reports_events()) {
                view.zone_tracker.announce(
                    &self.zones,
                    &view.culler.zones,
                    view.id,
                    shown,
                    &mut self.zone_events,
                );
            }
        }
        if self.combines_views() {
            self.combined.commit(&mut self.index, &self.views, now);
        } else {
            self.combined.pause();
        }
        if self.views.iter().any(|view| view.is_searching) {
            self.search.end(&mut self.views);
            self.viewers.clear();
            self.viewers.extend(self.views.iter().filter_map(Viewer::of));
        }
    }

    fn combines_views(&self) -> bool {
        self.config.flags & WORLD_COMBINE_VIEWS != 0
    }
}
