//! A queue's stats. Waits are summed when someone asks, so that scoring need not.

use super::queue::Queue;
use super::state::{ENTERED, QUEUED, Waits};
use crate::api::LayerStats;
use crate::base::bits;
use crate::base::time::GameTime;
use crate::index::Index;

impl Queue {
    pub fn stats(&self, layer: usize, index: &Index, time: GameTime) -> LayerStats {
        let mut stats = LayerStats { handed_out: self.undo.len() as u32, ..self.stats };
        if !self.is_open {
            return stats;
        }
        let (mut sum, mut longest) = (0u64, 0);
        let mut add = |stamp: u32| {
            let wait = time.ticks_since(stamp);
            stats.overdue += u32::from(wait >= self.rates.overdue_wait);
            // The wait that an object starts with is time out of view, and no sign of slowness.
            let in_view = wait.saturating_sub(self.rates.entry_wait * (stamp & ENTERED));
            (sum, longest) = (sum + u64::from(in_view), longest.max(in_view));
        };
        // What has been handed out has no wait now, and had the one in its undo record.
        let handed_out = self.undo.iter().filter(|undo| !self.entries[undo.position as usize].is_hidden());
        handed_out.for_each(|undo| add(undo.waiting_since));
        let buckets = index.bit_columns.non_empty(QUEUED).iter().map(|&bucket| &index.nodes[bucket as usize]);
        for &voxel in buckets.filter(|node| node.tree.layer() == layer).flat_map(|node| node.voxels()) {
            let queued = index.bit_columns.lanes(QUEUED)[voxel as usize];
            for (position, &block) in index.voxels[voxel as usize].used_blocks().iter().enumerate() {
                let stamps = index.blocks[block].waiting_since();
                bits::ones((queued >> (16 * position)) as u16).for_each(|lane| add(stamps[lane % 16]));
            }
        }
        stats.mean_wait = sum as f32 / stats.queued.max(1) as f32 / GameTime::TICKS_PER_SECOND;
        stats.longest_wait = longest as f32 / GameTime::TICKS_PER_SECOND;
        stats
    }
}
