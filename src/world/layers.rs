//! Layers and their update queues.

use core::mem::MaybeUninit;

use super::state::World;
use crate::api::{Error, LAYER_BANDS_FROM_SURFACE, LayerConfig, LayerStats, Result, Update, check};
use crate::base::strided::Strided;
use crate::recording::Record;
use crate::schedule::{Context, Pull};
use crate::visibility::{Bands, Measure};

impl World {
    /// A layer's settings.
    pub fn layer_config(&self, layer: u32) -> Result<LayerConfig> {
        Ok(*self.scheduler.config(check::layer("layer", layer)?))
    }

    /// Replaces a layer's settings. Rates count from the next step if its queue is already being read.
    pub fn set_layer_config(&mut self, layer: u32, config: &LayerConfig) -> Result {
        let layer = check::layer("layer", layer)?;
        config.check()?;
        self.configure_history(layer, config)?;
        self.scheduler.set_config(layer, config);
        if self.layer_reach[layer] != config.max_distance {
            self.layer_reach[layer] = config.max_distance;
            self.revision += 1;
        }
        self.revision += u64::from(self.least_sizes.set(layer, config.min_screen_size));
        self.revision += u64::from(self.bands.layers.set_distance_measure(layer, distance_measure(config)));
        self.record(&Record::SetLayerConfig { layer: layer as u32, config: *config });
        Ok(())
    }

    /// Gives a layer distance bands: band 0 lies inside `edges[0]`, band 1 from there to `edges[1]`,
    /// and so on. An object changes band once it is more than `hysteresis` past an edge. The
    /// edges must rise; none turns bands off. They replace any size bands.
    pub fn set_bands(&mut self, layer: u32, edges: &[f32], hysteresis: f32) -> Result {
        self.set_bands_strided(layer, edges.into(), hysteresis)
    }

    pub(crate) fn set_bands_strided(&mut self, layer: u32, edges: Strided<f32>, hysteresis: f32) -> Result {
        let layer = check::layer("layer", layer)?;
        self.bands.set(layer, Bands::new(distance_measure(self.scheduler.config(layer)), edges, hysteresis)?);
        self.revision += 1;
        self.record(&Record::SetBands { layer: layer as u32, edges, hysteresis });
        Ok(())
    }

    /// Gives a layer bands by screen size, in place of any by distance: band 0 lies above `sizes[0]`, and so on. An
    /// object changes band once it is past an edge by the fraction `hysteresis`, which is below 1. The sizes must fall;
    /// none turns bands off.
    pub fn set_size_bands(&mut self, layer: u32, sizes: &[f32], hysteresis: f32) -> Result {
        self.set_size_bands_strided(layer, sizes.into(), hysteresis)
    }

    pub(crate) fn set_size_bands_strided(
        &mut self,
        layer: u32,
        sizes: Strided<f32>,
        hysteresis: f32,
    ) -> Result {
        self.bands.set(check::layer("layer", layer)?, Bands::new(Measure::Size, sizes, hysteresis)?);
        self.revision += 1;
        self.record(&Record::SetSizeBands { layer, sizes, hysteresis });
        Ok(())
    }

    /// A layer's edges of distance and their hysteresis. There are none while it has size bands.
    pub fn bands(&self, layer: u32) -> Result<(&[f32], f32)> {
        self.edges_of_kind(layer, false)
    }

    /// A layer's edges of screen size and their hysteresis. There are none while it has distance bands.
    pub fn size_bands(&self, layer: u32) -> Result<(&[f32], f32)> {
        self.edges_of_kind(layer, true)
    }

    fn edges_of_kind(&self, layer: u32, is_by_size: bool) -> Result<(&[f32], f32)> {
        let bands = self.bands.layers.of(check::layer("layer", layer)?);
        Ok(if (bands.measure == Measure::Size) == is_by_size {
            (bands.edges(), bands.hysteresis)
        } else {
            (&[], 0.0)
        })
    }

