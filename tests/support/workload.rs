//! A host whose updates take made-up time. Each object's user data is the nanoseconds that its update takes.

use cullis::*;

use super::dice::Dice;
use super::{FRAME, MadeUpClock, plain_world, with};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pulls {
    /// Each layer in turn, to its end.
    ByLayer,
    MostUrgent,
    /// The same, through the iterator.
    MostUrgentLoop,
}

pub struct Workload {
    pub world: World,
    pub clock: MadeUpClock,
    /// A bit for each layer that has had objects.
    pub layers: u32,
    /// Whether the work takes no time on the clock, and is reported instead.
    pub reports: bool,
    dice: Dice,
    steps: usize,
    /// By an id's index: its latest step, its longest wait before that, and its count of updates.
    records: Vec<[usize; 3]>,
}

pub fn seconds_of<'a>(updates: impl IntoIterator<Item = &'a (u32, Update)>) -> f64 {
    updates.into_iter().map(|(_, update)| update.user_data as f64 * 1e-9).sum()
}

/// `share` is from 0 for the least to 1 for the greatest.
pub fn percentile(values: &[f64], share: f64) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

impl Workload {
    /// No layer has a budget of its own. `tick` is the clock's, or 0.
    pub fn new(world_budget: f64, tick: f64) -> Self {
        let mut world = plain_world();
        world.set_config(&with!(world.config(), update_budget = world_budget as f32)).unwrap();
        let clock = MadeUpClock::install(&mut world, tick);
        Self { world, clock, layers: 0, reports: false, dice: Dice::new(1), steps: 0, records: Vec::new() }
    }

    /// Adds objects of mixed sizes on screen, whose updates take these microseconds each.
    pub fn add(&mut self, count: usize, microseconds: f64, options: ObjectOptions) -> Vec<Id> {
        self.layers |= 1 << options.layer;
        let options = with!(options, user_data = (microseconds * 1e3).round() as u64);
        let add = |_| {
            let ([x, y, _], depth) = (self.dice.point([0.8; 3]), self.dice.between(10.0, 200.0) as f32);
            let id =
                self.world.add_sphere(Sphere::new([x * depth, y * depth, -depth], 1.0), &options).unwrap();
            self.records.resize(self.records.len().max(id.index() + 1), [self.steps, 0, 0]);
            id
        };
        (0..count).map(add).collect()
    }

    /// Steps, and does all the updates. Each comes after its layer.
    pub fn frame(&mut self, pulls: Pulls) -> Vec<(u32, Update)> {
        self.clock.advance(FRAME + self.dice.between(-0.001, 0.001));
        self.world.step(FRAME).unwrap();
        self.steps += 1;
        let (mut all, mut batch) = (Vec::new(), [Update::default(); 256]);
        let mut work = |layer: u32, update: Update| {
            self.clock.advance(if self.reports { 0.0 } else { update.user_data as f64 * 1e-9 });
            let [latest, longest, count] = &mut self.records[update.id.index()];
            assert!(*latest < self.steps, "{update:?} goes twice");
            (*longest, *latest, *count) = ((*longest).max(self.steps - *latest), self.steps, *count + 1);
            all.push((layer, update));
        };
        let layers = (0..MAX_LAYERS).filter(|layer| self.layers >> layer & 1 != 0);
        match pulls {
            Pulls::ByLayer => layers.clone().for_each(|layer| {
                while let updates @ [_, ..] = self.world.next_updates(layer, &mut batch).unwrap() {
                    updates.iter().for_each(|&update| work(layer, update));
                }
            }),
            Pulls::MostUrgent => {
                while let (layer, updates @ [_, ..]) =
                    self.world.next_most_urgent(u32::MAX, &mut batch).unwrap()
                {
                    updates.iter().for_each(|&update| work(layer, update));
                }
            }
            Pulls::MostUrgentLoop => {
                self.world
                    .most_urgent_updates(self.layers)
                    .unwrap()
                    .for_each(|(layer, update)| work(layer, update));
            }
        }
        for layer in layers.filter(|_| self.reports) {
            self.world.report_cost(layer, seconds_of(all.iter().filter(|(of, _)| *of == layer))).unwrap();
        }
        all
    }

    /// The seconds of work in each of some frames.
    pub fn spend(&mut self, frames: usize, pulls: Pulls) -> Vec<f64> {
        (0..frames).map(|_| seconds_of(&self.frame(pulls))).collect()
    }

    /// In steps, and with the waits that have not ended.
    pub fn longest_wait(&self, ids: &[Id]) -> usize {
        let records = ids.iter().map(|id| self.records[id.index()]);
        records.map(|[latest, longest, _]| longest.max(self.steps - latest)).max().unwrap()
    }

    /// Updates a step, for each of the objects on average.
    pub fn mean_rate(&self, ids: &[Id]) -> f64 {
        ids.iter().map(|id| self.records[id.index()][2]).sum::<usize>() as f64
            / (ids.len() * self.steps) as f64
    }
}

pub fn in_layer(layer: u32) -> ObjectOptions {
    with!(ObjectOptions::default(), layer = layer)
}
