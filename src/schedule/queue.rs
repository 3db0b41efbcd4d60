//! A layer's queue, and how it is filled.
//!
//! Only its front is put in order: the objects above a cut-off that was learnt in the step before. If the host
//! gets through them, the queue is refilled from a lower one.

use alloc::vec::Vec;

use super::budget::{CostMeter, Given};
use super::cadence::Cadence;
use super::emit::Undo;
use super::hidden::{MANY_HIDDEN, Wanted};
use super::members::Members;
use super::priority::Job;
use super::prominence::Prominence;
use super::quota::Quota;
use super::rates::Rates;
use super::row::Row;
use super::rules::{Demand, Pool, Rules};
use super::scoring::Scored;
use super::select::{self, Entry};
use super::sleep::{self, Alarm, LONGEST_SLEEP};
use super::urgency::{SCORE, SCORE_PER_OCTAVE, Tier};
use super::viewer::Viewer;
use crate::api::{LayerConfig, LayerStats, WorldConfig};
use crate::base::archive::{Archive, Transfer};
use crate::base::clock::{Clock, Deadline};
use crate::base::jobs::Jobs;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::registry::Registry;
use crate::base::time::GameTime;
use crate::index::Index;
use crate::visibility::{Banding, View};

/// The parts of a world that a pull uses.
pub(crate) struct Context<'a> {
    pub index: &'a mut Index,
    pub views: &'a Registry<View>,
    pub bands: &'a Banding,
    pub config: &'a WorldConfig,
    pub time: GameTime,
    pub clock: &'a Clock,
    pub jobs: &'a Jobs,
}

/// What the layers' queues share.
#[derive(Default)]
pub(super) struct Shared {
    /// The views that drive updates, as the latest step saw them.
    pub viewers: Vec<Viewer>,
    /// Seconds that this step has spent filling queues.
    pub scoring_time: f32,
    /// By an id's index, what `FixedRate` has it carry. Empty until some layer has a fixed rate.
    pub carries: Vec<f32>,
    pub members: Members,
    scored: Scored,
}

impl Shared {
    pub fn forget_objects(&mut self) {
        (self.members, self.scored) = Default::default();
    }
}

/// What ended a layer's updates in a step.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Ending {
    /// Nothing so far, or else the world's budget, or the host.
    #[default]
    None,
    /// All that could go has gone.
    Drained,
    /// The layer's own budget or `max_updates`.
    OwnLimit,
}

#[derive(Clone, Copy)]
pub(super) struct RowsMade {
    pub first_entry: usize,
    /// The index's. Any edit may have moved an object since.
    pub revision: u64,
}

#[derive(Default)]
pub(super) struct Queue {
    pub layer: usize,
    pub config: LayerConfig,

    /// Whether this step's queue has been worked out. The fields down to `stats` then describe it.
    pub is_open: bool,
    pub rates: Rates,
    pub rules: Rules,
    /// Most urgent first. A refill appends.
    pub entries: Vec<Entry>,
    /// What the latest fill worked out of its entries' updates, and which entries still have a true one.
    pub rows: Vec<Row>,
    pub rows_made: Option<RowsMade>,
    /// The first entry that has not been handed out or passed over.
    pub cursor: usize,
    /// Every object that is at least this urgent is in `entries`, but for `hidden_left_out`.
    pub cutoff: u32,
    refills: u32,
    /// Whether it is long enough for octets to sleep.
    sleeps: bool,
    /// If hidden objects above the cut-off were left out for others that had waited longer, their longest wait.
    hidden_left_out: Option<u32>,
    /// One for each update of this step.
    pub undo: Vec<Undo>,
    /// How many of them the latest pull gave.
    pub latest_pull: usize,
    /// The sum of their costs.
    pub work: f64,
    /// How many objects go in every step. They are the first entries.
    pub every_step: usize,
    /// Whether any other has been handed out.
    pub has_given: bool,
    /// Whether a budget has ended, so that only overdue objects are left to go.
    pub is_in_overtime: bool,
    pub ending: Ending,
    /// The index's count when the entries were made. While it stands, they are all still in the queue.
    pub regroupings: u64,
    /// Likewise. While it stands, they are all still in their places.
    pub departures: u64,
    pub stats: LayerStats,

