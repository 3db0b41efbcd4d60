//! The render distance that floats with the load.

use cullis::*;

use crate::support::*;

const MIDDLE: f32 = 250.0;

/// A plain of objects, with a distance that floats from 50 to 450.
fn floating_world(cost_budget: f32, layer: LayerConfig) -> World {
    let mut world = world_with(layer);
    scatter(&mut world, 20_000, [500.0, 2.0, 500.0]);
    let config = with!(
        prompt_view(),
        min_render_distance = 50.0,
        max_render_distance = 450.0,
        cost_budget = cost_budget
    );
    world.set_view_config(MAIN_VIEW, &config).unwrap();
    world
}

/// The distance in each frame, with the camera turning by `turn` a frame.
fn distances(world: &mut World, frames: usize, turn: f32) -> Vec<f32> {
    let frame = |frame| {
        world.look([0.0; 3], frame as f32 * turn);
        world.frame(FRAME);
        world.view_stats(MAIN_VIEW).unwrap().render_distance
    };
    let distances: Vec<_> = (0..frames).map(frame).collect();
    assert!(distances.iter().all(|distance| (50.0..=450.0).contains(distance)));
    assert!(distances.windows(2).all(|pair| (pair[1] - pair[0]).abs() <= 0.02501 * MIDDLE), "{distances:?}");
    distances
}

/// Where it stands after two seconds, which it must stay within 5% of for six more.
#[track_caller]
fn settled(world: &mut World, turn: f32) -> f32 {
    let distances = distances(world, 480, turn);
    let (start, at_rest) = (distances[0], distances[120]);
    assert!((start - MIDDLE).abs() <= 0.02501 * MIDDLE, "starts at {start}");
    assert!(
        distances[120..].iter().all(|distance| (distance / at_rest - 1.0).abs() <= 0.05),
        "{distances:?}"
    );
    at_rest
}

#[test]
fn without_load_it_grows_to_the_maximum() {
    assert_eq!(settled(&mut floating_world(INF, unbudgeted_layer()), 0.0), 450.0);
}

#[test]
fn it_settles_where_the_visible_cost_fits_the_budget() {
    for budget in [150.0, 500.0, 2800.0] {
        let mut world = floating_world(budget, unbudgeted_layer());
        let distance = settled(&mut world, 0.0);
        let stats = world.view_stats(MAIN_VIEW).unwrap();
        assert!((0.6..=1.0).contains(&(stats.visible_cost / f64::from(budget))), "{budget}: {stats:?}");
        assert!((0.6..=1.0).contains(&stats.load) && (distance < MIDDLE) == (budget < 1000.0), "{stats:?}");
    }
}

#[test]
fn it_settles_where_waits_are_bearable() {
    for room in [40, 120] {
        let mut world = floating_world(INF, room_for(room));
        let distance = settled(&mut world, 0.0);
        assert!(50.0 < distance && distance < MIDDLE, "{distance} with room for {room}");
        assert!(world.stats().mean_wait < 1.0 / 15.0, "{:?}", world.stats());
    }
}

#[test]
fn turning_does_not_shrink_it() {
    for layer in [unbudgeted_layer(), room_for(1500)] {
        let still = settled(&mut floating_world(INF, layer), 0.0);
        for turn in [0.05, 0.3, 2.0] {
            let turning = settled(&mut floating_world(INF, layer), turn);
            assert!(turning >= 0.95 * still, "{turning} at {turn} a frame, and {still} at rest: {layer:?}");
        }
    }
}

#[test]
fn slow_searches_and_ingests_shrink_it_until_they_recover() {
    let search = with!(WorldConfig::default(), ingest_budget = INF);
    for config in [search, with!(WorldConfig::default(), search_budget = INF)] {
        let mut world = floating_world(INF, unbudgeted_layer());
        world.set_config(&config).unwrap();
        let clock = MadeUpClock::install(&mut world, 0.0);
        clock.charge_each_reading(0.002);
        let slow = distances(&mut world, 150, 0.02);
        assert!(slow.is_sorted_by(|a, b| a >= b) && slow[149] == 50.0, "{config:?}: {slow:?}");
        clock.charge_each_reading(0.0);
        assert_eq!(distances(&mut world, 180, 0.02)[179], 450.0);
    }
}

#[test]
fn a_fallback_shrinks_it_for_four_steps() {
    let mut world = floating_world(INF, unbudgeted_layer());
    distances(&mut world, 10, 0.0);
    world.set_config(&with!(unbudgeted(), search_budget = 0.0)).unwrap();
    world.look([0.0; 3], 2.0);
    world.frame(FRAME);
    assert!(world.stats().regions_fallback > 0);
    world.set_config(&unbudgeted()).unwrap();
    let after = distances(&mut world, 12, 0.0);
    assert!(after[..4].is_sorted_by(|a, b| a > b) && after[5..].is_sorted_by(|a, b| a < b), "{after:?}");
}

#[test]
fn a_fixed_distance_ignores_the_load() {
    let mut world = floating_world(INF, room_for(1));
    let config =
        with!(prompt_view(), min_render_distance = 300.0, max_render_distance = 300.0, cost_budget = 1.0);
    world.set_view_config(MAIN_VIEW, &config).unwrap();
    assert_eq!(distances(&mut world, 60, 0.1), [300.0; 60]);
}

