//! How often a layer is pulled, in game time. That is the frame rate, unless the host skips steps.

use crate::base::archive::{Archive, Transfer};
use crate::base::math;
use crate::base::time::GameTime;

/// A rate this close to the frame rate means every frame. Screens that say 60 Hz run at 59.94, or 60.5.
const NEARLY: f32 = 0.98;
/// How many standard errors of doubt the mean interval gets, and the most that this may be of the mean.
const DOUBT: f32 = 3.0;
const MOST_DOUBT: f32 = 0.8;
/// An interval this many times the mean is a hitch, and says nothing of the frame rate.
const HITCH: f32 = 3.5;
/// Three intervals this many standard deviations to one side of the mean are a new frame rate. So is a recent
/// mean that has drifted by this many, which is five of its standard errors.
const JUMP: f32 = 3.0;
const DRIFT: f32 = 0.63;
/// A rate that has lasted fewer intervals may be a run of hitches.
const FEW: f32 = 16.0;
const LONG_MEMORY: f32 = 2048.0;
const RECENT_MEMORY: f32 = 32.0;

/// Of intervals.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f32,
    mean: f32,
    /// Over the squared mean, so that it neither overflows nor vanishes in any unit.
    variance: f32,
}

impl Moments {
    fn add(&mut self, interval: f32, memory: f32) {
        self.count = (self.count + 1.0).min(memory);
        let (before, error) = (self.mean, interval - self.mean);
        self.mean += error / self.count;
        let (kept, error) = (before / self.mean, error / self.mean);
        let variance = (self.variance * kept * kept + error * error / self.count) * (1.0 - 1.0 / self.count);
        // Not all the way to 0, where numbers turn subnormal and slow.
        self.variance = variance.max(1e-12);
    }

    /// How far an interval lies above the mean, in standard deviations. Those are at least a little above rounding.
    fn deviations(&self, interval: f32) -> f32 {
        (interval / self.mean - 1.0) / math::sqrt(self.variance.max(1e-7))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cadence {
    pulled_at: Option<f64>,
    /// Seconds since the pull before. It is 0 in a pause.
    pub interval: f32,
    /// The latest three intervals above 0.
    latest: [f32; 3],
    /// Their median, which stands for the intervals to come. It ignores one hitch, and follows two.
    pub typical: f32,
    /// How many of them are held back from the moments, to be judged against those.
    pending: usize,
    /// Since the frame rate last changed, without hitches.
    long: Moments,
    recent: Moments,
    /// The mean interval, with the pending ones, and how much longer the true one may be.
    pub mean: f32,
    doubt: f32,
}

impl Cadence {
    pub fn has_started(&self) -> bool {
        self.pulled_at.is_some()
    }

    pub fn transfer(&mut self, archive: &mut impl Archive) -> Transfer {
        let Self { pulled_at, interval: _, latest: [a, b, c], typical, pending, long, recent, mean, doubt } =
            self;
        archive.option(pulled_at)?;
        *pending = archive.pass(*pending as u8)?.into();
        let mut numbers = [
            a,
            b,
            c,
            typical,
            mean,
            doubt,
            &mut long.count,
            &mut long.mean,
            &mut long.variance,
            &mut recent.count,
            &mut recent.mean,
            &mut recent.variance,
        ];
        archive.fields(numbers.each_mut().map(|number| &mut **number))?;
        let is_valid = || {
            pulled_at.is_none_or(f64::is_finite)
                && *pending <= 3
                && !numbers.iter().any(|number| **number < 0.0)
        };
        archive.require(is_valid, "a layer's frame rate is out of range")
    }

    /// For a layer's first pull of a step.
    pub fn tick(&mut self, time: GameTime) {
        let since_pull =
            self.pulled_at.replace(time.seconds).map_or(0.0, |then| (time.seconds - then) as f32);
        self.interval = since_pull.max(time.dt).min(f32::MAX);
        if self.interval == 0.0 {
            return;
        }
        if self.pending == 3 && self.is_usual(self.latest[2]) {
            self.long.add(self.latest[2], LONG_MEMORY);
            self.recent.add(self.latest[2], RECENT_MEMORY);
        }
        let [a, b, c] = if self.pending > 0 {
            [self.interval, self.latest[0], self.latest[1]]
        } else {
            [self.interval; 3]
        };
        (self.latest, self.pending) = ([a, b, c], (self.pending + 1).min(3));
        self.typical = math::max(math::min(a, b), math::min(math::max(a, b), c));
        if let Some(intervals) = self.intervals_of_a_new_rate() {
            (self.long, self.recent, self.pending) = (Moments::default(), Moments::default(), intervals);
        }

        let mut all = self.long;
        for &interval in self.latest[..self.pending].iter().filter(|&&interval| self.is_usual(interval)) {
            all.add(interval, LONG_MEMORY);
        }
        // A few intervals show little of the jitter. This is about what Student's t asks for.
        let errors = DOUBT * (1.0 + 64.0 / (all.count * all.count));
        self.mean = all.mean;
        self.doubt = all.mean * (errors * math::sqrt(all.variance / all.count)).min(MOST_DOUBT);
    }

    fn is_usual(&self, interval: f32) -> bool {
        interval <= HITCH * if self.long.count > 0.0 { self.long.mean } else { self.typical }
    }

    /// If the frame rate has changed, how many of the latest intervals are of the new one.
    fn intervals_of_a_new_rate(&self) -> Option<usize> {
        let (long, [a, b, c]) = (&self.long, self.latest);
        if long.count == 0.0 {
            return None;
        }
        let (least, most) = (a.min(b).min(c), a.max(b).max(c));
        let has_jumped =
            long.deviations(least) > JUMP || long.deviations(most) < -JUMP || !self.is_usual(least);
        let has_drifted = long.count > RECENT_MEMORY && self.recent.deviations(long.mean).abs() > DRIFT;
        // A run of hitches passes for a frame rate, and the burst after it must not wait for a third interval.
        let has_recovered = HITCH * a.max(b) < long.mean && long.deviations(a.max(b)) < -JUMP;
        if has_recovered { Some(2) } else { (has_jumped || has_drifted).then_some(3) }
    }

    pub fn is_hitch(&self) -> bool {
        self.interval > HITCH * self.mean
    }

    /// Whether the frame rate may be at most 2% above one over this period, for all that the intervals show.
    pub fn means_every_frame(&self, period: f32) -> bool {
        // The first short interval after a run of hitches, which the mean has yet to follow.
        let is_sudden = self.long.count < FEW
            && HITCH * self.interval < self.mean.min(self.latest[1]).min(self.latest[2]);
        let has_sped_up = self.interval < period / 2.0 && (is_sudden || self.mean > 2.0 * period);
        self.interval > 0.0 && !has_sped_up && self.mean + self.doubt >= NEARLY * period
    }
}
