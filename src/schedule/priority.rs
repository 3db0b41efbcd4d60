//! Works out each queued object's urgency, its wait over its period, and keeps those above the cut-off.
//!
//! It works on *octets*, the halves of blocks. In a queue far longer than what a step hands out, most hold
//! nothing urgent. Such an octet *sleeps*: it is not read again until its most urgent object could have
//! reached the cut-off.

use super::members::VoxelLanes;
use super::priority_range::{PriorityRange, best_prominence};
use super::rates::{Curve, Rates};
use super::state::Waits;
use super::viewer::Viewer;
use crate::base::bits;
use crate::base::jobs::Disjoint;
use crate::base::simd::*;
use crate::base::time::GameTime;
use crate::index::{Block, Index, Place};

/// A worker takes this many voxels at a time, and the clock is read between such shares.
pub(super) const VOXELS_A_SHARE: usize = 64;

/// A sleep does not know of objects that arrive or grow more prominent, so each voxel is woken once in
/// this many steps. Only queues that take longer than that to go round sleep, and their bound on waits
/// has at least that much to spare.
pub(super) const LONGEST_SLEEP: u32 = 16;

/// Or-ed into an entry's id: the object is queued at the hidden rate.
pub(super) const HIDDEN: u32 = 1 << 31;

/// How many octets go through each pass together, so that the next finds them in the first-level cache.
const ITEMS_AT_ONCE: usize = 64;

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
    pub range: &'a PriorityRange,
    pub time: GameTime,
    pub cutoff: Cutoff,
    /// The layer's count of steps, if octets may sleep.
    pub sleep_step: Option<u32>,
}

pub(super) struct Out<'a> {
    /// The bits of each urgency, which order as the numbers do; its id; and its `Place`.
    pub columns: [&'a mut [u32]; 3],
    /// By voxel and octet: the stamp of a wait that, at the highest rate, is as urgent as any there.
    pub wake_times: &'a Disjoint<'a, [u32; 8]>,
}

/// An octet's number, which is twice its block plus its half, above a bit for each queued lane.
#[derive(Clone, Copy)]
struct Item(u32);

impl Item {
    #[inline(always)]
    fn first_place(self) -> Place {
        Place(self.0 >> 8 << 3)
    }

    #[inline(always)]
    fn half(self) -> usize {
        (self.0 >> 8 & 1) as usize
    }

    #[inline(always)]
    fn lanes(self) -> u8 {
        self.0 as u8
    }
}

/// A number for each lane of an octet: first the bits of its prominence, and then of its urgency.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Row([u32; 8]);

/// Whether a queue is so long, beside the `used` entries of a step, that most of it can sleep.
pub(super) fn may_sleep(queued: usize, used: usize) -> bool {
    queued >= LONGEST_SLEEP as usize * used.max(1024)
}

