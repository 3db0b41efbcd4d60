//! Works out each queued object's urgency, its wait over its period, and keeps those above the cut-off.
//!
//! In a queue far longer than what a step hands out, most blocks hold nothing urgent. Such a block
//! *naps*: it is not read again until its most urgent object could have reached the cut-off.

use super::Viewer;
use super::gather::VoxelLanes;
use super::order::HIDDEN;
use super::rates::{Curve, Rates};
use super::span::Span;
use crate::bits;
use crate::index::{BLOCK_LANES, Block, GameTime, Index, Place};
use crate::jobs::Disjoint;
use crate::simd::*;

/// A worker takes this many voxels at a time, and the clock is read between such shares.
pub(super) const VOXELS_A_SHARE: usize = 64;

/// A nap does not know of objects that arrive or grow more prominent, so each voxel is woken once in
/// this many steps. Only queues that take longer than that to go round nap, and their bound on waits
/// has at least that much to spare.
pub(super) const LONGEST_NAP: u32 = 16;

/// How many blocks go through each pass together, so that the next finds them in the first-level cache.
const ITEMS_AT_ONCE: usize = 32;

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
    /// The bits of each urgency, which order as the numbers do; its id; and its `Place`.
    pub columns: [&'a mut [u32]; 3],
    /// By voxel and block: the stamp of a wait that, at the highest rate, is as urgent as any there.
    pub naps: &'a Disjoint<'a, [u32; 4]>,
}

/// Some lanes of one of a voxel's blocks.
#[derive(Clone, Copy, Default)]
struct Item {
    block: u32,
    voxel: u32,
    position: u16,
    lanes: u16,
}

/// A number for each lane of a block: first the bits of its prominence, and then of its urgency.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Row([u32; BLOCK_LANES]);

impl Row {
    #[inline(always)]
    fn set<S: Simd>(&mut self, half: usize, values: u32x8<S>) {
        self.0.as_chunks_mut().0[half] = values.to_array();
    }
}

impl Job<'_> {
    /// Returns how much of the columns it filled. No other call may get any of the same voxels.
    pub fn run(&self, scoring: Scoring, voxels: &[VoxelLanes], mut out: Out) -> usize {
        let (rates, naps) = (self.rates, self.naps.filter(|_| scoring == Scoring::Full));
        let mut items = [Item::default(); 4 * VOXELS_A_SHARE];
        let count = self.list_items(voxels, naps, &out, &mut items);
        let viewers = if scoring == Scoring::Full { self.viewers } else { &[] };
        let (curve, least_wait) = match (scoring, viewers) {
            (Scoring::Hidden, _) => (Curve::flat(rates.hidden), rates.hidden_wait),
            (_, []) => (Curve::flat(rates.coarse()), self.cutoff.least_wait),
            _ => (rates.curve(self.span), self.cutoff.least_wait),
        };
        let cutoff = Cutoff { least_wait, ..self.cutoff };

        // One loop would be a chain of a hundred cycles, which is more than a processor overlaps.
        let (mut rows, mut len) = ([Row::default(); ITEMS_AT_ONCE], 0);
        for items in items[..count].chunks(ITEMS_AT_ONCE) {
            vectorized!(self.index.vectors, simd => {
                let all_blocks = self.index.blocks.as_ref();
                let mut blocks = [all_blocks.at(0); ITEMS_AT_ONCE];
                for (item, block) in items.iter().zip(&mut blocks) {
                    *block = all_blocks.at(item.block);
                    prefetch(&block.waiting_since);
                }
                let mut batch = Batch { items, blocks: &blocks, rows: &mut rows, kept: [[0; 2]; ITEMS_AT_ONCE] };
                batch.find_prominence(simd, self, viewers);
                batch.find_urgency(simd, self.time, curve, cutoff);
                if naps.is_some() {
                    batch.set_naps(simd, self, &out);
                }
                len = batch.keep(simd, &mut out, len);
            });
        }
        if scoring == Scoring::Hidden {
            out.columns[1][..len].iter_mut().for_each(|id| *id |= HIDDEN);
        }
        len
    }

    /// Lists the blocks that have queued lanes and are awake, without a branch for each.
    fn list_items(&self, voxels: &[VoxelLanes], naps: Option<u32>, out: &Out, items: &mut [Item]) -> usize {
        let waking_wait = (self.cutoff.urgency / self.rates.highest()) as u32;
        let mut count = 0;
        for &VoxelLanes { voxel, has_changed, mut lanes } in voxels {
            let entry = &self.index.voxels[voxel as usize];
            let may_nap = |step: u32| {
                !has_changed && !entry.tree.is_mobile() && step.wrapping_add(voxel) % LONGEST_NAP != 0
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
                room[added % 4] = Item { block, voxel, position, lanes: lanes as u16 };
                added += usize::from(lanes as u16 != 0);
                lanes >>= 16;
            }
            count += added;
        }
        count
    }
}

