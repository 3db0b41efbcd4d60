//! How much of a queue's trouble a shorter render distance would relieve.

use super::queue::{Ending, Queue};
use super::state::QUEUED;
use crate::base::bits;
use crate::base::time::GameTime;
use crate::index::Index;
use crate::visibility::{QueueLoad, ViewSlot};

impl Queue {
    /// The load of an open queue on a view whose render distance is never below `least_distance`.
    pub fn load_on(&self, index: &Index, view: ViewSlot, least_distance: f32) -> QueueLoad {
        let (time, rule) = (self.rates.time, &self.rules.visible);
        let ran_out = self.ending != Ending::Drained;
        let due_wait = rule.due_wait.max(rule.least_wait) as u32;
        // In a layer with a hidden rate, the wait of an object that has just entered is mostly time out of view.
        let counts_entered = self.rates.hidden_period.is_none();
        let (mut count, mut sum, mut is_any_due) = (0, 0u64, false);
        let (queued, seen) = (index.bit_columns.lanes(QUEUED), index.bit_columns.lanes(view));
        for bucket in self.buckets_in_view(index).filter(|bucket| !bucket.tree.is_always_active()) {
            for voxel in bucket.voxels().iter().map(|&voxel| voxel as usize) {
                let lanes = queued[voxel] & seen[voxel];
                count += lanes.count_ones();
                for lane in bits::ones(if ran_out { lanes } else { 0 }) {
                    let wait = index.lane(index.at(voxel, lane)).wait();
                    is_any_due |= wait.has_entered() || wait.ticks(time) >= due_wait;
                    sum +=
                        u64::from(if counts_entered || !wait.has_entered() { wait.ticks(time) } else { 0 });
                }
            }
        }
        if count == 0 || self.config.max_distance <= least_distance {
            return QueueLoad::default();
        }
        // No object can be served more often than once a pull, however few there are.
        let (config, step) = (&self.rates.config, self.cadence.typical);
        let middle_period = (0.5 / config.best_rate + 0.5 / config.worst_rate).max(step);
        let wait_at_next_pull = sum as f32 / count as f32 / GameTime::TICKS_PER_SECOND + step;
        let share = count as f32 / (self.stats.queued + self.stats.queued_hidden).max(count) as f32;
        QueueLoad {
            waits: match (ran_out, self.cadence.interval > 0.0) {
                // Waits say nothing in a pause, so a queue that is still full neither shrinks nor grows it.
                (true, false) => 1.0,
                (true, true) if is_any_due => wait_at_next_pull / middle_period,
                _ => 0.0,
            },
            scoring_time: self.stats.ingest_time * share,
            fell_back: self.stats.coarse > 0 && share >= 0.25,
            lasts_until: time.seconds + f64::from(step.min(self.cadence.interval) - time.dt / 2.0),
        }
    }
}
