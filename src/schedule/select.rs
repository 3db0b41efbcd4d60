//! Puts scored objects in order, with a counting sort.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::priority::{HIDDEN, Job};
use super::scoring::Scored;
use super::state::LONGEST_WAIT;
use super::urgency::{SCORE, SCORE_BITS, Tier};
use crate::api::Id;
use crate::base::simd::*;
use crate::index::{Index, Place};

/// The bins divide the range of the scores at hand, so they are finer the closer those are.
const BINS: usize = 512;
/// Up to this many objects are put in exact order.
const FEW: usize = 128;
const TIERS: usize = 8;
/// How many objects go through each loop of the sort together.
const AT_ONCE: usize = 128;
/// How many have their addresses worked out before any is stored. See "Vector code" in docs/architecture.md.
const GROUP: usize = 8;

/// Padded, so that the sort stores it at once.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(super) struct Entry {
    pub urgency: u32,
    tagged_id: u32,
    /// Where the object was when it was scored.
    pub place: Place,
}

impl Entry {
    #[inline(always)]
    pub fn id(self) -> Id {
        Id(self.tagged_id & !HIDDEN)
    }

    /// The bits of the id of one that is not hidden.
    #[inline(always)]
    pub fn visible_id(&self) -> u32 {
        self.tagged_id
    }

    #[inline(always)]
    pub fn is_hidden(self) -> bool {
        self.tagged_id & HIDDEN != 0
    }
}

/// Replaces the entries from `first` on with those that are at least as urgent as the job's cut-off, the most
/// urgent in front. Up to `promotions` leaders go ahead of their tier. `entries` must have room.
pub(super) fn put_in_order(
    job: &Job,
    scored: &Scored,
    promotions: usize,
    entries: &mut Vec<Entry>,
    first: usize,
) {
    let (index, cutoff, count) = (job.index, job.cutoff, scored.len());
    entries.truncate(first);
    if count == 0 {
        return;
    }
    vectorized!(index.vectors, simd => sort_into_bins(simd, scored, entries));
    let ordered = &mut entries[first..];
    for end in (1..count).take_while(|_| count <= FEW) {
        let entry = ordered[end];
        let later = ordered[..end].iter().rev().take_while(|other| other.urgency < entry.urgency).count();
        ordered.copy_within(end - later..end, end - later + 1);
        ordered[end - later] = entry;
    }
    let above = |tier: Tier| ordered.partition_point(|entry| entry.urgency > tier.start() | SCORE);
    let [deadlines, overdue, leaders, due] =
        [Tier::Deadline, Tier::Overdue, Tier::Leader, Tier::Due].map(above);
    let promoted = promotions.min(due - leaders);
    ordered[deadlines..leaders + promoted].rotate_right(promoted);
    for entry in &mut ordered[deadlines..deadlines + promoted] {
        entry.urgency = Tier::Promoted.start() | entry.urgency & SCORE;
    }
    let late = late_leaders_first(job, &mut ordered[leaders + promoted..due]);
    ordered[overdue + promoted..leaders + promoted + late].rotate_right(late);
    sort_by_wait(index, &mut ordered[deadlines + promoted..overdue + promoted + late]);
    // Leaders were kept whatever the cut-off. The rest of them must not pass objects that it left out.
    if cutoff > Tier::Leader.start() {
        let kept = ordered.partition_point(|entry| entry.urgency >= cutoff);
        entries.truncate(first + kept);
    }
}

/// Gives the leaders that are at their deadline that tier, moves them to the front, and counts them.
fn late_leaders_first(job: &Job, leaders: &mut [Entry]) -> usize {
    let mut others = leaders.len();
    for position in (0..leaders.len()).rev() {
        let place = leaders[position].place;
        let ticks = job.index.blocks.lane(place).wait().ticks(job.time);
        if let Some(urgency) = job.rules.visible.at_deadline(ticks) {
            leaders[position].urgency = urgency;
        } else {
            others -= 1;
            leaders.swap(position, others);
        }
    }
    others
}

/// The bound on waits needs the exact order at the deadline, which bins do not give.
fn sort_by_wait(index: &Index, entries: &mut [Entry]) {
    entries.sort_unstable_by(|a, b| compare_waits(index, a, b));
}

/// Not inlined, since a sort compares in dozens of places.
#[inline(never)]
fn compare_waits(index: &Index, a: &Entry, b: &Entry) -> Ordering {
    let updated_at = |entry: &Entry| index.blocks.lane(entry.place).updated_at().abs().to_bits();
    match b.urgency.cmp(&a.urgency) {
        // Too long to count.
        Ordering::Equal if a.urgency & SCORE == LONGEST_WAIT => updated_at(a).cmp(&updated_at(b)),
        order => order,
    }
    // Builds of the standard library sort ties differently, and a replay must not.
    .then(a.tagged_id.cmp(&b.tagged_id))
}

/// Maps urgencies to bins. Each tier that is present gets bins of its own, over the range of its scores.
struct Bins {
    /// By tier, what to take from a shifted urgency.
    offsets: [u32; TIERS],
    shift: u32,
    count: usize,
}

