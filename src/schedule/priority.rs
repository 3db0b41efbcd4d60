//! Works out each queued object's urgency, and keeps those above the cut-off. It works on *octets*, the halves
//! of blocks.

use super::one_camera::{Kept, OneCamera};
use super::part::BucketVoxels;
use super::prominence::Prominence;
use super::row::RowMaker;
use super::rules::{Rule, Rules};
use super::sieve::{LANES_AT_ONCE, Passed, Room, Sieve};
use super::sleep::{self, Alarm, WakeTimes};
use super::state::{QUEUED, QUEUED_HIDDEN, Wait};
use super::viewer::Viewer;
use crate::base::bits;
use crate::base::jobs::Disjoint;
use crate::base::simd::*;
use crate::base::time::GameTime;
use crate::index::{FANOUT, Index, OctetColumns, OctetLanes};

/// Or-ed into an entry's id: the object is queued at the hidden rate.
pub(super) const HIDDEN: u32 = 1 << 31;

/// How many octets go through each pass together, so that the next finds them in the first-level cache.
const ITEMS_AT_ONCE: usize = LANES_AT_ONCE / 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scoring {
    EveryStep,
    Full,
    /// The budget has ended, so waits count but prominence does not.
    Coarse,
    Hidden,
}

pub(super) struct Job<'a> {
    pub index: &'a Index,
    pub viewers: &'a [Viewer],
    pub rules: &'a Rules,
    pub prominence: &'a Prominence,
    /// By an id's index.
    pub carries: &'a [f32],
    pub time: GameTime,
    /// Updates are flagged from this wait on.
    pub overdue_wait: u32,
    /// The least urgency to keep. Leaders are kept whatever it is.
    pub cutoff: u32,
    /// If octets may sleep.
    pub alarm: Option<Alarm>,
}

pub(super) struct Out<'a> {
    pub kept: Kept<'a>,
    /// By voxel.
    pub wake_times: &'a Disjoint<'a, WakeTimes>,
}

/// The bits of an octet's weights.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Weights([u32; 8]);

