//! A slow, plain twin of the queues, for layers that `max_updates` limits. It judges the real queue's choices
//! and then adopts them, so that near-ties cannot part the two.
//!
//! Waits, flags, `dt`s, carries and counts are exact. The layer's mean prominence comes from a sample, so the twin
//! asks that some one mean explains a step's whole order, and counts how often that is near the true one.

use std::collections::BTreeMap;

use cullis::*;

use super::plain_rule::{Bounds, Candidate, Load, Part, Rule, TICK, Tier, Urgency, fixed_period};

/// Means are tried this factor apart.
const MEAN_STRIDE: f64 = 1.06;

/// What the host knows of an object in one step.
#[derive(Clone, Copy)]
pub struct Standing {
    pub layer: u32,
    /// `None` if it is not to be queued.
    pub part: Option<Part>,
    pub prominence: Bounds,
}

#[derive(Clone, Copy, Default)]
struct Record {
    last_update: f64,
    has_had_update: bool,
    is_queued: bool,
    is_hidden: bool,
    /// In ticks. Until it is first queued, this is its age.
    wait: u64,
    is_new: bool,
    has_entered: bool,
    has_head_start: bool,
    carry: f64,
}

#[derive(Clone, Copy, Default)]
struct Layer {
    room: Option<usize>,
    /// For visible objects, and for hidden ones.
    credits: [f64; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// By tier, the updates that went while a clearly less urgent object waited, and so showed the order.
    pub clear_choices: [u64; 7],
    pub steps: u64,
    /// Those whose order a mean within a factor of two of the true one explains.
    pub steps_near_the_mean: u64,
}

#[derive(Default)]
pub struct PlainScheduler {
    now: f64,
    dt: f64,
    part_of_a_tick: f64,
    /// The latest three `dt`s above 0.
    latest: Option<[f64; 3]>,
    records: BTreeMap<Id, Record>,
    layers: BTreeMap<u32, Layer>,
    pub tally: Tally,
}

impl PlainScheduler {
    pub fn add(&mut self, id: Id) {
        self.records.insert(id, Record { last_update: self.now, is_new: true, ..Record::default() });
    }

    pub fn remove(&mut self, id: Id) {
        self.records.remove(&id);
    }

    /// Where a layer has a fixed rate, every `dt` above 0 must be the same.
    pub fn step(&mut self, dt: f64) {
        let ticks = self.part_of_a_tick + dt / TICK;
        (self.now, self.dt, self.part_of_a_tick) = (self.now + dt, dt, ticks.fract());
        if dt > 0.0 {
            self.latest = Some(self.latest.map_or([dt; 3], |[a, b, _]| [dt, a, b]));
        }
        for record in self.records.values_mut().filter(|record| record.is_queued || record.is_new) {
            record.wait += (ticks as u64).max(1);
        }
    }

    /// Checks all the `updates` of a layer in this step.
    pub fn follow(
        &mut self,
        number: u32,
        config: &LayerConfig,
        standings: &BTreeMap<Id, Standing>,
        updates: &[Update],
    ) {
        let members = standings.iter().filter(|(_, standing)| standing.layer == number);
        let queue: Vec<_> = members.filter_map(|(&id, standing)| self.admit(id, standing, config)).collect();
        let count = |part| queue.iter().filter(|candidate| candidate.part == part).count();
        let (every_step, counts) = (count(Part::EveryStep), [Part::Visible, Part::Hidden].map(count));
        let most = (config.max_updates as usize).saturating_sub(every_step);
        assert!(updates.len() <= every_step + most, "{} updates pass max_updates", updates.len());

        let mut layer = self.layers.get(&number).copied().unwrap_or_default();
        for (is_hidden, credit) in layer.credits.iter_mut().enumerate() {
            earn(credit, counts[is_hidden], self.dt, fixed_period(config, is_hidden == 1, self.dt));
        }
        let mut latest = self.latest.unwrap_or_default();
        latest.sort_by(f64::total_cmp);
        let load = Load { counts, room: layer.room.unwrap_or(most).min(most), step: latest[1], dt: self.dt };
        let is_full = updates.len() == every_step + most;
        self.explain(&Step { config, load, queue: &queue, updates, credits: layer.credits, is_full });

        for update in updates {
            let part = standings[&update.id].part.unwrap();
            layer.credits[usize::from(part == Part::Hidden)] -= f64::from(part != Part::EveryStep);
            self.hand_out(update, part, config);
        }
        let given = updates.len() - every_step;
        layer.room = if is_full { Some(given) } else { layer.room.map(|room| room.max(given)) };
        self.layers.insert(number, layer);
    }

