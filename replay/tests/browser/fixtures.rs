//! Writes the browser tests' recordings into a folder, and as JSON what the yard's game saw for itself.

#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cullis::*;
use serde_json::{Value, json};
use support::{chunks, yard};

/// Such as `Occluder 1`, `Plane 0` or `Visible`, with `Untested` before a reason that the view did not act on.
fn verdict(world: &World, view: ViewId, id: Id) -> String {
    let reason = match world.why_hidden(view, id).unwrap() {
        None => return "Visible".to_owned(),
        Some(Hidden::Occluder(occluder)) => format!("Occluder {}", occluder.to_bits()),
        Some(Hidden::Zone(zone)) => format!("Zone {}", zone.to_bits()),
        Some(Hidden::Plane(plane)) => format!("Plane {plane}"),
        Some(other) => format!("{other:?}"),
    };
    if world.is_visible(view, id).unwrap() { format!("Untested {reason}") } else { reason }
}

fn sights(world: &World) -> Value {
    let tally = |view| {
        let mut counts = BTreeMap::<_, u32>::new();
        for verdict in world.list_objects(u32::MAX).map(|id| verdict(world, ViewId::from_bits(view), id)) {
            *counts.entry(verdict.split(' ').next().unwrap().to_owned()).or_default() += 1;
        }
        counts
    };
    let is_runner = |&id: &Id| world.object_options(id).unwrap().user_data == yard::RUNNER;
    let runner = world.list_objects(u32::MAX).find(is_runner).unwrap();
    json!({ "tallies": [tally(1), tally(2)], "runner": verdict(world, MAIN_VIEW, runner), "runnerId": runner.to_bits() })
}

fn work(world: &World, updates: &[Update]) -> Value {
    let (stats, layer) = (world.stats(), world.layer_stats(0).unwrap());
    json!({
        "runnerUpdated": updates.iter().any(|update| update.user_data == yard::RUNNER),
        "times": [stats.search_time, stats.report_time, stats.ingest_time, stats.update_time],
        "fallbacks": stats.regions_fallback,
        "queued": layer.queued,
        "updated": updates.len(),
        "meanWait": layer.mean_wait,
        "longestWait": layer.longest_wait,
    })
}

/// A 2D game: one long plank, turned, in the middle. It has more steps than one record of figures holds.
fn flat() -> Result<Vec<u8>> {
    let mut world = World::new(&WorldConfig::new())?;
    let plank = OrientedBox::at([0.0; 3], [40.0, 2.0, 0.0]).with_rotation(glam::Quat::from_rotation_z(0.5));
    world.add_box(plank, &ObjectOptions::new().with_user_data(42))?;
    world.set_camera_2d(MAIN_VIEW, [-50.0, -30.0], [50.0, 30.0])?;
    world.start_recording(u64::MAX)?;
    for step in 0..2500 {
        if step == 2000 {
            world.add_sphere(Sphere::at([90.0, 0.0, 0.0], 1.0), &ObjectOptions::new().with_layer(9))?;
        }
        world.step(0.02)?;
    }
    Ok(support::finish(&mut world))
}

/// Too many objects for a map, and they move too much for a map of every step.
fn swarm() -> Result<Vec<u8>> {
    let config = WorldConfig::new().with_search_budget(f32::INFINITY);
    let (mut world, mut rng) = (World::new(&config)?, fastrand::Rng::with_seed(1));
    let (mut ids, mut places) = (Vec::new(), Vec::new());
    for number in 0..126_000 {
        places.push([rng.f32() * 900.0, rng.f32() * 500.0, 0.0]);
        let options = ObjectOptions::new().with_user_data(number);
        ids.push(world.add_sphere(Sphere::at(places[number as usize], 1.0), &options)?);
    }
    world.set_camera_2d(MAIN_VIEW, [0.0; 2], [160.0, 90.0])?;
    world.start_recording(u64::MAX)?;
    for _ in 0..40 {
        for [x, y, z] in &mut places {
            (*x, *y, *z) = (*x + rng.f32() - 0.5, *y + rng.f32() - 0.5, rng.f32() - 0.5);
        }
        world.move_objects(&ids, &places)?;
        world.step(0.02)?;
    }
    Ok(support::finish(&mut world))
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("name a folder")?);
    let (mut seen, mut done) = (Vec::new(), Vec::new());
    let yard = yard::record(|world, updates| match updates {
        None => seen.push(sights(world)),
        Some(updates) => done.push(work(world, updates)),
    })?;
    let [runner, statue, visitor] =
        [yard::RUNNER, yard::STATUE, yard::VISITOR].map(|number| number.to_string());
    let truth = json!({
        "seen": seen, "done": done, "slowStep": yard::SLOW_STEP, "runner": runner, "statue": statue, "visitor": visitor,
    });
    for (name, bytes) in [
        ("truth.json", truth.to_string().into_bytes()),
        ("differing", chunks::with_other_visible_set(&chunks::from_another_edition(&yard), 33)),
        ("stepless", yard[..100].to_vec()),
        ("yard", yard),
        ("flat", flat()?),
        ("swarm", swarm()?),
    ] {
        fs::write(folder.join(name), bytes)?;
    }
    Ok(())
}
