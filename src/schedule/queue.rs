//! A layer's queue, and how it is filled.

use alloc::vec::Vec;

use super::budget::BatchSizer;
use super::emit::Undo;
use super::members::Members;
use super::priority::Cutoff;
use super::priority_range::PriorityRange;
use super::rates::{Quota, Rates};
use super::scoring::Scored;
use super::select::Entry;
use super::viewer::Viewer;
use super::{priority, select};
use crate::api::{LayerConfig, LayerStats};
use crate::base::clock::{Clock, Deadline};
use crate::base::jobs::Jobs;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::registry::Registry;
use crate::base::time::GameTime;
use crate::index::Index;
use crate::visibility::{Bands, View};

/// The parts of a world that a pull uses.
pub(crate) struct Frame<'a> {
    pub index: &'a mut Index,
    pub viewers: &'a [Viewer],
    pub views: &'a Registry<View>,
    pub bands: &'a Bands,
    pub time: GameTime,
    pub clock: &'a Clock,
    pub jobs: &'a Jobs,
    pub scoring_budget: f32,
    /// What all layers have used of it in this step.
    pub scoring_time: &'a mut f32,
    pub scratch: &'a mut Scratch,
}

/// What filling a queue needs and does not keep, shared by the layers.
#[derive(Default)]
pub(crate) struct Scratch {
    members: Members,
    scored: Scored,
}

#[derive(Default)]
pub(crate) struct Queue {
    pub config: LayerConfig,
    /// Whether this step's queue has been worked out. The fields down to `stats` then describe it.
    pub(super) is_open: bool,
    pub(super) rates: Rates,
    /// Most urgent first. A refill appends.
    pub(super) entries: Vec<Entry>,
    /// The first entry that has not been handed out or passed over.
    pub(super) cursor: usize,
    /// Every object that is at least this urgent is in `entries`.
    cutoff: f32,
    refills: u32,
    /// One for each update of this step.
    pub(super) undo: Vec<Undo>,
    /// How many of them the latest pull gave.
    pub(super) latest_pull: usize,
    /// Whether the budget has ended, so that only overdue objects are left to go.
    pub(super) is_in_overtime: bool,
    /// The index's count when the entries were made. While it stands, they are all still in the layer.
    pub(super) regroupings: u64,
    /// Likewise. While it stands, they are all still in their places.
    pub(super) departures: u64,
    pub(super) stats: LayerStats,

    pub(super) sizer: BatchSizer,
    range: PriorityRange,
    pub(super) visible_quota: Quota,
    pub(super) hidden_quota: Quota,
    /// The game time up to which the quotas have been earned. A host may not pull in every step.
    opened_at: Option<f64>,
    /// The cut-off for the next step.
    next_cutoff: f32,
    /// How many entries the step before went through.
    used: usize,
    steps: u32,
    /// How far through the layer the scoring budget last ended, and scoring starts.
    rotation: usize,
}

impl Queue {
    pub(super) fn open(&mut self, layer: usize, frame: &mut Frame) -> Allocation {
        self.rates = Rates::new(&self.config, frame.time);
        self.undo.clear();
        (self.cursor, self.refills, self.is_in_overtime) = (0, 0, false);
        (self.regroupings, self.departures) = (frame.index.regroupings, frame.index.departures);
        self.fill(layer, frame, self.next_cutoff)?;
        let members = &frame.scratch.members;
        (self.stats.queued, self.stats.queued_hidden) = (members.in_view as u32, members.hidden as u32);
        let now = frame.time.seconds;
        let interval = self.opened_at.replace(now).map_or(0.0, |then| (now - then) as f32).max(frame.time.dt);
        self.visible_quota.earn(members.in_view, self.rates.cap_period, interval);
        self.hidden_quota.earn(members.hidden, self.rates.hidden_period, interval);
        self.sizer.open();
        self.is_open = true;
        Ok(())
    }

