//! The times, budgets, counts and queues of every step.

use std::io::Write;

use anyhow::Result;
use cullis::replay::Timings;
use cullis::{EventKind, LayerConfig, MAX_LAYERS, World};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::Value;

use super::columns::Columns;

/// Enough for a column to compress well, and few enough that memory does not grow with the recording.
const STEPS_IN_A_RECORD: usize = 1024;

pub struct Figures {
    columns: Columns,
    stream: ZlibEncoder<Vec<u8>>,
    /// Steps that are in the stream, and steps that wait in the columns.
    written: usize,
    waiting: usize,
    /// Each layer's objects and settings, and the world's budget for updates. By a frame's end, the game may have
    /// changed them for the next.
    layers: [(u32, LayerConfig); MAX_LAYERS as usize],
    update_budget: f32,
}

impl Figures {
    pub fn new() -> Self {
        let stream = ZlibEncoder::new(Vec::new(), Compression::default());
        Self {
            columns: Columns::default(),
            stream,
            written: 0,
            waiting: 0,
            layers: Default::default(),
            update_budget: 0.0,
        }
    }

    pub fn packed_bytes(&self) -> u64 {
        self.stream.total_out()
    }

    fn put<const N: usize>(&mut self, owner: u32, figures: [(&'static str, u32); N]) {
        let (names, row) = (figures.map(|(name, _)| name), figures.map(|(_, word)| word));
        self.columns.put(names, owner as usize, self.waiting, &[row]);
    }

    pub fn begin_step(&mut self, world: &World, dt: f64) -> Result<()> {
        for layer in 0..MAX_LAYERS {
            self.layers[layer as usize].0 = world.count_objects(1 << layer) as u32;
            self.note_settings(world, layer)?;
        }
        let events = |kind| world.events().iter().filter(|event| event.kind() == kind).count() as u32;
        let (stats, config) = (world.stats(), world.config());
        let figures = [
            ("dt", (dt as f32).to_bits()),
            ("objects", stats.objects),
            ("visible", stats.visible),
            ("entered", events(EventKind::Entered)),
            ("exited", events(EventKind::Exited)),
            ("searchBudget", config.search_budget.to_bits()),
            ("scoringBudget", config.ingest_budget.to_bits()),
        ];
        self.put(0, figures);
        Ok(())
    }

    /// For each step, and again for each pull.
    pub fn note_settings(&mut self, world: &World, layer: u32) -> Result<()> {
        self.layers[layer as usize].1 = world.layer_config(layer)?;
        self.update_budget = world.config().update_budget;
        Ok(())
    }

    pub fn end_frame(&mut self, world: &World, timings: &Timings) -> Result<()> {
        let mut layer_budgets = None;
        for layer in 0..MAX_LAYERS {
            let (stats, (objects, config)) = (world.layer_stats(layer)?, self.layers[layer as usize]);
            if stats.queued + stats.queued_hidden + stats.handed_out > 0 {
                *layer_budgets.get_or_insert(0.0) += config.update_budget;
            } else if objects == 0 {
                continue;
            }
            let figures = [
                ("layer.objects", objects),
                ("layer.queued", stats.queued),
                ("layer.queuedHidden", stats.queued_hidden),
                ("layer.coarse", stats.coarse),
                ("layer.handedOut", stats.handed_out),
                ("layer.overdue", stats.overdue),
                ("layer.meanWait", three_digits(stats.mean_wait)),
                ("layer.longestWait", three_digits(stats.longest_wait)),
                ("layer.updateTime", three_digits(stats.update_time)),
                ("layer.updateBudget", config.update_budget.to_bits()),
                ("layer.maxUpdates", config.max_updates),
                ("layer.worstRate", config.worst_rate.to_bits()),
            ];
            self.put(layer, figures);
        }
        let update_budget = self.update_budget.min(layer_budgets.unwrap_or(f32::INFINITY));
        let figures = [
            ("search", timings.search.to_bits()),
            ("report", timings.report.to_bits()),
            ("scoring", timings.scoring.to_bits()),
            ("updates", timings.updates.to_bits()),
            ("updatesBudget", update_budget.to_bits()),
            ("fallbacks", timings.fallbacks),
            ("coarse", timings.coarse),
        ];
        self.put(0, figures);
        self.waiting += 1;
        if self.waiting == STEPS_IN_A_RECORD { self.write_record() } else { Ok(()) }
    }

    fn write_record(&mut self) -> Result<()> {
        self.stream.write_all(&self.columns.take_series(self.written, self.waiting))?;
        self.written += std::mem::take(&mut self.waiting);
        Ok(())
    }

    /// The compressed records, and their columns.
    pub fn finish(mut self) -> Result<(Vec<u8>, Value)> {
        self.write_record()?;
        Ok((self.stream.finish()?, self.columns.describe()))
    }
}

/// The bits of a time, without those that the page does not show and that would not compress.
fn three_digits(seconds: f32) -> u32 {
    const DROPPED: u32 = (1 << 13) - 1;
    seconds.to_bits().saturating_add(DROPPED / 2) & !DROPPED
}
