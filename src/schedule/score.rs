//! Works out each queued object's urgency, its wait over its period, and keeps those above the cut-off.

use alloc::vec::Vec;

use super::Viewer;
use super::gather::{Gathered, VoxelLanes};
use super::order::HIDDEN;
use super::rates::Rates;
use crate::clock::Deadline;
use crate::index::{Block, GameTime, Index, VOXEL_LANES};
use crate::jobs::{Disjoint, Jobs};
use crate::memory::{Allocation, HeapSize, TryGrow};
use crate::simd::*;

/// A worker takes this many voxels at a time, and the clock is read between such shares.
const VOXELS_A_SHARE: usize = 64;
/// When workers share the scoring, each takes this many shares between readings.
const SHARES_A_READING: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    pub urgency: f32,
    /// In ticks. At least 1, which leaves out what this step has handed out.
    pub least_wait: u32,
}

pub(super) struct Job<'a> {
    pub index: &'a Index,
    pub viewers: &'a [Viewer],
    pub rates: &'a Rates,
    pub time: GameTime,
    pub cutoff: Cutoff,
}

#[derive(Clone, Copy, PartialEq)]
enum Scoring {
    Full,
    /// The budget has ended, so waits count but prominence does not.
    Coarse,
    Hidden,
}

struct Share {
    scoring: Scoring,
    voxels: core::ops::Range<usize>,
    /// Its part of the columns, and how much of that it filled.
    start: usize,
    room: usize,
    len: usize,
}

#[derive(Default)]
pub(super) struct Scored {
    shares: Vec<Share>,
    /// The bits of each urgency, which order as the numbers do.
    urgencies: Vec<u32>,
    ids: Vec<u32>,
}

impl Scored {
    pub fn len(&self) -> usize {
        self.shares.iter().map(|share| share.len).sum()
    }

    /// Runs of urgencies, each with its ids.
    pub fn runs(&self) -> impl Iterator<Item = (&[u32], &[u32])> {
        let ranges = self.shares.iter().map(|share| share.start..share.start + share.len);
        ranges.map(|range| (&self.urgencies[range.clone()], &self.ids[range]))
    }

    /// Returns how many objects got a coarse priority.
    pub fn score(
        &mut self,
        job: &Job,
        gathered: &Gathered,
        jobs: &Jobs,
        deadline: &Deadline,
        rotation: &mut usize,
    ) -> Allocation<usize> {
        let (visible, hidden) = (gathered.visible_voxels(), gathered.hidden_voxels());
        self.shares.clear();
        let mut start = 0;
        for (scoring, voxels) in [(Scoring::Full, visible), (Scoring::Hidden, hidden)] {
            for first in (0..voxels.len()).step_by(VOXELS_A_SHARE) {
                let voxels = first..voxels.len().min(first + VOXELS_A_SHARE);
                let room = voxels.len() * VOXEL_LANES + 8;
                self.shares.try_push(Share { scoring, voxels, start, room, len: 0 })?;
                start += room;
            }
        }
        for column in [&mut self.urgencies, &mut self.ids] {
            column.try_headroom(start)?;
            column.try_extend_to(start, || 0)?;
        }

        let (urgencies, ids) = (Disjoint::new(&mut self.urgencies), Disjoint::new(&mut self.ids));
        let work = |share: &mut Share| {
            // SAFETY: each share starts where the room of the one before ends, and runs once.
            let (urgencies, ids) =
                unsafe { (urgencies.range(share.start, share.room), ids.range(share.start, share.room)) };
            let voxels =
                &(if share.scoring == Scoring::Hidden { hidden } else { visible })[share.voxels.clone()];
            share.len = job.run(share.scoring, voxels, Out { urgencies, ids, len: 0 });
        };
        let workers = jobs.workers_for(|| 2 * gathered.in_view + gathered.hidden / 4);
        let wave = match (deadline.is_limited(), workers) {
            (false, _) => usize::MAX,
            (true, 1) => 1,
            (true, _) => SHARES_A_READING * workers,
        };
        let (shares, hidden_shares) = self.shares.split_at_mut(visible.len().div_ceil(VOXELS_A_SHARE));
        let first = if deadline.is_limited() { *rotation % shares.len().max(1) } else { 0 };
        let (earlier, later) = shares.split_at_mut(first);
        let (mut scored, mut coarse) = (0, 0);
        for shares in later.chunks_mut(wave).chain(earlier.chunks_mut(wave)) {
            if coarse > 0 || scored > 0 && deadline.has_passed() {
                for share in shares.iter_mut() {
                    share.scoring = Scoring::Coarse;
                    coarse += visible[share.voxels.clone()]
                        .iter()
                        .map(|entry| entry.lanes.count_ones() as usize)
                        .sum::<usize>();
                }
            } else {
                scored += shares.len();
            }
            jobs.for_each(workers, shares, work);
        }
        jobs.for_each(workers, hidden_shares, work);
        *rotation = first + scored;
        Ok(coarse)
    }
}

struct Out<'a> {
    urgencies: &'a mut [u32],
    ids: &'a mut [u32],
    len: usize,
}

