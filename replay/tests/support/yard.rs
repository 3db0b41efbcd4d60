//! A small game with every common way of hiding, a made-up clock, and one slow step.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;
use cullis::*;
use glam::Vec3;

pub const STEPS: u64 = 90;
pub const SLOW_STEP: u64 = 57;
/// It passes behind the wall. Its user data needs all 64 bits.
pub const RUNNER: u64 = u64::MAX - 1;
/// It stands alone in the middle of the yard.
pub const STATUE: u64 = 5_000_000_000;
/// It is there for only some of the steps.
pub const VISITOR: u64 = 777_777;

const PROPS: u32 = 0;
const LITTER: u32 = 3;

/// Calls `watch` with the world just after each recorded step, and again with the updates that the game then made.
pub fn record(mut watch: impl FnMut(&World, Option<&[Update]>)) -> Result<Vec<u8>> {
    // The clock is only read after many voxels, so with large ones no search would fall back.
    let mut world = World::new(&WorldConfig::new().with_voxel_size(4.0))?;
    let (microseconds, tick) = (AtomicU64::new(0), Arc::new(AtomicU64::new(1)));
    let pace = tick.clone();
    world.set_clock(move || microseconds.fetch_add(pace.load(Relaxed), Relaxed) as f64 * 1e-6);
    let runner = build(&mut world)?;
    let overhead = world.add_view(&ViewConfig::new().with_flags(ViewFlags::EVENTS))?;
    let camera = CameraPose::perspective(1.0, 1.5, 0.1, 500.0);
    world.set_camera_pose(overhead, &camera.with_position([0.0, 0.0, 150.0]))?;
    for _ in 0..5 {
        world.step(1.0 / 60.0)?;
    }

    world.start_recording(u64::MAX)?;
    let mut visitor = Id::default();
    for step in 0..STEPS {
        tick.store(if step == SLOW_STEP { 3000 } else { 1 + step % 7 }, Relaxed);
        let sway = if step == SLOW_STEP { 9.0 } else { step as f32 / 50.0 };
        world.set_camera_pose(MAIN_VIEW, &camera.with_position([sway, 0.0, 50.0]))?;
        world.move_object(runner, [step as f32 / 2.0 - 40.0, 0.0, -11.0])?;
        match step {
            20 => visitor = add(&mut world, VISITOR, PROPS, [5.0, 0.0, 30.0])?,
            30 => world.remove_object(visitor)?,
            _ => {}
        }
        world.step(1.0 / 60.0)?;
        watch(&world, None);
        // It leaves the loop in the middle of a batch, and so gives updates back.
        let updates: Vec<_> = world.updates(PROPS)?.take(150).collect();
        watch(&world, Some(&updates));
    }
    Ok(super::finish(&mut world))
}

fn add(world: &mut World, user_data: u64, layer: u32, center: [f32; 3]) -> Result<Id> {
    let options = ObjectOptions::new().with_user_data(user_data).with_layer(layer);
    Ok(world.add_sphere(Sphere::at(center, 0.4), &options)?)
}

/// Returns the runner.
fn build(world: &mut World) -> Result<Id> {
    world.set_layer_config(PROPS, &LayerConfig::new().with_worst_rate(5.0).with_max_updates(200))?;
    world.set_layer_config(LITTER, &LayerConfig::new().with_max_distance(40.0))?;
    world.add_occluder(OrientedBox::at([-12.0, 0.0, 10.0], [5.0, 5.0, 0.5]))?;
    world.add_zone(OrientedBox::at([0.0, 0.0, 20.0], [60.0, 10.0, 40.0]), 0)?;
    world.add_zone(OrientedBox::at([0.0, 0.0, -40.0], [60.0, 10.0, 20.0]), 0)?;
    for number in 0..2500 {
        let place = Vec3::new((number % 50) as f32 - 24.5, 0.0, (number / 50) as f32 - 24.5) * 2.0;
        if place.length() > 5.0 {
            add(world, number, if number % 7 == 0 { LITTER } else { PROPS }, place.into())?;
        }
    }
    add(world, STATUE, PROPS, [0.0; 3])?;
    add(world, RUNNER, PROPS, [0.0; 3])
}
