//! Worlds that run for a long time.

use std::collections::HashSet;

use cullis::*;

use crate::support::dice::Dice;
use crate::support::director::{Act, Edits, Motion};
use crate::support::play::{Play, Setting};
use crate::support::*;

#[test]
fn a_stale_id_names_nothing_for_a_million_removals() {
    let (mut world, mut given) = (plain_world(), HashSet::new());
    let first = world.ball([0.0; 3], 1.0);
    let (mut id, mut highest_index) = (first, 0);
    for _ in 0..1_000_000 {
        assert!(given.insert(id) && (1..1 << 31).contains(&id.to_bits()), "{id:?} came twice");
        highest_index = highest_index.max(id.index());
        world.remove_object(id).unwrap();
        id = world.ball([0.0; 3], 1.0);
        assert!(!world.is_tracked(first));
    }
    assert!(highest_index < 5000, "indices must stay dense, but reached {highest_index}");
    assert!(given.into_iter().all(|stale| !world.is_tracked(stale)) && world.is_tracked(id));
}

#[test]
fn a_week_of_play_keeps_dt_exact_and_memory_flat() {
    const HOUR: f64 = 3600.0;
    let mut play = Play::new(Setting { objects: 400, ..Setting::PLAIN }, &[0]);
    // This one is seen only at the start and the end, and that one has an update in every step.
    let hermit_layer = with!(ObjectOptions::default(), layer = 20);
    let (mut side, mut lived) = (plain_world(), 0.0);
    let hermit = side.add_sphere(Sphere::new([0.0, 0.0, -10.0], 1.0), &hermit_layer).unwrap();
    side.ball([0.0, 0.0, -10.0], 1.0);

    let mut most_bytes_each_day = [0; 7];
    for hour in 0..7 * 24 {
        // Each checked step gives or takes a whole crowd, and a batch comes and goes unseen between steps.
        let crowd = [Sphere::new([0.0; 3], 1.0); 256];
        let mut ids = [Id::default(); 256];
        for _ in 0..80 {
            play.worlds[0].add_spheres(&crowd, None, &ObjectOptions::default(), &mut ids).unwrap();
            play.worlds[0].remove_objects(&ids).unwrap();
        }
        for _ in 0..6 {
            play.remove_objects(60);
            play.add_objects(400 - play.objects.len().min(399));
            let dt = play.dice.between(0.0, HOUR / 3.0);
            play.step(dt);
        }
        play.act(Act { steps: 6, motion: Motion::Cut, edits: Edits::Few });
        play.step((f64::from(hour + 1) * HOUR - play.time).max(0.0));
        let most = &mut most_bytes_each_day[hour as usize / 24];
        *most = play.worlds[0].stats().bytes_held.max(*most);

        for dt in [FRAME; 500].into_iter().chain([HOUR - 500.0 * FRAME]) {
            lived += side.frame(dt)[0].dt;
        }
        assert!((lived - f64::from(hour + 1) * HOUR).abs() <= 1e-4, "{lived} in hour {hour}");
    }
    assert!(most_bytes_each_day[6] as f64 <= 1.2 * most_bytes_each_day[0] as f64, "{most_bytes_each_day:?}");
    let update = side.drain(20)[0];
    assert!(update.id == hermit && (update.dt - 168.0 * HOUR).abs() <= 1e-4, "{update:?}");
}

#[test]
fn rates_hold_after_a_month() {
    let mut world = world_with(with!(room_for(30), hidden_rate = 2.0));
    let ids = scatter(&mut world, 600, [50.0; 3]);
    let fresh = service::Service::of(&mut world, 300);
    for _ in 0..30 {
        world.frame(86_400.0);
        service::Service::of(&mut world, 60);
    }
    let aged = service::Service::of(&mut world, 300);
    assert!(aged.longest_wait(&ids) <= 2 * fresh.longest_wait(&ids));
    assert!((aged.mean_count(&ids) / fresh.mean_count(&ids) - 1.0).abs() < 0.05);
}

#[test]
fn proofs_stay_sound_and_useful_after_a_long_journey() {
    let mut play = Play::twins(Setting { objects: 6000, ..Setting::PLAIN });
    for world in &mut play.worlds {
        for lap in 0..3000 {
            world.look([if lap % 2 == 0 { 1e7 } else { -1e7 }, 0.0, 1e8], lap as f32 * 3.0 % 0.1 + 3.1);
            world.step(0.0).unwrap();
        }
    }
    play.set_rig(camera::Camera::PLAIN.into());
    play.act(Act { steps: 60, motion: Motion::Drift, edits: Edits::None });
    play.act(Act { steps: 60, motion: Motion::Walk, edits: Edits::None });
    assert!(play.tally.proven > play.tally.tested, "{:?}", play.tally);
}

#[test]
fn after_long_churn_a_world_is_about_as_small_as_a_fresh_one() {
    let (mut world, mut dice) = (plain_world(), Dice::new(8));
    world.set_camera_pose(MAIN_VIEW, &CameraPose { far_distance: 60.0, ..POSE }).unwrap();
    let mut ids = scatter(&mut world, 10_000, [200.0; 3]);
    for step in 0..100_000 {
        // The crowd wanders far from where it began, and its old places empty.
        let mut place = || with_x(dice.point([200.0; 3]), step as f32 * 0.05);
        let (moved, replaced) = (step * 7 % ids.len(), step * 13 % ids.len());
        world.move_object(ids[moved], place()).unwrap();
        world.remove_object(ids[replaced]).unwrap();
        ids[replaced] = world.ball(place(), 0.5);
        world.step(FRAME).unwrap();
    }
    let mut fresh = plain_world();
    for &id in &ids {
        fresh.add_sphere(world.shape(id).unwrap().bounding_sphere(), &ObjectOptions::default()).unwrap();
    }
    let [churned, fresh] = [world, fresh].map(|mut world| {
        world.look([4800.0, 0.0, 100.0], 0.0);
        world.frame(FRAME);
        world.self_check().unwrap();
        world.stats()
    });
    assert!(churned.visible == fresh.visible && churned.visible > 0);
    assert!(churned.bytes_held as f64 <= 1.5 * fresh.bytes_held as f64, "{churned:?}\n{fresh:?}");
    assert!(churned.regions_tested as f64 <= 1.5 * fresh.regions_tested as f64, "{churned:?}\n{fresh:?}");
}

fn with_x([x, y, z]: [f32; 3], offset: f32) -> [f32; 3] {
    [x + offset, y, z]
}
