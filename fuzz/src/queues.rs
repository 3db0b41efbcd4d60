//! Commands on the queues of updates, and their model.

use cullis::ffi::{layer::*, object::*, view::*, world::*};
use cullis::*;

use crate::objects::Object;
use crate::session::{Session, call, get};

/// A layer's queue in the latest step.
#[derive(Default)]
pub struct Queue {
    latest_pull: Vec<Handed>,
    /// The layer's settings at each pull that may have been the step's first, which fixes them.
    configs: Vec<LayerConfig>,
    is_open: bool,
    /// Updates that `max_updates` must hold for.
    limited: u32,
}

/// An update that can still be given back.
struct Handed {
    id: Id,
    /// The object's, before the update.
    last_update: f64,
    time_restarts: u32,
    is_limited: bool,
}

fn is_dt_of(object: &Object, now: f64, config: &LayerConfig, seconds: f64) -> bool {
    let dt = (now - object.last_update).min(config.max_dt.into());
    (seconds - dt).abs() <= 1e-4 + 1e-7 * dt + 1e-15 * now
}

impl Session {
    /// Pulls once or a few times, so that other commands often find a queue half read.
    fn pull_by(&mut self, mut pull: impl FnMut(&mut Self, u32) -> Option<(u32, Vec<Update>)>) {
        let capacity = self.draw.integer(&[1, 7, 64, 64, 1000]).min(2000);
        self.work += self.objects.len() / 4;
        for _ in 0..self.draw.dice.pick(&[1, 1, 2, 12]) {
            self.draw.must_fail |= capacity == 0;
            let Some((layer, updates)) = pull(self, capacity).filter(|(_, batch)| !batch.is_empty()) else {
                break;
            };
            let pulled = updates.iter().map(|update| self.follow(layer, update)).collect();
            self.live_layer(layer).queue.latest_pull = pulled;
            self.count("updates", updates.len());
            self.work += updates.len();
        }
    }

    pub fn pull(&mut self) {
        let layer = self.draw.layer();
        self.pull_by(|session, capacity| {
            let (updates, count) = (session.draw.buffer(capacity), session.draw.output());
            session.draw.must_fail |= layer >= MAX_LAYERS;
            call!(session, cullis_layer_next_updates(layer, updates.start, capacity, count.start)).then(
                || {
                    session.note_pull(layer, true, count.value());
                    (layer, updates.first(count.value()))
                },
            )
        });
    }

    pub fn pull_most_urgent(&mut self) {
        let layers = self.draw.layers();
        let filled = self.objects.iter().filter(|object| object.is_enabled_in(layers));
        let filled = filled.fold(0, |mask, object| mask | 1u32 << object.options.layer);
        self.pull_by(|session, capacity| {
            let draw = &mut session.draw;
            let (updates, count, layer) = (draw.buffer(capacity), draw.output(), draw.output());
            if !call!(
                session,
                cullis_world_next_updates(layers, updates.start, capacity, count.start, layer.start)
            ) {
                return None;
            }
            let (count, layer) = (count.value(), layer.value());
            assert!(
                if count == 0 { layer == 0 } else { filled >> layer & 1 != 0 },
                "{count} of layer {layer}"
            );
            for layer in (0..MAX_LAYERS).filter(|layer| layers >> layer & 1 != 0) {
                session.note_pull(layer, filled >> layer & 1 != 0, count);
            }
            session.count("updates by urgency", count as usize);
            Some((layer, updates.first(count)))
        });
    }

    /// A pull from several layers need not open the queue of one that is empty.
    fn note_pull(&mut self, layer: u32, must_open: bool, count: u32) {
        let layer = self.live_layer(layer);
        let queue = &mut layer.queue;
        queue.configs.extend((!queue.is_open).then_some(layer.config));
        queue.is_open |= must_open;
        if count == 0 {
            queue.latest_pull.clear();
        }
    }

