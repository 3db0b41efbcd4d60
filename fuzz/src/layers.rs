//! Commands on layers and their queues, and their model.

use cullis::ffi::layer::*;
use cullis::*;

use crate::draw::INF;
use crate::session::{Session, call, get};

#[derive(Default)]
pub struct Layer {
    pub config: LayerConfig,
    /// The objects of the latest pull, each with the time of its update before that.
    latest_pull: Vec<(Id, f64)>,
    /// As it was at the step's first pull.
    max_dt: Option<f32>,
}

impl Layer {
    pub fn begin_step(&mut self) {
        self.latest_pull.clear();
        self.max_dt = None;
    }
}

impl Session {
    #[track_caller]
    fn live_layer(&mut self, layer: u32) -> &mut Layer {
        assert!(layer < MAX_LAYERS, "a call accepted layer {layer}");
        self.layers.entry(layer).or_default()
    }

    pub fn set_layer_config(&mut self) {
        let (draw, mut config) = (&mut self.draw, LayerConfig::default());
        let layer = draw.layer();
        config.flags = draw.integer(&[0, 0, LAYER_STRICT, LAYER_CAP_RATE]);
        config.best_rate = draw.number_among(&[60.0, 15.0, 1e6]);
        config.worst_rate = draw.number_among(&[15.0, 1.0, 1.0 / 3600.0]);
        config.hidden_rate = draw.number_among(&[0.0, 2.0, 100.0]);
        config.update_budget = draw.number_among(&[INF, INF, 4e-4, 0.0]);
        config.max_updates = draw.integer(&[u32::MAX, u32::MAX, 5, 200]);
        config.max_distance = draw.limit(20.0, 300.0);
        config.max_dt = draw.number_among(&[INF, INF, 0.1]);
        let before = self.layers.get(&layer).map(|layer| layer.config).unwrap_or_default();
        let (pointer, config) = draw.sized_input(config, before);
        if call!(self, cullis_layer_set_config(layer, pointer)) {
            self.trace(format_args!("  {layer}: {config:?}"));
            assert_eq!(config, get!(self, sized cullis_layer_get_config(layer)));
            self.live_layer(layer).config = config;
        }
    }

    pub fn set_bands(&mut self) {
        let (layer, count) = (self.draw.layer(), self.draw.integer(&[0, 1, 3, MAX_BAND_EDGES]).min(40));
        let mut low = 4.0;
        let edges = self.draw.list(count as usize, |draw| {
            low *= 1.0 + 4.0 / f64::from(count);
            draw.length(low, low * 1.1)
        });
        let (input, hysteresis) = (self.draw.strided_input(&edges), self.draw.length(0.01, 3.0));
        self.draw.must_fail |= count > MAX_BAND_EDGES || !edges.is_sorted_by(|a, b| a < b);
        if !call!(self, cullis_layer_set_bands(layer, input.start, input.stride, count, hysteresis)) {
            return;
        }
        let ((found, total), slack) = (self.results(), self.draw.output());
        if call!(self, cullis_layer_get_bands(layer, found.start, found.count, total.start, slack.start)) {
            assert_eq!((total.value(), slack.value()), (count, hysteresis));
            assert!(edges.starts_with(&found.first(count.min(found.count))));
        }
    }

    /// Pulls once or a few times, so that other commands often find a queue half read.
    pub fn pull(&mut self) {
        let (layer, capacity) = (self.draw.layer(), self.draw.integer(&[1, 7, 64, 64, 1000]).min(2000));
        self.work += self.objects.len() / 4;
        for _ in 0..self.draw.dice.pick(&[1, 1, 2, 12]) {
            let (updates, count) = (self.draw.buffer(capacity), self.draw.output());
            self.draw.must_fail |= capacity == 0 || layer >= MAX_LAYERS;
            if !call!(self, cullis_layer_next_updates(layer, updates.start, capacity, count.start)) {
                break;
            }
            let model = self.live_layer(layer);
            let max_dt = *model.max_dt.get_or_insert(model.config.max_dt);
            let pulled = updates
                .first(count.value())
                .iter()
                .map(|update| self.follow(layer, max_dt, update))
                .collect();
            self.live_layer(layer).latest_pull = pulled;
            self.count("updates", count.value() as usize);
            self.work += count.value() as usize;
            if count.value() == 0 {
                break;
            }
        }
    }

    fn follow(&mut self, layer: u32, max_dt: f32, update: &Update) -> (Id, f64) {
        let (now, step) = (self.time, Some(self.steps));
        let object = self.objects.live(update.id);
        let dt = (now - object.last_update).min(max_dt.into());
        let is_right = object.is_enabled_in(1 << layer)
            && update.user_data == object.options.user_data
            && object.updated_in != step
            && (update.dt - dt).abs() <= 1e-4 + 1e-7 * dt + 1e-15 * now
            && update.distance >= 0.0
            && update.screen_size >= 0.0
            && update.band <= MAX_BAND_EDGES;
        assert!(is_right, "{update:?} should have dt {dt} in {step:?} of layer {layer}: {object:?}");
        object.updated_in = step;
        (update.id, std::mem::replace(&mut object.last_update, now))
    }

    pub fn return_updates(&mut self) {
        let layer = self.draw.layer();
        let held = self.layers.get(&layer).map_or(0, |layer| layer.latest_pull.len()) as u32;
        let count = self.draw.integer(&[held, held / 2, held.min(1)]);
        self.draw.must_fail |= count > held;
        if call!(self, cullis_layer_return_updates(layer, count)) {
            self.trace(format_args!("  {count} of {held} to layer {layer}"));
            for (id, last_update) in self.live_layer(layer).latest_pull.split_off((held - count) as usize) {
                if self.objects.find(id).is_some() {
                    let object = self.objects.live(id);
                    (object.last_update, object.updated_in) = (last_update, None);
                }
            }
        }
    }

    pub fn report_cost(&mut self) {
        let (layer, seconds) = (self.draw.layer(), self.draw.seconds(&[0.0, 1e-5, 0.01]));
        self.draw.must_fail |= !(0.0..f64::INFINITY).contains(&seconds);
        call!(self, cullis_layer_report_cost(layer, seconds)).then(|| self.live_layer(layer));
    }
}
