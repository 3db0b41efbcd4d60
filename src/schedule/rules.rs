//! The priority rule: how a wait and a prominence make an urgency, given a layer's rates and its load.
//!
//! The score is weight times wait. Under it each object's rate follows its size on screen, which gives the
//! least lag for a given number of updates. The tiers above the score keep the promises that it would break.

use super::rates::Rates;
use super::state::{LONGEST_WAIT, Wait};
use super::urgency::{FLOAT_TO_SCORE, Tier};
use crate::base::math;
use crate::base::plain::plain;
use crate::base::simd::*;
use crate::base::time::GameTime;

/// A speck weighs this share of the mean prominence. That costs about 3% in lag, and keeps the longest wait
/// near 2.3 rounds of the queue.
const SPECK: f32 = 0.5;
/// Below that weight, squared prominence still counts by this much, to order specks that have waited alike.
const TIE_BREAK: f32 = 1.0 / 64.0;
/// A leader's share of the room, by its weight, is at least this many updates a step.
const LEADER_SHARE: f32 = 4.0;
/// At most one update in this many is a promoted leader's.
const UPDATES_A_PROMOTION: f32 = 8.0;
/// With this many times the room that the worst rate needs, that rate comes before any leader's.
const AMPLE: f32 = 1.199;
/// A period this close below a whole number of steps counts as that many.
const STEP_TOLERANCE: f32 = 0.02;
/// The greatest squared prominence that is told apart. Scores made from it cannot overflow.
pub(super) const MOST_SQUARED: f32 = 1e16;
const NEVER: i32 = i32::MAX;

/// What a layer is asked for in one step, and what it can give.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    /// How many updates it is likely to have room for, besides those of every step.
    pub room: f32,
    /// Seconds from one pull to the next.
    pub step: f32,
    /// Seconds since the last pull.
    pub interval: f32,
    pub mean_prominence: f32,
    /// How many steps late a sleeping object may be noticed.
    pub sleep_steps: u32,
    pub pool: Option<Pool>,
}

/// The layers that this one's objects vie with for the world's budget, and it with them. All is counted in
/// updates of this layer.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Pool {
    pub room: f32,
    /// The sum of their `Rules::weight`s.
    pub weight: f32,
    /// This layer's share of that.
    pub share: f32,
}

plain!(Pool: [f32; 3]);