impl Job<'_> {
    /// Returns how much of the columns it filled.
    ///
    /// # Safety
    /// No call that overlaps this one may get any of the same voxels, since each writes their wake times.
    pub unsafe fn run(&self, scoring: Scoring, voxels: &[VoxelLanes], mut out: Out) -> usize {
        let (rates, wake_times) = (self.rates, self.sleep_step.filter(|_| scoring == Scoring::Full));
        let [mut items, mut homes] = [[0; 8 * VOXELS_A_SHARE]; 2];
        let count = vectorized!(self.index.vectors, simd => {
            // SAFETY: as the caller promises.
            unsafe { self.list_items(simd, voxels, wake_times, &out, [&mut items, &mut homes]) }
        });
        let viewers = if scoring == Scoring::Full { self.viewers } else { &[] };
        let (curve, least_wait) = match (scoring, viewers) {
            (Scoring::Hidden, _) => (Curve::flat(rates.hidden), rates.hidden_wait),
            (_, []) => (Curve::flat(rates.coarse()), self.cutoff.least_wait),
            _ => (rates.curve(self.range), self.cutoff.least_wait),
        };
        let cutoff = Cutoff { least_wait, ..self.cutoff };

        // Several short passes, since one long loop body is more than a processor can overlap with the next.
        let (mut rows, mut len) = ([Row::default(); ITEMS_AT_ONCE], 0);
        for (items, homes) in items[..count].chunks(ITEMS_AT_ONCE).zip(homes.chunks(ITEMS_AT_ONCE)) {
            vectorized!(self.index.vectors, simd => {
                let all_blocks = self.index.blocks.as_ref();
                let mut blocks = [all_blocks.at(0); ITEMS_AT_ONCE];
                for (&item, block) in items.iter().zip(&mut blocks) {
                    *block = all_blocks.at(Item(item).first_place().block());
                    prefetch(block.waiting_since());
                }
                let mut batch = Batch { items, homes, blocks: &blocks, rows: &mut rows, kept: [0; ITEMS_AT_ONCE] };
                batch.find_prominence(simd, self, viewers);
                batch.find_urgency(simd, self.time, curve, cutoff);
                if wake_times.is_some() {
                    // SAFETY: the batch holds only the caller's voxels.
                    unsafe { batch.set_wake_times(simd, self, &out) };
                }
                len = batch.keep(simd, &mut out, len);
            });
        }
        if scoring == Scoring::Hidden {
            out.columns[1][..len].iter_mut().for_each(|id| *id |= HIDDEN);
        }
        len
    }

    /// Lists the octets that have queued lanes and are awake, as `Item`s and as in `Batch::homes`.
    ///
    /// # Safety
    /// As for `run`.
    #[inline(always)]
    unsafe fn list_items<S: Simd>(
        &self,
        simd: S,
        voxels: &[VoxelLanes],
        wake_times: Option<u32>,
        out: &Out,
        [items, homes]: [&mut [u32]; 2],
    ) -> usize {
        let waking_wait = (self.cutoff.urgency / self.rates.highest()) as i32;
        let (octets, mut count) = (lane_numbers(simd, u8::MAX), 0);
        for &VoxelLanes { voxel, has_arrivals, lanes } in voxels {
            let entry = &self.index.voxels[voxel as usize];
            let lanes = from_bytes(simd, lanes.to_le_bytes());
            let mut listed = !lanes.simd_eq(0).to_bitmask() as u8;
            let may_sleep = |step: u32| {
                !has_arrivals && !entry.tree.is_mobile() && step.wrapping_add(voxel) % LONGEST_SLEEP != 0
            };
            if wake_times.is_some_and(may_sleep) {
                // SAFETY: the caller has the voxel alone, and this borrow ends here.
                let stamps = u32x8::load_array(simd, unsafe { out.wake_times.range(voxel as usize, 1) }[0]);
                listed &= self.time.waits(stamps).simd_ge(waking_wait).to_bitmask() as u8;
            }
            let [a, b, c, d] = entry.blocks;
            let numbers = u32x8::load_array(simd, [a, a, b, b, c, c, d, d]) << 1 | octets & 1;
            homes[count..count + 8].copy_from_slice(&(lane_numbers(simd, listed) + 8 * voxel).to_array());
            count = append(simd, items, count, (numbers << 8 | lanes).to_array(), listed);
        }
        count
    }
}

/// Up to `ITEMS_AT_ONCE` items on their way through the passes.
struct Batch<'a> {
    items: &'a [u32],
    /// Eight times each one's voxel, plus which of that voxel's octets it is.
    homes: &'a [u32],
    blocks: &'a [&'a Block; ITEMS_AT_ONCE],
    rows: &'a mut [Row; ITEMS_AT_ONCE],
    /// The lanes that are above the cut-off.
    kept: [u8; ITEMS_AT_ONCE],
}

