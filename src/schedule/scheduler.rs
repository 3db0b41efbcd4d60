//! All layers' queues: which one a pull goes to, and the budget that they share.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::budget::Budgets;
use super::members;
use super::pull::Allowance;
use super::queue::{Context, Ending, Queue, Shared};
use super::rules::Pool;
use super::state::{self, QUEUED_HIDDEN};
use super::urgency::{SCORE, SCORE_PER_OCTAVE, Tier};
use super::viewer::Viewer;
use crate::api::{LayerConfig, LayerStats, MAX_LAYERS, Result, Update, ViewId};
use crate::base::archive::{Archive, Transfer};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::time::GameTime;
use crate::index::{Index, Location};
use crate::visibility::{QueueLoad, View};

/// A batch runs on past the next layer's most urgent object by this much of the score, a fifth, so that layers
/// that are nearly level do not take turns with one update each.
const LEEWAY: u32 = SCORE_PER_OCTAVE / 2;

/// Where a batch is to come from.
#[derive(Clone, Copy)]
pub(crate) enum Pull {
    Layer(usize),
    /// The most urgent of a mask of layers.
    MostUrgent(u32),
}

/// The batch that the host is working on.
#[derive(Clone, Copy)]
struct Running {
    layer: usize,
    /// Whether its time ends at the next pull from any layer, rather than from its own.
    is_timed_alone: bool,
}

#[derive(Default)]
pub(crate) struct Scheduler {
    queues: Vec<Queue>,
    shared: Shared,
    /// The layers whose queues have been used since the latest step.
    pulled: u32,
    /// Those of them that shared a pull or a budget with others.
    pooled: u32,
    /// Those of them that vied with others in one pull.
    mixed: u32,
    /// The layers that got updates from the world's budget in the step before, by pulls of their own.
    expected: u32,
    /// The layers that may have objects queued since a pull in an earlier step.
    queued: u32,
    running: Option<Running>,
}

impl Scheduler {
    pub fn new() -> Allocation<Self> {
        let mut scheduler = Self::default();
        scheduler.queues.try_extend_to(MAX_LAYERS as usize, Queue::default)?;
        scheduler.queues.iter_mut().enumerate().for_each(|(layer, queue)| queue.layer = layer);
        Ok(scheduler)
    }

    pub fn config(&self, layer: usize) -> &LayerConfig {
        &self.queues[layer].config
    }

    pub fn set_config(&mut self, layer: usize, config: &LayerConfig) {
        self.queues[layer].config = *config;
    }

    /// Fills the front of `batch`, and returns how much of it that is, and the layer that it came from.
    pub fn pull(
        &mut self,
        from: Pull,
        context: &mut Context,
        batch: &mut [MaybeUninit<Update>],
    ) -> Allocation<(usize, usize)> {
        let world_budget = f64::from(context.config.update_budget);
        let (layers, is_pooled) = match from {
            Pull::Layer(layer) => (1 << layer, world_budget.is_finite()),
            Pull::MostUrgent(layers) => (layers & (context.index.trees.layers() | self.pulled), true),
        };
        let mut now = None;
        if let Some(running) = self.running.take()
            && (is_pooled || running.is_timed_alone)
        {
            let queue = &mut self.queues[running.layer];
            queue.meter.read(*now.insert(context.clock.now()), queue.given());
            queue.meter.set_reading(None);
        }
        self.pulled |= layers;
        self.pooled |= if is_pooled { layers } else { 0 };
        self.mixed |= if layers.is_power_of_two() { 0 } else { layers };
        for layer in bits::ones(layers) {
            if !self.queues[layer].is_open {
                self.queues[layer].open(context, &mut self.shared)?;
                now = None;
            }
        }
        let is_timed =
            |queue: &Queue| world_budget.is_finite() || queue.rates.config.update_budget.is_finite();
        if bits::ones(layers).any(|layer| is_timed(&self.queues[layer])) {
            let now = *now.get_or_insert_with(|| context.clock.now());
            if let (Pull::Layer(layer), false) = (from, is_pooled) {
                let queue = &mut self.queues[layer];
                queue.meter.read(now, queue.given());
            }
        }

        let scoring_before = self.shared.scoring_time;
        let chosen = self.choose(layers, context)?;
        let Some((layer, allowance)) = chosen else {
            // An empty batch is the latest too.
            bits::ones(layers).for_each(|layer| self.queues[layer].latest_pull = 0);
            return Ok((0, 0));
        };
        let queue = &mut self.queues[layer];
        queue.latest_pull = queue.pull(context, &mut self.shared, allowance, batch);
        if is_timed(queue) {
            queue.meter.set_reading(now);
            queue.meter.skip(self.shared.scoring_time - scoring_before);
            self.running = Some(Running { layer, is_timed_alone: is_pooled });
        }
        Ok((queue.latest_pull, layer))
    }