    fn follow(&mut self, layer: u32, update: &Update) -> Handed {
        let (now, step) = (self.time, Some(self.steps));
        let (object, queue) = (self.objects.live(update.id), &mut self.layers.get_mut(&layer).unwrap().queue);
        let needs_sight =
            object.options.flags & OBJECT_ALWAYS_ACTIVE == 0 && update.flags & UPDATE_HIDDEN == 0;
        let is_limited = !object.was_ever_every_step;
        queue.limited += u32::from(is_limited);
        let fits = |config: &LayerConfig| {
            is_dt_of(object, now, config, update.dt) && queue.limited <= config.max_updates
        };
        let is_right = object.is_enabled_in(1 << layer)
            && update.user_data == object.options.user_data
            && object.updated_in != step
            && !(needs_sight && object.forgotten_in == step)
            && queue.configs.iter().any(fits)
            && update.distance >= 0.0
            && update.screen_size >= 0.0
            && update.band <= MAX_BAND_EDGES;
        assert!(
            is_right,
            "{update:?} at {now} in {step:?} of layer {layer}: {object:?}\n{:?}",
            queue.configs
        );
        object.updated_in = step;
        let last_update = std::mem::replace(&mut object.last_update, now);
        let handed = Handed { id: update.id, last_update, time_restarts: object.time_restarts, is_limited };
        self.count("updates of every-step objects", usize::from(!is_limited));
        handed
    }

    pub fn return_updates(&mut self) {
        let layer = self.draw.layer();
        let held = self.layers.get(&layer).map_or(0, |layer| layer.queue.latest_pull.len()) as u32;
        let count = self.draw.integer(&[held, held / 2, held.min(1)]);
        self.draw.must_fail |= count > held;
        if !call!(self, cullis_layer_return_updates(layer, count)) {
            return;
        }
        self.trace(format_args!("  {count} of {held} to layer {layer}"));
        for handed in self.live_layer(layer).queue.latest_pull.split_off((held - count) as usize) {
            self.live_layer(layer).queue.limited -= u32::from(handed.is_limited);
            if self.objects.find(handed.id).is_some() {
                let object = self.objects.live(handed.id);
                object.updated_in = None;
                if object.time_restarts == handed.time_restarts {
                    object.last_update = handed.last_update;
                }
            }
        }
    }

    pub fn report_cost(&mut self) {
        let (layer, seconds) = (self.draw.layer(), self.draw.seconds(&[0.0, 1e-5, 0.01]));
        self.draw.must_fail |= !(0.0..f64::INFINITY).contains(&seconds);
        call!(self, cullis_layer_report_cost(layer, seconds)).then(|| self.live_layer(layer));
    }

    /// Often one that has just been handed out, which may yet be given back.
    fn any_object_or_update(&mut self) -> Id {
        let held: Vec<_> = self.layers.values().flat_map(|layer| layer.queue.latest_pull.last()).collect();
        let id = held.get(self.draw.dice.below(2 * held.len() + 1)).map(|handed| handed.id);
        id.filter(|&id| self.objects.find(id).is_some()).unwrap_or_else(|| self.any_object())
    }

    pub fn read_elapsed(&mut self) {
        let (id, seconds) = (self.any_object_or_update(), self.draw.output());
        if call!(self, cullis_object_get_elapsed(id, seconds.start)) {
            let object = *self.objects.live(id);
            self.check_elapsed(&object, seconds.value());
        }
    }

    pub fn check_elapsed(&self, object: &Object, seconds: f64) {
        let config = self.layers.get(&object.options.layer).map(|layer| layer.config).unwrap_or_default();
        assert!(is_dt_of(object, self.time, &config, seconds), "{seconds} at {} for {object:?}", self.time);
    }

    pub fn restart_objects(&mut self) {
        const ALL: u32 = RESTART_SIGHT | RESTART_TIME | RESTART_HISTORY;
        for _ in 0..self.draw.dice.pick(&[1, 1, 60]) {
            let id = self.any_object_or_update();
            let flags = self.draw.integer(&[ALL, ALL, RESTART_SIGHT, RESTART_TIME, RESTART_HISTORY]);
            self.draw.must_fail |= flags & !ALL != 0;
            if !call!(self, cullis_object_restart(id, flags)) {
                continue;
            }
            self.trace(format_args!("  {id:?} with {flags}"));
            let object = self.objects.live(id);
            if flags & RESTART_TIME != 0 {
                (object.last_update, object.time_restarts) = (self.time, object.time_restarts + 1);
            }
            if flags & RESTART_HISTORY != 0 {
                object.past = None;
            }
            if flags & RESTART_SIGHT != 0 {
                object.forgotten_in = Some(self.steps);
                self.forget_sight(id);
                for &view in self.views.keys() {
                    assert!(!get!(self, cullis_view_is_visible(view, id)), "{view:?} still sees {id:?}");
                }
            }
        }
    }
}