impl Bins {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn fit(scored: &Scored) -> Self {
        let mut ranges = [(u32::MAX, 0); TIERS];
        let (least, most) = range_of(scored, |_| true);
        let tiers = (least >> SCORE_BITS) as usize..=(most >> SCORE_BITS) as usize;
        for tier in tiers.clone() {
            ranges[tier] = match tiers.start() == tiers.end() {
                true => (least, most),
                false => range_of(scored, |urgency| urgency >> SCORE_BITS == tier as u32),
            };
        }
        // Rounding can give each tier two bins more than its range fills.
        let total: u32 = ranges.iter().map(|&(least, most)| most.saturating_sub(least)).sum();
        let shift = u32::BITS - (total / (BINS - 2 * TIERS) as u32).leading_zeros();
        let mut bins = Self { offsets: [0; TIERS], shift, count: 0 };
        for (tier, (least, most)) in ranges.into_iter().enumerate().filter(|(_, (least, most))| least <= most)
        {
            bins.offsets[tier] = (least >> shift).wrapping_sub(bins.count as u32);
            bins.count += ((most >> shift) - (least >> shift)) as usize + 1;
        }
        bins
    }

    /// The bins of up to `AT_ONCE` urgencies.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn of<'a, S: Simd>(&self, simd: S, urgencies: &[u32], bins: &'a mut [u32; AT_ONCE]) -> &'a [u32] {
        let (octets, rest) = urgencies.as_chunks::<8>();
        for (&octet, bins) in octets.iter().zip(bins.as_chunks_mut().0) {
            let octet = u32x8::load_array(simd, octet);
            *bins = ((octet >> self.shift) - look_up(simd, self.offsets, octet >> SCORE_BITS)).to_array();
        }
        for (&urgency, bin) in rest.iter().zip(&mut bins[8 * octets.len()..]) {
            *bin =
                (urgency >> self.shift).wrapping_sub(self.offsets[(urgency >> SCORE_BITS) as usize % TIERS]);
        }
        &bins[..urgencies.len()]
    }
}

#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn range_of(scored: &Scored, counts: impl Fn(u32) -> bool) -> (u32, u32) {
    let (mut least, mut most) = (u32::MAX, 0);
    for [urgencies, ..] in scored.runs() {
        for &urgency in urgencies {
            // As masks, so that it compiles to vector code.
            let mask = u32::from(counts(urgency)).wrapping_neg();
            (least, most) = (least.min(urgency | !mask), most.max(urgency & mask));
        }
    }
    (least, most)
}

/// Appends to `entries`, which must have room.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn sort_into_bins<S: Simd>(simd: S, scored: &Scored, entries: &mut Vec<Entry>) {
    let ordered = &mut entries.spare_capacity_mut()[..scored.len()];
    let bins = Bins::fit(scored);
    let (mut starts, mut room) = ([0u32; BINS], [0; AT_ONCE]);
    for [urgencies, ..] in scored.runs() {
        for urgencies in urgencies.chunks(AT_ONCE) {
            let (groups, rest) = bins.of(simd, urgencies, &mut room).as_chunks::<GROUP>();
            groups.iter().for_each(|&group| _ = take_places(&mut starts, group));
            rest.iter().for_each(|&bin| _ = take_places(&mut starts, [bin]));
        }
    }
    let mut start = 0;
    for count in starts[..bins.count].iter_mut().rev() {
        start += core::mem::replace(count, start);
    }
    assert!(start as usize == ordered.len());
    for [urgencies, ids, places] in scored.runs() {
        let chunks = urgencies.chunks(AT_ONCE).zip(ids.chunks(AT_ONCE)).zip(places.chunks(AT_ONCE));
        for ((urgencies, ids), places) in chunks {
            let (ids, places) = (&ids[..urgencies.len()], &places[..urgencies.len()]);
            let mut put = |row: [u32; 4], target: u32| {
                // SAFETY: the same entries were counted into the same bins, whose ranges add up to `ordered`. An entry
                // is those words, and any bits are valid for them.
                unsafe { ordered.as_mut_ptr().add(target as usize).cast::<[u32; 4]>().write(row) };
            };
            let (groups, rest) = bins.of(simd, urgencies, &mut room).as_chunks::<GROUP>();
            let octets = urgencies.as_chunks().0.iter().zip(ids.as_chunks().0).zip(places.as_chunks().0);
            for (&group, ((&urgencies, &ids), &places)) in groups.iter().zip(octets) {
                let (urgencies, places) =
                    (u32x8::load_array(simd, urgencies), u32x8::load_array(simd, places));
                let rows = rows_of(simd, [urgencies, u32x8::load_array(simd, ids), places, places]);
                rows.into_iter()
                    .zip(take_places(&mut starts, group))
                    .for_each(|(row, target)| put(row, target));
            }
            for (i, &bin) in (GROUP * groups.len()..).zip(rest) {
                put([urgencies[i], ids[i], places[i], 0], take_places(&mut starts, [bin])[0]);
            }
        }
    }
    // SAFETY: each bin has been filled.
    unsafe { entries.set_len(entries.len() + start as usize) };
}

/// Gives each the next place in its bin.
#[inline(always)]
fn take_places<const N: usize>(starts: &mut [u32; BINS], bins: [u32; N]) -> [u32; N] {
    let mut places = [0; N];
    for (place, bin) in places.iter_mut().zip(bins) {
        let start = &mut starts[bin as usize % BINS];
        *place = core::mem::replace(start, *start + 1);
    }
    places
}
