//! What one call costs, in the races' cube of 50,000 objects. `cargo bench --bench calls [-- REGEX]`

#[path = "../common/mod.rs"]
mod common;
mod frames;
mod getters;
mod moves;
mod objects;
mod queries;

use criterion::{criterion_group, criterion_main};
use cullis::{Id, MAIN_VIEW, World};

use crate::common::scenes::{Camera, Path, Scene};
use crate::common::worlds::{Shorthand, settled};

criterion_group! {
    name = calls;
    config = common::cases::settings();
    targets = objects::bench, moves::bench, frames::bench, queries::bench, getters::bench
}
criterion_main!(calls);

/// The cube, as a parked camera has seen it.
fn filmed() -> (World, Vec<Id>) {
    let (mut world, ids) = settled(&Scene::cube());
    world.set_camera_pose(MAIN_VIEW, &Camera::on(Path::Parked, 0, 1.0).pose).unwrap();
    let visible = world.advance();
    assert!(0 < visible && visible < ids.len(), "the camera must see a part of the cube");
    (world, ids)
}