impl Job<'_> {
    /// Whether the objects that it scores in full get their rows.
    #[inline(always)]
    pub fn makes_rows(&self) -> bool {
        self.index.vectors.permutes()
            && matches!(self.viewers, [viewer] if viewer.ruler.is_plain)
            && self.alarm.is_none()
            && !self.index.blocks.has_importance()
            && !self.rules.visible.has_carries
    }

    /// Returns how much of the columns it filled, and how many objects those voxels have.
    ///
    /// # Safety
    /// No call that overlaps this one may get any of the same voxels, since each writes their wake times.
    pub unsafe fn run(&self, scoring: Scoring, buckets: &[BucketVoxels], mut out: Out) -> (usize, usize) {
        let alarm = self.alarm.filter(|_| matches!(scoring, Scoring::Full | Scoring::Coarse));
        let lanes =
            self.index.bit_columns.lanes(if scoring == Scoring::Hidden { QUEUED_HIDDEN } else { QUEUED });
        let (rule, viewers) = match scoring {
            Scoring::EveryStep => (self.rules.every_step, self.viewers),
            Scoring::Full => (self.rules.visible, self.viewers),
            Scoring::Coarse => (self.rules.visible, &[][..]),
            Scoring::Hidden => (self.rules.hidden, &[][..]),
        };

        let (sieve, mut len) = (Sieve::new(&rule, self.cutoff, self.time), 0);
        if let Some(&viewer) = viewers.first().filter(|_| self.makes_rows()) {
            let row_maker = RowMaker { time: self.time, overdue_wait: self.overdue_wait };
            let camera =
                OneCamera { viewer, nearness: self.prominence.nearness[viewer.slot], sieve, row_maker };
            return vectorized!(self.index.vectors, simd => {
                assert!(has_permute(simd));
                camera.run(simd, (self.index, lanes), buckets, out.kept)
            });
        }
        let (mut weights, mut passed) = ([Weights::default(); ITEMS_AT_ONCE], Passed::EMPTY);
        let ([mut items, mut homes], mut objects) = ([[0; 8 * FANOUT]; 2], 0);
        let (mut rest, mut columns) =
            (buckets, [self.index.blocks.as_ref().octet(OctetLanes(0)); ITEMS_AT_ONCE]);
        while !rest.is_empty() {
            // As many entries as have the voxels of one bucket between them.
            let (mut voxels, buckets) = (0, rest);
            let fits = |entry: &&BucketVoxels| {
                voxels += entry.children.count_ones() as usize;
                voxels <= FANOUT
            };
            let buckets = &buckets[..rest.iter().take_while(fits).count()];
            rest = &rest[buckets.len()..];
            vectorized!(self.index.vectors, simd => {
                // SAFETY: as the caller promises.
                let (count, listed) =
                    unsafe { self.list_items(simd, (buckets, lanes), alarm, &out, [&mut items, &mut homes]) };
                objects += listed;
                for (items, homes) in items[..count].chunks(ITEMS_AT_ONCE).zip(homes.chunks(ITEMS_AT_ONCE)) {
                    let blocks = self.index.blocks.as_ref();
                    for (columns, &item) in columns.iter_mut().zip(items) {
                        *columns = blocks.octet(OctetLanes(item));
                        prefetch_near(columns.hot_payloads);
                        if !viewers.is_empty() {
                            columns.spheres.prefetch();
                        }
                    }
                    let mut batch = Batch { job: self, items, homes, columns: &columns, weights: &mut weights };
                    batch.find_weights(simd, &rule, viewers);
                    // SAFETY: the batch holds only the caller's voxels.
                    unsafe {
                        match (alarm, scoring) {
                            (None, _) => {}
                            (_, Scoring::Full) => batch.set_wake_times(simd, &rule, out.wake_times),
                            _ => batch.advance_wake_times(simd, &rule, out.wake_times),
                        }
                    }
                    let [urgencies, ids, places, ..] = &mut out.kept.columns;
                    let mut room = [urgencies, ids, places].map(|column| {
                        column[len..].first_chunk_mut().expect("the columns have spare room")
                    });
                    let count = batch.sift(simd, sieve, &mut passed, &mut room);
                    len += passed.judge(simd, count, &sieve, self.carries, room);
                }
            });
        }
        if scoring == Scoring::Hidden {
            out.kept.columns[1][..len].iter_mut().for_each(|id| *id |= HIDDEN);
        }
        (len, objects)
    }

    /// Lists the octets that have queued lanes and are awake, as `OctetLanes` and as in `Batch::homes`. Counts them, and
    /// the objects, awake or not.
    ///
    /// # Safety
    /// As for `run`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    unsafe fn list_items<S: Simd>(
        &self,
        simd: S,
        (buckets, queued): (&[BucketVoxels], &[u64]),
        alarm: Option<Alarm>,
        out: &Out,
        [items, homes]: [&mut [u32]; 2],
    ) -> (usize, usize) {
        let (mut count, mut objects) = (0, 0);
        for &BucketVoxels { bucket, children, with_arrivals } in buckets {
            let (node, voxels) = (&self.index.nodes[bucket as usize], &self.index.voxels[..]);
            let (mut awake, mut woken) = ([u8::MAX; FANOUT], children);
            if let Some(alarm) = &alarm {
                for child in bits::ones(children) {
                    let voxel = node.child(child) as usize;
                    // SAFETY: the caller has the voxel alone, and this borrow ends here.
                    let wake_times = unsafe { &mut out.wake_times.range(voxel, 1)[0] };
                    prefetch(core::ptr::from_ref(wake_times).wrapping_add(32));
                    if bits::has(with_arrivals, child) || node.has_motion() && voxels[voxel].is_moving() {
                        // Its weights are unknown until it is scored in full.
                        *wake_times = WakeTimes::AWAKE;
                    } else if !alarm.is_turn_of(voxel as u32) {
                        awake[child] = wake_times.awake(simd, alarm, self.time);
                        awake[child] &=
                            !from_bytes(simd, queued[voxel].to_le_bytes()).simd_eq(0).to_bitmask() as u8;
                    }
                    woken ^= u64::from(awake[child] == 0) << child;
                    objects += queued[voxel].count_ones() as usize;
                }
            }
            for child in bits::ones(woken) {
                let voxel = node.child(child);
                objects += if alarm.is_none() { queued[voxel as usize].count_ones() as usize } else { 0 };
                let (blocks, lanes) = (voxels[voxel as usize].blocks, queued[voxel as usize]);
                let (end, listed) = OctetLanes::list(simd, blocks, lanes, awake[child], items, count);
                homes[count..count + 8].copy_from_slice(&(lane_numbers(simd, listed) + 8 * voxel).to_array());
                count = end;
            }
        }
        (count, objects)
    }
}

/// Up to `ITEMS_AT_ONCE` items on their way through the passes. One long loop body would be more than a
/// processor can overlap with the next.
struct Batch<'a> {
    job: &'a Job<'a>,
    items: &'a [u32],
    /// Eight times each one's voxel, plus which of that voxel's octets it is.
    homes: &'a [u32],
    columns: &'a [OctetColumns<'a>; ITEMS_AT_ONCE],
    weights: &'a mut [Weights; ITEMS_AT_ONCE],
}

