//! A view's part in a step, in order. Up to `commit` nothing that the host can see changes, and from
//! there on nothing can fail.

use alloc::vec::Vec;

use super::band_tracker::Leader;
use super::banding::Banding;
use super::events::exit_cutoff;
use super::list;
use super::render_distance::RenderDistance;
use super::view::{NO_VISIT, Stance, View, reserve_list};
use crate::api::{Event, ViewStats};
use crate::base::bits;
use crate::base::math::sort_short_list;
use crate::base::memory::{Allocation, TryGrow};
use crate::cull::{Focus, Fusing, Request, Search, Surroundings, Task, Visit};
use crate::index::{FANOUT, Index};

impl View {
    /// Decides whether the step must search, or can keep the last result.
    #[inline]
    pub fn begin(&mut self, distance: RenderDistance, index: &Index, revision: u64, may_reuse: bool) -> bool {
        self.next_distance = distance;
        self.is_searching = !may_reuse
            || distance.distance != self.stats.render_distance
            || !self.is_current(index, revision);
        self.is_searching
    }

    /// Whether it, the index and the world, of which this is the `revision`, are as its last search found them.
    #[inline]
    pub fn is_current(&self, index: &Index, revision: u64) -> bool {
        !self.is_stale && [index.revision, revision] == self.revisions
    }

    /// Works out the cull tests, and lends the buckets that touch them to `search`.
    pub fn plan(
        &mut self,
        position: usize,
        index: &Index,
        around: (&Surroundings, &mut Fusing),
        search: &mut Search,
    ) -> Allocation {
        let request = Request {
            config: &self.config,
            camera: self.camera.as_ref(),
            focus: self.focus,
            clip_planes: &self.clip_planes,
            render_distance: self.next_distance.distance,
            receiver: self.receiver.as_ref(),
            seen: self.slot,
        };
        let first = search.visits.len();
        self.next_stats = self.culler.plan(position, &request, index, around, &mut search.visits)?;
        self.visits = first..search.visits.len();
        Ok(())
    }

    /// Makes room for the results, and returns the most events of objects and of zones that they give.
    pub fn reserve(
        &mut self,
        index: &Index,
        bands: &Banding,
        search: &Search,
        receiving: Option<&View>,
    ) -> Allocation<[usize; 2]> {
        self.tracker.begin();
        let mut most = [0; 2];
        if self.is_searching {
            let visits = &search.visits[self.visits.clone()];
            let mut total = 0;
            for visit in visits {
                total += visit.bucket.result.len;
                self.next_stats.regions_fallback +=
                    if visit.bucket.task == Task::Fallback { visit.bucket.unresolved } else { 0 };
            }
            self.next_stats.visible = total as u32;
            reserve_list(&mut self.visible, total, index.len())?;
            if let Some(phases) = bands.phases.filter(|_| bands.layers.in_use != 0 || self.has_bands()) {
                let (seen, events) =
                    (index.bit_columns.lanes(self.slot), self.reports_events().then_some(&self.tracker));
                most[0] = (phases.prepare)(
                    &mut self.bands,
                    index,
                    &bands.layers,
                    &self.culler.tests.gauge,
                    visits,
                    seen,
                    events,
                )?;
                if let Some(receiving) = receiving {
                    most[0] += self.bands.suspect(receiving.tracker.appeared_lanes())?;
                }
            }
            if self.reports_events() || self.has_bands() || !index.costs.is_unused() {
                self.note_changes(index, visits)?;
            }
        }
        if !self.reports_events() {
            return Ok([0; 2]);
        }
        most[1] = self.zone_tracker.reserve(&self.culler.zones)?;
        Ok([most[0] + self.tracker.reserve(index)?, most[1]])
    }

    /// Whether the step notes all that is visible as new, since events were off.
    fn catches_up(&self) -> bool {
        self.reports_events() && !self.tracker.is_following()
    }

    fn note_changes(&mut self, index: &Index, visits: &[Visit]) -> Allocation {
        let seen = index.bit_columns.lanes(self.slot);
        let catches_up = self.catches_up();
        let (left, buckets) = (index.bit_columns.non_empty(self.slot), &mut self.changed_buckets);
        buckets.clear();
        buckets.try_headroom(visits.len() + left.len())?;
        for (Visit { bucket, .. }, position) in visits.iter().zip(0..) {
            buckets.extend((catches_up || bucket.result.changed != 0).then_some((bucket.node, position)));
        }
        let is_left = |&&node: &&u32| !catches_up && !self.culler.has_reached(node);
        buckets.extend(left.iter().filter(is_left).map(|&node| (node, NO_VISIT)));
        // So that the order of events does not depend on which proofs held.
        sort_short_list(buckets);
        for &(node, visit) in &*buckets {
            let (node, bucket) =
                (&index.nodes[node as usize], visits.get(visit as usize).map(|visit| &visit.bucket));
            let (children, lanes) = match bucket {
                Some(bucket) if catches_up => (node.all(), &bucket.result.lanes),
                Some(bucket) => (bucket.changed(index, self.slot), &bucket.result.lanes),
                None => (bits::first(node.voxels().len()), &[0; FANOUT]),
            };
            for child in bits::ones(children) {
                let voxel = node.child(child);
                self.tracker.note(voxel, if catches_up { 0 } else { seen[voxel as usize] }, lanes[child])?;
            }
        }
        Ok(())
    }

