//! When each object was updated, and at what rate. It follows every step, also those without a map.

use cullis::{Id, MAX_LAYERS, Update, UpdateFlags};

/// How far each new interval moves the mean.
const SMOOTHING: f64 = 0.25;
/// An object that has waited so many of its usual intervals has lost its rate.
const LAPSE: f64 = 2.5;

#[derive(Clone, Copy, Default)]
struct History {
    id: Id,
    count: u32,
    step: u64,
    time: f64,
    /// The mean interval since it came into view, or 0 before it has one.
    period: f64,
}

#[derive(Default)]
pub struct Updates {
    /// By the ids' indices.
    histories: Vec<History>,
    /// Each layer's latest pull, which the game may yet give back.
    pulls: [Vec<Update>; MAX_LAYERS as usize],
    step: u64,
    time: f64,
}

impl Updates {
    pub const COLUMNS: [&str; 3] = ["object.updates", "object.updatedBefore", "object.rate"];

    pub fn begin_step(&mut self, step: u64, dt: f64) {
        (self.step, self.time) = (step, self.time + dt);
    }

    pub fn pull(&mut self, layer: u32, updates: &[Update]) {
        self.settle(layer as usize);
        self.pulls[layer as usize].extend_from_slice(updates);
    }

    pub fn give_back(&mut self, layer: u32, count: usize) {
        let pull = &mut self.pulls[layer as usize];
        pull.truncate(pull.len().saturating_sub(count));
    }

    pub fn end_frame(&mut self) {
        (0..self.pulls.len()).for_each(|layer| self.settle(layer));
    }

    fn settle(&mut self, layer: usize) {
        for update in self.pulls[layer].drain(..) {
            let (id, index) = (update.id, update.id.index());
            if index >= self.histories.len() {
                self.histories.resize(index + 1, History::default());
            }
            let before = Some(self.histories[index]).filter(|history| history.id == id);
            let period = match before.filter(|_| !update.flags().contains(UpdateFlags::ENTERED)) {
                Some(History { time, period: 0.0, .. }) => self.time - time,
                Some(History { time, period, .. }) => period + SMOOTHING * (self.time - time - period),
                None => 0.0,
            };
            let count = before.map_or(0, |before| before.count).wrapping_add(1);
            self.histories[index] = History { id, count, step: self.step, time: self.time, period };
        }
    }

    /// How many updates it has had, the step after the last of them, and its rate.
    pub fn row(&self, id: Id, is_seen: bool) -> [u32; 3] {
        let Some(history) = self.histories.get(id.index()).filter(|history| history.id == id) else {
            return [0; 3];
        };
        let waited = self.time - history.time;
        let period = match waited > LAPSE * history.period {
            false => history.period,
            // One that is in view is being starved, and any other has left the queue.
            true if is_seen => waited,
            true => 0.0,
        };
        [history.count, history.step as u32 + 1, rate_code(period)]
    }
}

/// 0 for none. Else the rate in quarters of an octave, with 60 Hz at 100, so that it seldom changes.
fn rate_code(period: f64) -> u32 {
    if period > 0.0 { (100.0 - 4.0 * (60.0 * period).log2()).round().max(1.0) as u32 } else { 0 }
}