    /// The layer whose next object is the most urgent, among those that their limits let give one.
    fn choose(&mut self, layers: u32, context: &Context) -> Allocation<Option<(usize, Allowance)>> {
        let world = f64::from(context.config.update_budget);
        let spent = |queue: &Queue| match queue.is_open && world.is_finite() {
            true => queue.meter.estimate(world.min(queue.rates.config.update_budget.into())).0,
            false => 0.0,
        };
        let total =
            bits::ones(self.pulled).map(|layer| spent(&self.queues[layer])).sum::<f64>() + self.owed();
        let world_owes_one = bits::ones(layers).all(|layer| !self.queues[layer].has_given);
        let (mut best, mut runner_up) = (None::<(usize, Allowance)>, 0);
        for layer in bits::ones(layers) {
            let queue = &mut self.queues[layer];
            let budgets = Budgets {
                layer: queue.rates.config.update_budget.into(),
                world,
                spent_by_others: total - spent(queue),
                layer_owes_one: !queue.has_given,
                world_owes_one,
                costs_differ: !context.index.update_costs.is_unused(),
            };
            let Some(allowance) = queue.allowance(context, &mut self.shared, &budgets)? else { continue };
            match best {
                Some((_, best)) if best.urgency >= allowance.urgency => {
                    runner_up = runner_up.max(allowance.urgency)
                }
                _ => runner_up = best.replace((layer, allowance)).map_or(0, |(_, beaten)| beaten.urgency),
            }
        }
        let leeway = if Tier::Deadline.holds(runner_up) { 0 } else { LEEWAY.min(runner_up & SCORE) };
        if let Some((_, allowance)) = &mut best {
            allowance.least_urgency = allowance.least_urgency.max(runner_up - leeway);
        }
        Ok(best)
    }

    /// Seconds to keep for the one update that each layer still to be pulled is owed. The dearest is left to the
    /// overrun, so that little is wasted on a layer that has nothing to do after all.
    fn owed(&self) -> f64 {
        let prices =
            bits::ones(self.expected & !self.pulled).map(|layer| f64::from(self.queues[layer].price));
        prices.clone().sum::<f64>() - prices.fold(0.0, f64::max)
    }

    pub fn undo(&mut self, layer: usize, index: &mut Index, count: usize) -> Result {
        self.queues[layer].undo(index, count)
    }

    pub fn report_cost(&mut self, layer: usize, seconds: f64) {
        self.pulled |= 1 << layer;
        let queue = &mut self.queues[layer];
        queue.stats.update_time = seconds as f32;
        queue.meter.report(seconds, queue.work);
    }

    /// Takes an object out of its queue for this step. It joins again as one that has just come into view.
    pub fn dismiss(&mut self, index: &mut Index, at: Location, time: GameTime) {
        self.shared.members.dismiss(index, at, time);
        // No queue may trust its entries now, as after a change of layer.
        bits::ones(self.pulled).for_each(|layer| self.queues[layer].regroupings = u64::MAX);
    }

    /// For the start of a step, while the views still hold the one before.
    pub fn tend_idle_queues(&mut self, index: &mut Index, time: GameTime) {
        let open = self.open_queues().fold(0, |open, queue| open | 1 << queue.layer);
        let idle = core::mem::replace(&mut self.queued, open) & !open;
        if idle != 0 {
            let has_hidden = |&layer: &usize| {
                self.queues[layer].config.hidden_rate > 0.0 && index.bit_columns.is_open(QUEUED_HIDDEN)
            };
            let with_hidden = bits::ones(idle).filter(has_hidden).fold(0, |all, layer| all | 1 << layer);
            self.queued |= members::drop_unseen(index, idle, with_hidden, &self.shared.viewers, time);
        }
    }

    /// Closes the queues of the step before, now that time has gone from `before` to `time`.
    pub fn begin_step(&mut self, index: &mut Index, before: GameTime, time: GameTime) {
        if time.quarter() != before.quarter() {
            state::shorten_long_waits(index, time);
            self.shared.members.hidden_waits.forget();
        }
        self.expected = 0;
        for layer in bits::ones(self.pooled) {
            let queue = &mut self.queues[layer];
            queue.price = queue.meter.seconds_an_update(queue.given());
            self.expected |= u32::from(queue.is_open && queue.has_given) << layer & !self.mixed;
        }
        self.learn_rooms();
        for layer in bits::ones(core::mem::take(&mut self.pulled)) {
            self.queues[layer].close(&mut self.shared.carries);
        }
        (self.pooled, self.mixed, self.running, self.shared.scoring_time) = (0, 0, None, 0.0);
    }

