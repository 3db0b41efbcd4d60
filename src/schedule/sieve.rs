//! Finds the objects that are above a cut-off. Most are far below it, so a quick test comes first, and only those
//! that pass it get their tiers.

use glam::Vec3;

use super::rules::Rule;
use super::state::Wait;
use super::urgency::{SCORE, Tier, score_as_float};
use super::viewer::{SAFE_NEARNESS, TANGENT_DROP, TANGENT_SLOPE};
use crate::api::Id;
use crate::base::math;
use crate::base::simd::*;
use crate::base::time::GameTime;
use crate::visibility::Ruler;

/// How many objects can pass between two calls of `Passed::judge`.
pub(super) const LANES_AT_ONCE: usize = 512;

/// Covers the rounding by which a `SphereSieve` differs from a score.
const SLACK: f32 = 1.0001;

/// Passes every object that could reach a cut-off or be a leader, and few others.
#[derive(Clone, Copy)]
pub(super) struct Sieve {
    pub rule: Rule,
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
        let (rule, [_, wait]) = (&self.rule, Wait::lengths(waits, self.time, self.rule.worst_period));
        let periods = wait.to_float::<f32x8<S>>().mul_add(rule.scale, rule.offset);
        let is_high = (periods * periods * weight).simd_ge(self.score) | weight.simd_ge(rule.leader_weight);
        (is_high | wait.simd_gt(self.wait - 1)).to_bitmask() as u8
    }

    /// The same test, with a little slack, where weights follow from a plain ruler. `None` if all must pass.
    #[inline(always)]
    pub fn for_spheres(&self, ruler: &Ruler, nearness: f32) -> Option<SphereSieve> {
        let (rule, size_scale) = (&self.rule, SLACK * ruler.size_scale / math::sqrt(TANGENT_SLOPE));
        // A weight is a prominence, unless both are below this.
        let speck = SLACK * rule.heaviest_speck();
        let wait = (((math::sqrt(self.score / speck) - rule.offset) / rule.scale) as i32).min(self.wait);
        let (by_score, by_weight) =
            (size_scale / math::sqrt(self.score), size_scale / math::sqrt(rule.leader_weight));
        let gain = [rule.scale * by_score, rule.offset * by_score];
        (wait > 1 && speck < rule.leader_weight && nearness <= SAFE_NEARNESS).then_some(SphereSieve {
            eye: ruler.eye,
            core: TANGENT_DROP / TANGENT_SLOPE / nearness,
            time: self.time,
            worst_period: rule.worst_period,
            wait,
            gain,
            least_gain: by_weight,
        })
    }

    /// Eight urgencies, and a bit for each lane to keep. `offset` is from `Rule::offset_with`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn judge<S: Simd>(&self, weight: f32x8<S>, waits: u32x8<S>, offset: f32x8<S>) -> ([u32; 8], u8) {
        let verdict = self.rule.judge(weight, waits, offset, self.time);
        let is_kept =
            (verdict.urgency.simd_gt(self.cutoff as i32 - 1) | verdict.is_leader) & verdict.is_eligible;
        (verdict.urgency.bitcast::<u32x8<S>>().to_array(), is_kept.to_bitmask() as u8)
    }
}

/// A `Sieve` whose score is multiplied out: an object passes if its radius, times a gain that grows with its wait, is large
/// enough for its distance.
#[derive(Clone, Copy)]
pub(super) struct SphereSieve {
    eye: Vec3,
    /// The square of the distance within which all pass.
    core: f32,
    time: GameTime,
    worst_period: i32,
    /// This wait passes at any size.
    wait: i32,
    /// For each tick, and for none.
    gain: [f32; 2],
    /// That at which leaders pass.
    least_gain: f32,
}

impl SphereSieve {
    #[inline(always)]
    pub fn passes<S: Simd>(&self, at: &Spheres<S>, waits: u32x8<S>) -> u8 {
        let [_, wait] = Wait::lengths(waits, self.time, self.worst_period);
        let gain = wait.to_float::<f32x8<S>>().mul_add(self.gain[0], self.gain[1]).max(self.least_gain);
        let (x, y, z, reach) = (at.x - self.eye.x, at.y - self.eye.y, at.z - self.eye.z, at.radius * gain);
        let is_near = !x.mul_add(x, y.mul_add(y, z * z)).simd_gt(reach.mul_add(reach, self.core));
        (is_near | wait.simd_gt(self.wait - 1)).to_bitmask() as u8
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
        let ([urgencies, ids, places], sieve @ Sieve { rule, .. }) = (room, *sieve);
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
            (urgencies.as_chunks_mut().0[octet], *kept) =
                sieve.judge(weight, words(simd, &self.waits, octet), offset);
        }
        drop_unkept(simd, count, kept, [urgencies, ids, places])
    }
}

/// Packs the lanes that are `kept`, of the first `count` of some columns, and counts them. Octets past those must have
/// all their bits.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn drop_unkept<S: Simd, const N: usize>(
    simd: S,
    count: usize,
    mut kept: [u8; LANES_AT_ONCE / 8],
    mut columns: [&mut [u32; SPARE_ROOM]; N],
) -> usize {
    let octets = count.min(LANES_AT_ONCE).div_ceil(8);
    let Some(last) = octets.checked_sub(1) else { return 0 };
    let unused = !(u8::MAX >> (8 * octets - count));
    kept[last] |= unused;
    if kept == [u8::MAX; _] {
        return count;
    }
    kept[last] ^= unused;
    let mut len = 0;
    for (octet, &kept) in kept[..octets].iter().enumerate() {
        for column in &mut columns {
            let own = column.as_chunks().0[octet];
            append(simd, *column, len % LANES_AT_ONCE, own, kept);
        }
        len += u32::from(kept).count_ones() as usize;
    }
    len
}
