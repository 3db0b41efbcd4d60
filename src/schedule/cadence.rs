//! How often a layer is pulled, in game time. That is the frame rate, unless the host skips steps.

use crate::base::math;
use crate::base::time::GameTime;

/// A rate this close to the frame rate means every frame. Screens that say 60 Hz run at 59.94, or 60.5.
const NEARLY: f32 = 0.98;
/// How many standard errors of doubt the measured frame rate gets.
const DOUBT: f32 = 3.0;
/// With even jitter, the standard deviation is this many times `Cadence::jitter`.
const DEVIATIONS_A_JITTER: f32 = 1.75;
/// A typical interval this many times the jitter from the mean is a new frame rate, and not chance.
const NEW_RATE: f32 = 6.0;
/// A hitch counts as at most this many intervals.
const LONGEST_SAMPLE: f32 = 3.0;
const MEAN_MEMORY: f32 = 2048.0;
const JITTER_MEMORY: f32 = 64.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Cadence {
    pulled_at: Option<f64>,
    /// Seconds since the pull before. It is 0 in a pause.
    pub interval: f32,
    /// The latest three intervals above 0.
    latest: [f32; 3],
    /// Their median, which stands for the intervals to come. It ignores one hitch, and follows two.
    pub typical: f32,
    /// The mean of `samples` intervals, since the frame rate last changed.
    mean: f32,
    samples: f32,
    /// How far an interval lies from the typical one, on average.
    jitter: f32,
}

impl Cadence {
    /// For a layer's first pull of a step.
    pub fn tick(&mut self, time: GameTime) {
        let since_pull =
            self.pulled_at.replace(time.seconds).map_or(0.0, |then| (time.seconds - then) as f32);
        self.interval = since_pull.max(time.dt);
        if self.interval == 0.0 {
            return;
        }
        let [a, b, c] = if self.samples > 0.0 {
            [self.interval, self.latest[0], self.latest[1]]
        } else {
            [self.interval; 3]
        };
        self.latest = [a, b, c];
        self.typical = math::max(math::min(a, b), math::min(math::max(a, b), c));

        let (sample, gap) =
            (self.interval.min(LONGEST_SAMPLE * self.typical), (self.typical - self.mean).abs());
        let is_steady = (a - b).abs().max((b - c).abs()) <= 1e-3 * a;
        if (is_steady || self.samples >= 8.0)
            && gap > (if is_steady { 1e-3 * a } else { NEW_RATE * self.jitter })
        {
            (self.samples, self.jitter) = (0.0, 0.0);
        }
        self.samples = (self.samples + 1.0).min(MEAN_MEMORY);
        self.mean += (sample - self.mean) / self.samples;
        let jitter =
            self.jitter + ((sample - self.typical).abs() - self.jitter) / self.samples.min(JITTER_MEMORY);
        // Not all the way to 0, where numbers turn subnormal and slow.
        self.jitter = jitter.max(1e-6 * self.mean);
    }

    /// Whether the frame rate may be at most 2% above one over this period, for all that the intervals show.
    pub fn means_every_frame(&self, period: f32) -> bool {
        let error = DEVIATIONS_A_JITTER * self.jitter / math::sqrt(self.samples.max(1.0));
        // The first few intervals show next to nothing of the jitter.
        let nearly = if self.samples < 4.0 && self.latest[0] != self.latest[2] { 0.75 } else { NEARLY };
        self.interval > 0.0 && self.typical >= period / 8.0 && self.mean + DOUBT * error >= nearly * period
    }
}
