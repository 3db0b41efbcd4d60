//! Chooses the steps that get a map, so that a page of any recording is small, and quick to write and to open.

use std::collections::BTreeSet;

/// Base 64 makes this 21 MB.
const PACKED_BYTES: f64 = 16e6;
/// The figures are never thinned, but leave the maps at least this share of the page.
const LEAST_SHARE_OF_MAPS: f64 = 0.25;
/// The browser holds these in memory, and runs through them for a long jump.
const UNPACKED_BYTES: f64 = 80e6;
/// Maps of a still world cost no bytes, but each asks about every object.
const QUESTIONS: f64 = 120e6;
/// The first steps of a game change more than most, so they may borrow from those after them.
const HEAD_START: u64 = 30;

/// The maps of a larger world hold a sample of it.
const MOST_OBJECTS: usize = 125_000;

/// Packed bytes, unpacked bytes, and questions to the world.
pub type Cost = [f64; 3];

pub struct Thinning {
    steps: u64,
    /// Steps to come that get a map whatever it costs.
    promised: BTreeSet<u64>,
    /// The first map holds the whole world, and would starve those after it if it were paced with them.
    first: Option<Cost>,
    spent_since: Cost,
    greatest: Cost,
}

impl Thinning {
    pub fn new(steps: u64, notable: impl Iterator<Item = u64>) -> Self {
        let promised = notable.chain([0, steps.saturating_sub(1)]).collect();
        Self { steps, promised, first: None, spent_since: [0.0; 3], greatest: [0.0; 3] }
    }

    /// Spends each budget evenly over the steps. `figure_bytes` is what the figures have taken so far.
    pub fn wants_map(&mut self, step: u64, figure_bytes: u64) -> bool {
        let share = (step + HEAD_START) as f64 / (self.steps + HEAD_START) as f64;
        let packed = (PACKED_BYTES - figure_bytes as f64 / share).max(PACKED_BYTES * LEAST_SHARE_OF_MAPS);
        let (budgets, first) = ([packed, UNPACKED_BYTES, QUESTIONS], self.first.unwrap_or_default());
        self.promised.remove(&step)
            || (0..budgets.len()).all(|kind| {
                let set_aside = first[kind] + self.promised.len() as f64 * self.greatest[kind];
                self.spent_since[kind] <= (budgets[kind] - set_aside) * share
            })
    }

    pub fn charge(&mut self, cost: Cost) {
        if self.first.is_none() {
            self.first = Some(cost);
            return;
        }
        for (kind, cost) in cost.into_iter().enumerate() {
            self.spent_since[kind] += cost;
            self.greatest[kind] = self.greatest[kind].max(cost);
        }
    }
}

/// A map holds one in so many objects. It is a power of two, so that each sample is part of the larger ones.
pub fn stride(objects: usize) -> u32 {
    objects.div_ceil(MOST_OBJECTS).next_power_of_two() as u32
}

/// By the golden ratio, since a game that adds its kinds of object in turn would lose whole kinds to a remainder.
pub fn is_sampled(index: usize, stride: u32) -> bool {
    (index as u32).wrapping_mul(0x9e37_79b9) <= u32::MAX / stride
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTABLE: [u64; 4] = [7, 20_000, 35_990, 35_991];

    fn mapped(steps: u64, cost: Cost, figure_bytes_a_step: u64) -> Vec<u64> {
        let mut thinning = Thinning::new(steps, NOTABLE.into_iter().filter(|&step| step < steps));
        let takes = |&step: &u64| {
            thinning.wants_map(step, step * figure_bytes_a_step).then(|| thinning.charge(cost)).is_some()
        };
        (0..steps).filter(takes).collect()
    }

    #[test]
    fn what_fits_is_not_thinned() {
        assert_eq!(mapped(600, [20e3, 60e3, 100e3], 50).len(), 600);
    }

    #[test]
    fn each_budget_is_spent_evenly_and_the_notable_steps_are_kept() {
        for (kind, budget) in [PACKED_BYTES, UNPACKED_BYTES, QUESTIONS].into_iter().enumerate() {
            let mut cost = [0.0; 3];
            cost[kind] = budget / 100.0;
            let steps = mapped(36_000, cost, 0);
            assert!((97..=101).contains(&steps.len()), "{} maps", steps.len());
            assert!(steps.windows(2).all(|pair| pair[1] - pair[0] < 800), "{steps:?}");
            assert!(NOTABLE.iter().chain(&[0, 35_999]).all(|step| steps.contains(step)));
        }
    }

    #[test]
    fn figures_take_room_from_the_maps_but_not_all() {
        let maps =
            |figure_bytes_a_step| mapped(40_000, [PACKED_BYTES / 100.0, 0.0, 0.0], figure_bytes_a_step).len();
        assert!((48..=52).contains(&maps(200)), "{}", maps(200));
        assert!((23..=27).contains(&maps(5000)), "{}", maps(5000));
    }

    #[test]
    fn a_sample_has_its_share_of_objects_that_were_added_in_turn() {
        assert_eq!([0, MOST_OBJECTS, MOST_OBJECTS + 1, 1_000_000].map(stride), [1, 1, 2, 8]);
        for kind in 0..8 {
            let kept = (kind..64_000).step_by(8).filter(|&index| is_sampled(index, 8)).count();
            assert!((950..1050).contains(&kept), "{kept} of kind {kind}");
        }
    }
}
