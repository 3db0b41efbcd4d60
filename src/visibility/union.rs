//! What the views that drive updates see between them.

use alloc::vec::Vec;

use super::columns::UNION;
use super::events::{EventTracker, exit_cutoff};
use super::view::{NO_VISIT, View, reserve_list};
use crate::api::{Event, Id, ViewId};
use crate::base::archive::{Archive, Transfer};
use crate::base::bits;
use crate::base::math::sort_short_list;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::vectorized;
use crate::cull::{Visit, list_lanes};
use crate::index::{FANOUT, Index, Location, VOXEL_LANES};

#[derive(Default)]
pub(crate) struct ViewUnion {
    pub visible: Vec<Id>,
    pub events: Vec<Event>,
    pub tracker: EventTracker,
    /// Whether it must be worked out again although no view searched.
    pub is_stale: bool,
    /// Each bucket that the step under way must look at, with each of its visits, or with `NO_VISIT`. Sorted.
    buckets: Vec<(u32, u32)>,
}

impl ViewUnion {
    /// Notes how the new set differs from the old one, and makes room for `commit`.
    pub fn prepare(&mut self, index: &mut Index, views: &[View], visits: &[Visit]) -> Allocation {
        self.is_stale |= !self.tracker.is_following() || views.iter().any(|view| view.is_searching);
        self.tracker.begin();
        if self.is_stale {
            index.open_column(UNION)?;
            self.buckets.clear();
            self.buckets.try_headroom((views.len() + 1) * index.nodes.capacity())?;
            let kept = kept_columns(views);
            for column in bits::ones(kept | 1 << UNION) {
                self.buckets.extend(index.bit_columns.non_empty(column).iter().map(|&node| (node, NO_VISIT)));
            }
            for (visit, position) in
                visits.iter().zip(0..).filter(|(visit, _)| views[visit.view].drives_updates())
            {
                self.buckets.push((visit.bucket.node, position));
            }
            sort_short_list(&mut self.buckets);
            let before = index.bit_columns.lanes(UNION);
            let known = if self.tracker.is_following() { u64::MAX } else { 0 };
            for sources in self.buckets.chunk_by(|a, b| a.0 == b.0) {
                let lanes = unite(index, kept, visits, sources);
                for (&voxel, &lanes) in index.nodes[sources[0].0 as usize].voxels().iter().zip(&lanes) {
                    self.tracker.note(voxel, before[voxel as usize] & known, lanes)?;
                }
            }
            let most: usize = views.iter().filter(|view| view.drives_updates()).map(View::next_len).sum();
            reserve_list(&mut self.visible, most.min(index.len()) + VOXEL_LANES, index.len() + VOXEL_LANES)?;
        }
        let most_events = self.tracker.reserve(index)?;
        self.events.try_headroom(most_events)
    }

    /// Writes the list and the column.
    fn store(&mut self, index: &mut Index, views: &[View], visits: &[Visit]) {
        let kept = kept_columns(views);
        self.visible.clear();
        index.bit_columns.retain_non_empty(UNION, |_, _| false);
        for sources in self.buckets.chunk_by(|a, b| a.0 == b.0) {
            let (bucket, lanes, start) =
                (sources[0].0, unite(index, kept, visits, sources), self.visible.len());
            // One view often sees all that any does of a bucket, and has its ids listed already.
            let results =
                sources.iter().filter_map(|source| Some(&visits.get(source.1 as usize)?.bucket.result));
            let listed = results.max_by_key(|result| result.len).map_or(&[0; FANOUT], |result| {
                self.visible.extend(result.ids[..result.len].iter().map(|&id| Id(id)));
                &result.lanes
            });
            let voxels = index.nodes[bucket as usize].voxels();
            for ((&voxel, lanes), listed) in voxels.iter().zip(&lanes).zip(listed) {
                index.bit_columns.lanes_mut(UNION)[voxel as usize] = *lanes;
                if lanes != listed {
                    let (len, rest) = (self.visible.len(), lanes & !listed);
                    self.visible.extend_from_slice(&[Id(0); VOXEL_LANES]);
                    let out = Id::as_words(&mut self.visible);
                    let len = vectorized!(index.vectors, simd => list_lanes(simd, index, voxel as usize, rest, out, len));
                    self.visible.truncate(len);
                }
            }
            index.bit_columns.mark_non_empty(u64::from(self.visible.len() > start) << UNION, bucket);
        }
    }

    /// The views must have committed.
    pub fn commit(&mut self, index: &mut Index, views: &[View], visits: &[Visit], now: f64) {
        if core::mem::take(&mut self.is_stale) {
            self.store(index, views, visits);
        }
        let drivers = || views.iter().filter(|view| view.drives_updates());
        let mut lowest_band = |at: Location| {
            let seeing = drivers().filter(|view| view.has_bands() && index.bit_columns.is_set(view.slot, at));
            seeing.map(|view| view.band(index.lane(at).id())).min().unwrap_or(0)
        };
        let delay = drivers().map(|view| view.config.exit_delay).fold(0.0, f32::max);
        self.events.clear();
        self.tracker.enter(index, ViewId(0), Some(&mut lowest_band), &mut self.events);
        self.tracker.leave(index, UNION, now);
        self.tracker.exit(index, ViewId(0), exit_cutoff(now, delay), &|_| 0, &mut self.events);
    }

    pub fn transfer(&mut self, archive: &mut impl Archive, index: &Index) -> Transfer {
        self.is_stale = true;
        self.tracker.transfer(archive, index)
    }

    /// For a step that does not combine.
    #[inline]
    pub fn pause(&mut self) {
        self.visible.clear();
        self.events.clear();
        self.tracker.pause();
    }
}

/// The columns of the views that drive updates and keep their last result.
fn kept_columns(views: &[View]) -> u64 {
    views.iter().fold(0, |columns, view| {
        columns | u64::from(view.drives_updates() && !view.is_searching) << view.slot
    })
}

/// By child, the lanes of a bucket that its visits or the `kept` columns see.
#[inline(never)]
fn unite(index: &Index, kept: u64, visits: &[Visit], sources: &[(u32, u32)]) -> [u64; FANOUT] {
    let (bucket, mut all) = (sources[0].0, [0; FANOUT]);
    let voxels = index.nodes[bucket as usize].voxels();
    for visit in sources.iter().filter_map(|source| visits.get(source.1 as usize)) {
        all[..voxels.len()].iter_mut().zip(&visit.bucket.result.lanes).for_each(|(all, lanes)| *all |= lanes);
    }
    for column in bits::ones(kept).filter(|&column| index.bit_columns.lists(column, bucket)) {
        let seen = index.bit_columns.lanes(column);
        all.iter_mut().zip(voxels).for_each(|(all, &voxel)| *all |= seen[voxel as usize]);
    }
    all
}

impl HeapSize for ViewUnion {
    fn heap_size(&self) -> usize {
        let parts: [&dyn HeapSize; 4] = [&self.visible, &self.events, &self.tracker, &self.buckets];
        parts.iter().map(|part| part.heap_size()).sum()
    }
}
