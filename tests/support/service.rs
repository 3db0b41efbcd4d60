//! Records of which objects were updated when.

use cullis::{Id, LayerConfig, World};

use super::{FRAME, Shorthand};

/// The frames in which each object was updated, over a run of steady frames of layer 0.
pub struct Service {
    frames: usize,
    by_index: Vec<Vec<usize>>,
}

impl Service {
    pub fn record(
        world: &mut World,
        frames: usize,
        dt: f64,
        mut before: impl FnMut(&mut World, usize),
    ) -> Self {
        let mut by_index = Vec::new();
        for frame in 0..frames {
            before(world, frame);
            for update in world.frame(dt) {
                by_index.resize(by_index.len().max(update.id.index() + 1), Vec::new());
                by_index[update.id.index()].push(frame);
            }
        }
        Self { frames, by_index }
    }

    pub fn of(world: &mut World, frames: usize) -> Self {
        Self::record(world, frames, FRAME, |_, _| {})
    }

    pub fn frames(&self, id: Id) -> &[usize] {
        self.by_index.get(id.index()).map_or(&[], Vec::as_slice)
    }

    pub fn mean_count(&self, ids: &[Id]) -> f64 {
        ids.iter().map(|&id| self.frames(id).len()).sum::<usize>() as f64 / ids.len() as f64
    }

    pub fn gaps(&self, id: Id) -> impl Iterator<Item = usize> {
        self.frames(id).windows(2).map(|pair| pair[1] - pair[0])
    }

    /// Counts the wait before an object's first update, and after its last.
    pub fn longest_wait(&self, ids: &[Id]) -> usize {
        let ends = |id| match self.frames(id) {
            [] => self.frames,
            frames => frames[0].max(self.frames - frames[frames.len() - 1]),
        };
        ids.iter().flat_map(|&id| self.gaps(id).chain([ends(id)])).max().unwrap()
    }
}

/// The most frames that any of `queued` objects may wait.
pub fn promised_wait(layer: &LayerConfig, queued: usize, dt: f64) -> usize {
    let (period, rounds) = (1.0 / f64::from(layer.worst_rate), queued as f64 / f64::from(layer.max_updates));
    (period / dt + (period * f64::from(layer.best_rate) + 1.0) * (rounds + 2.0) + 1e-9) as usize
}
