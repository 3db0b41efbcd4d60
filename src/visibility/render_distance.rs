//! A render distance that floats with the load.

use crate::api::{ViewConfig, ViewStats, WorldConfig};

/// Between these loads the distance holds.
const GROW_BELOW: f32 = 0.6;
const SHRINK_ABOVE: f32 = 1.0;
/// After a fallback it shrinks for this many steps.
const STEPS_AFTER_FALLBACK: u8 = 4;
/// A step that reuses a result shows nothing of what a search costs, so for this many such steps the
/// load of the latest search stands. Then the distance grows by a stride, and is measured again.
const STEPS_TO_TRUST_A_SEARCH: u8 = 30;

/// The stride, as a share of the middle distance, lengthens on a trend and shortens otherwise.
const LONGER: f32 = 1.2;
const SHORTER: f32 = 0.35;
const LEAST_STRIDE: f32 = 0.0002;
const MOST_STRIDE: f32 = 0.025;
const FIRST_STRIDE: f32 = 0.005;

/// How much each measure weighs in the load. The search has no slack, since it falls back at 1.
const SEARCH_WEIGHT: f32 = 1.3;
const WAIT_WEIGHT: f32 = 0.8;

/// The part of the update queues' trouble that a shorter distance would relieve.
#[derive(Clone, Copy, Default)]
pub(crate) struct QueueLoad {
    /// The mean wait over the middle period, in a layer that ran out of room.
    pub waits: f32,
    /// The game time up to which that stands, for a layer that is not pulled in every step.
    pub lasts_until: f64,
    pub scoring_time: f32,
    /// Whether some objects got a coarse priority.
    pub fell_back: bool,
}

impl QueueLoad {
    pub fn and(self, other: Self) -> Self {
        Self {
            scoring_time: self.scoring_time + other.scoring_time,
            fell_back: self.fell_back || other.fell_back,
            ..if self.waits >= other.waits { self } else { other }
        }
    }
}

/// What the step before cost.
pub(crate) struct Costs<'a> {
    pub world: &'a WorldConfig,
    pub stats: &'a ViewStats,
    pub search_time: f32,
    pub queues: QueueLoad,
    /// Its game time.
    pub time: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct RenderDistance {
    pub distance: f32,
    pub load: f32,
    stride: f32,
    /// The latest move: -1, 0 or 1.
    trend: f32,
    shrinks_left: u8,
    search_load: f32,
    trust_left: u8,
    /// The latest waits that still stand.
    queues: QueueLoad,
    /// Whether a step has used it, so that there is a load to go by.
    is_measured: bool,
}

impl RenderDistance {
    pub fn new(config: &ViewConfig) -> Self {
        let distance = config.min_render_distance / 2.0 + config.max_render_distance / 2.0;
        let distance = distance.clamp(config.min_render_distance, config.max_render_distance);
        Self {
            distance,
            load: 0.0,
            stride: FIRST_STRIDE,
            trend: 0.0,
            shrinks_left: 0,
            search_load: 0.0,
            trust_left: 0,
            queues: QueueLoad::default(),
            is_measured: false,
        }
    }

    pub fn floats(config: &ViewConfig) -> bool {
        config.min_render_distance < config.max_render_distance
    }

    pub fn after(mut self, config: &ViewConfig, costs: &Costs) -> Self {
        if !core::mem::replace(&mut self.is_measured, true) {
            return self;
        }
        let share = |used: f32, budget: f32| if used > 0.0 { used / budget } else { 0.0 };
        let search_load = SEARCH_WEIGHT * share(costs.search_time, costs.world.search_budget);
        (self.search_load, self.trust_left) = match (costs.stats.reused, self.trust_left) {
            (0, _) => (search_load.min(SHRINK_ABOVE), STEPS_TO_TRUST_A_SEARCH),
            (_, 0) => (0.0, 0),
            (_, left) => (self.search_load, left - 1),
        };
        if costs.queues.waits >= self.queues.waits || costs.time >= self.queues.lasts_until {
            self.queues = costs.queues;
        }
        let loads = [
            search_load,
            self.search_load,
            share(costs.stats.visible_cost as f32, config.cost_budget),
            share(costs.queues.scoring_time, costs.world.ingest_budget),
            WAIT_WEIGHT * self.queues.waits,
        ];
        let load = loads.into_iter().fold(0.0, f32::max);
        let fell_back = costs.stats.regions_fallback > 0 || costs.queues.fell_back;
        self.shrinks_left =
            if fell_back { STEPS_AFTER_FALLBACK } else { self.shrinks_left.saturating_sub(1) };
        let trend = match load {
            _ if load > SHRINK_ABOVE || self.shrinks_left > 0 => -1.0,
            _ if load < GROW_BELOW => 1.0,
            _ => 0.0,
        };
        if self.trend != 0.0 || trend == 0.0 {
            let factor = if trend == self.trend && trend != 0.0 { LONGER } else { SHORTER };
            self.stride = (self.stride * factor).clamp(LEAST_STRIDE, MOST_STRIDE);
        }
        let distance = self.distance + trend * self.stride * Self::new(config).distance;
        Self {
            distance: distance.clamp(config.min_render_distance, config.max_render_distance),
            load,
            trend,
            ..self
        }
    }
}