    pub meter: CostMeter,
    pub cadence: Cadence,
    /// For visible objects, and for hidden ones.
    pub quotas: [Quota; 2],
    /// How many updates went, besides those of every step, when some last had to wait. `None` if none ever had.
    pub room: Option<f32>,
    /// From the latest step, if it vied with other layers then, and some had to wait.
    pub pool: Option<Pool>,
    /// The seconds that an update took in the latest step, or 0 if that is not known.
    pub price: f32,
    prominence: Prominence,
    next_cutoff: u32,
    /// The latest `next_cutoff` that was among the scores, rather than in a tier above them.
    score_cutoff: u32,
    /// How many entries the step before went through.
    used: usize,
    /// The same, less those that it only passed over because the hidden quota had ended.
    needed: usize,
    steps: u32,
    /// How far through the layer the scoring budget last ended, and scoring starts.
    rotation: usize,
}

impl Queue {
    pub fn open(&mut self, context: &mut Context, shared: &mut Shared) -> Allocation {
        let (start, time, mut cadence) = (context.clock.now(), context.time, self.cadence);
        cadence.tick(time);
        self.rates = Rates::new(&self.config, time, &cadence);
        if self.rates.has_fixed_rates() {
            shared.carries.try_extend_to(context.index.slots.end(), || 0.0)?;
        }
        let (members, hidden_period) = (&mut shared.members, self.rates.hidden_period.map(GameTime::ticks));
        members.admit(context.index, self.layer, &shared.viewers, hidden_period, time)?;
        self.prominence.follow(context.index, members, &shared.viewers, self.steps);

        let counts = [members.visible.objects, members.hidden.objects];
        let (every_step, sleeps) = (members.every_step.objects, sleep::is_worthwhile(counts[0], self.used));
        let most_room = (self.config.max_updates as usize).saturating_sub(every_step) as f32;
        let demand = Demand {
            room: self.room.map_or(most_room, |room| room.min(most_room)),
            step: cadence.typical,
            interval: cadence.interval,
            mean_prominence: self.prominence.mean,
            sleep_steps: if sleeps || counts[1] >= MANY_HIDDEN { LONGEST_SLEEP } else { 0 },
            pool: self.pool,
        };
        self.rules = Rules::new(&self.rates, counts, demand);
        self.entries.clear();
        self.sleeps = sleeps;
        if counts[1] >= MANY_HIDDEN {
            members.hidden_waits.measure(context.index, &members.hidden, time, self.steps)?;
        } else {
            members.hidden.buckets.iter().for_each(|entry| members.hidden_waits.forget_bucket(entry.bucket));
        }
        self.fill(context, shared, start, self.next_cutoff, 2 * self.needed + 256)?;

        // Only now can nothing fail, so a pull that ran out of memory has earned nothing twice.
        self.cadence = cadence;
        for (is_hidden, quota) in self.quotas.iter_mut().enumerate() {
            quota.earn(counts[is_hidden], self.rates.fixed(is_hidden != 0).period, &cadence);
        }
        (self.stats.queued, self.stats.queued_hidden) = ((every_step + counts[0]) as u32, counts[1] as u32);
        self.every_step = self.entries.partition_point(|entry| Tier::EveryStep.holds(entry.urgency));
        (self.regroupings, self.departures) = (context.index.regroupings, context.index.departures);
        (self.cursor, self.refills, self.work, self.ending) = (0, 0, 0.0, Ending::None);
        (self.is_open, self.has_given, self.is_in_overtime) = (true, false, false);
        self.meter.open();
        Ok(())
    }

