//! Spares a large layer with a hidden rate from reading all its objects in every step.
//!
//! Hidden objects all weigh the same, so they go by their waits. Each voxel's longest wait is kept, and only the
//! voxels with the longest are scored.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;

use super::part::{BucketVoxels, Part};
use super::sleep::LONGEST_SLEEP;
use super::state::{LONGEST_WAIT, QUEUED_HIDDEN};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::*;
use crate::base::time::GameTime;
use crate::index::{FANOUT, Index};

/// Fewer hidden objects than this are all scored.
pub(super) const MANY_HIDDEN: usize = 16_384;

/// A voxel's longest wait. It is measured again after each step in which its objects could have had updates.
#[derive(Clone, Copy, Default)]
struct LongestWait {
    /// The hidden lanes at that time, or 0 if it must be measured again.
    lanes: u64,
    stamp: u32,
    /// How many objects had it.
    ties: u32,
}

/// What is known about a bucket.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The bucket's version when all its objects were hidden, and their number.
    unseen: Option<(u64, usize)>,
    /// Its version when all its voxels were last measured.
    measured: Option<u64>,
    /// Whether no voxel needs measuring.
    is_current: bool,
    /// Of the longest wait in any voxel.
    stamp: u32,
}

/// Which hidden objects are worth scoring.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    /// In ticks.
    pub least_wait: u32,
    pub count: usize,
}

#[derive(Default)]
pub(super) struct HiddenWaits {
    by_node: Vec<Tally>,
    by_voxel: Vec<LongestWait>,
    /// A wait above a bucket times `FANOUT` plus a child.
    candidates: Vec<u64>,
}

impl HiddenWaits {
    pub fn reserve(&mut self, index: &Index) -> Allocation {
        self.by_node.try_extend_to(index.nodes.capacity(), Tally::default)
    }

    /// How many objects a bucket has, if they were all hidden at the last pull, and it has not been edited since.
    #[inline]
    pub fn count_if_unchanged(&self, index: &Index, bucket: u32) -> Option<usize> {
        let (version, objects) = self.by_node.get(bucket as usize)?.unseen?;
        (version == index.nodes[bucket as usize].version).then_some(objects)
    }

    /// For a bucket whose hidden objects may have changed. `all_hidden` is their number, if it has no others.
    #[inline]
    pub fn note_change(&mut self, index: &Index, bucket: u32, all_hidden: Option<usize>) {
        if let Some(tally) = self.by_node.get_mut(bucket as usize) {
            tally.unseen = all_hidden.map(|objects| (index.nodes[bucket as usize].version, objects));
            tally.is_current = false;
        }
    }

    /// For a bucket whose objects may get updates without `thin` knowing.
    #[inline]
    pub fn forget_bucket(&mut self, bucket: u32) {
        if let Some(tally) = self.by_node.get_mut(bucket as usize) {
            tally.measured = None;
        }
    }

    /// Must be called before the stamps could wrap.
    pub fn forget(&mut self) {
        self.by_node.fill(Tally::default());
    }

    /// Brings the waits up to date. It is for a step's first pull only, since later an update may be given back.
    pub fn measure(&mut self, index: &Index, hidden: &Part, time: GameTime, step: u32) -> Allocation {
        self.by_voxel.try_extend_to(index.voxels.capacity(), LongestWait::default)?;
        for &BucketVoxels { bucket, .. } in &hidden.buckets {
            let (node, tally) = (&index.nodes[bucket as usize], &mut self.by_node[bucket as usize]);
            // An edit can put one object in the place of another, which the lanes do not show.
            let is_its_turn = step.wrapping_add(bucket).is_multiple_of(LONGEST_SLEEP);
            let measures_all = tally.measured.is_none_or(|version| version != node.version && is_its_turn);
            if core::mem::replace(&mut tally.is_current, true) && !measures_all {
                continue;
            }
            let mut longest = 0;
            for voxel in node.voxels().iter().map(|&voxel| voxel as usize) {
                let (lanes, wait) =
                    (index.bit_columns.lanes(QUEUED_HIDDEN)[voxel], &mut self.by_voxel[voxel]);
                if lanes != wait.lanes || measures_all {
                    *wait = vectorized!(index.vectors, simd => longest_wait(simd, index, voxel, lanes, time));
                }
                longest = longest.max(if lanes == 0 { 0 } else { time.ticks_since(wait.stamp) });
            }
            tally.stamp = time.stamp_before(longest);
            tally.measured = if measures_all { Some(node.version) } else { tally.measured };
        }
        Ok(())
    }

