//! Holds every object to the bound on waits, counted over all the steps that it spent in a queue.

use std::collections::BTreeMap;

use cullis::{Id, LayerConfig, Update};

use super::plain_rule::{Part, fixed_period};
use super::plain_scheduler::Standing;

/// A wait so far. Where settings changed during it, each counts at its most lenient.
struct Wait {
    first_step: usize,
    steps: usize,
    layers: u32,
    period: f64,
    best_rate: f64,
    room: usize,
    /// A count of objects that is at most the bound's V.
    objects: usize,
}

#[derive(Default)]
pub struct WaitBound {
    step: usize,
    waits: BTreeMap<Id, Wait>,
    /// The latest step in which each object, removed or not, was in each layer's queue.
    last_queued: BTreeMap<(Id, u32), usize>,
    /// The greatest share of its bound that any wait has reached, among those above half of it.
    pub closest: f64,
}

impl WaitBound {
    /// `dt` is that of every step but pauses, which add to no wait.
    pub fn follow(
        &mut self,
        (dt, is_paused): (f64, bool),
        layers: &[LayerConfig],
        standings: &BTreeMap<Id, Standing>,
        updates: &[Update],
    ) {
        self.step += 1;
        let queued = || standings.iter().filter(|(_, standing)| standing.part.is_some());
        let mut rooms: Vec<_> = layers.iter().map(|layer| layer.max_updates as usize).collect();
        for (&id, standing) in queued() {
            self.last_queued.insert((id, standing.layer), self.step);
            let room = &mut rooms[standing.layer as usize];
            *room = room.saturating_sub(usize::from(standing.part == Some(Part::EveryStep)));
        }
        for (&id, standing) in queued() {
            let (config, first_step) = (&layers[standing.layer as usize], self.step);
            let new = Wait {
                first_step,
                steps: 0,
                layers: 0,
                period: 0.0,
                best_rate: 0.0,
                room: usize::MAX,
                objects: 1,
            };
            let wait = self.waits.entry(id).or_insert(new);
            wait.steps += usize::from(!is_paused);
            wait.layers |= 1 << standing.layer;
            wait.period = wait.period.max(match standing.part {
                Some(Part::Hidden) => fixed_period(config, true, 0.0),
                _ => 1.0 / f64::from(config.worst_rate),
            });
            wait.best_rate = wait.best_rate.max(config.best_rate.into());
            wait.room = wait.room.min(rooms[standing.layer as usize]);
            // Counting V is slow, so it is put off until it matters.
            if wait.steps as f64 > wait.bound(dt) / 2.0 {
                if wait.objects == 1 || wait.steps as f64 > wait.bound(dt) * self.closest {
                    let is_in_wait = |&(&(_, layer), &step): &(&(Id, u32), &usize)| {
                        wait.layers >> layer & 1 != 0 && step >= wait.first_step
                    };
                    let mut ids: Vec<_> =
                        self.last_queued.iter().filter(is_in_wait).map(|(key, _)| key.0).collect();
                    ids.dedup();
                    wait.objects = ids.len();
                }
                let (steps, bound) = (wait.steps as f64, wait.bound(dt));
                assert!(steps <= bound + 1e-4, "{id:?} has waited {steps} steps, above {bound}: {config:?}");
                self.closest = self.closest.max(steps / bound);
            }
        }
        updates.iter().for_each(|update| _ = self.waits.remove(&update.id));
    }
}

impl Wait {
    fn bound(&self, dt: f64) -> f64 {
        self.period / dt
            + (self.period * self.best_rate + 1.0) * (self.objects as f64 / self.room as f64 + 2.0)
    }
}
