//! A queue's stats. Waits are summed when someone asks, so that scoring need not.

use super::queue::Queue;
use super::state::{LONGEST_WAIT, QUEUED, Wait};
use crate::api::LayerStats;
use crate::base::bits;
use crate::base::time::GameTime;
use crate::index::{Index, Node};

impl Queue {
    pub fn stats(&self, index: &Index) -> LayerStats {
        let mut stats = LayerStats { handed_out: self.undo.len() as u32, ..self.stats };
        if !self.is_open {
            return stats;
        }
        stats.update_time = self.update_time();
        // The host may have removed objects or changed their layers since `queued` was counted.
        let (time, mut sum, mut count) = (self.rates.time, 0.0, 0u32);
        let mut add = |wait: Wait, updated_at: f64| {
            let ticks = wait.ticks(time);
            stats.overdue += u32::from(wait.has_entered() || ticks >= self.rates.overdue_wait);
            let seconds = match ticks {
                0..LONGEST_WAIT => ticks as f32 / GameTime::TICKS_PER_SECOND,
                _ => ((time.seconds - updated_at.abs()) as f32).min(f32::MAX),
            };
            (sum, count) = (sum + f64::from(seconds), count + 1);
            stats.longest_wait = stats.longest_wait.max(seconds);
        };
        // What has been handed out has no wait now, and had the one in its undo record.
        let handed_out = self.undo.iter().filter(|undo| !self.entries[undo.position as usize].is_hidden());
        handed_out.for_each(|undo| add(undo.wait, undo.updated_at));
        for &voxel in self.buckets_in_view(index).flat_map(Node::voxels) {
            for lane in bits::ones(index.bit_columns.lanes(QUEUED)[voxel as usize]) {
                let object = index.lane(index.at(voxel as usize, lane));
                if !object.wait().is_spent(time) {
                    add(object.wait(), object.updated_at());
                }
            }
        }
        stats.mean_wait = (sum / f64::from(count.max(1))) as f32;
        stats.overdue = stats.overdue.min(stats.queued);
        stats
    }

    /// It must be open.
    pub fn update_time(&self) -> f32 {
        self.stats.update_time.max(self.meter.elapsed as f32)
    }

    /// The buckets that hold the objects that are queued as visible or always active.
    pub fn buckets_in_view<'a>(&self, index: &'a Index) -> impl Iterator<Item = &'a Node> {
        let buckets = index.bit_columns.non_empty(QUEUED).iter().map(|&bucket| &index.nodes[bucket as usize]);
        buckets.filter(|node| node.tree.layer() == self.layer)
    }
}