impl Batch<'_> {
    #[inline(always)]
    fn waits<S: Simd>(&self, simd: S, i: usize) -> u32x8<S> {
        u32x8::load_array(simd, *self.columns[i].hot_payloads)
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.items.len().min(ITEMS_AT_ONCE)
    }

    #[inline(always)]
    fn home(&self, i: usize) -> (usize, usize) {
        (self.homes[i] as usize / 8, self.homes[i] as usize % 8)
    }

    /// Without viewers, all weigh the same.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn find_weights<S: Simd>(&mut self, simd: S, rule: &Rule, viewers: &[Viewer]) {
        let (job, index, len) = (self.job, self.job.index, self.len());
        match *viewers {
            [] => self.weights[..len].fill(Weights([rule.usual_weight.to_bits(); 8])),
            [viewer] if viewer.ruler.is_plain => {
                // Copies, which the stores of weights cannot make it read again.
                let (nearness, rule) = (job.prominence.nearness[viewer.slot], *rule);
                let octets = self.columns[..len].iter().zip(&mut *self.weights);
                for ((columns, weights), &item) in octets.zip(self.items) {
                    let (item, at) = (OctetLanes(item), columns.spheres.load(simd));
                    let importance =
                        floats(simd, index.blocks.importance(item.first_place().block()), item.half());
                    weights.0 = rule
                        .weight(viewer.prominence::<S, true>(nearness, &at, importance))
                        .to_bits()
                        .to_array();
                }
            }
            _ => {
                for i in 0..len {
                    let (voxel, octet) = self.home(i);
                    let prominence = job.prominence.in_best_view(simd, index, viewers, voxel, octet);
                    self.weights[i].0 = rule.weight(prominence).to_bits().to_array();
                }
            }
        }
        for weights in self.weights[..len].iter_mut().take_while(|_| rule.is_flat) {
            weights.0 = rule.flattened(u32x8::load_array(simd, weights.0)).to_array();
        }
    }

    /// Packs the lanes that pass the sieve, and counts them. Needs `find_weights` first.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn sift<S: Simd>(&self, simd: S, sieve: Sieve, passed: &mut Passed, room: &mut Room) -> usize {
        let mut room = room.each_mut().map(|column| &mut **column);
        let (mut len, mut passing) = (0, [0; ITEMS_AT_ONCE]);
        let items = self.items.iter().zip(self.columns).zip(&*self.weights);
        // A loop of its own, so that its loads do not wait to learn where the packed lanes go.
        for (((&item, columns), weights), lanes) in items.zip(&mut passing) {
            let weight = u32x8::load_array(simd, weights.0).bitcast();
            *lanes = sieve.passes(weight, u32x8::load_array(simd, *columns.hot_payloads))
                & OctetLanes(item).lanes();
        }
        let none = u8x64::load_array(simd, passing).simd_eq(0).to_bitmask();
        for i in bits::ones(!none) {
            let (OctetColumns { hot_payloads: waits, ids, .. }, first) =
                (self.columns[i], OctetLanes(self.items[i]).first_place());
            len = passed.add(simd, (&mut room, len), [self.weights[i].0, *waits, *ids], first.0, passing[i]);
        }
        len
    }

    /// Needs `find_weights` first.
    ///
    /// # Safety
    /// As for `Job::run`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    unsafe fn set_wake_times<S: Simd>(&self, simd: S, rule: &Rule, all: &Disjoint<WakeTimes>) {
        let time = self.job.time;
        let zero = f32x8::splat(simd, 0.0);
        let [mut scores, mut weights] = [[1.0; ITEMS_AT_ONCE]; 2];
        for i in 0..self.len() {
            let item = OctetLanes(self.items[i]);
            let is_queued = mask32x8::from_bitmask(simd, item.lanes().into());
            let weight = is_queued.select(u32x8::load_array(simd, self.weights[i].0).bitcast(), zero);
            let score = rule.judge(weight, self.waits(simd, i), rule.offset_with(zero), time).score;
            (scores[i], weights[i]) = (score.reduce_max(), weight.reduce_max());
        }
        let octets = scores.as_chunks().0.iter().zip(weights.as_chunks().0);
        for (first, (&scores, &weights)) in (0..self.len()).step_by(8).zip(octets) {
            let (scores, weights) = (f32x8::load_array(simd, scores), f32x8::load_array(simd, weights));
            let (weights, ticks) = sleep::stand_ins(scores, weights, rule);
            for i in first..self.len().min(first + 8) {
                let (voxel, octet) = self.home(i);
                // SAFETY: the caller has the voxel alone, and this borrow ends here.
                let wake_times = unsafe { &mut all.range(voxel, 1)[0] };
                wake_times.set(octet, weights[i % 8], time.stamp_before(ticks[i % 8] as u32));
            }
        }
    }

    /// For coarse scoring, which knows the waits but not the weights.
    ///
    /// # Safety
    /// As for `Job::run`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    unsafe fn advance_wake_times<S: Simd>(&self, simd: S, rule: &Rule, all: &Disjoint<WakeTimes>) {
        let time = self.job.time;
        for i in 0..self.len() {
            let (item, (voxel, octet)) = (OctetLanes(self.items[i]), self.home(i));
            let waits = self.waits(simd, i);
            let [_, lengths] = Wait::lengths(waits, time, rule.worst_period);
            let queued =
                mask32x8::from_bitmask(simd, item.lanes().into()).select(lengths, i32x8::splat(simd, 0));
            // SAFETY: the caller has the voxel alone, and this borrow ends here.
            let wake_times = unsafe { &mut all.range(voxel, 1)[0] };
            wake_times.cover(octet, queued.reduce_max() as u32, rule, time);
        }
    }
}
