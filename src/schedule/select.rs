//! Puts scored objects in order with a counting sort.

use alloc::vec::Vec;

use super::priority::HIDDEN;
use super::scoring::Scored;
use crate::api::Id;
use crate::base::simd::{Vectors, vectorized};
use crate::index::Place;

/// The bins divide the range of the urgencies at hand, so they are finer the closer those are.
const BINS: usize = 512;
/// Up to this many objects are put in exact order.
const FEW: usize = 128;

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    urgency_bits: u32,
    tagged_id: u32,
    /// Where the object was when it was scored.
    pub place: Place,
}

impl Entry {
    pub fn urgency(self) -> f32 {
        f32::from_bits(self.urgency_bits)
    }

    #[inline(always)]
    pub fn id(self) -> Id {
        Id(self.tagged_id & !HIDDEN)
    }

    #[inline(always)]
    pub fn is_hidden(self) -> bool {
        self.tagged_id & HIDDEN != 0
    }
}

/// Replaces the entries from `first` on, with the most urgent in front. `entries` must have room.
pub(super) fn put_in_order(vectors: Vectors, scored: &Scored, entries: &mut Vec<Entry>, first: usize) {
    let count = scored.len();
    entries.resize(first + count, Entry::default());
    if count == 0 {
        return;
    }
    let ordered = &mut entries[first..];
    vectorized!(vectors, _simd => sort_into_bins(scored, ordered));
    for end in (1..count).take_while(|_| count <= FEW) {
        let entry = ordered[end];
        let later =
            ordered[..end].iter().rev().take_while(|other| other.urgency_bits < entry.urgency_bits).count();
        ordered.copy_within(end - later..end, end - later + 1);
        ordered[end - later] = entry;
    }
}

#[inline(always)]
fn sort_into_bins(scored: &Scored, ordered: &mut [Entry]) {
    let (mut least, mut most) = (u32::MAX, 0);
    for [urgencies, ..] in scored.runs() {
        for &bits in urgencies {
            (least, most) = (least.min(bits), most.max(bits));
        }
    }
    // Bin numbers wrap around, which saves subtracting the least key. So the keys must span fewer than all
    // the bins.
    let spread = (most - least) / (BINS as u32 - 1);
    let shift = u32::BITS - spread.leading_zeros();
    let bin = |bits: u32| (bits >> shift) as usize % BINS;

    let mut starts = [0u32; BINS];
    for [urgencies, ..] in scored.runs() {
        for &bits in urgencies {
            starts[bin(bits)] += 1;
        }
    }
    let mut start = 0;
    for bin in (least >> shift..(most >> shift) + 1).rev() {
        start += core::mem::replace(&mut starts[bin as usize % BINS], start);
    }
    // Counting and writing in one loop would make each count wait for the write before it.
    let mut targets = [0; 64];
    for [urgencies, ids, places] in scored.runs() {
        for ((urgencies, ids), places) in urgencies.chunks(64).zip(ids.chunks(64)).zip(places.chunks(64)) {
            for (&bits, target) in urgencies.iter().zip(&mut targets) {
                *target = starts[bin(bits)];
                starts[bin(bits)] = *target + 1;
            }
            for (((&urgency_bits, &tagged_id), &place), &target) in
                urgencies.iter().zip(ids).zip(places).zip(&targets)
            {
                ordered[target as usize] = Entry { urgency_bits, tagged_id, place: Place(place) };
            }
        }
    }
}
