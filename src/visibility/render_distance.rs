//! A render distance that floats with the load.

use crate::api::ViewConfig;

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
            is_measured: false,
        }
    }

    pub fn floats(config: &ViewConfig) -> bool {
        config.min_render_distance < config.max_render_distance
    }

    /// The arguments describe the step before. `search_load` is its search's part in `load`, if it searched.
    pub fn after(
        mut self,
        config: &ViewConfig,
        load: f32,
        search_load: Option<f32>,
        fell_back: bool,
    ) -> Self {
        if !core::mem::replace(&mut self.is_measured, true) {
            return self;
        }
        (self.search_load, self.trust_left) = match search_load {
            Some(search_load) => (search_load.min(SHRINK_ABOVE), STEPS_TO_TRUST_A_SEARCH),
            None if self.trust_left > 0 => (self.search_load, self.trust_left - 1),
            None => (0.0, 0),
        };
        let load = load.max(self.search_load);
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
