//! The inner loops. They are private, so each is reached through the public calls, in a scene where it is
//! most of the work. `cargo bench --bench kernels [-- REGEX]`

#[path = "../common/mod.rs"]
mod common;
mod queue;
mod scenes;
mod search;
mod spatial;

use criterion::{criterion_group, criterion_main};

criterion_group! {
    name = kernels;
    config = common::cases::settings();
    targets = search::bench, queue::bench, spatial::bench
}
criterion_main!(kernels);
