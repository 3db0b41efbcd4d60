//! Works out each queued object's urgency, its wait over its period, and keeps those above the cut-off.
//!
//! In a queue far longer than what a step hands out, most blocks hold nothing urgent. Such a block
//! *naps*: it is not read again until its most urgent object could have reached the cut-off.

use super::Viewer;
use super::gather::VoxelLanes;
use super::order::HIDDEN;
use super::rates::{Curve, Rates};
use super::span::Span;
use crate::index::{BLOCK_LANES, Block, GameTime, Index};
use crate::jobs::Disjoint;
use crate::simd::*;

/// A worker takes this many voxels at a time, and the clock is read between such shares.
pub(super) const VOXELS_A_SHARE: usize = 64;

/// A nap does not know of objects that arrive or grow more prominent, so each voxel is woken once in
/// this many steps. Only queues that take longer than that to go round nap, and their bound on waits
/// has at least that much to spare.
pub(super) const LONGEST_NAP: u32 = 16;

/// How many blocks ahead their memory is asked for.
const LOOKAHEAD: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    pub urgency: f32,
    /// In ticks. At least 1, which leaves out what this step has handed out.
    pub least_wait: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scoring {
    Full,
    /// The budget has ended, so waits count but prominence does not.
    Coarse,
    Hidden,
}

pub(super) struct Job<'a> {
    pub index: &'a Index,
    pub viewers: &'a [Viewer],
    pub rates: &'a Rates,
    pub span: &'a Span,
    pub time: GameTime,
    pub cutoff: Cutoff,
    /// The layer's count of steps, if blocks may nap.
    pub naps: Option<u32>,
}

pub(super) struct Out<'a> {
    /// The bits of each urgency, which order as the numbers do; its id; and its place, as in `Entry`.
    pub columns: [&'a mut [u32]; 3],
    /// By voxel and block: the stamp of a wait that, at the highest rate, is as urgent as any there.
    pub naps: &'a Disjoint<'a, [u32; 4]>,
}

/// Some lanes of one of a voxel's blocks.
#[derive(Clone, Copy, Default)]
struct Item {
    block: u32,
    voxel: u32,
    lanes: u16,
    position: u16,
}

/// Gives the rates of eight lanes.
trait Rater: Copy {
    fn rate<S: Simd>(&self, simd: S, job: &Job, item: &Item, block: &Block, half: usize) -> f32x8<S>;
}

impl Rater for f32 {
    #[inline(always)]
    fn rate<S: Simd>(&self, simd: S, _: &Job, _: &Item, _: &Block, _: usize) -> f32x8<S> {
        f32x8::splat(simd, *self)
    }
}

/// For one plain viewer.
impl Rater for (Viewer, f32, Curve) {
    #[inline(always)]
    fn rate<S: Simd>(&self, simd: S, job: &Job, item: &Item, block: &Block, half: usize) -> f32x8<S> {
        let (viewer, nearness, curve) = self;
        let importance = floats(simd, job.index.blocks.importance(item.block), half);
        curve.rate(viewer.prominence::<S, true>(*nearness, &block.spheres(simd, half), importance))
    }
}

/// For any viewers.
impl Rater for Curve {
    #[inline(always)]
    fn rate<S: Simd>(&self, simd: S, job: &Job, item: &Item, _: &Block, half: usize) -> f32x8<S> {
        let octet = 2 * usize::from(item.position) + half;
        Curve::rate(self, best_prominence(simd, job.index, job.viewers, job.span, item.voxel as usize, octet))
    }
}

