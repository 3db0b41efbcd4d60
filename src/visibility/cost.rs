//! The total cost of the objects that a view sees, kept up from the changes.

use super::events::EventTracker;
use crate::api::Id;
use crate::index::{Index, Location};

/// The total is summed anew once the values that it has passed through add up to this many times itself.
/// Rounding errors scale with those, so a costly object that leaves cannot swamp the cheap ones that stay.
const MOST_CHURN: f64 = 1e6;

/// It covers the objects whose bit is set in the view's column.
pub(crate) struct VisibleCost {
    total: f64,
    churn: f64,
}

impl VisibleCost {
    pub(super) const UNKNOWN: Self = Self { total: 0.0, churn: f64::INFINITY };

    /// For a seen object whose cost changes, or whose bit is cleared between steps.
    #[inline]
    pub(super) fn replace(&mut self, old: f64, new: f64) {
        self.churn += self.total.abs() + new;
        self.total += new - old;
    }

    /// The total after a search. `changes` must have noted what differs from the last one.
    #[inline(never)]
    pub(super) fn update(&mut self, index: &Index, visible: &[Id], changes: Option<&EventTracker>) -> f64 {
        let cost = |id: Id| f64::from(index.costs.get(id.index()));
        let cost_at = |at: Location| cost(index.lane(at).id());
        match changes.filter(|changes| changes.flips() < visible.len() / 2) {
            Some(changes) => self.replace(
                changes.vanished(index).map(cost_at).sum(),
                changes.appeared(index).map(cost_at).sum(),
            ),
            None => *self = Self::UNKNOWN,
        }
        if self.churn > self.total * MOST_CHURN {
            *self = Self {
                total: visible.iter().map(|&id| cost(id)).fold(0.0, |sum, cost| sum + cost),
                churn: 0.0,
            };
        }
        self.total
    }
}