    /// For a step that failed.
    pub fn abandon(&mut self) {
        if self.is_searching {
            self.culler.drop_proofs();
            self.bands.abandon();
            self.is_stale = true;
        }
    }

    /// Makes the search's result the view's.
    pub fn commit(&mut self, index: &mut Index, search: &mut Search) {
        self.render_distance = self.next_distance;
        if self.is_searching {
            let visits = &mut search.visits[self.visits.clone()];
            self.store_lanes(index, visits);
            list::store(&mut self.visible, visits, self.next_stats.visible as usize);
            self.culler.zones.commit();
            if let Some(camera) = &self.camera {
                let (gauge, origin) = (self.culler.tests.gauge, Focus::of(camera, None).point);
                self.stance = Stance { gauge, origin, ahead: camera.ahead };
            }
            self.stats = self.next_stats;
            self.stats.visible_cost = match index.costs.is_unused() {
                true => self.visible.len() as f64,
                false => {
                    let changes = (!self.catches_up()).then_some(&self.tracker);
                    self.cost.update(index, &self.visible, changes)
                }
            };
            self.is_stale = self.stats.regions_fallback > 0
                || visits.iter().any(|visit| visit.bucket.task == Task::Fallback);
        } else {
            self.stats = ViewStats { regions_tested: 0, regions_proven: 0, reused: 1, ..self.stats };
        }
        (self.stats.render_distance, self.stats.load) =
            (self.render_distance.distance, self.render_distance.load);
    }

    fn store_lanes(&mut self, index: &mut Index, visits: &[Visit]) {
        let nodes = &index.nodes;
        index.bit_columns.retain_non_empty(self.slot, |node, seen| {
            let is_reached = self.culler.has_reached(node);
            if !is_reached {
                nodes[node as usize].voxels().iter().for_each(|&voxel| seen[voxel as usize] = 0);
            }
            is_reached
        });
        for Visit { bucket, .. } in visits.iter().filter(|visit| visit.bucket.result.changed != 0) {
            let (node, changed) = (&index.nodes[bucket.node as usize], bucket.changed(index, self.slot));
            let seen = index.bit_columns.lanes_mut(self.slot);
            for child in bits::ones(changed) {
                seen[node.child(child) as usize] = bucket.result.lanes[child];
            }
            index.bit_columns.mark_non_empty(1 << self.slot, bucket.node);
        }
    }

    /// Reports entries, and gives each its band.
    pub fn report_entries(
        &mut self,
        index: &Index,
        bands: &Banding,
        receiving: Option<&View>,
        events: &mut Vec<Event>,
    ) {
        let (gauge, leader) = (&self.stance.gauge, receiving.map(View::as_leader));
        let (phases, reports_events) = (bands.phases.filter(|_| self.has_bands()), self.reports_events());
        let mut band = |at| {
            phases
                .map_or(0, |phases| (phases.enter)(&mut self.bands, index, &bands.layers, gauge, leader, at))
        };
        if reports_events {
            self.tracker.enter(index, self.id, phases.and(Some(&mut band)), events);
        } else if phases.is_some() {
            self.tracker.appeared(index).for_each(|at| _ = band(at));
        }
    }

    /// Reports band changes.
    #[inline]
    pub fn report_bands(
        &mut self,
        index: &Index,
        revision: u64,
        bands: &Banding,
        receiving: Option<&View>,
        events: &mut Vec<Event>,
    ) {
        self.revisions = [index.revision, revision];
        if let Some(phases) = bands.phases.filter(|_| self.has_bands()) {
            let events = self.reports_events().then_some(events);
            (phases.commit)(
                &mut self.bands,
                index,
                &bands.layers,
                (&self.stance.gauge, receiving.map(View::as_leader)),
                (self.id, self.slot),
                events,
            );
        }
    }

    fn as_leader(&self) -> Leader<'_> {
        Leader { bands: &self.bands, seen: self.slot }
    }

    /// Reports exits.
    #[inline]
    pub fn report_exits(&mut self, index: &Index, now: f64, events: &mut Vec<Event>) {
        if !self.reports_events() {
            return self.tracker.pause();
        }
        self.tracker.leave(index, self.slot, now);
        let cutoff = exit_cutoff(now, self.config.exit_delay);
        self.tracker.exit(index, self.id, cutoff, &|id| self.bands.of(id), events);
    }
}