    fn admit(&mut self, id: Id, standing: &Standing, config: &LayerConfig) -> Option<Candidate> {
        let record = self.records.get_mut(&id).unwrap();
        let was_in_view =
            std::mem::replace(&mut record.is_queued, standing.part.is_some()) && !record.is_hidden;
        let part = standing.part?;
        record.is_hidden = part == Part::Hidden;
        record.has_entered |= !record.is_hidden && !was_in_view;
        if std::mem::take(&mut record.is_new) {
            let most = if record.is_hidden { fixed_period(config, true, 0.0) / TICK } else { 0.0 };
            (record.wait, record.has_head_start) = (record.wait.min(most as u64), !record.is_hidden);
        }
        let (wait, period) = (record.wait as f64 * TICK, 1.0 / f64::from(config.worst_rate));
        let scored_wait = match (record.is_hidden, record.has_head_start, record.has_entered) {
            (false, true, _) => wait + period,
            (false, _, true) => wait.max(period),
            _ => wait,
        };
        let is_first = !record.has_had_update;
        Some(Candidate {
            id,
            part,
            wait,
            scored_wait,
            elapsed: self.now - record.last_update,
            carry: (!is_first).then_some(record.carry),
            prominence: standing.prominence,
        })
    }

    /// Panics unless some mean prominence explains the step.
    fn explain(&mut self, step: &Step) {
        let in_view = step.queue.iter().filter(|candidate| candidate.part == Part::Visible);
        let true_mean =
            clipped_mean(&in_view.map(|candidate| candidate.prominence.least).collect::<Vec<_>>());
        let mut first_fault = None;
        for power in (0..400).flat_map(|power| [power, -power - 1]) {
            // Rounding can tip a count of steps, or whether the room is enough, either way.
            for lean in [1.0 - 1e-6, 1.0 + 1e-6] {
                let mean = true_mean * MEAN_STRIDE.powi(power);
                let mean = Bounds { least: mean / MEAN_STRIDE.sqrt(), most: mean * MEAN_STRIDE.sqrt() };
                match step.check(&Rule::new(step.config, step.load, mean, lean)) {
                    Ok(clear_choices) => {
                        self.tally.clear_choices.iter_mut().zip(clear_choices).for_each(|(a, b)| *a += b);
                        self.tally.steps += 1;
                        self.tally.steps_near_the_mean += u64::from(MEAN_STRIDE.powi(power.abs()) <= 2.0);
                        return;
                    }
                    Err(fault) => _ = first_fault.get_or_insert(fault),
                }
            }
        }
        panic!("at {} s: {}\n{:?}\n{:?}", self.now, first_fault.unwrap(), step.load, step.config);
    }

    fn hand_out(&mut self, update: &Update, part: Part, config: &LayerConfig) {
        let record = self.records.get_mut(&update.id).unwrap();
        let (wait, elapsed) = (record.wait as f64 * TICK, self.now - record.last_update);
        assert!((update.dt - elapsed.min(config.max_dt.into())).abs() <= 1e-9, "{elapsed} s for {update:?}");

        let lateness = wait + self.dt / 2.0 - 1.0 / f64::from(config.worst_rate);
        let is_close_call = lateness.abs() <= 3.0 * TICK + 2e-6 * wait;
        let is_overdue = if is_close_call { update.flags & UPDATE_OVERDUE != 0 } else { lateness > 0.0 };
        let flags = match part {
            Part::Hidden => UPDATE_HIDDEN,
            _ if record.has_entered => UPDATE_ENTERED | UPDATE_OVERDUE,
            _ => UPDATE_OVERDUE * u32::from(is_overdue),
        };
        assert_eq!(update.flags, flags, "the flags of {update:?} after {wait} s");

        if config.flags & LAYER_CAP_RATE != 0 || config.hidden_rate > 0.0 {
            let period = fixed_period(config, record.is_hidden, self.dt);
            let carries = period > 0.0 && record.has_had_update && part != Part::EveryStep;
            record.carry = if carries { (elapsed - period + record.carry).min(self.dt) } else { 0.0 };
        }
        (record.last_update, record.wait, record.has_had_update) = (self.now, 0, true);
        (record.has_entered, record.has_head_start) = (false, false);
    }
}

/// Each step lets its share of a period's objects go, and may save an eighth of that for the next.
fn earn(credit: &mut f64, objects: usize, dt: f64, period: f64) {
    *credit = if period == 0.0 || dt == 0.0 {
        f64::INFINITY
    } else {
        let steps = period / dt;
        let share =
            objects as f64 / if (steps / steps.round() - 1.0).abs() < 1e-5 { steps.round() } else { steps };
        share + if credit.is_finite() { credit.clamp(-1.0, (share / 8.0).floor()) } else { 0.0 }
    };
}

/// No object counts for more than twelve times the mean.
fn clipped_mean(values: &[f64]) -> f64 {
    let logs: Vec<_> = values.iter().filter(|&&value| value > 0.0).map(|value| value.ln()).collect();
    if logs.is_empty() {
        return 0.03;
    }
    let clip =
        |mean: f64, _| values.iter().map(|value| value.min(12.0 * mean)).sum::<f64>() / values.len() as f64;
    (0..4).fold((logs.iter().sum::<f64>() / logs.len() as f64).exp(), clip)
}

/// One layer's queue in one step, and what the real one made of it.
struct Step<'a> {
    config: &'a LayerConfig,
    load: Load,
    /// In the order of their ids.
    queue: &'a [Candidate],
    updates: &'a [Update],
    credits: [f64; 2],
    is_full: bool,
}