/// Up to `ITEMS_AT_ONCE` items on their way through the passes.
struct Batch<'a> {
    items: &'a [Item],
    blocks: &'a [&'a Block; ITEMS_AT_ONCE],
    rows: &'a mut [Row; ITEMS_AT_ONCE],
    /// By half, the lanes that are above the cut-off.
    kept: [[u8; 2]; ITEMS_AT_ONCE],
}

impl Batch<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.items.len().min(ITEMS_AT_ONCE)
    }

    /// Without viewers it sets no row.
    #[inline(always)]
    fn find_prominence<S: Simd>(&mut self, simd: S, job: &Job, viewers: &[Viewer]) {
        let index = job.index;
        match *viewers {
            [] => {}
            [viewer] if viewer.is_plain => {
                let nearness = job.span.nearness[viewer.seat];
                for i in 0..self.len() {
                    let (block, importance) = (self.blocks[i], index.blocks.importance(self.items[i].block));
                    for half in 0..2 {
                        let (spheres, importance) =
                            (block.spheres(simd, half), floats(simd, importance, half));
                        let prominence = viewer.prominence::<S, true>(nearness, &spheres, importance);
                        self.rows[i].set(half, prominence.bitcast::<u32x8<S>>());
                    }
                }
            }
            _ => {
                for octet in 0..2 * self.len() {
                    let Item { voxel, position, .. } = self.items[octet / 2];
                    let in_voxel = 2 * usize::from(position) + octet % 2;
                    let prominence =
                        best_prominence(simd, index, viewers, job.span, voxel as usize, in_voxel);
                    self.rows[octet / 2].set(octet % 2, prominence.bitcast::<u32x8<S>>());
                }
            }
        }
    }

    /// Turns each row from prominence to urgency, and sets `kept`.
    #[inline(always)]
    fn find_urgency<S: Simd>(&mut self, simd: S, time: GameTime, curve: Curve, cutoff: Cutoff) {
        let now = u32x8::splat(simd, time.stamp | 1);
        for i in 0..self.len() {
            let (block, row, lanes) = (self.blocks[i], &mut self.rows[i], self.items[i].lanes.to_le_bytes());
            for half in 0..2 {
                let wait: i32x8<S> = ((now - words(simd, &block.waiting_since, half)) >> 1).bitcast();
                let urgency = wait.to_float::<f32x8<S>>() * curve.rate(words(simd, &row.0, half).bitcast());
                let is_kept = urgency.simd_ge(cutoff.urgency) & wait.simd_gt(cutoff.least_wait as i32 - 1);
                self.kept[i][half] = is_kept.to_bitmask() as u8 & lanes[half];
                row.set(half, urgency.to_bits());
            }
        }
    }

    #[inline(always)]
    fn set_naps<S: Simd>(&self, simd: S, job: &Job, out: &Out) {
        let (zero, ticks_an_urgency) = (f32x8::splat(simd, 0.0), 1.0 / job.rates.highest());
        for (item, row) in self.items.iter().zip(&*self.rows) {
            let mut most = zero;
            for half in 0..2 {
                let is_queued = mask32x8::from_bitmask(simd, u64::from(item.lanes >> (8 * half) & 0xff));
                most = most.max(is_queued.select(words(simd, &row.0, half).bitcast(), zero));
            }
            let ticks = crate::math::min(most.reduce_max() * ticks_an_urgency + 2.0, 1e9) as u32;
            // SAFETY: a voxel is in one share only, and this borrow ends here.
            let stamps = unsafe { &mut out.naps.range(item.voxel as usize, 1)[0] };
            stamps[usize::from(item.position) % 4] = job.time.stamp.wrapping_sub(ticks << 1);
        }
    }

    /// Appends the kept lanes to the columns, which hold `len`, and returns the new length.
    #[inline(always)]
    fn keep<S: Simd>(&self, simd: S, out: &mut Out, mut len: usize) -> usize {
        let room = out.columns.iter().map(|column| column.len()).fold(usize::MAX, usize::min);
        let [urgencies, ids, places] = &mut out.columns;
        let (urgencies, ids, places) = (&mut urgencies[..room], &mut ids[..room], &mut places[..room]);
        let keeping = (0..ITEMS_AT_ONCE).fold(0, |all, i| all | u32::from(self.kept[i] != [0; 2]) << i);
        for i in bits::ones(keeping) {
            let (urgencies, ids, places) =
                (&mut urgencies[len..len + 16], &mut ids[len..len + 16], &mut places[len..len + 16]);
            let (first_place, mut added) = (Place::new(self.items[i].block, 0).0, 0);
            for (half, kept) in self.kept[i].into_iter().enumerate() {
                let numbers = lane_numbers(simd, kept) + (first_place + 8 * half as u32);
                places[added..added + 8].copy_from_slice(&numbers.to_array());
                append(simd, urgencies, added, self.rows[i].0.as_chunks().0[half], kept);
                added = append(simd, ids, added, self.blocks[i].ids.as_chunks().0[half], kept);
            }
            len += added;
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
