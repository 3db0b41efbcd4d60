//! A layer's rates as periods, for one step.

use super::cadence::Cadence;
use crate::api::{LAYER_CAP_RATE, LayerConfig};
use crate::base::time::GameTime;

/// A rate that objects must not pass: the cap, or the hidden rate.
///
/// A period is rarely a whole number of steps. So an object goes in the step nearest to the end of its period,
/// and *carries* how early or late that was into the next.
#[derive(Clone, Copy, Default)]
pub(super) struct FixedRate {
    /// In seconds, or 0 if it holds nothing back in this step.
    pub period: f32,
    /// How early an object may go: half a step.
    tolerance: f32,
    /// One step, so that a hitch is not followed by a burst.
    most_carry: f32,
}

impl FixedRate {
    fn new(period: f32, cadence: &Cadence) -> Self {
        let step = cadence.mean.min(2.0 * cadence.interval);
        Self {
            period: if cadence.means_every_frame(period) { 0.0 } else { period },
            tolerance: step / 2.0,
            most_carry: match cadence.is_hitch() {
                true => step,
                false if cadence.interval == 0.0 => 0.0,
                false => cadence.interval.max(cadence.mean).min(2.0 * cadence.mean),
            },
        }
    }

    /// `elapsed` is the time since the object's last update.
    #[inline]
    pub fn allows(&self, elapsed: f64, carry: f32) -> bool {
        self.period == 0.0
            || elapsed + f64::from(carry + self.tolerance) >= f64::from(self.period) * (1.0 - 1e-6)
    }

    /// What an object that went carries into its next period.
    #[inline]
    pub fn carry_after(&self, elapsed: f64, carry: f32) -> f32 {
        let lateness = (elapsed - f64::from(self.period)) as f32 + carry;
        if self.period == 0.0 { 0.0 } else { lateness.min(self.most_carry) }
    }

    /// No object with a shorter wait, in ticks, is allowed. It spares the queue most of those that are not.
    pub fn least_wait(&self) -> u32 {
        GameTime::ticks((self.period - 6.0 * self.tolerance) * (1.0 - 1e-6)).saturating_sub(1)
    }
}

#[derive(Default)]
pub(super) struct Rates {
    /// As it was at the step's first pull.
    pub config: LayerConfig,
    pub time: GameTime,
    /// The least wait of an overdue object, in ticks, with half a step of tolerance.
    pub overdue_wait: u32,
    pub cap: FixedRate,
    pub hidden: FixedRate,
    /// In seconds, if the layer has a hidden rate.
    pub hidden_period: Option<f32>,
}

impl Rates {
    pub fn new(config: &LayerConfig, time: GameTime, cadence: &Cadence) -> Self {
        let cap_period = if config.flags & LAYER_CAP_RATE != 0 { 1.0 / config.best_rate } else { 0.0 };
        let hidden_period = (config.hidden_rate > 0.0).then(|| cap_period.max(1.0 / config.hidden_rate));
        let overdue_wait = GameTime::ticks((1.0 / config.worst_rate - time.dt / 2.0) * (1.0 - 1e-6));
        Self {
            config: *config,
            time,
            overdue_wait: overdue_wait.saturating_sub(1).max(1),
            cap: FixedRate::new(cap_period, cadence),
            hidden: FixedRate::new(hidden_period.unwrap_or(0.0), cadence),
            hidden_period,
        }
    }

    pub fn has_fixed_rates(&self) -> bool {
        self.config.flags & LAYER_CAP_RATE != 0 || self.hidden_period.is_some()
    }

    #[inline]
    pub fn fixed(&self, is_hidden: bool) -> &FixedRate {
        if is_hidden { &self.hidden } else { &self.cap }
    }
}
