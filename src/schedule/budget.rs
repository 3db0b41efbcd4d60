//! Sizes batches so that the host's work between pulls keeps within its budgets.
//!
//! *Work* is the sum of the objects' `update_cost`s, which by default is their number.

use crate::base::archive::{Archive, Transfer};
use crate::base::clock::seconds_between;
use crate::base::math;

/// What is known about the cost fades over this many steps, since a browser's clock ticks once in several.
/// It takes up to `MOST_SLOWNESS` times as many under a clock that is so much slower still.
const STEPS_OF_MEMORY: f64 = 96.0;
const MOST_SLOWNESS: f64 = 16.0;
/// A step that took this many times what was expected keeps only half of it, as the cost may have jumped.
const SURPRISE: f64 = 2.0;
/// A step counts for at most this many times what was expected, as it may have been a single stall.
const MOST_SURPRISE: f64 = 4.0;
/// The longest tick of a browser's clock. It stands in for the real one in the first measurement.
const LONGEST_TICK: f64 = 1e-3;
/// For this many steps after a batch that took no time, the clock may be a coarse one; and for this
/// many after a reported cost, the host is taken to work elsewhere.
const STEPS_TO_FORGET: u32 = 120;
/// The first batch of a step, in case the cost has jumped. Later ones grow with what has been measured.
const FIRST_BATCH: usize = 16;
const GROWTH: usize = 4;

/// Overdue objects may take a layer this far past its budget.
const OVERRUN: f64 = 1.15;
/// And this far past the world's, which leaves some of that for the one update that each layer is owed.
const WORLD_OVERRUN: f64 = 1.1;
/// While less than this share of a budget is spent, a costly update goes although it does not fit.
const WELL_USED: f64 = 0.85;

/// Updates that have been handed out.
#[derive(Clone, Copy, Default)]
pub(super) struct Given {
    pub count: usize,
    pub work: f64,
}

/// The two budgets that a layer's batch must keep within, in seconds.
#[derive(Clone, Copy)]
pub(super) struct Budgets {
    pub layer: f64,
    pub world: f64,
    /// What the other layers have spent of the world's.
    pub spent_by_others: f64,
    /// Whether each budget has yet to give the one update that a positive one always does.
    pub layer_owes_one: bool,
    pub world_owes_one: bool,
    /// Whether objects differ in cost.
    pub costs_differ: bool,
}

impl Budgets {
    pub fn least(&self) -> f64 {
        self.layer.min(self.world)
    }
}

/// Learns what a layer's work costs, and counts what this step has spent on it.
pub(super) struct CostMeter {
    /// Decaying sums of the measured seconds, and of the work that they were for.
    seconds: f64,
    work: f64,
    /// The shortest time above 0 that the clock has shown for a batch.
    shortest: f64,
    steps_since_standstill: u32,
    /// Seconds a unit of work, as the host reported them.
    reported: f64,
    steps_since_report: u32,

    // This step.
    last_reading: Option<f64>,
    /// What was handed out up to that reading.
    measured: Given,
    pub elapsed: f64,
    /// The part of it that passed over updates, and their work.
    busy: f64,
    timed: f64,
    /// Seconds a unit of work as learnt before this step, and in its latest batch.
    usual_cost: f64,
    latest_cost: f64,
    /// Seconds an update in this step's latest batch, if that was said to be no work.
    latest_free_cost: f64,
    /// Seconds a unit of work in the step before.
    previous_cost: f64,
}

impl Default for CostMeter {
    fn default() -> Self {
        Self {
            seconds: 0.0,
            work: 0.0,
            shortest: f64::INFINITY,
            steps_since_standstill: STEPS_TO_FORGET,
            reported: 0.0,
            steps_since_report: STEPS_TO_FORGET,
            last_reading: None,
            measured: Given::default(),
            elapsed: 0.0,
            busy: 0.0,
            timed: 0.0,
            usual_cost: 0.0,
            latest_cost: 0.0,
            latest_free_cost: 0.0,
            previous_cost: 0.0,
        }
    }
}

