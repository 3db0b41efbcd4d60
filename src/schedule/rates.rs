//! A layer's rates for one step: the periods that objects earn, and the quotas that spread them out.

use super::priority_range::PriorityRange;
use crate::api::{LAYER_CAP_RATE, LayerConfig};
use crate::base::math::BITS_PER_OCTAVE;
use crate::base::simd::*;
use crate::base::time::GameTime;

/// Across the priority range, prominence adds this share of the worst rate. It orders objects that are equal otherwise.
const TIE_BREAK: f32 = 0.02;

/// Rates are per tick, and waits in ticks.
#[derive(Default)]
pub(super) struct Rates {
    pub config: LayerConfig,
    pub worst: f32,
    best: f32,
    pub hidden: f32,
    /// The wait that an object starts with when it comes into view.
    pub entry_wait: u32,
    /// The least waits, with half a step of tolerance, of an overdue, a capped and a hidden object.
    pub overdue_wait: u32,
    pub cap_wait: u32,
    pub hidden_wait: u32,
    /// In seconds, or 0 for none.
    pub cap_period: f32,
    pub hidden_period: f32,
}

impl Rates {
    pub fn new(config: &LayerConfig, time: GameTime) -> Self {
        let ticks = |seconds: f32| (seconds * GameTime::TICKS_PER_SECOND) as u32;
        let least_wait =
            |period: f32| ticks((period - time.dt / 2.0) * (1.0 - 1e-6)).saturating_sub(1).max(1);
        let cap_period = if config.flags & LAYER_CAP_RATE != 0 { 1.0 / config.best_rate } else { 0.0 };
        let hidden_period =
            if config.hidden_rate > 0.0 { cap_period.max(1.0 / config.hidden_rate) } else { 0.0 };
        Self {
            config: *config,
            worst: config.worst_rate / GameTime::TICKS_PER_SECOND,
            best: config.best_rate / GameTime::TICKS_PER_SECOND,
            hidden: config.hidden_rate / GameTime::TICKS_PER_SECOND,
            entry_wait: ticks(1.0 / config.worst_rate).max(1),
            overdue_wait: least_wait(1.0 / config.worst_rate),
            cap_wait: least_wait(cap_period),
            hidden_wait: least_wait(hidden_period),
            cap_period,
            hidden_period,
        }
    }

    pub fn has_hidden(&self) -> bool {
        self.hidden_period > 0.0
    }

    /// The rate of objects that there was no time to score.
    pub fn coarse(&self) -> f32 {
        (self.worst + self.best) / 2.0
    }

    pub fn least_overdue_urgency(&self) -> f32 {
        self.overdue_wait as f32 * self.worst * (1.0 - 2.0 * TIE_BREAK)
    }

    pub fn highest(&self) -> f32 {
        self.best + 4.0 * TIE_BREAK * self.worst
    }

    #[inline(always)]
    pub fn curve(&self, range: &PriorityRange) -> Curve {
        let ([low, high], worst) = (range.octaves.to_array(), self.worst);
        let (slope, intercept) =
            (1.0 / ((high - low) * BITS_PER_OCTAVE as f32), -(low + 127.0) / (high - low));
        Curve { slope, intercept, worst, range: self.best - worst, tie_break: TIE_BREAK * worst }
    }
}

/// From prominence to rate.
#[derive(Clone, Copy)]
pub(super) struct Curve {
    /// These map a prominence to its place in the priority range, from 0 for the worst rate to 1 for the best.
    slope: f32,
    intercept: f32,
    worst: f32,
    range: f32,
    tie_break: f32,
}

impl Curve {
    /// One rate, whatever the prominence.
    pub fn flat(rate: f32) -> Self {
        Self { slope: 0.0, intercept: 0.0, worst: rate, range: 0.0, tie_break: 0.0 }
    }

    #[inline(always)]
    pub fn rate<S: Simd>(&self, prominence: i32x8<S>) -> f32x8<S> {
        let place = prominence.to_float::<f32x8<S>>().mul_add(self.slope, self.intercept).max(-1.0).min(4.0);
        place.max(0.0).min(1.0).mul_add(self.range, place.mul_add(self.tie_break, self.worst))
    }
}

/// Spreads the objects that share one period evenly over its steps, by letting only their share go in each.
#[derive(Default)]
pub(super) struct Quota {
    /// Updates that may still go, less `CARRY`.
    credit: f64,
}

impl Quota {
    /// Just under one update is carried over, so that a lone object goes at once and no burst builds up.
    const CARRY: f64 = 1.0 - 1e-9;

    pub fn earn(&mut self, objects: usize, period: f32, dt: f32) {
        self.credit = match period > 0.0 && dt > 0.0 {
            true => self.credit.min(0.0) + objects as f64 / libm::ceil(f64::from(period / dt) - 0.5).max(1.0),
            false => f64::INFINITY,
        };
    }

    #[inline]
    pub fn has_room(&self) -> bool {
        self.credit + Self::CARRY >= 1.0
    }

    #[inline]
    pub fn spend(&mut self, updates: f64) {
        self.credit -= updates;
    }
}
