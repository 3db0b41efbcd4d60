//! Sizes batches so that the host's work between pulls keeps within a layer's budget.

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

pub(super) struct BatchSizer {
    /// Decaying sums of the measured seconds, and of the updates that they were for.
    seconds: f64,
    updates: f64,
    /// The shortest time above 0 that the clock has shown for a batch.
    shortest: f64,
    steps_since_standstill: u32,
    /// Seconds an update, as the host reported them.
    reported: f64,
    steps_since_report: u32,

    // This step.
    last_reading: Option<f64>,
    /// Updates handed out up to that reading.
    measured: usize,
    pub elapsed: f64,
    /// The part of it that passed over updates, and their number.
    busy: f64,
    timed: f64,
    /// Seconds an update as learnt before this step, and in its latest batch.
    usual_cost: f64,
    latest_cost: f64,
    /// Seconds an update in the step before.
    previous_cost: f64,
}

impl Default for BatchSizer {
    fn default() -> Self {
        Self {
            seconds: 0.0,
            updates: 0.0,
            shortest: f64::INFINITY,
            steps_since_standstill: STEPS_TO_FORGET,
            reported: 0.0,
            steps_since_report: STEPS_TO_FORGET,
            last_reading: None,
            measured: 0,
            elapsed: 0.0,
            busy: 0.0,
            timed: 0.0,
            usual_cost: 0.0,
            latest_cost: 0.0,
            previous_cost: 0.0,
        }
    }
}

impl BatchSizer {
    pub fn open(&mut self) {
        (self.last_reading, self.measured, self.elapsed, self.latest_cost) = (None, 0, 0.0, 0.0);
        self.usual_cost = self.seconds / self.updates.max(f64::MIN_POSITIVE);
    }

    pub fn close(&mut self) {
        let (busy, timed) = (core::mem::take(&mut self.busy), core::mem::take(&mut self.timed));
        let expected = timed * self.usual_cost;
        let tick = if self.usual_cost > 0.0 { self.shortest } else { LONGEST_TICK };
        if busy - tick > SURPRISE * expected.max(tick / 4.0) {
            (self.seconds, self.updates) = (self.seconds / 2.0, self.updates / 2.0);
        }
        // A stall in the very first update would weigh the most, with nothing else to go by.
        let most_surprise = if self.updates > 0.0 { MOST_SURPRISE } else { 1.0 };
        self.seconds += busy.min(most_surprise * (expected + tick));
        self.updates += timed;
        self.previous_cost = busy / timed.max(1.0);
        let is_slow = self.steps_since_standstill < STEPS_TO_FORGET && tick > LONGEST_TICK;
        let slowness = if is_slow { math::min(tick / LONGEST_TICK, MOST_SLOWNESS) } else { 1.0 };
        // Not all the way to 0, where sums turn subnormal and slow.
        let memory = if self.updates > 1.0 { 1.0 - 1.0 / (STEPS_OF_MEMORY * slowness) } else { 1.0 };
        (self.seconds, self.updates) =
            (if self.seconds > 1e-30 { self.seconds * memory } else { 0.0 }, self.updates * memory);
        self.steps_since_standstill = STEPS_TO_FORGET.min(self.steps_since_standstill + 1);
        self.steps_since_report = STEPS_TO_FORGET.min(self.steps_since_report + 1);
    }

    pub fn report(&mut self, seconds: f64, updates: usize) {
        if updates > 0 {
            let cost = seconds / updates as f64;
            self.reported =
                if self.steps_since_report < STEPS_TO_FORGET { (self.reported + cost) / 2.0 } else { cost };
            self.steps_since_report = 0;
        }
    }

    /// Takes the clock's reading at a pull, when `handed_out` updates of this step have been done.
    pub fn read(&mut self, now: f64, handed_out: usize) {
        let seconds = self.last_reading.replace(now).map_or(0.0, |last| seconds_between(last, now));
        let updates = handed_out.saturating_sub(core::mem::replace(&mut self.measured, handed_out)) as f64;
        self.elapsed += seconds;
        if updates > 0.0 {
            self.busy += seconds;
            self.timed += updates;
            self.latest_cost = seconds / updates;
            if seconds > 0.0 {
                self.shortest = self.shortest.min(seconds);
            } else {
                self.steps_since_standstill = 0;
            }
        }
    }

    /// Leaves out of the host's time what the library itself took since the last reading.
    pub fn skip(&mut self, seconds: f32) {
        self.last_reading.iter_mut().for_each(|last| *last += f64::from(seconds));
    }

    /// Whether the clock's ticks are too long to measure one step's share of this budget.
    pub fn is_coarse(&self, budget: f64) -> bool {
        self.steps_since_standstill < STEPS_TO_FORGET && self.shortest > budget / 8.0
    }

    /// How many more updates to hand out now, to keep within `budget`.
    pub fn batch(&self, budget: f64) -> usize {
        let done = self.measured as f64;
        let (spent, cost) = if self.steps_since_report < STEPS_TO_FORGET {
            (self.elapsed.max(done * self.reported), self.reported)
        } else if self.is_coarse(budget) && self.usual_cost > 0.0 {
            // One tick says little about this step, so it goes by count, unless even the clock is sure.
            ((self.elapsed - self.shortest).max(done * self.usual_cost), self.usual_cost)
        } else if self.elapsed > 0.0 {
            (self.elapsed, (self.elapsed / done.max(1.0)).max(self.latest_cost))
        } else if self.measured == 0 {
            (0.0, self.usual_cost.max(self.previous_cost))
        } else {
            (0.0, self.usual_cost)
        };
        if spent >= budget {
            return 0;
        }
        // Half of what fits, so that an error in the cost can still be made up for.
        let fits = ((budget - spent) / cost + 1e-3) as usize;
        let first = if self.updates + self.timed > 0.0 { FIRST_BATCH } else { 1 };
        fits.div_ceil(2).min(first.max(GROWTH * self.measured)).max(usize::from(self.measured == 0))
    }
}