impl CostMeter {
    /// Stores what it has learnt. It must be closed.
    pub fn transfer(&mut self, archive: &mut impl Archive) -> Transfer {
        let Self { seconds, work, shortest, reported, previous_cost, .. } = self;
        archive.fields([seconds, work, shortest, reported, previous_cost])?;
        archive.fields([&mut self.steps_since_standstill, &mut self.steps_since_report])?;
        let is_valid = || {
            [self.seconds, self.work, self.shortest, self.reported, self.previous_cost]
                .iter()
                .all(|&sum| sum >= 0.0)
                && self.steps_since_standstill.max(self.steps_since_report) <= STEPS_TO_FORGET
        };
        archive.require(is_valid, "a layer's costs are out of range")
    }

    pub fn open(&mut self) {
        (self.last_reading, self.measured, self.elapsed, self.latest_cost) =
            (None, Given::default(), 0.0, 0.0);
        self.latest_free_cost = 0.0;
        self.usual_cost = self.seconds / self.work.max(f64::MIN_POSITIVE);
    }

    pub fn close(&mut self) {
        let (busy, timed) = (core::mem::take(&mut self.busy), core::mem::take(&mut self.timed));
        let expected = timed * self.usual_cost;
        let tick = if self.usual_cost > 0.0 { self.shortest } else { LONGEST_TICK };
        if busy - tick > SURPRISE * expected.max(tick / 4.0) {
            (self.seconds, self.work) = (self.seconds / 2.0, self.work / 2.0);
        }
        // A stall in the very first update would weigh the most, with nothing else to go by.
        let most_surprise = if self.work > 0.0 { MOST_SURPRISE } else { 1.0 };
        self.seconds += busy.min(most_surprise * (expected + tick));
        self.work += timed;
        self.previous_cost = if timed > 0.0 { busy / timed } else { 0.0 };
        let is_slow = self.steps_since_standstill < STEPS_TO_FORGET && tick > LONGEST_TICK;
        let slowness = if is_slow { math::min(tick / LONGEST_TICK, MOST_SLOWNESS) } else { 1.0 };
        // Not all the way to 0, where sums turn subnormal and slow.
        let memory = if self.work > 1e-15 { 1.0 - 1.0 / (STEPS_OF_MEMORY * slowness) } else { 1.0 };
        (self.seconds, self.work) =
            (if self.seconds > 1e-30 { self.seconds * memory } else { 0.0 }, self.work * memory);
        self.steps_since_standstill = STEPS_TO_FORGET.min(self.steps_since_standstill + 1);
        self.steps_since_report = STEPS_TO_FORGET.min(self.steps_since_report + 1);
    }

    pub fn report(&mut self, seconds: f64, work: f64) {
        if work > 0.0 {
            let cost = seconds / work;
            self.reported =
                if self.steps_since_report < STEPS_TO_FORGET { (self.reported + cost) / 2.0 } else { cost };
            self.steps_since_report = 0;
        }
    }

    /// Takes the clock's reading at a pull, when all that was `given` in this step has been done.
    pub fn read(&mut self, now: f64, given: Given) {
        let seconds = self.last_reading.replace(now).map_or(0.0, |last| seconds_between(last, now));
        let before = core::mem::replace(&mut self.measured, given);
        let (work, count) = (given.work - before.work, given.count.saturating_sub(before.count));
        self.elapsed += seconds;
        if count > 0 {
            self.latest_free_cost = if work > 0.0 { 0.0 } else { seconds / count as f64 };
        }
        if work > 0.0 {
            self.busy += seconds;
            self.timed += work;
            self.latest_cost = seconds / work;
            if seconds > 0.0 {
                self.shortest = self.shortest.min(seconds);
            } else {
                self.steps_since_standstill = 0;
            }
        }
    }

    /// Starts the time anew from a reading, or with `None` stops it, for the batches of other layers.
    pub fn set_reading(&mut self, now: Option<f64>) {
        self.last_reading = now;
    }

    /// Leaves out of the host's time what the library itself took since the last reading.
    pub fn skip(&mut self, seconds: f32) {
        self.last_reading.iter_mut().for_each(|last| *last += f64::from(seconds));
    }

