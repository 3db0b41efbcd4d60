//! Spreads the objects that share one period evenly over its steps, by letting only their share go in each.

use super::cadence::Cadence;
use crate::base::archive::{Archive, Transfer};

#[derive(Default)]
pub(super) struct Quota {
    /// Updates that may still go. Any fraction of one lets a whole one go, so that a lone object goes at once.
    credit: f64,
    /// The shares that objects could not use, in steps longer than the period or too short to let them go early.
    /// They can be saved until later steps have had room for them.
    excess: f64,
}

impl Quota {
    /// Of a step's share, this much can be saved for the next. Uneven steps need some, and more would let
    /// objects that a hitch has bunched stay so.
    const SAVED: f64 = 1.0 / 8.0;

    /// For each step with a pull. With no period, or in a pause, there is no limit.
    pub fn earn(&mut self, objects: usize, period: f32, cadence: &Cadence) {
        let (interval, excess) = (cadence.interval, core::mem::take(&mut self.excess));
        if period == 0.0 || interval == 0.0 {
            self.credit = f64::INFINITY;
            return;
        }
        // Rounding must not turn a share of one update into a little more, which would let two go.
        let (steps, whole_steps) = (f64::from(period / interval), f64::from(libm::rintf(period / interval)));
        let share =
            objects as f64 / if (steps - whole_steps).abs() < 1e-5 * steps { whole_steps } else { steps };
        let saved = if self.credit.is_finite() { self.credit.max(-1.0) } else { 0.0 };
        self.credit = saved.min(f64::from((share * Self::SAVED) as u32) + excess) + share;
        self.excess = match cadence.is_hitch() {
            true => 0.0,
            false if interval < cadence.mean / 2.0 => self.credit.max(0.0),
            false => (excess + share - objects as f64).max(0.0),
        }
        .min(objects as f64);
    }

    pub fn transfer(&mut self, archive: &mut impl Archive) -> Transfer {
        archive.fields([&mut self.credit, &mut self.excess])
    }

    #[inline]
    pub fn has_room(&self) -> bool {
        self.credit > 1e-9
    }

    #[inline]
    pub fn spend(&mut self, updates: f64) {
        self.credit -= updates;
    }
}
