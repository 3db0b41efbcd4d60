//! The plain scheduler's priority rule: the weights and tiers of docs/updates.md, and the deadline of docs/proofs.md.

use cullis::{Id, LAYER_CAP_RATE, LayerConfig};

/// The library keeps waits in these.
pub const TICK: f64 = 1.0 / 65536.0;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub least: f64,
    pub most: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    EveryStep,
    Visible,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Tier {
    Early,
    Due,
    Leader,
    Overdue,
    Deadline,
    Promoted,
    EveryStep,
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub id: Id,
    pub part: Part,
    pub wait: f64,
    /// With the head start of one that has come into view.
    pub scored_wait: f64,
    pub elapsed: f64,
    /// `None` before its first update.
    pub carry: Option<f64>,
    pub prominence: Bounds,
}

/// The tiers leave promotion aside. At the deadline, what follows the tier is the wait and not the score.
#[derive(Clone, Copy, Debug)]
pub struct Urgency {
    pub least: (Tier, f64),
    pub most: (Tier, f64),
    pub score: Bounds,
    pub surely_leads: bool,
    pub may_lead: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// Of visible objects, and of hidden ones.
    pub counts: [usize; 2],
    pub room: usize,
    /// The typical `dt`, and this step's.
    pub step: f64,
    pub dt: f64,
}

/// The period of the cap or of the hidden rate, or 0 if it holds nothing back at this steady `dt`.
pub fn fixed_period(config: &LayerConfig, is_hidden: bool, dt: f64) -> f64 {
    let cap = if config.flags & LAYER_CAP_RATE != 0 { 1.0 / config.best_rate } else { 0.0 };
    let period = if is_hidden && config.hidden_rate > 0.0 { cap.max(1.0 / config.hidden_rate) } else { cap };
    if dt >= 0.98 * f64::from(period) { 0.0 } else { period.into() }
}

pub struct Rule {
    config: LayerConfig,
    load: Load,
    mean: Bounds,
    rounds: f64,
    /// With room for all at the cap, prominence only breaks ties.
    is_flat: bool,
    pub promotions: usize,
    /// The waits at which the tiers start.
    due: f64,
    overdue: Option<f64>,
    /// For visible objects, and for hidden ones.
    deadlines: [f64; 2],
}

impl Rule {
    /// `lean` is next to 1, and tips close calls.
    pub fn new(config: &LayerConfig, load: Load, mean: Bounds, lean: f64) -> Self {
        let ([visible, hidden], room) = (load.counts.map(|count| count as f64), load.room.max(1) as f64);
        let (best_rate, worst_period) = (f64::from(config.best_rate), 1.0 / f64::from(config.worst_rate));
        let (cap, hidden_period) = (fixed_period(config, false, load.dt), fixed_period(config, true, 0.0));
        let steps_in = |period: f64| if load.step > 0.0 { (period / load.step * lean).max(1.0) } else { 1.0 };
        let wait_of = |steps: f64| (steps - 0.5) * load.step;
        let need = |steps: f64| visible / steps + hidden / steps_in(hidden_period);
        let (rounds, fits) = ((visible + hidden) / room, |need: f64| need <= room * lean);

        let steps = steps_in(worst_period);
        let kept =
            [(steps + 0.02).floor(), (steps - 0.02).ceil()].into_iter().find(|&steps| fits(need(steps)));
        let mut promotions = if rounds > 1.0 && room >= 2.0 { (load.room / 8).max(1) } else { 0 };
        // Where there is a fifth more room than the worst rate needs, no leader may spoil that rate.
        if let Some(kept) = kept.filter(|_| fits(1.199 * need(steps))) {
            promotions = promotions.min(((room - need(kept)) * kept / (kept - 1.0) + 1e-3) as usize);
        }

        let deadline = |period: f64| {
            let slack = period * best_rate + 1.0 - room / (room - promotions as f64);
            period + ((slack * (rounds + 2.0)).max(0.0) - 0.5) * load.step
        };
        let hidden_deadline = if config.hidden_rate > 0.0 { deadline(hidden_period) } else { f64::INFINITY };
        let due_steps = if cap > 0.0 { 1.0 } else { (steps_in(1.0 / best_rate) + 0.02).floor() };
        Self {
            config: *config,
            load,
            mean,
            rounds,
            is_flat: cap > 0.0 && fits(need(steps_in(cap))),
            promotions,
            due: if due_steps > 1.0 { wait_of(due_steps) } else { f64::MIN },
            overdue: kept.map(wait_of),
            deadlines: [deadline(worst_period).min(hidden_deadline), hidden_deadline],
        }
    }