    /// Whether the clock's ticks are too long to measure one step's share of this budget.
    pub fn is_coarse(&self, budget: f64) -> bool {
        self.steps_since_standstill < STEPS_TO_FORGET && self.shortest > budget / 8.0
    }

    /// The seconds that this step has spent so far, and those that a unit of work is likely to take.
    pub fn estimate(&self, budget: f64) -> (f64, f64) {
        let done = self.measured.work;
        if self.steps_since_report < STEPS_TO_FORGET {
            (self.elapsed.max(done * self.reported), self.reported)
        } else if self.is_coarse(budget) && self.usual_cost > 0.0 {
            // One tick says little about this step, so it goes by count, unless even the clock is sure.
            ((self.elapsed - self.shortest).max(done * self.usual_cost), self.usual_cost)
        } else if self.elapsed > 0.0 && done > 0.0 {
            (self.elapsed, (self.elapsed / done).max(self.latest_cost))
        } else if self.measured.count == 0 {
            (self.elapsed, self.usual_cost.max(self.previous_cost))
        } else {
            (self.elapsed, self.usual_cost)
        }
    }

    /// The work for a batch whose first update is this much work, or `None` if that one must not go.
    pub fn work_in_time(&self, budgets: &Budgets, first: f64) -> Option<f64> {
        let (spent, cost) = self.estimate(budgets.least());
        let passes = |budget: f64, spent: f64, owes_one: bool, may_straddle: bool| {
            work_within(budget - spent, cost).is_some_and(|work| work >= first)
                || owes_one && budget > 0.0
                || may_straddle && spent < WELL_USED * budget
        };
        let left = budgets.layer.min(budgets.world - budgets.spent_by_others) - spent;
        let goes = passes(budgets.layer, spent, budgets.layer_owes_one, budgets.costs_differ)
            && passes(budgets.world, spent + budgets.spent_by_others, budgets.world_owes_one, true);
        // Half of what fits, so that an error in the cost can still be made up for.
        goes.then(|| (work_within(left, cost).unwrap_or(0.0) / 2.0).max(first))
    }

    /// The same for overdue objects, once a budget has ended.
    pub fn work_in_overtime(&self, budgets: &Budgets, first: f64) -> Option<f64> {
        // The error in a cost that a coarse clock has taught takes up the room for an overrun.
        if self.is_coarse(budgets.least()) {
            return None;
        }
        let (spent, cost) = self.estimate(budgets.least());
        let left =
            (budgets.layer * OVERRUN).min(budgets.world * WORLD_OVERRUN - budgets.spent_by_others) - spent;
        work_within(left, cost).filter(|&work| work >= first).map(|work| (work / 2.0).max(first))
    }

    /// What this step's updates are likely to have cost each, or 0 if nothing is known.
    pub fn seconds_an_update(&self, given: Given) -> f32 {
        let cost = if self.steps_since_report < STEPS_TO_FORGET {
            self.reported
        } else if self.usual_cost > 0.0 {
            self.usual_cost
        } else {
            self.latest_cost
        };
        (if given.count > 0 { cost * given.work / given.count as f64 } else { cost }) as f32
    }

    /// The most updates in the next batch, whatever they are thought to cost.
    pub fn most_updates(&self, budgets: &Budgets) -> usize {
        let first = if self.work + self.timed > 0.0 { FIRST_BATCH } else { 1 };
        let most = first.max(GROWTH * self.measured.count);
        if self.latest_free_cost == 0.0 {
            return most;
        }
        // Work cannot size a batch of updates that claim to be none.
        let left = budgets.layer.min(budgets.world - budgets.spent_by_others) - self.elapsed;
        ((left / self.latest_free_cost / 2.0) as usize).clamp(1, most)
    }
}

/// `None` if no time is left.
fn work_within(seconds: f64, cost: f64) -> Option<f64> {
    // A little more, so that rounding does not leave out an update that fits exactly.
    (seconds > 0.0).then(|| seconds / cost * (1.0 + 1e-6))
}
