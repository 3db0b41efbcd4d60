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

#[cfg(test)]
mod tests {
    use cullis::{ID_INDEX_MASK, UPDATE_ENTERED};

    use super::*;

    const ID: Id = Id::from_bits(3);

    /// Steps at 60 Hz. The object is updated at each `u`, comes into view at each `e`, and is given back at each `r`.
    fn after(steps: &str) -> Updates {
        let mut updates = Updates::default();
        for (step, what) in steps.chars().enumerate() {
            let mut update = Update::default();
            (update.id, update.flags) = (ID, if what == 'e' { UPDATE_ENTERED } else { 0 });
            updates.begin_step(step as u64, 1.0 / 60.0);
            updates.pull(1, &[update][..usize::from(what != '.')]);
            updates.give_back(1, usize::from(what == 'r'));
            updates.end_frame();
        }
        updates
    }

    #[test]
    fn the_rate_follows_the_intervals_since_it_came_into_view() {
        assert_eq!(after("euu").row(ID, true), [3, 3, 100]);
        assert_eq!(after("erurur").row(ID, true), [3, 5, 96]);
        assert_eq!(after("euu..........e").row(ID, true), [4, 14, 0]);
        assert_eq!(after("euu..........e...u").row(ID, true), [5, 18, 92]);
    }

    #[test]
    fn a_long_wait_lowers_the_rate_in_view_and_ends_it_out_of_view() {
        let updates = after("euu........");
        assert_eq!([updates.row(ID, true), updates.row(ID, false)], [[3, 3, 88], [3, 3, 0]]);
    }

    #[test]
    fn the_next_object_in_a_slot_starts_afresh() {
        assert_eq!(after("euu").row(Id::from_bits(ID.to_bits() + ID_INDEX_MASK + 1), true), [0; 3]);
    }
}