    pub fn is_capped(&self) -> bool {
        fixed_period(&self.config, false, self.load.dt) > 0.0
    }

    /// Whether its fixed rate lets it go. A `doubt` of 1 settles close calls in its favour, and -1 against it.
    pub fn allows(&self, candidate: &Candidate, doubt: f64) -> bool {
        let (is_hidden, dt) = (candidate.part == Part::Hidden, self.load.dt);
        let period = fixed_period(&self.config, is_hidden, dt);
        let is_due =
            candidate.elapsed + candidate.carry.unwrap_or(0.0) + dt / 2.0 >= period * (1.0 - 1e-4 * doubt);
        // An object that was out of the queue for part of its period makes up for that with a wait.
        let has_waited = candidate.scored_wait + 3.0 * dt + 4.0 * TICK * doubt >= period;
        let is_exempt = candidate.part == Part::EveryStep || period == 0.0;
        is_exempt || has_waited && (is_due || candidate.carry.is_none() && !is_hidden)
    }

    pub fn urgency(&self, candidate: &Candidate) -> Urgency {
        let (least, least_score, surely_leads) = self.judge(candidate, -1.0);
        let (most, most_score, may_lead) = self.judge(candidate, 1.0);
        Urgency {
            least,
            most,
            score: Bounds { least: least_score, most: most_score },
            surely_leads,
            may_lead,
        }
    }

    /// Gives its place in the order, its score, and whether it is a leader. `doubt` is as for `allows`.
    fn judge(&self, candidate: &Candidate, doubt: f64) -> ((Tier, f64), f64, bool) {
        let side = |bounds: Bounds, doubt: f64| if doubt > 0.0 { bounds.most } else { bounds.least };
        let (prominence, speck) = (side(candidate.prominence, doubt), side(self.mean, doubt) / 2.0);
        let (Candidate { part, wait, scored_wait, .. }, Load { step, dt, .. }) = (*candidate, self.load);
        let is_hidden = part == Part::Hidden;
        let weight = match part {
            Part::Hidden => speck,
            Part::Visible if self.is_flat => speck * (1.0 + 0.05 * (doubt + 1.0)),
            _ => prominence.max(speck.hypot(prominence / 8.0)),
        };
        let carries = part != Part::EveryStep && fixed_period(&self.config, is_hidden, dt) > 0.0;
        // A new object may be scored with what the last one in its slot carried.
        let carry = if carries { candidate.carry.unwrap_or(doubt * step) } else { 0.0 };
        let period = match is_hidden {
            true => fixed_period(&self.config, true, 0.0),
            false => 1.0 / f64::from(self.config.worst_rate),
        };
        let lag = (scored_wait + TICK * doubt).max(0.5 * TICK) + (dt.min(step) / 2.0 + carry).max(0.0);
        let score = weight * lag / period * (1.0 + 1e-3 * doubt);

        let reaches = |wait: f64, start: f64| wait * (1.0 + 1e-5 * doubt) + 3.0 * TICK * doubt >= start;
        let is_due = is_hidden || reaches(scored_wait, self.due);
        let is_large = !self.is_flat && weight >= 4.0 * side(self.mean, -doubt) * self.rounds;
        let leads = part == Part::Visible && self.promotions > 0 && is_due && is_large;
        let is_late = reaches(wait, self.deadlines[usize::from(is_hidden)]);
        // An overdue leader is at the head of its tier, and needs no promotion.
        let is_overdue = self.overdue.is_some_and(|start| scored_wait - 3.0 * TICK * doubt >= start);
        let tier = match part {
            Part::EveryStep => Tier::EveryStep,
            _ if is_late => Tier::Deadline,
            _ if self.overdue.is_some_and(|start| is_hidden || reaches(scored_wait, start)) => Tier::Overdue,
            _ if leads => Tier::Leader,
            _ if is_due => Tier::Due,
            _ => Tier::Early,
        };
        ((tier, if tier == Tier::Deadline { wait } else { score }), score, leads && (is_late || !is_overdue))
    }
}