/// The rule for one part of a queue. Waits are in ticks, and weights are squared.
#[derive(Clone, Copy, Default)]
pub(super) struct Rule {
    /// A wait counts as `wait * scale + offset`: in periods, and half a step longer. That is the mean lag that
    /// an update now would spare the next step.
    pub scale: f32,
    pub offset: f32,
    pub least_weight: f32,
    /// The weight of an object that is not scored.
    pub usual_weight: f32,
    pub leader_weight: f32,
    /// Whether prominence only breaks ties.
    pub is_flat: bool,
    /// Whether objects are held to a fixed rate, and so are as late as their waits plus their carries.
    pub has_carries: bool,
    /// What `Wait::lengths` adds for an object that has come into view.
    pub worst_period: i32,
    /// An object with a shorter wait is left out. At least 1, which leaves out what this step has handed out.
    pub least_wait: i32,
    /// The least waits of the tiers.
    pub due_wait: i32,
    pub overdue_wait: i32,
    pub deadline_wait: i32,
    /// The start of the tier of an object that is due.
    pub due_tier: i32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Rules {
    pub every_step: Rule,
    pub visible: Rule,
    pub hidden: Rule,
    /// How many leaders may go ahead of the overdue and of those at their deadline.
    pub promotions: usize,
    /// The updates a step that would keep every object at its worst or hidden rate.
    pub need: f32,
    /// How fast the scores of the visible objects grow together, before they are squared.
    pub weight: f32,
}

impl Rules {
    /// `counts` are of the visible objects and the hidden ones.
    pub fn new(rates: &Rates, counts: [usize; 2], demand: Demand) -> Self {
        let (config, Demand { step, mean_prominence, .. }) = (&rates.config, demand);
        let [visible, hidden] = counts.map(|count| count as f32);
        let (room, worst_period) = (demand.room.max(1.0), 1.0 / config.worst_rate);
        let rounds = (visible + hidden) / room;
        let steps_in = |period: f32| if step > 0.0 { (period / step).clamp(1.0, 1e9) } else { 1.0 };
        let steps_within = |period: f32| (steps_in(period) + STEP_TOLERANCE) as u32 as f32;
        let wait_of = |steps: f32| GameTime::ticks((steps - 0.5) * step).min(LONGEST_WAIT) as i32;

        // If all go once they have waited n steps, those that reach that wait together are at most those that
        // went n steps before. So where n steps have room for all, none waits longer.
        let hidden_need = rates.hidden_period.map_or(0.0, |period| hidden / steps_in(period));
        let within = steps_within(worst_period);
        let is_whole = steps_in(worst_period) <= within + STEP_TOLERANCE;
        let mut choices = [within, within + 1.0].into_iter().take(if is_whole { 1 } else { 2 });
        let kept_steps = choices.find(|steps| visible / steps + hidden_need <= room);

        let mut promotions =
            if rounds > 1.0 && room >= 2.0 { (room / UPDATES_A_PROMOTION).max(1.0) } else { 0.0 };
        let need = visible / steps_in(worst_period) + hidden_need;
        if let Some(steps) = kept_steps.filter(|_| room >= AMPLE * need) {
            // A promoted leader takes an update in every step, where the worst rate gave it one in `steps`.
            let spare = room - visible / steps - hidden_need;
            promotions = math::min(spare * steps / (steps - 1.0) + 1e-3, promotions);
        }
        let mut promotions = promotions as usize;
        let own_promotions = promotions as f32;

        // At its deadline an object goes by wait alone, and then each other object can go before it at most
        // once. The deadline leaves the time for that within the promised bound. See docs/proofs.md.
        let deadline = |period: f32| {
            let slack = period * config.best_rate + 1.0 - 1.0 / (1.0 - own_promotions / room);
            let steps = (slack * (rounds + 2.0) - demand.sleep_steps as f32).max(0.0) - 0.5;
            GameTime::ticks(period + steps * step).clamp(1, LONGEST_WAIT) as i32
        };
        let hidden_deadline = rates.hidden_period.map_or(NEVER, deadline);

        // A layer of heroes has no leaders of its own, but they lead the crowds of other layers.
        let mut least_leader =
            if promotions > 0 { LEADER_SHARE * mean_prominence * rounds } else { f32::INFINITY };
        if let Some(pool) = demand.pool.filter(|pool| pool.room >= LEADER_SHARE) {
            let in_pool = ((pool.room / UPDATES_A_PROMOTION).max(1.0) * pool.share + 0.5) as usize;
            if in_pool > promotions {
                promotions = in_pool;
                least_leader = least_leader.min(LEADER_SHARE * pool.weight * worst_period / pool.room);
            }
        }

        let squared = |weight: f32| weight * weight;
        let due_steps = if rates.cap.period > 0.0 { 1.0 } else { steps_within(1.0 / config.best_rate) };
        let rule = Rule {
            scale: config.worst_rate / GameTime::TICKS_PER_SECOND,
            offset: config.worst_rate * demand.interval.min(step).min(4096.0) / 2.0,
            least_weight: squared(SPECK * mean_prominence),
            usual_weight: squared(mean_prominence),
            leader_weight: squared(least_leader),
            // With room for all at the cap, only the quota holds any back, and it must do so fairly.
            is_flat: rates.cap.period > 0.0 && visible / steps_in(rates.cap.period) + hidden_need <= room,
            has_carries: rates.cap.period > 0.0,
            worst_period: GameTime::ticks(worst_period).max(1) as i32,
            least_wait: rates.cap.least_wait().max(1) as i32,
            due_wait: if due_steps > 1.0 { wait_of(due_steps) } else { 0 },
            overdue_wait: kept_steps.map_or(NEVER, wait_of),
            deadline_wait: deadline(worst_period).min(hidden_deadline),
            due_tier: Tier::Due.start() as i32,
        };
        let untiered = Rule {
            leader_weight: f32::INFINITY,
            is_flat: false,
            has_carries: false,
            due_wait: 0,
            overdue_wait: NEVER,
            ..rule
        };
        let hidden_share = rates.hidden_period.map_or(1.0, |period| worst_period / period);
        Self {
            every_step: Rule {
                least_wait: 1,
                deadline_wait: NEVER,
                due_tier: Tier::EveryStep.start() as i32,
                ..untiered
            },
            visible: rule,
            hidden: Rule {
                scale: rule.scale * hidden_share,
                offset: rule.offset * hidden_share,
                usual_weight: rule.least_weight,
                has_carries: rates.hidden.period > 0.0,
                worst_period: 0,
                least_wait: rates.hidden.least_wait().max(1) as i32,
                overdue_wait: if kept_steps.is_some() { 0 } else { NEVER },
                deadline_wait: hidden_deadline,
                ..untiered
            },
            promotions,
            need,
            weight: visible * mean_prominence * config.worst_rate,
        }
    }
}

/// What the rule makes of eight objects.
pub(super) struct Verdict<S: Simd> {
    pub urgency: i32x8<S>,
    /// The squared score, which the urgency holds unless it is at its deadline.
    pub score: f32x8<S>,
    /// Those that have waited the rule's least.
    pub is_eligible: mask32x8<S>,
    pub is_leader: mask32x8<S>,
}

impl Rule {
    /// The weights of eight objects, from the bits of their squared prominence.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn weight<S: Simd>(&self, prominence: u32x8<S>) -> f32x8<S> {
        // As bits, so that NaN is cut down too, and alike on every processor.
        let prominence = prominence.min(MOST_SQUARED.to_bits()).bitcast::<f32x8<S>>();
        prominence.max(prominence.mul_add(TIE_BREAK, self.least_weight))
    }