impl Batch<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.items.len().min(ITEMS_AT_ONCE)
    }

    #[inline(always)]
    fn home(&self, i: usize) -> (usize, usize) {
        (self.homes[i] as usize / 8, self.homes[i] as usize % 8)
    }

    /// Without viewers it sets no row.
    #[inline(always)]
    fn find_prominence<S: Simd>(&mut self, simd: S, job: &Job, viewers: &[Viewer]) {
        let index = job.index;
        match *viewers {
            [] => {}
            [viewer] if viewer.is_plain => {
                let nearness = job.range.nearness[viewer.slot];
                for i in 0..self.len() {
                    let item = Item(self.items[i]);
                    let importance =
                        floats(simd, index.blocks.importance(item.first_place().block()), item.half());
                    let spheres = self.blocks[i].spheres(simd, item.half());
                    let prominence = viewer.prominence::<S, true>(nearness, &spheres, importance);
                    self.rows[i].0 = prominence.bitcast::<u32x8<S>>().to_array();
                }
            }
            _ => {
                for i in 0..self.len() {
                    let (voxel, octet) = self.home(i);
                    let prominence = best_prominence(simd, index, viewers, job.range, voxel, octet);
                    self.rows[i].0 = prominence.bitcast::<u32x8<S>>().to_array();
                }
            }
        }
    }

    /// Turns each row from prominence to urgency, and sets `kept`.
    #[inline(always)]
    fn find_urgency<S: Simd>(&mut self, simd: S, time: GameTime, curve: Curve, cutoff: Cutoff) {
        for i in 0..self.len() {
            let (item, row) = (Item(self.items[i]), &mut self.rows[i].0);
            let wait = time.waits(words(simd, self.blocks[i].waiting_since(), item.half()));
            let urgency = wait.to_float::<f32x8<S>>() * curve.rate(u32x8::load_array(simd, *row).bitcast());
            let is_kept = urgency.simd_ge(cutoff.urgency) & wait.simd_gt(cutoff.least_wait as i32 - 1);
            (self.kept[i], *row) = (is_kept.to_bitmask() as u8 & item.lanes(), urgency.to_bits().to_array());
        }
    }

    /// # Safety
    /// As for `Job::run`.
    #[inline(always)]
    unsafe fn set_wake_times<S: Simd>(&self, simd: S, job: &Job, out: &Out) {
        let (zero, ticks_an_urgency) = (f32x8::splat(simd, 0.0), 1.0 / job.rates.highest());
        for i in 0..self.len() {
            let is_queued = mask32x8::from_bitmask(simd, Item(self.items[i]).lanes().into());
            let most = is_queued.select(u32x8::load_array(simd, self.rows[i].0).bitcast(), zero).reduce_max();
            let (ticks, (voxel, octet)) =
                (crate::base::math::min(most * ticks_an_urgency + 2.0, 1e9) as u32, self.home(i));
            // SAFETY: the caller has the voxel alone, and this borrow ends here.
            let stamps = unsafe { &mut out.wake_times.range(voxel, 1)[0] };
            stamps[octet] = job.time.stamp.wrapping_sub(ticks << 1);
        }
    }

    /// Appends the kept lanes to the columns, which hold `len`, and returns the new length.
    #[inline(always)]
    fn keep<S: Simd>(&self, simd: S, out: &mut Out, mut len: usize) -> usize {
        let room = out.columns.iter().map(|column| column.len()).fold(usize::MAX, usize::min);
        let [urgencies, ids, places] = &mut out.columns;
        let (urgencies, ids, places) = (&mut urgencies[..room], &mut ids[..room], &mut places[..room]);
        let keeping = (0..ITEMS_AT_ONCE).fold(0, |all, i| all | u64::from(self.kept[i] != 0) << i);
        for i in bits::ones(keeping) {
            let (item, kept) = (Item(self.items[i]), self.kept[i]);
            places[len..len + 8]
                .copy_from_slice(&(lane_numbers(simd, kept) + item.first_place().0).to_array());
            append(simd, urgencies, len, self.rows[i].0, kept);
            len = append(simd, ids, len, self.blocks[i].ids.as_chunks().0[item.half()], kept);
        }
        len
    }
}