    /// Appends, in order, the listed members that are at least as urgent as `cutoff` and are still to be updated.
    /// `start` is the clock's reading before they were listed. Of many hidden ones, about `most_hidden` are enough.
    fn fill(
        &mut self,
        context: &Context,
        shared: &mut Shared,
        start: f64,
        cutoff: u32,
        most_hidden: usize,
    ) -> Allocation {
        let deadline =
            Deadline::new(context.clock, start, context.config.ingest_budget - shared.scoring_time);
        let Shared { viewers, members, scored, carries, .. } = shared;
        let (index, time, prominence) = (&*context.index, context.time, &self.prominence);
        let alarm = self.sleeps.then(|| Alarm::new(&self.rules.visible, cutoff, self.steps));
        let queued = members.visible.objects + members.hidden.objects;
        let (mut rules, mut left_out) = (self.rules, None);
        if members.hidden.objects >= MANY_HIDDEN {
            let wanted =
                Wanted { least_wait: sleep::least_hidden_wait(&rules.hidden, cutoff), count: most_hidden };
            left_out = members.hidden_waits.thin(index, &mut members.hidden, wanted, time)?;
            // The listed voxels' other objects must not pass those.
            rules.hidden.least_wait = rules.hidden.least_wait.max(left_out.unwrap_or(0) as i32);
        }
        let overdue_wait = self.rates.overdue_wait;
        let job =
            Job { index, viewers, rules: &rules, prominence, carries, time, overdue_wait, cutoff, alarm };
        self.rows_made = None;
        let coarse =
            scored.score(&job, members, context.jobs, &deadline, (&mut self.rotation, &mut self.rows))?;

        // Room for all that could be queued, within reason, so that a lower cut-off allocates nothing.
        let first = self.entries.len();
        let likely = (first + scored.len()).max(queued.min(32_768));
        self.entries.try_headroom(likely)?;
        self.undo.try_headroom(likely)?;
        let promotions = if self.is_open { 0 } else { self.rules.promotions };
        select::put_in_order(&job, scored, promotions, &mut self.entries, first);
        (self.cutoff, self.hidden_left_out) = (cutoff, left_out);
        self.rows_made = (job.makes_rows() && coarse == 0)
            .then_some(RowsMade { first_entry: first, revision: index.revision });

        let elapsed = deadline.elapsed();
        shared.scoring_time += elapsed;
        self.stats.ingest_time += elapsed;
        self.stats.coarse = self.stats.coarse.max(coarse as u32);
        Ok(())
    }

    /// The cut-off that would let about `count` more objects in, if they lie as close as the last that it did.
    fn lowered(&self, count: usize) -> u32 {
        if self.cutoff >= Tier::Leader.start() {
            return self.score_cutoff;
        }
        // In a steady queue the scores, before they are squared, lie evenly between 0 and the cut-off.
        let even_gap =
            3.0 * SCORE_PER_OCTAVE as f32 / (self.stats.queued + self.stats.queued_hidden).max(1) as f32;
        let is_in_tier = |entry: &&Entry| entry.urgency ^ self.cutoff <= SCORE;
        let last = self.entries.len().div_ceil(3);
        let gap = (self.entries.get(self.entries.len() - last).filter(is_in_tier))
            .map_or(0.0, |entry| entry.urgency.saturating_sub(self.cutoff) as f32 / last as f32);
        let drop = ((count as f32 * gap.max(even_gap)) as u32).min(3 * SCORE_PER_OCTAVE / 2);
        self.cutoff - drop.min(self.cutoff & SCORE)
    }

    /// Whether a refill could find more. Once most entries have been passed over as too early, hidden objects that
    /// have not waited their period are left for the next step.
    pub fn has_more(&self) -> bool {
        let may_go = |wait: u32| {
            wait >= GameTime::ticks(self.rates.hidden.period) || 2 * self.undo.len() > self.cursor
        };
        self.cutoff > 0 || self.hidden_left_out.is_some_and(may_go) && self.has_quota(true)
    }

    /// Lowers the cut-off, and appends what that lets in.
    pub fn refill(&mut self, context: &Context, shared: &mut Shared) -> Allocation {
        let (start, wanted) =
            (context.clock.now(), (self.cursor + 256).saturating_mul(4usize.saturating_pow(self.refills)));
        let is_worth_a_guess =
            self.refills < 3 && !self.is_in_overtime && 2 * wanted < self.stats.queued as usize;
        let cutoff = if is_worth_a_guess { self.lowered(wanted) } else { 0 };
        let visible = if self.has_quota(false) { self.stats.queued } else { 0 };
        let hidden = if self.has_quota(true) && !self.is_in_overtime { self.stats.queued_hidden } else { 0 };
        shared.members.list_again(context.index, self.layer, [visible as usize, hidden as usize])?;
        if self.is_in_overtime {
            let least_wait = &mut self.rules.visible.least_wait;
            *least_wait = (self.rates.overdue_wait as i32).max(*least_wait);
        }
        self.fill(context, shared, start, cutoff, wanted.saturating_add(self.cursor))?;
        self.refills += 1;
        Ok(())
    }