#[test]
fn each_view_floats_on_its_own_cost() {
    let mut world = floating_world(150.0, unbudgeted_layer());
    let other = world.add_view(&with!(world.view_config(MAIN_VIEW).unwrap(), cost_budget = INF)).unwrap();
    world.set_camera_pose(other, &POSE).unwrap();
    assert!(settled(&mut world, 0.0) < 150.0);
    assert_eq!(world.view_stats(other).unwrap().render_distance, 450.0);
}

#[test]
fn steps_that_reuse_a_result_do_not_make_the_search_look_free() {
    let mut world = floating_world(INF, unbudgeted_layer());
    world.clear_objects(u32::MAX);
    add_crowd(&mut world, 50);
    world.step(FRAME).unwrap();
    world.set_config(&with!(WorldConfig::default(), ingest_budget = INF)).unwrap();
    // A search this small spans one reading, which makes a load of 0.8.
    let clock = MadeUpClock::install(&mut world, 0.0);
    clock.charge_each_reading(0.0005);
    distances(&mut world, 300, 0.001);
    let still = distances(&mut world, 600, 0.0);
    assert!(still[599] / still[0] < 1.01, "{still:?}");
    clock.charge_each_reading(0.0);
    assert_eq!(distances(&mut world, 180, 0.0)[179], 450.0);
}

/// The distance after some seconds in which layers 0 and 1 are pulled in every `cadence`th step.
fn distance_after(world: &mut World, seconds: f64, frame_rate: f64, cadence: usize) -> f32 {
    for step in 0..(seconds * frame_rate) as usize {
        world.step(1.0 / frame_rate).unwrap();
        (0..2).filter(|_| step % cadence == 0).for_each(|layer| drop(world.drain(layer)));
    }
    world.view_stats(MAIN_VIEW).unwrap().render_distance
}

/// Like `floating_world`, but sparser, and with always-active objects in a layer of their own.
fn with_systems(layer: LayerConfig, systems: usize, their_layer: LayerConfig) -> World {
    let mut world = floating_world(INF, layer);
    world.clear_objects(1);
    scatter(&mut world, 4000, [500.0, 2.0, 500.0]);
    world.set_layer_config(1, &their_layer).unwrap();
    let options = with!(ObjectOptions::default(), layer = 1, flags = OBJECT_ALWAYS_ACTIVE);
    (0..systems).for_each(|_| _ = world.add_sphere(Sphere::new([0.0, 0.0, -20.0], 1.0), &options).unwrap());
    world
}

#[test]
fn it_grows_back_after_an_overload_at_any_frame_rate_and_beside_periodic_systems() {
    for (frame_rate, cadence) in
        [(10.0, 1), (24.0, 1), (30.0, 1), (60.0, 1), (144.0, 1), (60.0, 3), (30.0, 8)]
    {
        for (systems, hertz) in [(0, 1.0), (1, 60.0), (3, 0.5)] {
            let periodic =
                with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, best_rate = hertz, worst_rate = hertz);
            let mut world = with_systems(room_for(1), systems, periodic);
            let context = format!("at {frame_rate} frames, pulled in every {cadence}, beside {systems}");
            assert!(distance_after(&mut world, 200.0 / frame_rate, frame_rate, cadence) < 100.0, "{context}");
            world.set_layer_config(0, &unbudgeted_layer()).unwrap();
            assert_eq!(
                distance_after(&mut world, 200.0 / frame_rate, frame_rate, cadence),
                450.0,
                "{context}"
            );
        }
    }
}

#[test]
fn waits_that_no_distance_would_shorten_do_not_shrink_it() {
    let free = unbudgeted_layer();
    let capped = with!(free, flags = LAYER_CAP_RATE, best_rate = 3.0, worst_rate = 3.0);
    let cases = [
        (free, 2000, room_for(100), 1),
        (free, 50, room_for(0), 1),
        (free, 0, free, 4),
        (free, 0, free, 45),
        (capped, 0, free, 1),
        (with!(capped, max_updates = 100), 0, free, 1),
        (with!(free, hidden_rate = 0.5), 0, free, 1),
        (with!(room_for(1), max_distance = 50.0), 0, free, 1),
    ];
    for (layer, systems, their_layer, cadence) in cases {
        let mut world = with_systems(layer, systems, their_layer);
        assert_eq!(distance_after(&mut world, 4.0, 60.0, cadence), 450.0, "{layer:?}, {systems}, {cadence}");
    }
}

#[test]
fn it_holds_in_a_pause() {
    for (room, frame_rate) in [(10, 60.0), (40, 60.0), (40, 30.0), (25, 144.0), (u32::MAX, 60.0)] {
        let mut world = with_systems(room_for(room), 0, unbudgeted_layer());
        let before = distance_after(&mut world, 400.0 / frame_rate, frame_rate, 1);
        (0..600).for_each(|_| drop(world.frame(0.0)));
        let after = [0.0, 1.0].map(|seconds| distance_after(&mut world, seconds, frame_rate, 1));
        assert!(
            after.iter().all(|after| (after / before - 1.0).abs() <= 0.05),
            "{before} to {after:?} for {room}"
        );
    }
}