    /// Cuts a part down to the voxels with the longest waits. If that leaves out any that are wanted, it returns the
    /// longest wait among them.
    pub fn thin(
        &mut self,
        index: &Index,
        hidden: &mut Part,
        wanted: Wanted,
        time: GameTime,
    ) -> Allocation<Option<u32>> {
        // Voxels that are new since the step's first pull must count alike, whatever room the index had then.
        self.reserve(index)?;
        self.by_voxel.try_extend_to(index.voxels.capacity(), LongestWait::default)?;
        self.candidates.clear();
        self.candidates.try_room(index.voxels.capacity())?;
        hidden.buckets.try_room(index.voxels.capacity())?;
        let lanes = index.bit_columns.lanes(QUEUED_HIDDEN);
        for BucketVoxels { bucket, .. } in hidden.buckets.drain(..) {
            let is_late = |stamp: u32| time.ticks_since(stamp) >= wanted.least_wait;
            if !self.by_node.get(bucket as usize).is_some_and(|tally| is_late(tally.stamp)) {
                continue;
            }
            for (child, &voxel) in index.nodes[bucket as usize].voxels().iter().enumerate() {
                let wait = self.by_voxel.get(voxel as usize);
                if let Some(wait) = wait.filter(|wait| is_late(wait.stamp) && lanes[voxel as usize] != 0) {
                    let place = u64::from(bucket) * FANOUT as u64 + child as u64;
                    self.candidates.push(u64::from(time.ticks_since(wait.stamp)) << 32 | place);
                }
            }
        }
        let (mut heap, mut count) = (BinaryHeap::from(core::mem::take(&mut self.candidates)), 0);
        hidden.objects = 0;
        // Waits that are too long to count can only be told apart by the scoring.
        while (count < wanted.count || heap.peek().is_some_and(|top| (top >> 32) as u32 >= LONGEST_WAIT))
            && let Some(place) = heap.pop().map(|candidate| candidate as u32 as usize)
        {
            let (bucket, child) = (place / FANOUT, place % FANOUT);
            let voxel = index.nodes[bucket].child(child) as usize;
            count += self.by_voxel[voxel].ties as usize;
            (self.by_voxel[voxel].lanes, self.by_node[bucket].is_current) = (0, false);
            hidden.add(bucket as u32, 1 << child, 0, lanes[voxel].count_ones() as usize);
        }
        let left_out = heap.peek().map(|candidate| (candidate >> 32) as u32);
        self.candidates = heap.into_vec();
        Ok(left_out)
    }
}

#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn longest_wait<S: Simd>(simd: S, index: &Index, voxel: usize, lanes: u64, time: GameTime) -> LongestWait {
    let (none, blocks) = (i32x8::splat(simd, -1), index.voxels[voxel].blocks_in(index.blocks.as_ref()));
    let (mut all_ticks, mut longest) = ([none; 8], i32x8::splat(simd, 0));
    for (octet, ticks) in all_ticks.iter_mut().enumerate() {
        let waits = u32x8::load_array(simd, *blocks[octet / 2].lane(8 * octet).hot_payloads_of_octet());
        let is_hidden = mask32x8::from_bitmask(simd, lanes >> (8 * octet) & bits::first(8));
        *ticks = is_hidden.select(time.ticks_since_each(waits), none);
        longest = longest.max(*ticks);
    }
    let (longest, mut ties) = (longest.reduce_max(), 0);
    for ticks in all_ticks {
        ties += ticks.simd_eq(longest).to_bitmask().count_ones();
    }
    LongestWait { lanes, stamp: time.stamp_before(longest as u32), ties }
}

impl HeapSize for HiddenWaits {
    fn heap_size(&self) -> usize {
        self.by_node.heap_size() + self.by_voxel.heap_size() + self.candidates.heap_size()
    }
}
