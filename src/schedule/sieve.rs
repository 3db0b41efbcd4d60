//! Finds the objects that are above a cut-off. Most are far below it, so a quick test comes first, and only those
//! that pass it get their tiers.

use super::rules::Rule;
use super::state::Wait;
use super::urgency::{SCORE, Tier, score_as_float};
use crate::api::Id;
use crate::base::simd::*;
use crate::base::time::GameTime;

/// How many objects can pass between two calls of `Passed::judge`.
pub(super) const LANES_AT_ONCE: usize = 512;

/// Passes every object that could reach a cut-off or be a leader, and few others.
#[derive(Clone, Copy)]
pub(super) struct Sieve {
    rule: Rule,
    cutoff: u32,
    time: GameTime,
    /// Either a score or a wait of this much passes.
    score: f32,
    wait: i32,
}

impl Sieve {
    pub fn new(rule: &Rule, cutoff: u32, time: GameTime) -> Self {
        let is_by_score = cutoff < Tier::Leader.start();
        // Carries are not known until `Rule::judge`. Where there is a least wait, that sieves better than a score.
        let ignores_score = rule.has_carries || rule.least_wait > 1;
        let wait = match cutoff {
            _ if is_by_score && ignores_score || rule.due_tier > Tier::Due.start() as i32 => 0,
            _ if Tier::Early.holds(cutoff) => rule.due_wait.min(rule.overdue_wait).min(rule.deadline_wait),
            _ if Tier::Deadline.holds(cutoff) => rule.deadline_wait.max((cutoff & SCORE) as i32),
            _ => rule.overdue_wait.min(rule.deadline_wait),
        };
        let score = if is_by_score && !ignores_score { score_as_float(cutoff) } else { f32::INFINITY };
        Self { rule: *rule, cutoff, time, score, wait: wait.max(rule.least_wait) }
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn passes<S: Simd>(&self, weight: f32x8<S>, waits: u32x8<S>) -> u8 {
        let (rule, wait) = (&self.rule, Wait::longest(waits, self.time, self.rule.worst_period));
        let periods = wait.to_float::<f32x8<S>>().mul_add(rule.scale, rule.offset);
        let is_high = (periods * periods * weight).simd_ge(self.score) | weight.simd_ge(rule.leader_weight);
        (is_high | wait.simd_gt(self.wait - 1)).to_bitmask() as u8
    }
}

/// The weights and waits of the objects that passed the sieve, side by side. Their ids and places go straight to the
/// columns that hold what is kept, since as a rule they all are.
pub(super) struct Passed {
    /// As bits.
    weights: [u32; SPARE_ROOM],
    waits: [u32; SPARE_ROOM],
}

/// How much longer than all that could be kept the columns must be, so that each batch finds its `Room`.
pub(super) const SPARE_ROOM: usize = LANES_AT_ONCE + 8;

/// Room for urgencies, ids and places.
pub(super) type Room<'a> = [&'a mut [u32; SPARE_ROOM]; 3];

impl Passed {
    pub const EMPTY: Self = Self { weights: [0; _], waits: [0; _] };

    /// Packs some lanes of an octet behind the first `len`, and returns the new length.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        ([_, all_ids, places], len): (&mut Room, usize),
        [weights, waits, ids]: [[u32; 8]; 3],
        first_place: u32,
        lanes: u8,
    ) -> usize {
        // It is never more, but this spares the checks of bounds.
        let len = len % LANES_AT_ONCE;
        places[len..len + 8].copy_from_slice(&(lane_numbers(simd, lanes) + first_place).to_array());
        append(simd, &mut self.weights, len, weights, lanes);
        append(simd, &mut self.waits, len, waits, lanes);
        append(simd, *all_ids, len, ids, lanes)
    }

    /// Gives the first `count` their urgencies, drops those that are below the cut-off, and counts the rest.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn judge<S: Simd>(&self, simd: S, count: usize, sieve: &Sieve, carries: &[f32], room: Room) -> usize {
        let ([urgencies, ids, places], Sieve { time, cutoff, rule, .. }) = (room, *sieve);
        let no_carries = rule.offset_with(f32x8::splat(simd, 0.0));
        let (octets, mut kept) = (count.min(LANES_AT_ONCE).div_ceil(8), [u8::MAX; LANES_AT_ONCE / 8]);
        for (octet, kept) in kept[..octets].iter_mut().enumerate() {
            let mut offset = no_carries;
            if rule.has_carries {
                let carry_of = |id: u32| carries.get(Id(id).index()).copied().unwrap_or(0.0);
                offset = rule
                    .offset_with(f32x8::load_array(simd, words(simd, ids, octet).to_array().map(carry_of)));
            }
            let weight = words(simd, &self.weights, octet).bitcast();
            let verdict = rule.judge(weight, words(simd, &self.waits, octet), offset, time);
            let is_kept =
                (verdict.urgency.simd_gt(cutoff as i32 - 1) | verdict.is_leader) & verdict.is_eligible;
            *kept = is_kept.to_bitmask() as u8;
            urgencies.as_chunks_mut().0[octet] = verdict.urgency.bitcast::<u32x8<S>>().to_array();
        }
        let Some(last) = octets.checked_sub(1) else { return 0 };
        let unused = !(u8::MAX >> (8 * octets - count));
        kept[last] |= unused;
        if kept == [u8::MAX; _] {
            return count;
        }
        kept[last] ^= unused;
        let mut len = 0;
        for (octet, &kept) in kept[..octets].iter().enumerate() {
            let own = [&*urgencies, ids, places].map(|column| column.as_chunks().0[octet]);
            append(simd, urgencies, len, own[0], kept);
            append(simd, ids, len, own[1], kept);
            len = append(simd, places, len, own[2], kept);
        }
        len
    }
}
