//! Puts scored objects in order with a counting sort.

use alloc::vec::Vec;

use super::score::Scored;
use crate::id::Id;

/// Or-ed into an entry's id: the object is queued at the hidden rate.
pub(super) const HIDDEN: u32 = 1 << 31;

/// The bands divide the range of the urgencies at hand, so they are finer the closer those are.
const BANDS: usize = 512;
/// Up to this many objects are put in exact order.
const FEW: usize = 128;

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    urgency_bits: u32,
    tagged_id: u32,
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

/// Appends the most urgent first. `entries` must have room.
pub(super) fn append_in_order(vectors: crate::simd::Vectors, scored: &Scored, entries: &mut Vec<Entry>) {
    let (first, count) = (entries.len(), scored.len());
    if count == 0 {
        return;
    }
    let (least, most) = crate::simd::vectorized!(vectors, _simd => {
        let mut range = (u32::MAX, 0);
        for (urgencies, _) in scored.runs() {
            range = urgencies.iter().fold(range, |(least, most), &bits| (least.min(bits), most.max(bits)));
        }
        range
    });
    let shift = (u32::BITS - (most - least).leading_zeros()).saturating_sub(BANDS.ilog2());
    let band = |bits: u32| ((most - bits) >> shift) as usize % BANDS;

    let mut starts = [0u32; BANDS];
    scored.runs().for_each(|(urgencies, _)| urgencies.iter().for_each(|&bits| starts[band(bits)] += 1));
    starts[..=band(least)].iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));

    entries.resize(first + count, Entry::default());
    let ordered = &mut entries[first..];
    for (urgencies, ids) in scored.runs() {
        for (&urgency_bits, &tagged_id) in urgencies.iter().zip(ids) {
            let start = &mut starts[band(urgency_bits)];
            ordered[*start as usize] = Entry { urgency_bits, tagged_id };
            *start += 1;
        }
    }
    for end in (1..count).take_while(|_| count <= FEW) {
        let later = ordered[..end]
            .iter()
            .rev()
            .take_while(|entry| entry.urgency_bits < ordered[end].urgency_bits)
            .count();
        ordered[end - later..=end].rotate_right(1);
    }
}