    /// Appends, in order, the objects that are at least as urgent as `cutoff` and are still to be updated.
    fn fill(&mut self, layer: usize, frame: &mut Frame, cutoff: f32) -> Allocation {
        let deadline =
            Deadline::new(frame.clock, frame.clock.now(), frame.scoring_budget - *frame.scoring_time);
        let Scratch { members, scored } = &mut *frame.scratch;
        let is_first = !self.is_open;
        let wants_visible = is_first || self.visible_quota.has_room();
        let wants_hidden =
            self.rates.has_hidden() && (is_first || self.hidden_quota.has_room() && !self.is_in_overtime);
        if is_first {
            members.admit(
                frame.index,
                layer,
                frame.viewers,
                self.rates.has_hidden(),
                self.rates.entry_wait,
                frame.time,
            )?;
            self.range.follow(frame.index, members, frame.viewers, self.steps);
        } else {
            members.list_again(frame.index, layer, wants_visible, wants_hidden)?;
        }
        let least_wait =
            if self.is_in_overtime { self.rates.overdue_wait } else { 0 }.max(self.rates.cap_wait);
        let job = priority::Job {
            index: frame.index,
            viewers: frame.viewers,
            rates: &self.rates,
            range: &self.range,
            time: frame.time,
            cutoff: Cutoff { urgency: cutoff, least_wait },
            sleep_step: (is_first && priority::may_sleep(members.in_view, self.used)).then_some(self.steps),
        };
        let coarse = scored.score(&job, members, frame.jobs, &deadline, &mut self.rotation)?;

        // Room for all that could be queued, within reason, so that a lower cut-off allocates nothing.
        let first = if is_first { 0 } else { self.entries.len() };
        let likely = (first + scored.len()).max((members.in_view + members.hidden).min(32_768));
        self.entries.try_headroom(likely)?;
        self.undo.try_headroom(likely)?;
        select::put_in_order(frame.index.vectors, scored, &mut self.entries, first);
        self.cutoff = cutoff;

        let elapsed = deadline.elapsed();
        *frame.scoring_time += elapsed;
        self.stats.ingest_time += elapsed;
        self.stats.coarse = self.stats.coarse.max(coarse as u32);
        Ok(())
    }

    /// The cut-off that would let about `count` more objects in, if they lie as close as the last that it did.
    fn lowered(&self, count: usize) -> f32 {
        let even_gap = self.cutoff / (self.stats.queued + self.stats.queued_hidden).max(1) as f32;
        let last = self.entries.len().div_ceil(3);
        let gap = self
            .entries
            .get(self.entries.len() - last)
            .map_or(0.0, |entry| (entry.urgency() - self.cutoff) / last as f32);
        (self.cutoff - count as f32 * gap.max(even_gap)).max(self.cutoff * 0.6)
    }

    /// Returns false if nothing is left below the cut-off that could be handed out.
    pub(super) fn refill(&mut self, layer: usize, frame: &mut Frame) -> Allocation<bool> {
        if self.cutoff == 0.0 || self.is_in_overtime && self.cutoff < self.rates.least_overdue_urgency() {
            return Ok(false);
        }
        let wanted = (self.cursor + 256) << (2 * self.refills);
        let is_worth_a_guess =
            self.refills < 3 && !self.is_in_overtime && 2 * wanted < self.stats.queued as usize;
        self.fill(layer, frame, if is_worth_a_guess { self.lowered(wanted) } else { 0.0 })?;
        self.refills += 1;
        Ok(true)
    }

    /// Ends the step, and learns the next cut-off: one that leaves a sixth more than were used.
    pub fn close(&mut self) {
        if core::mem::take(&mut self.is_open) {
            let used = self.undo.last().map_or(0, |undo| undo.position as usize + 1);
            (self.used, self.steps) = (used, self.steps.wrapping_add(1));
            let wanted = used + used / 6 + 16;
            self.next_cutoff = match self.entries.get(wanted) {
                Some(entry) => entry.urgency(),
                None => self.lowered(wanted - self.entries.len()),
            };
            self.sizer.close();
        }
        self.undo.clear();
        (self.latest_pull, self.stats) = (0, LayerStats::default());
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn report_cost(&mut self, seconds: f64) {
        self.stats.update_time = seconds as f32;
        self.sizer.report(seconds, self.undo.len());
    }
}

impl HeapSize for Queue {
    fn heap_size(&self) -> usize {
        self.entries.heap_size() + self.undo.heap_size()
    }
}

impl HeapSize for Scratch {
    fn heap_size(&self) -> usize {
        self.members.heap_size() + self.scored.heap_size()
    }
}