impl Job<'_> {
    fn run(&self, scoring: Scoring, voxels: &[VoxelLanes], mut out: Out) -> usize {
        let (vectors, rates) = (self.index.vectors, self.rates);
        match (scoring, self.viewers) {
            (Scoring::Full, [viewer]) if viewer.is_plain => {
                vectorized!(vectors, simd => self.score_plainly(simd, viewer, voxels, &mut out));
            }
            (Scoring::Full, [_, ..]) => {
                vectorized!(vectors, simd => self.score_fully(simd, voxels, &mut out))
            }
            _ => {
                let (rate, least_wait, flag) = match scoring {
                    Scoring::Hidden => (rates.hidden, rates.hidden_wait, HIDDEN),
                    _ => (rates.coarse(), self.cutoff.least_wait, 0),
                };
                let cutoff = Cutoff { least_wait, ..self.cutoff };
                vectorized!(vectors, simd => self.score_at_rate(simd, rate, cutoff, voxels, &mut out));
                out.ids[..out.len].iter_mut().for_each(|id| *id |= flag);
            }
        }
        out.len
    }

    #[inline(always)]
    fn score_plainly<S: Simd>(&self, simd: S, viewer: &Viewer, voxels: &[VoxelLanes], out: &mut Out) {
        let (viewer, nearness, curve) = (*viewer, self.rates.nearness[viewer.seat], self.rates);
        for &VoxelLanes { voxel, mut lanes } in voxels {
            for &block in self.index.voxels[voxel as usize].used_blocks() {
                let block = &self.index.blocks[block];
                for half in 0..2 {
                    let importance = floats(simd, &block.importance, half);
                    let rate = curve.earned(viewer.prominence::<S, true>(
                        nearness,
                        &block.spheres(simd, half),
                        importance,
                    ));
                    self.keep_urgent(block, half, rate, lanes as u8, self.cutoff, out);
                    lanes >>= 8;
                }
            }
        }
    }

    #[inline(always)]
    fn score_fully<S: Simd>(&self, simd: S, voxels: &[VoxelLanes], out: &mut Out) {
        for entry in voxels {
            let voxel = &self.index.voxels[entry.voxel as usize];
            for octet in 0..voxel.len().div_ceil(8) {
                let rate = self.rates.earned(best_prominence(
                    simd,
                    self.index,
                    self.viewers,
                    self.rates,
                    entry,
                    octet,
                ));
                let block = &self.index.blocks[voxel.block_of(8 * octet)];
                self.keep_urgent(
                    block,
                    octet % 2,
                    rate,
                    (entry.lanes >> (8 * octet)) as u8,
                    self.cutoff,
                    out,
                );
            }
        }
    }

    #[inline(always)]
    fn score_at_rate<S: Simd>(
        &self,
        simd: S,
        rate: f32,
        cutoff: Cutoff,
        voxels: &[VoxelLanes],
        out: &mut Out,
    ) {
        for entry in voxels {
            let voxel = &self.index.voxels[entry.voxel as usize];
            for octet in 0..voxel.len().div_ceil(8) {
                let block = &self.index.blocks[voxel.block_of(8 * octet)];
                self.keep_urgent(
                    block,
                    octet % 2,
                    f32x8::splat(simd, rate),
                    (entry.lanes >> (8 * octet)) as u8,
                    cutoff,
                    out,
                );
            }
        }
    }

    #[inline(always)]
    fn keep_urgent<S: Simd>(
        &self,
        block: &Block,
        half: usize,
        rate: f32x8<S>,
        lanes: u8,
        cutoff: Cutoff,
        out: &mut Out,
    ) {
        let simd = rate.simd;
        let wait: i32x8<S> =
            ((u32x8::splat(simd, self.time.stamp | 1) - words(simd, &block.waiting_since, half)) >> 1)
                .bitcast();
        let urgency = wait.to_float::<f32x8<S>>() * rate;
        let is_kept = urgency.simd_ge(cutoff.urgency) & wait.simd_gt(cutoff.least_wait as i32 - 1);
        let kept = is_kept.to_bitmask() as u8 & lanes;
        append(simd, out.urgencies, out.len, urgency.to_bits().to_array(), kept);
        out.len = append(simd, out.ids, out.len, block.ids.as_chunks::<8>().0[half], kept);
    }
}

/// The greatest prominence of eight objects among the viewers that see each. Objects that are always
/// active count as seen by all.
#[inline(always)]
pub(super) fn best_prominence<S: Simd>(
    simd: S,
    index: &Index,
    viewers: &[Viewer],
    rates: &Rates,
    entry: &VoxelLanes,
    octet: usize,
) -> i32x8<S> {
    let voxel = &index.voxels[entry.voxel as usize];
    let block = &index.blocks[voxel.block_of(8 * octet)];
    let (spheres, importance) = (block.spheres(simd, octet % 2), floats(simd, &block.importance, octet % 2));
    let mut best = i32x8::splat(simd, 0);
    for viewer in viewers {
        let is_seen_by_all = viewers.len() == 1 || voxel.tree.is_always_active();
        let seen = if is_seen_by_all {
            0xff
        } else {
            index.sights.lanes(viewer.seat)[entry.voxel as usize] >> (8 * octet) & 0xff
        };
        if seen != 0 {
            let prominence = viewer.prominence::<S, false>(rates.nearness[viewer.seat], &spheres, importance);
            best = mask32x8::from_bitmask(simd, seen).select(best.max(prominence), best);
        }
    }
    best
}

impl HeapSize for Scored {
    fn heap_size(&self) -> usize {
        self.shares.heap_size() + self.urgencies.heap_size() + self.ids.heap_size()
    }
}