    /// Layers that ran out of something that they share each count on a part of it that follows their need. By
    /// what each happened to get, one that was left out would set its deadlines ever later, and one that got all
    /// it asked for would go on putting its overdue objects first.
    fn learn_rooms(&mut self) {
        let (mut ran_out, mut drained) = (0, 0);
        for queue in self.open_queues() {
            ran_out |= u32::from(queue.ending == Ending::None) << queue.layer;
            drained |= u32::from(queue.ending == Ending::Drained) << queue.layer;
        }
        let vying = if ran_out & self.mixed != 0 { (ran_out | drained) & self.mixed } else { 0 };
        let sharing = ran_out & self.pooled | vying;
        let updates = |queue: &Queue| queue.undo.len().saturating_sub(queue.every_step) as f32;
        let mut sharers = bits::ones(sharing).map(|layer| &self.queues[layer]);
        let all_are_priced = sharers.all(|queue| queue.price > 0.0 || queue.rules.need == 0.0);
        let price = |queue: &Queue| if all_are_priced { queue.price } else { 1.0 };
        let (mut given, mut needed, mut weight) = (0.0, f32::MIN_POSITIVE, f32::MIN_POSITIVE);
        for queue in bits::ones(sharing).map(|layer| &self.queues[layer]) {
            given += price(queue) * updates(queue);
            needed += price(queue) * queue.rules.need;
            weight += price(queue) * queue.rules.weight;
        }
        for layer in bits::ones(self.pulled) {
            let queue = &mut self.queues[layer];
            queue.room = match queue.ending {
                _ if !queue.is_open => queue.room,
                _ if bits::has(sharing.into(), layer) => Some(queue.rules.need * given / needed),
                Ending::Drained => queue.room.map(|room| room.max(updates(queue))),
                _ => Some(updates(queue)),
            };
            let price = price(queue);
            queue.pool = (bits::has(vying.into(), layer) && price > 0.0).then(|| Pool {
                room: given / price,
                weight: weight / price,
                share: price * queue.rules.weight / weight,
            });
        }
    }

    fn open_queues(&self) -> impl Iterator<Item = &Queue> {
        bits::ones(self.pulled).map(|layer| &self.queues[layer]).filter(|queue| queue.is_open)
    }

    /// The load that the latest step's queues put on a view.
    pub fn load_on(&self, index: &Index, view: &View) -> QueueLoad {
        let queues = self.open_queues().filter(|_| view.drives_updates());
        let loads = queues.map(|queue| queue.load_on(index, view.slot, view.config.min_render_distance));
        loads.fold(QueueLoad::default(), QueueLoad::and)
    }

    pub fn stats(&self, layer: usize, index: &Index) -> LayerStats {
        self.queues[layer].stats(index)
    }

    pub fn pulled_layers(&self) -> bits::Ones {
        bits::ones(self.pulled)
    }

    pub fn scoring_time(&self) -> f32 {
        self.shared.scoring_time
    }

    /// The seconds that the host has been seen to spend on this step's updates, and how many objects got a coarse priority.
    pub fn update_time_and_coarse(&self) -> (f32, u32) {
        self.open_queues().fold((0.0, 0), |(seconds, coarse), queue| {
            (seconds + queue.update_time(), coarse + queue.stats.coarse)
        })
    }

    /// For an index that has been filed anew, once `begin_step` has closed the queues. Saving cannot fail.
    pub fn transfer(&mut self, archive: &mut impl Archive, index: &Index) -> Transfer {
        self.shared.forget_objects();
        archive.value(&mut self.queued)?;
        archive.list(&mut self.shared.carries)?;
        let is_valid = || {
            self.shared.carries.iter().all(|carry| carry.is_finite()) && state::is_sound(index, self.queued)
        };
        archive.require(is_valid, "the objects' waits are out of range")?;
        self.queues.iter_mut().try_for_each(|queue| queue.transfer(archive))
    }

    pub fn reserve_viewers(&mut self, views: usize) -> Allocation {
        self.shared.viewers.try_room(views)
    }

    /// Needs `reserve_viewers` first.
    pub fn set_viewers(&mut self, views: &[View]) {
        self.shared.viewers.clear();
        self.shared.viewers.extend(views.iter().filter_map(Viewer::of));
    }

    pub fn remove_viewer(&mut self, view: ViewId) {
        self.shared.viewers.retain(|viewer| viewer.view != view);
    }

    pub fn shift(&mut self, by: glam::Vec3) {
        self.shared.viewers.iter_mut().for_each(|viewer| viewer.ruler.shift(by));
    }
}

impl HeapSize for Scheduler {
    fn heap_size(&self) -> usize {
        self.shared.heap_size()
            + self.queues.heap_size()
            + self.queues.iter().map(Queue::heap_size).sum::<usize>()
    }
}
