//! In a queue far longer than what a step hands out, most octets hold nothing urgent. Such an octet *sleeps*:
//! it is not read again until its most urgent object could have reached the cut-off.

use super::rules::Rule;
use super::urgency::{Tier, score_as_float};
use crate::base::math;
use crate::base::simd::*;
use crate::base::time::GameTime;

/// A sleeper does not notice that it has grown more prominent, so each voxel is woken once in this many steps.
pub(super) const LONGEST_SLEEP: u32 = 16;

/// In ticks. It is more than any wait, and less than would wrap a stamp.
const LONGEST_STAND_IN: f32 = 5e8;

/// Whether a queue is so long, beside the `used` entries of a step, that sleeping saves time.
pub(super) fn is_worthwhile(queued: usize, used: usize) -> bool {
    queued >= LONGEST_SLEEP as usize * used.max(1024)
}

/// For each octet of a voxel, a stand-in whose score is never below that of any of its objects.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct WakeTimes {
    /// The greatest weight, not squared.
    weights: [f32; 8],
    /// The stamp of a wait that, with that weight, gives the highest score.
    stamps: [u32; 8],
}

impl WakeTimes {
    pub const AWAKE: Self = Self { weights: [f32::MAX; 8], stamps: [0; 8] };

    #[inline(always)]
    pub fn set(&mut self, octet: usize, weight: f32, stamp: u32) {
        (self.weights[octet], self.stamps[octet]) = (weight, stamp);
    }

    /// Keeps an octet's weight, and gives it the longest of its objects' waits, in ticks.
    #[inline(always)]
    pub fn cover(&mut self, octet: usize, wait: u32, rule: &Rule, time: GameTime) {
        let ticks =
            math::min((wait as f32 + rule.offset / rule.scale) * (1.0 + 1e-6) + 2.0, LONGEST_STAND_IN);
        self.stamps[octet] = time.stamp_before(ticks as u32);
    }

    /// A bit for each octet that must be scored.
    #[inline(always)]
    pub fn awake<S: Simd>(&self, simd: S, alarm: &Alarm, time: GameTime) -> u8 {
        let waits = time.ticks_since_each(u32x8::load_array(simd, self.stamps)).to_float::<f32x8<S>>();
        (waits * f32x8::load_array(simd, self.weights)).simd_ge(alarm.threshold).to_bitmask() as u8
    }
}

/// The weights and waits of eight octets' stand-ins, from each octet's greatest score and weight, squared.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn stand_ins<S: Simd>(scores: f32x8<S>, weights: f32x8<S>, rule: &Rule) -> ([f32; 8], [i32; 8]) {
    // Rounded up, so that they wake early rather than late.
    let ticks = (scores / weights).sqrt().mul_add((1.0 + 1e-6) / rule.scale, 2.0);
    let ticks = ticks.simd_lt(LONGEST_STAND_IN).select(ticks, f32x8::splat(scores.simd, LONGEST_STAND_IN));
    (weights.sqrt().to_array(), ticks.to_int::<i32x8<S>>().to_array())
}

/// What wakes sleepers in one step.
#[derive(Clone, Copy)]
pub(super) struct Alarm {
    /// Of weight times ticks.
    threshold: f32,
    /// The layer's count of steps.
    step: u32,
}

impl Alarm {
    pub fn new(rule: &Rule, cutoff: u32, step: u32) -> Self {
        // An object passes the cut-off by its score, or by a wait that takes it to a higher tier.
        let mut wait = rule.deadline_wait.min(rule.overdue_wait);
        if Tier::Early.holds(cutoff) {
            wait = wait.min(rule.due_wait);
        }
        let mut threshold = math::sqrt(rule.least_weight) * wait as f32;
        if cutoff < Tier::Leader.start() {
            threshold = threshold.min(math::sqrt(score_as_float(cutoff)) / rule.scale);
        }
        Self { threshold, step }
    }

    #[inline(always)]
    pub fn is_turn_of(&self, voxel: u32) -> bool {
        // Neighbours together, since they lie together in memory.
        self.step.wrapping_add(voxel / 16).is_multiple_of(LONGEST_SLEEP)
    }
}

/// No hidden object with a shorter wait, in ticks, reaches the cut-off.
pub(super) fn least_hidden_wait(rule: &Rule, cutoff: u32) -> u32 {
    // The offset is half a step, and a carry is at most two.
    let ticks = Alarm::new(rule, cutoff, 0).threshold / math::sqrt(rule.least_weight) * (1.0 - 1e-6);
    ((ticks - 5.0 * rule.offset / rule.scale) as u32).max(rule.least_wait as u32)
}
