//! A counting sort by urgency. Its bins divide the range of the scores at hand, so they are finer the closer those are.

use core::mem::MaybeUninit;

use super::scoring::Scored;
use super::urgency::{SCORE, SCORE_BITS};
use crate::api::MAX_OBJECTS;
use crate::base::simd::*;

const BINS: usize = 512;
const TIERS: usize = 8;
/// An object's *ticket* is its bin, above its rank there in this many bits.
const RANK_BITS: u32 = 32 - BINS.ilog2();
const _: () = assert!(MAX_OBJECTS < 1 << RANK_BITS);

/// Maps urgencies to bins. Each tier that is present gets bins of its own, over the range of its scores.
struct Bins {
    /// By tier, what to take from a shifted urgency.
    offsets: [u32; TIERS],
    shift: u32,
    count: usize,
}

impl Bins {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn fit<S: Simd>(simd: S, scored: &Scored) -> Self {
        let (mut ranges, mut boundary, mut top) = ([(u32::MAX, 0); TIERS], 0, 0);
        // From each tier to the next that is present. The first turn wraps round to the top.
        loop {
            let (above, below) = nearest_to(simd, scored, boundary);
            top = top.max(below);
            ranges[(below >> SCORE_BITS) as usize % TIERS].1 = below;
            ranges[(above >> SCORE_BITS) as usize % TIERS].0 = above;
            boundary = (above | SCORE) + 1;
            if boundary > top {
                break;
            }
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

    #[inline(always)]
    fn of<S: Simd>(&self, urgencies: u32x8<S>) -> [u32; 8] {
        ((urgencies >> self.shift) - look_up(urgencies.simd, self.offsets, urgencies >> SCORE_BITS))
            .to_array()
    }
}

/// The least urgency that is not below `boundary`, and the greatest that is. Both wrap round.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn nearest_to<S: Simd>(simd: S, scored: &Scored, boundary: u32) -> (u32, u32) {
    let (mut least, mut most) = (u32x8::splat(simd, u32::MAX), u32x8::splat(simd, 0));
    for &octet in scored.urgencies().flatten() {
        let past = u32x8::load_array(simd, octet) - boundary;
        (least, most) = (least.min(past), most.max(past));
    }
    (least.reduce_min().wrapping_add(boundary), most.reduce_max().wrapping_add(boundary))
}

/// Fills `ordered` with the rows of the scored columns, the most urgent first. It must be as long, and not empty.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn sort_into_bins<S: Simd>(simd: S, scored: &mut Scored, ordered: &mut [MaybeUninit<[u32; 4]>]) {
    let bins = Bins::fit(simd, scored);
    let mut next: [u32; BINS] = core::array::from_fn(|bin| (bin as u32) << RANK_BITS);
    for run in 0..scored.runs() {
        let (len, [urgencies, ..], tickets) = scored.run(run);
        for (&urgencies, tickets) in urgencies.iter().zip(&mut *tickets) {
            *tickets = bins.of(u32x8::load_array(simd, urgencies));
        }
        let (octets, rest) = tickets.as_flattened_mut()[..len].as_chunks_mut::<8>();
        let mut draw = |bin: u32| {
            let next = &mut next[bin as usize % BINS];
            core::mem::replace(next, *next + 1)
        };
        // Eight bins are read before any is counted. See "Vector code" in docs/architecture.md.
        octets.iter_mut().for_each(|octet| *octet = octet.map(&mut draw));
        rest.iter_mut().for_each(|ticket| *ticket = draw(*ticket));
    }

    // From here on, a bin's number is what to add to its tickets for their places.
    let mut start = 0u32;
    for (bin, next) in next[..bins.count].iter_mut().enumerate().rev() {
        let first = (bin as u32) << RANK_BITS;
        (*next, start) = (start.wrapping_sub(first), start + (*next - first));
    }
    assert!(start as usize == ordered.len());
    for run in 0..scored.runs() {
        let (len, [a, b, c, d], tickets) = scored.run(run);
        let place_of = |ticket: u32| ticket.wrapping_add(next[(ticket >> RANK_BITS) as usize]) as usize;
        let mut put = |row: [u32; 4], place: usize| {
            // SAFETY: each ticket was drawn once, and the bins' ranges add up to `ordered`.
            unsafe { ordered.get_unchecked_mut(place) }.write(row);
        };
        let whole = if takes_shortcuts(simd) { len / 8 } else { 0 };
        for ((((tickets, &a), &b), &c), &d) in tickets[..whole].iter().zip(a).zip(b).zip(c).zip(d) {
            let (a, b) = (u32x8::load_array(simd, a), u32x8::load_array(simd, b));
            let rows = rows_of(simd, [a, b, u32x8::load_array(simd, c), u32x8::load_array(simd, d)]);
            rows.into_iter().zip(tickets.map(place_of)).for_each(|(row, place)| put(row, place));
        }
        let columns = [a, b, c, d].map(|column| &column.as_flattened()[..len]);
        for (i, &ticket) in tickets.as_flattened()[..len].iter().enumerate().skip(8 * whole) {
            put(columns.map(|column| column[i]), place_of(ticket));
        }
    }
}