impl Job<'_> {
    /// Returns how much of the columns it filled. No other call may get any of the same voxels.
    pub fn run(&self, scoring: Scoring, voxels: &[VoxelLanes], mut out: Out) -> usize {
        let (vectors, rates, cutoff) = (self.index.vectors, self.rates, self.cutoff);
        let naps = self.naps.filter(|_| scoring == Scoring::Full);
        let mut items = [Item::default(); 4 * VOXELS_A_SHARE + LOOKAHEAD];
        let count = self.list_items(voxels, naps, &out, &mut items);
        let (items, naps) = (&items[..count + LOOKAHEAD], naps.is_some());
        let len = match (scoring, self.viewers) {
            (Scoring::Full, &[viewer]) if viewer.is_plain => {
                let rater = (viewer, self.span.nearness[viewer.seat], rates.curve(self.span));
                vectorized!(vectors, simd => self.score(simd, rater, cutoff, naps, items, &mut out))
            }
            (Scoring::Full, [_, ..]) => {
                vectorized!(vectors, simd => self.score(simd, rates.curve(self.span), cutoff, naps, items, &mut out))
            }
            _ => {
                let (rate, cutoff) = match scoring {
                    Scoring::Hidden => (rates.hidden, Cutoff { least_wait: rates.hidden_wait, ..cutoff }),
                    _ => (rates.coarse(), cutoff),
                };
                vectorized!(vectors, simd => self.score(simd, rate, cutoff, false, items, &mut out))
            }
        };
        if scoring == Scoring::Hidden {
            out.columns[1][..len].iter_mut().for_each(|id| *id |= HIDDEN);
        }
        len
    }

    /// Lists the blocks that have queued lanes and are awake, without a branch for each.
    fn list_items(&self, voxels: &[VoxelLanes], naps: Option<u32>, out: &Out, items: &mut [Item]) -> usize {
        let waking_wait = (self.cutoff.urgency / self.rates.highest()) as u32;
        let mut count = 0;
        for &VoxelLanes { voxel, has_arrivals, mut lanes } in voxels {
            let entry = &self.index.voxels[voxel as usize];
            let may_nap = |step: u32| {
                !has_arrivals && !entry.tree.is_mobile() && step.wrapping_add(voxel) % LONGEST_NAP != 0
            };
            if naps.is_some_and(may_nap) {
                // SAFETY: a voxel is in one share only, and this borrow ends here.
                let stamps = unsafe { out.naps.range(voxel as usize, 1) }[0];
                let awake =
                    stamps.map(|stamp| u64::from(self.time.ticks_since(stamp) >= waking_wait) * 0xffff);
                lanes &= awake[0] | awake[1] << 16 | awake[2] << 32 | awake[3] << 48;
            }
            let room = &mut items[count..count + 4];
            let mut added = 0;
            for (block, position) in entry.blocks.into_iter().zip(0..) {
                room[added % 4] = Item { block, voxel, lanes: lanes as u16, position };
                added += usize::from(lanes as u16 != 0);
                lanes >>= 16;
            }
            count += added;
        }
        count
    }

    /// The last `LOOKAHEAD` items are only there to be looked ahead to.
    #[inline(always)]
    fn score<S: Simd>(
        &self,
        simd: S,
        rater: impl Rater,
        cutoff: Cutoff,
        naps: bool,
        items: &[Item],
        out: &mut Out,
    ) -> usize {
        const LANES: [[u32; 8]; 2] = [[0, 1, 2, 3, 4, 5, 6, 7], [8, 9, 10, 11, 12, 13, 14, 15]];
        let (blocks, now, ticks_an_urgency) =
            (self.index.blocks.as_ref(), self.time.stamp, 1.0 / self.rates.highest());
        let room = out.columns.iter().map(|column| column.len()).fold(usize::MAX, usize::min);
        let [urgencies, ids, places] = &mut out.columns;
        let (urgencies, ids, places) = (&mut urgencies[..room], &mut ids[..room], &mut places[..room]);
        let mut len = 0;
        for (item, ahead) in items.iter().zip(&items[LOOKAHEAD..]) {
            let (block, ahead) = (blocks.at(item.block), blocks.at(ahead.block));
            ahead.prefetch_spheres();
            prefetch(&ahead.ids);
            prefetch(&ahead.waiting_since);

            let (urgencies, ids, places) =
                (&mut urgencies[len..len + 16], &mut ids[len..len + 16], &mut places[len..len + 16]);
            let (mut added, mut most) = (0, f32x8::splat(simd, 0.0));
            for (half, numbers) in LANES.into_iter().enumerate() {
                let ticks = (u32x8::splat(simd, now | 1) - words(simd, &block.waiting_since, half)) >> 1;
                let wait: i32x8<S> = ticks.bitcast();
                let urgency = wait.to_float::<f32x8<S>>() * rater.rate(simd, self, item, block, half);
                let is_kept = urgency.simd_ge(cutoff.urgency) & wait.simd_gt(cutoff.least_wait as i32 - 1);
                let lanes = (item.lanes >> (8 * half)) as u8;
                let kept = is_kept.to_bitmask() as u8 & lanes;
                let place = u32x8::load_array(simd, numbers) + item.block * BLOCK_LANES as u32;
                append(simd, urgencies, added, urgency.to_bits().to_array(), kept);
                append(simd, places, added, place.to_array(), kept);
                added = append(simd, ids, added, block.ids.as_chunks::<8>().0[half], kept);
                if naps {
                    most = mask32x8::from_bitmask(simd, lanes.into()).select(most.max(urgency), most);
                }
            }
            len += added;
            if naps {
                let ticks = crate::math::min(most.reduce_max() * ticks_an_urgency + 2.0, 1e9) as u32;
                // SAFETY: a voxel is in one share only, and this borrow ends here.
                let stamps = unsafe { &mut out.naps.range(item.voxel as usize, 1)[0] };
                stamps[usize::from(item.position) % 4] = now.wrapping_sub(ticks << 1);
            }
        }
        len
    }
}

/// The greatest prominence of eight objects among the viewers that see each. Objects that are always
/// active count as seen by all.
#[inline(always)]
pub(super) fn best_prominence<S: Simd>(
    simd: S,
    index: &Index,
    viewers: &[Viewer],
    span: &Span,
    voxel: usize,
    octet: usize,
) -> i32x8<S> {
    let block = index.voxels[voxel].block_of(8 * octet);
    let spheres = index.blocks[block].spheres(simd, octet % 2);
    let importance = floats(simd, index.blocks.importance(block), octet % 2);
    let is_seen_by_all = viewers.len() == 1 || index.voxels[voxel].tree.is_always_active();
    let mut best = i32x8::splat(simd, 0);
    for viewer in viewers {
        let seen = if is_seen_by_all { u64::MAX } else { index.sights.lanes(viewer.seat)[voxel] }
            >> (8 * octet)
            & 0xff;
        if seen != 0 {
            let prominence = viewer.prominence::<S, false>(span.nearness[viewer.seat], &spheres, importance);
            best = mask32x8::from_bitmask(simd, seen).select(best.max(prominence), best);
        }
    }
    best
}
