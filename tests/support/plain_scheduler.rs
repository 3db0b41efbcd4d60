//! A slow, plain twin of one layer's queue, written from docs/updates.md, without caps or hidden rates.
//! It judges the real queue's choices and then adopts them, so that near-ties cannot part the two.

use std::collections::BTreeMap;

use cullis::{Id, LayerConfig, UPDATE_ENTERED, UPDATE_OVERDUE, Update};

/// The library keeps waits in ticks of 1/65536 s.
const WAIT_SLACK: f64 = 3.0 / 65536.0;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub least: f64,
    pub most: f64,
}

/// The priority rule, and all that the twin knows of it. The scale between the two rates is fitted to a
/// sample, so only its ends are certain.
fn urgency(wait: f64, prominence: Bounds, layer: &LayerConfig) -> Bounds {
    let (worst, best) = (f64::from(layer.worst_rate), f64::from(layer.best_rate));
    let least_rate = if prominence.least >= 0.25 { best } else { worst };
    let most_rate = if prominence.most == 0.0 { worst } else { best };
    let tie_break = 0.08 * worst;
    Bounds { least: wait * (least_rate - tie_break), most: wait * (most_rate + tie_break) }
}

#[derive(Clone, Copy, Debug)]
struct Record {
    last_update: f64,
    /// `None` while it is out of the queue.
    waiting_since: Option<f64>,
    has_entered: bool,
}

#[derive(Clone, Copy, Debug)]
struct Candidate {
    id: Id,
    urgency: Bounds,
}

#[derive(Default)]
pub struct PlainScheduler {
    now: f64,
    records: BTreeMap<Id, Record>,
    /// Updates that went before an object that was clearly less urgent, and so showed the order.
    pub clear_choices: u64,
}

impl PlainScheduler {
    pub fn add(&mut self, id: Id) {
        self.records.insert(id, Record { last_update: self.now, waiting_since: None, has_entered: false });
    }

    pub fn remove(&mut self, id: Id) {
        self.records.remove(&id);
    }

    /// Steps, and checks the real queue's `updates`. `prominence` is `None` for what is not to be queued.
    pub fn follow(
        &mut self,
        dt: f64,
        layer: &LayerConfig,
        prominence: impl Fn(Id) -> Option<Bounds>,
        updates: &[Update],
    ) {
        self.now += dt;
        let queue = self.queue(layer, prominence);
        assert_eq!(updates.len(), queue.len().min(layer.max_updates as usize), "the count of updates");
        self.check_order(&queue, updates);
        updates.iter().for_each(|update| self.hand_out(update, dt, layer));
    }

    /// The most surely urgent first.
    fn queue(&mut self, layer: &LayerConfig, prominence: impl Fn(Id) -> Option<Bounds>) -> Vec<Candidate> {
        let mut queue = Vec::new();
        for (&id, record) in &mut self.records {
            let Some(prominence) = prominence(id) else {
                record.waiting_since = None;
                continue;
            };
            record.has_entered |= record.waiting_since.is_none();
            let wait = self.now - *record.waiting_since.get_or_insert(self.now - worst_period(layer));
            let least = urgency(wait - WAIT_SLACK, prominence, layer).least;
            let most = urgency(wait + WAIT_SLACK, prominence, layer).most;
            queue.push(Candidate { id, urgency: Bounds { least, most } });
        }
        queue.sort_by(|a, b| b.urgency.least.total_cmp(&a.urgency.least));
        queue
    }

    fn check_order(&mut self, queue: &[Candidate], updates: &[Update]) {
        let most_urgencies = || queue.iter().map(|candidate| candidate.urgency.most);
        let (highest, humblest) =
            (most_urgencies().fold(0.0, f64::max), most_urgencies().fold(f64::MAX, f64::min));
        // The real queue is sorted into 512 bands, of which at least half span its urgencies.
        let octaves = queue.last().map_or(0.0, |last| (highest / last.urgency.least).log2());
        let band = 1.0 + (octaves + 1.0) / 255.0;

        let mut waiting: BTreeMap<_, _> = queue.iter().map(|candidate| (candidate.id, candidate)).collect();
        let mut front = 0;
        for update in updates {
            let Some(chosen) = waiting.remove(&update.id) else {
                panic!("{update:?} is not queued, or goes twice")
            };
            front += queue[front..].iter().take_while(|rival| !waiting.contains_key(&rival.id)).count();
            if let Some(rival) = queue.get(front) {
                assert!(
                    rival.urgency.least <= chosen.urgency.most * band,
                    "{chosen:?}\ngoes before {rival:?}"
                );
            }
            self.clear_choices += u64::from(chosen.urgency.least > humblest * band);
        }
    }

    fn hand_out(&mut self, update: &Update, step: f64, layer: &LayerConfig) {
        let record = self.records.get_mut(&update.id).unwrap();
        let wait = self.now - record.waiting_since.unwrap();
        let dt = (self.now - record.last_update).min(layer.max_dt.into());
        assert!((update.dt - dt).abs() <= 1e-9, "dt is {dt}: {update:?}");

        let lateness = wait + step / 2.0 - worst_period(layer);
        let is_close_call = lateness.abs() <= WAIT_SLACK + 2e-6 * wait;
        let is_overdue = if is_close_call { update.flags & UPDATE_OVERDUE != 0 } else { lateness > 0.0 };
        let flags = UPDATE_ENTERED * u32::from(record.has_entered) + UPDATE_OVERDUE * u32::from(is_overdue);
        assert_eq!(update.flags, flags, "the flags of {update:?} after {wait} s");
        *record = Record { last_update: self.now, waiting_since: Some(self.now), has_entered: false };
    }
}

fn worst_period(layer: &LayerConfig) -> f64 {
    1.0 / f64::from(layer.worst_rate)
}