impl Step<'_> {
    /// Gives the clear choices by tier, or what the rule cannot explain.
    fn check(&self, rule: &Rule) -> Result<[u64; 7], String> {
        let urgencies: Vec<_> = self.queue.iter().map(|candidate| rule.urgency(candidate)).collect();
        let (bin, mut credits, mut clear_choices) = (bin_width(&urgencies), self.credits, [0; 7]);
        let quota_of = |place: usize| usize::from(self.queue[place].part == Part::Hidden);
        let mut has_gone = vec![false; self.queue.len()];

        // For each quota, those that surely may go, with the most surely urgent last.
        let mut rivals = [Vec::new(), Vec::new()];
        let surely_allowed = (0..self.queue.len()).filter(|&place| rule.allows(&self.queue[place], -1.0));
        surely_allowed.for_each(|place| rivals[quota_of(place)].push(place));
        for rivals in &mut rivals {
            rivals.sort_by(|&a, &b| urgencies[a].least.partial_cmp(&urgencies[b].least).unwrap());
        }
        let mut leaders: Vec<_> =
            rivals[0].iter().copied().filter(|&place| urgencies[place].surely_leads).collect();
        leaders.sort_by(|&a, &b| urgencies[a].score.least.total_cmp(&urgencies[b].score.least));
        let humblest = urgencies.iter().map(|urgency| urgency.most).reduce(|a, b| if a < b { a } else { b });

        let every_step = self.queue.iter().filter(|candidate| candidate.part == Part::EveryStep).count();
        for turn in 0..self.updates.len() + usize::from(!self.is_full) {
            for list in rivals.iter_mut().chain([&mut leaders]) {
                while list.pop_if(|place| has_gone[*place]).is_some() {}
            }
            let has_turn = |&place: &usize| {
                credits[quota_of(place)] > 1e-4 || urgencies[place].least.0 >= Tier::Deadline
            };
            let mut fronts = rivals.iter().filter_map(|rivals| rivals.last().copied()).filter(has_turn);
            let describe = |place: usize| format!("{:?} {:?}", self.queue[place], urgencies[place]);
            let Some(update) = self.updates.get(turn) else {
                return fronts
                    .next()
                    .map_or(Ok(clear_choices), |left| Err(format!("left out: {}", describe(left))));
            };
            let place = self.queue.binary_search_by_key(&update.id, |candidate| candidate.id);
            let place = place.unwrap_or_else(|_| panic!("{update:?} is not queued"));
            assert!(!std::mem::replace(&mut has_gone[place], true), "{update:?} goes twice");
            assert!(rule.allows(&self.queue[place], 1.0), "too soon for its rate: {}", describe(place));

            let chosen = &urgencies[place];
            let may_promote = (every_step..every_step + rule.promotions).contains(&turn);
            // Under a cap, a leader that must still wait can use up a promotion.
            if let Some(&leader) = leaders.last().filter(|_| may_promote && !rule.is_capped())
                && (!chosen.may_lead || urgencies[leader].score.least > chosen.score.most * bin)
            {
                return Err(format!("{}\ngoes before the leader {}", describe(place), describe(leader)));
            }
            let (tier, score) =
                if may_promote && chosen.may_lead { (Tier::Promoted, 0.0) } else { chosen.most };
            let most = (tier, if tier == Tier::Deadline { score } else { score * bin });
            if let Some(rival) = fronts.find(|&rival| urgencies[rival].least > most) {
                return Err(format!("{}\ngoes before {}", describe(place), describe(rival)));
            }
            if tier < Tier::Deadline && credits[quota_of(place)] < -1e-4 {
                return Err(format!("beyond the step's share: {}", describe(place)));
            }
            credits[quota_of(place)] -= f64::from(tier != Tier::EveryStep);
            clear_choices[tier as usize] +=
                u64::from(Some((chosen.least.0, chosen.least.1 / bin)) > humblest);
        }
        Ok(clear_choices)
    }
}

/// The factor by which scores in one bin can differ. At least 248 of the 512 bins span the tiers' ranges.
fn bin_width(urgencies: &[Urgency]) -> f64 {
    if urgencies.len() <= 128 {
        return 1.0;
    }
    let mut ranges = [Bounds { least: f64::MAX, most: f64::MIN_POSITIVE }; 7];
    for urgency in urgencies {
        let led = urgency.may_lead.then_some(Tier::Leader);
        for tier in [urgency.least.0, urgency.most.0].into_iter().chain(led) {
            let range = &mut ranges[tier as usize];
            *range = match tier {
                // Sixteen seconds of wait take as many bins as a factor of the root of two.
                Tier::Deadline => Bounds { least: 1.0, most: range.most.max((urgency.most.1 / 32.0).exp2()) },
                _ => Bounds {
                    least: range.least.min(urgency.score.least),
                    most: range.most.max(urgency.score.most),
                },
            };
        }
    }
    1.0 + ranges.iter().map(|range| (range.most / range.least).log2().max(0.0) + 0.05).sum::<f64>() / 248.0
}
