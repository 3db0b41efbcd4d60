//! Commands on layers, and their model.

use cullis::ffi::layer::*;
use cullis::*;

use crate::draw::INF;
use crate::queues::Queue;
use crate::session::{Session, call, get};

#[derive(Default)]
pub struct Layer {
    pub config: LayerConfig,
    pub queue: Queue,
    /// The time of the first step with its present `history`.
    pub kept_since: Option<f64>,
}

impl Session {
    #[track_caller]
    pub fn live_layer(&mut self, layer: u32) -> &mut Layer {
        assert!(layer < MAX_LAYERS, "a call accepted layer {layer}");
        self.layers.entry(layer).or_default()
    }

    pub fn set_layer_config(&mut self) {
        let (draw, mut config) = (&mut self.draw, LayerConfig::default());
        let layer = draw.layer();
        config.flags = draw.integer(&[0, 0, LAYER_STRICT, LAYER_CAP_RATE, LAYER_BANDS_FROM_SURFACE]);
        config.best_rate = draw.number_among(&[60.0, 15.0, 1e6]);
        config.worst_rate = draw.number_among(&[15.0, 1.0, 1.0 / 3600.0]);
        config.hidden_rate = draw.number_among(&[0.0, 2.0, 100.0]);
        config.update_budget = draw.number_among(&[INF, INF, 4e-4, 0.0]);
        config.max_updates = draw.integer(&[u32::MAX, u32::MAX, 5, 200]);
        config.max_distance = draw.limit(20.0, 300.0);
        config.max_dt = draw.number_among(&[INF, INF, 0.1]);
        config.min_screen_size = draw.number_among(&[0.0, 0.0, 0.004, 0.03]);
        config.history = draw.number_among(&[0.0, 0.05, 1.0, 1.0]);
        config.history_rate = draw.number_among(&[20.0, 20.0, 1.0, 1e6]);
        self.send_layer_config(layer, config);
    }

    pub fn send_layer_config(&mut self, layer: u32, config: LayerConfig) {
        let before = self.layers.get(&layer).map(|layer| layer.config).unwrap_or_default();
        let (pointer, config) = self.draw.sized_input(config, before);
        if call!(self, cullis_layer_set_config(layer, pointer)) {
            self.trace(format_args!("  {layer}: {config:?}"));
            assert_eq!(config, get!(self, sized cullis_layer_get_config(layer)));
            self.live_layer(layer).config = config;
            self.note_history(layer, before.history);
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
}