    /// Fills the front of `batch` with the layer's most urgent objects, and returns that part. Call it
    /// until it is empty, doing each batch's work in between: that work is what the budget measures.
    /// A batch may be short to keep within the budget.
    pub fn next_updates<'a>(&mut self, layer: u32, batch: &'a mut [Update]) -> Result<&'a [Update]> {
        let count = self.pull(layer, as_room(batch))?;
        Ok(&batch[..count])
    }

    /// As [`next_updates`](Self::next_updates), for the most urgent of a mask of layers. A batch is of one layer,
    /// which comes with it, or is 0 if it is empty. Each layer's own limits hold too, and its budget counts its
    /// own batches only.
    pub fn next_most_urgent<'a>(
        &mut self,
        layers: u32,
        batch: &'a mut [Update],
    ) -> Result<(u32, &'a [Update])> {
        let (count, layer) = self.pull_from(Pull::MostUrgent(layers), as_room(batch))?;
        Ok((layer as u32, &batch[..count]))
    }

    /// Returns how many elements at the front of `batch` it wrote.
    pub(crate) fn pull(&mut self, layer: u32, batch: &mut [MaybeUninit<Update>]) -> Result<usize> {
        Ok(self.pull_from(Pull::Layer(check::layer("layer", layer)?), batch)?.0)
    }

    /// Returns that, and their layer.
    pub(crate) fn pull_from(
        &mut self,
        from: Pull,
        batch: &mut [MaybeUninit<Update>],
    ) -> Result<(usize, usize)> {
        if batch.is_empty() {
            return Err(Error::invalid("capacity", "must leave room for an update").got(0u32));
        }
        let Self { index, views, bands, config, clock, jobs, .. } = self;
        let mut context = Context { index, views, bands, config, time: self.time, clock, jobs };
        let outcome = self.scheduler.pull(from, &mut context, batch);
        let (count, layer) = self.end_recording_if_failed(outcome)?;
        if let Some(recorder) = &self.recorder {
            // SAFETY: the pull has written that many, and the layouts are the same.
            let updates = unsafe { &*(&raw const batch[..count] as *const [Update]) };
            (recorder.after_pull)(self, from, batch.len(), (layer, updates));
        }
        Ok((count, layer))
    }

    /// Undoes the last `count` updates of the layer's latest pull, for a loop that ends early. They
    /// keep their place and their `dt`.
    pub fn return_updates(&mut self, layer: u32, count: usize) -> Result {
        self.scheduler.undo(check::layer("layer", layer)?, &mut self.index, count)?;
        self.record(&Record::ReturnUpdates { layer, count: count as u32 });
        Ok(())
    }

    /// For a host that works elsewhere, such as on other threads: what this step's updates of the
    /// layer really cost, in seconds. Later steps size their batches from it.
    pub fn report_cost(&mut self, layer: u32, seconds: f64) -> Result {
        let layer = check::layer("layer", layer)?;
        check::duration("seconds", seconds)?;
        self.scheduler.report_cost(layer, seconds);
        self.record(&Record::ReportCost { layer: layer as u32, seconds });
        Ok(())
    }

    /// What the latest step did for one layer.
    pub fn layer_stats(&self, layer: u32) -> Result<LayerStats> {
        let stats = self.scheduler.stats(check::layer("layer", layer)?, &self.index);
        let objects = self.index.count(1 << layer) as u32;
        Ok(LayerStats { struct_size: size_of::<LayerStats>() as u32, objects, ..stats })
    }
}

fn distance_measure(config: &LayerConfig) -> Measure {
    if config.flags & LAYER_BANDS_FROM_SURFACE != 0 {
        Measure::DistanceToSurface
    } else {
        Measure::DistanceToCenter
    }
}

/// Only for a pull, which writes whole updates and so leaves none uninitialised.
pub(super) fn as_room(batch: &mut [Update]) -> &mut [MaybeUninit<Update>] {
    // SAFETY: the layouts are the same.
    unsafe { &mut *(&raw mut *batch as *mut [MaybeUninit<Update>]) }
}
