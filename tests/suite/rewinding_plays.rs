//! Random plays of layers with history, against a model that keeps the shapes of every step.

use std::ops::RangeInclusive;

use crate::support::past::play::{Tally, scripts};
use crate::support::property;

/// Gives a way to sum the tallies.
#[track_caller]
fn run(cases: u32, objects: RangeInclusive<usize>) -> impl Fn(fn(&Tally) -> u64) -> u64 {
    let tallies = property::check(cases, scripts(objects, 10), |script| script.perform().tally);
    move |field| tallies.iter().map(field).sum()
}

#[test]
fn a_few_objects_have_the_past_of_the_model() {
    let total = run(100, 1..=12);
    assert!(total(|tally| tally.rewound_hits) > 50_000);
    assert!(total(|tally| tally.not_there) > 5000 && total(|tally| tally.beyond) > 1000);
}

#[test]
fn crowds_have_the_past_of_the_model() {
    let total = run(16, 70..=700);
    assert!(total(|tally| tally.rewound_hits) > 100_000);
    assert!(total(|tally| tally.shrinkings) > 3);
}