    /// The greatest weight that is not simply a squared prominence.
    #[inline(always)]
    pub fn heaviest_speck(&self) -> f32 {
        self.least_weight / (1.0 - TIE_BREAK)
    }

    /// Squeezes weights to within a few hundredths of the least, and keeps their order.
    #[inline(always)]
    pub fn flattened<S: Simd>(&self, weight: u32x8<S>) -> u32x8<S> {
        ((weight - self.least_weight.to_bits()) >> 9) + self.least_weight.to_bits()
    }

    /// The rule's offset, for objects that carry these seconds.
    #[inline(always)]
    pub fn offset_with<S: Simd>(&self, carries: f32x8<S>) -> f32x8<S> {
        carries.mul_add(self.scale * GameTime::TICKS_PER_SECOND, self.offset).max(0.0)
    }

    /// The urgency of an object with a wait of these ticks, if that has reached the deadline.
    pub fn at_deadline(&self, ticks: u32) -> Option<u32> {
        (ticks as i32 >= self.deadline_wait).then(|| Tier::Deadline.start() | ticks.min(LONGEST_WAIT))
    }

    /// `offset` is from `offset_with`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn judge<S: Simd>(
        &self,
        weight: f32x8<S>,
        waits: u32x8<S>,
        offset: f32x8<S>,
        time: GameTime,
    ) -> Verdict<S> {
        let [ticks, wait] = Wait::lengths(waits, time, self.worst_period);
        let periods = wait.to_float::<f32x8<S>>().mul_add(self.scale, offset);
        let score = periods * periods * weight;
        let tier = |tier: Tier| i32x8::splat(waits.simd, tier.start() as i32);

        let is_due = wait.simd_gt(self.due_wait - 1);
        let is_leader = weight.simd_ge(self.leader_weight) & is_due;
        let mut start = is_due.select(i32x8::splat(waits.simd, self.due_tier), tier(Tier::Early));
        start = is_leader.select(tier(Tier::Leader), start);
        let is_late = ticks.simd_gt(self.deadline_wait - 1);
        start = (wait.simd_gt(self.overdue_wait - 1) & !is_late).select(tier(Tier::Overdue), start);
        let by_score = start | (score.to_bits() >> FLOAT_TO_SCORE).bitcast::<i32x8<S>>();
        let by_wait = tier(Tier::Deadline) | ticks.min(LONGEST_WAIT as i32);
        Verdict {
            // A leader at its deadline may yet be promoted. If it is not, it gets `at_deadline` then.
            urgency: (is_late & !is_leader).select(by_wait, by_score),
            score,
            is_eligible: wait.simd_gt(self.least_wait - 1),
            is_leader,
        }
    }
}
