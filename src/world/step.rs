//! The order of a frame.

use super::state::World;
use crate::api::{Result, WORLD_COMBINE_VIEWS, check};
use crate::base::bits;
use crate::base::clock::Deadline;
use crate::base::memory::{Allocation, TryGrow};
use crate::cull::Surroundings;
use crate::visibility::{Costs, RenderDistance, View};

impl World {
    /// Advances game time by `dt` seconds, finds what each view sees, and reports the changes. The lists
    /// of the step before end here, and every layer's queue starts anew.
    pub fn step(&mut self, dt: f64) -> Result {
        check::duration("dt", dt)?;
        if let Some(history) = &mut self.history {
            history.reserve_step(self.time.seconds + dt)?;
        }
        self.scheduler.tend_idle_queues(&mut self.index, self.time);
        if let Some(recorder) = &self.recorder {
            (recorder.before_step)(self);
        }
        let outcome = self.advance(dt);
        self.end_recording_if_failed(outcome)?;
        if let Some(recorder) = &self.recorder {
            (recorder.after_step)(self, dt);
        }
        Ok(())
    }

    /// The part of a step that comes after a snapshot.
    pub(crate) fn advance(&mut self, dt: f64) -> Allocation {
        let (before, after) = (self.time, self.time.after(dt));
        let times = self.search().and_then(|times| self.reserve().map(|()| times)).inspect_err(|_| {
            self.search.visits.clear();
            self.views.iter_mut().for_each(View::abandon);
        })?;

        self.time = after;
        self.report();
        self.scheduler.begin_step(&mut self.index, before, self.time);
        self.retired_lists.clear();
        self.zones.forget_changes();
        (self.search_time, self.report_time) = match times {
            Some((start, search_time)) => (search_time, (self.clock.since(start) - search_time).max(0.0)),
            None => (0.0, 0.0),
        };
        if let Some(history) = &mut self.history {
            history.step(after.seconds);
        }
        Ok(())
    }

    /// Returns when it started and how long it took, or `None` if there was nothing to do.
    fn search(&mut self) -> Allocation<Option<(f64, f32)>> {
        // Outside the search budget, or the steps after a level's loading would all fall back.
        if self.index.needs_compacting() {
            self.index.compact();
        }
        let start = self.index.needs_upkeep().then(|| self.clock.now());
        self.index.upkeep();

        let uses_proofs = self.uses_proofs();
        let mut any_searches = false;
        for position in cameras_then_lights(&self.views) {
            let distance = self.next_render_distance(&self.views[position]);
            let (view, receiving) = with_receiving(&mut self.views, position);
            receiving.inspect(|receiving| (self.aim_shadow_view)(view, receiving));
            any_searches |= view.begin(distance, &self.index, self.revision, uses_proofs);
        }
        if !any_searches {
            return Ok(start.map(|start| (start, self.clock.since(start))));
        }

        let start = start.unwrap_or_else(|| self.clock.now());
        let deadline = Deadline::new(&self.clock, start, self.config.search_budget);
        let around = Surroundings {
            occluders: &self.occluders,
            zones: &self.zones,
            stages: &self.stages,
            layer_reach: &self.layer_reach,
            least_sizes: &self.least_sizes,
            deadline: &deadline,
            uses_proofs,
        };
        for (position, view) in self.views.iter_mut().enumerate().filter(|(_, view)| view.is_searching) {
            view.plan(position, &self.index, (&around, &mut self.fusing), &mut self.search)?;
        }
        self.search.resolve(&self.views, &self.index, &around, &self.jobs);
        Ok(Some((start, deadline.elapsed())))
    }

    #[inline]
    fn next_render_distance(&self, view: &View) -> RenderDistance {
        if !RenderDistance::floats(&view.config) {
            return view.render_distance;
        }
        let (queues, time) = (self.scheduler.load_on(&self.index, view), self.time.seconds);
        let costs =
            Costs { world: &self.config, stats: &view.stats, search_time: self.search_time, queues, time };
        view.render_distance.after(&view.config, &costs)
    }

    /// Makes room for all that `report` writes.
    fn reserve(&mut self) -> Allocation {
        let (mut events, mut zone_events) = (0, 0);
        for position in cameras_then_lights(&self.views) {
            let (view, receiving) = with_receiving(&mut self.views, position);
            let [most, most_of_zones] = view.reserve(&self.index, &self.bands, &self.search, receiving)?;
            (events, zone_events) = (events + most, zone_events + most_of_zones);
        }
        self.events.try_headroom(events)?;
        self.zone_events.try_headroom(zone_events)?;
        self.scheduler.reserve_viewers(self.views.len())?;
        if self.combines_views() {
            self.combined.prepare(&mut self.index, &self.views, &self.search.visits)?;
        }
        Ok(())
    }

    fn report(&mut self) {
        let now = self.time.seconds;
        self.events.clear();
        self.zone_events.clear();
        for position in cameras_then_lights(&self.views) {
            let (view, receiving) = with_receiving(&mut self.views, position);
            view.commit(&mut self.index, &mut self.search);
            if view.is_searching {
                view.report_entries(&self.index, &self.bands, receiving, &mut self.events);
            }
        }
        for position in cameras_then_lights(&self.views) {
            let (view, receiving) = with_receiving(&mut self.views, position);
            if view.is_searching {
                view.report_bands(&self.index, self.revision, &self.bands, receiving, &mut self.events);
            }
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
            self.combined.commit(&mut self.index, &self.views, &self.search.visits, now);
        } else {
            self.combined.pause();
        }
        if self.views.iter().any(|view| view.is_searching) {
            self.search.end(&mut self.views);
            self.scheduler.set_viewers(&self.views);
        }
    }

    fn combines_views(&self) -> bool {
        self.config.flags & WORLD_COMBINE_VIEWS != 0
    }
}

/// The views' positions. Shadow views come last, since they take the bands that their receivers have just given.
#[inline]
fn cameras_then_lights(views: &[View]) -> impl Iterator<Item = usize> + use<> {
    let lights =
        views.iter().rev().fold(0, |lights, view| lights << 1 | u64::from(view.shadow_target.is_some()));
    bits::ones(bits::first(views.len()) & !lights).chain(bits::ones(lights))
}

/// A view, and if it is a shadow view, the one that receives its shadows.
#[inline]
fn with_receiving(views: &mut [View], position: usize) -> (&mut View, Option<&View>) {
    let receiving = views[position].receiving_view();
    let (before, rest) = views.split_at_mut(position);
    let (view, after) = rest.split_at_mut(1);
    (&mut view[0], receiving.and_then(|id| before.iter().chain(&*after).find(|other| other.id == id)))
}
