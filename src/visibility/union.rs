//! What the views that drive updates see between them.

use alloc::vec::Vec;

use super::columns::UNION;
use super::events::{EventTracker, exit_cutoff};
use super::view::{View, reserve_list};
use crate::api::{Event, Id, ViewId};
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::vectorized;
use crate::cull::{Visit, list_lanes};
use crate::index::{Index, Location, VOXEL_LANES};

#[derive(Default)]
pub(crate) struct ViewUnion {
    pub visible: Vec<Id>,
    pub events: Vec<Event>,
    pub tracker: EventTracker,
    /// Whether it must be worked out again although no view searched.
    pub is_stale: bool,
    buckets: Vec<u32>,
    /// By voxel, the lanes that the step under way sees. All 0 between steps.
    lanes: Vec<u64>,
}

impl ViewUnion {
    /// Works out the new set beside the old one, and makes room for `commit`.
    pub fn prepare(&mut self, index: &mut Index, views: &[View], visits: &[Visit]) -> Allocation {
        self.is_stale |= !self.tracker.is_following() || views.iter().any(|view| view.is_searching);
        self.tracker.begin();
        if self.is_stale {
            index.open_column(UNION)?;
            self.lanes.try_extend_to(index.voxels.capacity(), || 0)?;
            self.buckets.clear();
            self.buckets.try_headroom((views.len() + 1) * index.nodes.capacity())?;
            self.buckets.extend_from_slice(index.bit_columns.non_empty(UNION));
            self.gather(index, views, visits);
            self.buckets.sort_unstable();
            self.buckets.dedup();
            let (before, mut count) = (index.bit_columns.lanes(UNION), 0);
            for &voxel in self.buckets.iter().flat_map(|&bucket| index.nodes[bucket as usize].voxels()) {
                let lanes = self.lanes[voxel as usize];
                count += lanes.count_ones() as usize;
                self.tracker.note(
                    voxel,
                    if self.tracker.is_following() { before[voxel as usize] } else { 0 },
                    lanes,
                )?;
            }
            reserve_list(&mut self.visible, count + VOXEL_LANES, index.len() + VOXEL_LANES)?;
        }
        let most_events = self.tracker.reserve(index)?;
        self.events.try_headroom(most_events)
    }

    fn gather(&mut self, index: &Index, views: &[View], visits: &[Visit]) {
        for visit in visits.iter().filter(|visit| views[visit.view].drives_updates()) {
            self.buckets.push(visit.bucket.node);
            for (&voxel, lanes) in
                index.nodes[visit.bucket.node as usize].children().iter().zip(visit.bucket.result.lanes)
            {
                self.lanes[voxel as usize] |= lanes;
            }
        }
        for view in views.iter().filter(|view| view.drives_updates() && !view.is_searching) {
            for &bucket in index.bit_columns.non_empty(view.slot) {
                self.buckets.push(bucket);
                for &voxel in index.nodes[bucket as usize].voxels() {
                    self.lanes[voxel as usize] |= index.bit_columns.lanes(view.slot)[voxel as usize];
                }
            }
        }
    }

    /// For a step that failed.
    pub fn abandon(&mut self) {
        self.lanes.fill(0);
    }

    /// The views must have committed.
    pub fn commit(&mut self, index: &mut Index, views: &[View], now: f64) {
        if core::mem::take(&mut self.is_stale) {
            let voxels = self.buckets.iter().flat_map(|&bucket| index.nodes[bucket as usize].voxels());
            let count: usize =
                voxels.clone().map(|&voxel| self.lanes[voxel as usize].count_ones() as usize).sum();
            self.visible.resize(count + VOXEL_LANES, Id::default());
            let (out, mut len) = (Id::as_words(&mut self.visible), 0);
            for (voxel, lanes) in voxels
                .map(|&voxel| (voxel as usize, self.lanes[voxel as usize]))
                .filter(|(_, lanes)| *lanes != 0)
            {
                len = vectorized!(index.vectors, simd => list_lanes(simd, index, voxel, lanes, out, len));
            }
            self.visible.truncate(len);

            index.bit_columns.retain_non_empty(UNION, |_, _| false);
            for &bucket in &self.buckets {
                let mut any = 0;
                for &voxel in index.nodes[bucket as usize].voxels() {
                    let lanes = core::mem::take(&mut self.lanes[voxel as usize]);
                    index.bit_columns.lanes_mut(UNION)[voxel as usize] = lanes;
                    any |= lanes;
                }
                index.bit_columns.mark_non_empty(u64::from(any != 0) << UNION, bucket);
            }
        }
        let drivers = || views.iter().filter(|view| view.drives_updates());
        let lowest_band = |at: Location| {
            let seeing = drivers().filter(|view| view.has_bands() && index.bit_columns.is_set(view.slot, at));
            seeing.map(|view| view.band(index.block(at).id(at.lane))).min().unwrap_or(0)
        };
        let delay = drivers().map(|view| view.config.exit_delay).fold(0.0, f32::max);
        self.events.clear();
        self.tracker.enter(index, ViewId(0), lowest_band, &mut self.events);
        self.tracker.leave(index, UNION, now);
        self.tracker.exit(index, ViewId(0), exit_cutoff(now, delay), |_| 0, &mut self.events);
    }

    /// For a step that does not combine.
    #[inline]
    pub fn pause(&mut self) {
        self.visible.clear();
        self.events.clear();
        self.tracker.pause();
    }
}

impl HeapSize for ViewUnion {
    fn heap_size(&self) -> usize {
        let parts: [&dyn HeapSize; 5] =
            [&self.visible, &self.events, &self.tracker, &self.buckets, &self.lanes];
        parts.iter().map(|part| part.heap_size()).sum()
    }
}