    /// Whether a quota may still let visible objects go, or hidden ones. None holds an object at its deadline.
    pub fn has_quota(&self, is_hidden: bool) -> bool {
        let next = self.entries.get(self.cursor).map_or(self.cutoff.saturating_sub(1), |entry| entry.urgency);
        (!is_hidden || self.rates.hidden_period.is_some())
            && (self.quotas[usize::from(is_hidden)].has_room() || next >= Tier::Deadline.start())
    }

    pub fn given(&self) -> Given {
        Given { count: self.undo.len(), work: self.work }
    }

    /// Ends the step, and learns the next cut-off: one that leaves a sixth more than were used.
    pub fn close(&mut self, carries: &mut [f32]) {
        if core::mem::take(&mut self.is_open) {
            let used = self.undo.last().map_or(0, |undo| undo.position as usize + 1);
            self.needed = if self.quotas[1].has_room() { used } else { self.undo.len() };
            (self.used, self.steps) = (used, self.steps.wrapping_add(1));
            let wanted = used.max(self.every_step) + used / 6 + 16;
            self.next_cutoff = match self.entries.get(wanted).map(|entry| entry.urgency) {
                Some(urgency) if urgency < Tier::Leader.start() || Tier::Deadline.holds(urgency) => urgency,
                // The other tiers swell and empty from step to step, so they are kept whole.
                Some(_) => self.score_cutoff,
                None => self.lowered(wanted - self.entries.len()),
            };
            if self.next_cutoff < Tier::Leader.start() {
                self.score_cutoff = self.next_cutoff;
            }
            if self.rates.has_fixed_rates() {
                self.carry_remainders(carries);
            }
            self.meter.close();
        }
        self.undo.clear();
        (self.latest_pull, self.work, self.stats) = (0, 0.0, LayerStats::default());
    }

    /// Stores its settings and what it has learnt of the host, and forgets what it has learnt of the objects. It must be
    /// closed.
    pub fn transfer(&mut self, archive: &mut impl Archive) -> Transfer {
        let mut old = core::mem::take(self);
        (self.layer, self.entries, self.undo) =
            (old.layer, core::mem::take(&mut old.entries), core::mem::take(&mut old.undo));
        self.rows = core::mem::take(&mut old.rows);
        if !archive.flag(old.config != self.config || old.cadence.has_started())? {
            return Ok(());
        }
        (self.config, self.meter, self.cadence, self.quotas) =
            (old.config, old.meter, old.cadence, old.quotas);
        (self.room, self.pool, self.prominence.mean) = (old.room, old.pool, old.prominence.mean);
        archive.value(&mut self.config)?;
        self.meter.transfer(archive)?;
        self.cadence.transfer(archive)?;
        self.quotas.iter_mut().try_for_each(|quota| quota.transfer(archive))?;
        archive.option(&mut self.room)?;
        archive.option(&mut self.pool)?;
        archive.value(&mut self.prominence.mean)?;
        archive.require(
            || self.config.check().is_ok() && self.prominence.mean > 0.0,
            "a layer's settings are out of range",
        )
    }

    /// Left until the step ends, so that an update that is given back has nothing more to undo.
    fn carry_remainders(&self, carries: &mut [f32]) {
        for undo in &self.undo {
            let entry = self.entries[undo.position as usize];
            let Some(carry) = carries.get_mut(entry.id().index()) else { continue };
            let (rate, elapsed) =
                (self.rates.fixed(entry.is_hidden()), self.rates.time.seconds - undo.updated_at);
            let starts_anew = undo.updated_at.is_sign_negative() || Tier::EveryStep.holds(entry.urgency);
            *carry = if starts_anew { 0.0 } else { rate.carry_after(elapsed, *carry) };
        }
    }
}

impl HeapSize for Queue {
    fn heap_size(&self) -> usize {
        self.entries.heap_size() + self.undo.heap_size() + self.rows.heap_size()
    }
}

impl HeapSize for Shared {
    fn heap_size(&self) -> usize {
        self.viewers.heap_size()
            + self.carries.heap_size()
            + self.members.heap_size()
            + self.scored.heap_size()
    }
}
