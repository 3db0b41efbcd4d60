//! Exact examples of shapes and queries of the past.

use cullis::ErrorKind::*;
use cullis::*;

use crate::bad_input::refused;
use crate::support::dice::Dice;
use crate::support::workload::in_layer;
use crate::support::*;

/// Exact in binary, and a quarter of the time between samples.
const TICK: f64 = 1.0 / 64.0;

fn keeping(history: f32) -> LayerConfig {
    LayerConfig::default().with_history(history).with_history_rate(16.0)
}

/// A world with no camera, whose layer 0 keeps a second.
fn server() -> World {
    let mut world = World::new(&WorldConfig::default()).unwrap();
    world.set_layer_config(0, &keeping(1.0)).unwrap();
    world
}

fn wait(world: &mut World, ticks: usize) {
    (0..ticks).for_each(|_| world.step(TICK).unwrap());
}

/// A step at each x.
fn walk(world: &mut World, id: Id, xs: std::ops::RangeInclusive<i16>) {
    for x in xs {
        world.move_object(id, [x.into(), 0.0, 0.0]).and(world.step(TICK)).unwrap();
    }
}

fn shot_at(x: f32) -> Ray {
    Ray::new([x, 0.0, 10.0], [0.0, 0.0, -1.0])
}

/// Where the only object of a world was, on which all four calls must agree.
#[track_caller]
fn x_at(world: &World, id: Id, ticks_ago: f64) -> Result<f32, ErrorKind> {
    let (ago, mut ids, mut hits) = (ticks_ago * TICK, [Id::default(); 2], [Hit::default(); 2]);
    let found = world.shape_at(id, ago).map(|shape| shape.bounding_sphere().center[0]).map_err(|e| e.kind());
    let ray = found.map_or(Ray::new([-1e4, 0.0, 0.0], [1.0, 0.0, 0.0]), shot_at);
    let counts = [
        world.query_sphere_at(Sphere::new([0.0; 3], 1e4), 1, ago, &mut ids),
        world.query_ray_all_at(ray, 1, ago, &mut hits),
        world.query_ray_at(ray, 1, ago).map(|hit| hit.iter().count()),
    ];
    let expected = if found == Err(BeyondHistory) { Err(BeyondHistory) } else { Ok(found.iter().count()) };
    assert_eq!(counts.map(|count| count.map_err(|error| error.kind())), [expected; 3]);
    assert!(found.is_err() || (ids[0], hits[0].id, hits[0].distance) == (id, id, 9.5), "{hits:?}");
    found
}

fn set_disabled(world: &mut World, id: Id, is_disabled: bool) {
    let options = with!(ObjectOptions::default(), flags = OBJECT_DISABLED * u32::from(is_disabled));
    world.set_object_options(id, &options).unwrap();
}

/// A ball that has gone one unit a tick, from 0 to 100.
fn runner() -> (World, Id) {
    let mut world = server();
    let id = world.ball([0.0; 3], 0.5);
    walk(&mut world, id, 0..=100);
    (world, id)
}

#[test]
fn a_target_at_constant_speed_is_found_exactly_at_any_moment_and_any_dt() {
    let (mut world, mut dice, mut now) = (server(), Dice::new(1), 0.0);
    let id = world.ball([0.0; 3], 0.5);
    world.step(0.0).unwrap();
    for _ in 0..300 {
        let ticks = dice.below(40) as f64 / 8.0;
        now += ticks;
        world.move_object(id, [now as f32, 0.0, 0.0]).and(world.step(ticks * TICK)).unwrap();
        for ago in [0.0, 0.125, 1.0, 7.75, 33.5, 64.0].into_iter().filter(|&ago| ago <= now) {
            assert_eq!(x_at(&world, id, ago), Ok((now - ago) as f32));
        }
    }
}

#[test]
fn a_shot_hits_where_the_target_was_and_stops_at_the_walls_of_the_present() {
    let (mut world, id) = runner();
    let first = |world: &World, x| world.query_ray_at(shot_at(x), u32::MAX, 0.125).unwrap().map(|hit| hit.id);
    assert_eq!([92.0, 100.0].map(|x| first(&world, x)), [Some(id), None]);
    let wall = world.add_box(OrientedBox::aligned([92.0, 0.0, 5.0], [1.0; 3]), &in_layer(1)).unwrap();
    let mut hits = [Hit::default(); 2];
    assert_eq!(world.query_ray_all_at(shot_at(92.0), u32::MAX, 0.125, &mut hits), Ok(2));
    assert_eq!(hits.map(|hit| (hit.id, hit.distance)), [(wall, 4.0), (id, 9.5)]);
    assert_eq!((first(&world, 92.0), world.shape_at(wall, 1e6)), (Some(wall), world.shape(wall)));
}

/// The shape at each share of a step from one shape to another.
fn blends<const N: usize>(from: OrientedBox, to: Shape, shares: [f64; N]) -> [Shape; N] {
    let mut world = server();
    let id = world.add_box(from, &in_layer(0)).unwrap();
    world.step(0.5).unwrap();
    match to {
        Shape::Box(to) => world.set_box(id, to).unwrap(),
        _ => world.set_sphere(id, to.bounding_sphere()).unwrap(),
    }
    world.step(0.5).unwrap();
    shares.map(|share| world.shape_at(id, (1.0 - share) / 2.0).unwrap())
}

#[test]
fn sizes_blend_linearly_and_the_nearer_kind_counts() {
    let from = OrientedBox::aligned([0.0; 3], [1.0, 2.0, 8.0]);
    let to = OrientedBox::aligned([4.0, 8.0, -4.0], [5.0, 2.0, 0.0]);
    assert_eq!(
        blends(from, to.into(), [0.25]),
        [OrientedBox::aligned([1.0, 2.0, -1.0], [2.0, 2.0, 6.0]).into()]
    );
    assert_eq!(
        blends(from, Sphere::new([4.0; 3], 3.0).into(), [0.25, 0.75]),
        [OrientedBox { center: [1.0; 3], ..from }.into(), Sphere::new([3.0; 3], 3.0).into()]
    );
}

#[test]
fn rotations_take_the_shorter_arc_at_a_steady_speed() {
    let yaw = |degrees: f32| glam::Quat::from_rotation_y(degrees.to_radians());
    let turned = |degrees| OrientedBox::aligned([0.0; 3], [3.0, 1.0, 1.0]).with_rotation(yaw(degrees));
    for (from, to, after_a_quarter) in [(0.0, 160.0, 40.0), (20.0, 300.0, 0.0), (170.0, -170.0, 175.0)] {
        let [Shape::Box(found)] = blends(turned(from), turned(to).into(), [0.25]) else { panic!("no box") };
        assert!(glam::Quat::from_array(found.rotation).abs_diff_eq(yaw(after_a_quarter), 1e-6), "{found:?}");
    }
}

#[test]
fn an_object_is_there_from_its_first_step_and_moves_from_the_step_before_its_first_move() {
    for ticks_before in 0..5 {
        let mut world = server();
        wait(&mut world, ticks_before);
        let id = world.ball([0.0; 3], 0.5);
        assert_eq!(x_at(&world, id, 0.0), Err(NotThere));
        wait(&mut world, 6);
        walk(&mut world, id, 1..=10);
        let found = [15.5, 15.0, 10.5, 10.0, 9.5].map(|ago| x_at(&world, id, ago));
        assert_eq!(found, [Err(NotThere), Ok(0.0), Ok(0.0), Ok(0.0), Ok(0.5)]);
    }
}

#[test]
fn edits_show_only_from_the_next_step() {
    let (mut world, id) = runner();
    world.set_sphere(id, Sphere::new([500.0; 3], 9.0)).unwrap();
    set_disabled(&mut world, id, true);
    assert_eq!(x_at(&world, id, 0.0), Ok(100.0));
}

#[test]
fn a_respawn_leaves_no_streak() {
    let (mut world, id) = runner();
    world.restart_object(id, RestartFlags::HISTORY).unwrap();
    assert_eq!(x_at(&world, id, 0.0), Err(NotThere));
    walk(&mut world, id, 500..=509);
    let found = [30.0, 10.0, 9.5, 9.0, 8.5].map(|ago| x_at(&world, id, ago));
    assert_eq!(found, [Err(NotThere), Err(NotThere), Err(NotThere), Ok(500.0), Ok(500.5)]);
}

#[test]
fn an_object_is_not_there_while_disabled_and_keeps_its_past() {
    let (mut world, id) = runner();
    walk(&mut world, id, 101..=101);
    set_disabled(&mut world, id, true);
    wait(&mut world, 5);
    set_disabled(&mut world, id, false);
    walk(&mut world, id, 500..=504);
    let found = [10.5, 10.0, 9.5, 4.5, 4.0, 3.5].map(|ago| x_at(&world, id, ago));
    assert_eq!(found, [Ok(100.5), Ok(101.0), Err(NotThere), Err(NotThere), Ok(500.0), Ok(500.5)]);
    refused(world.shape_at(id, 7.0 * TICK), NotThere, "id");
}

#[test]
fn removal_and_a_change_of_layer_end_the_past_at_once() {
    let (mut world, id) = runner();
    world.remove_object(id).unwrap();
    let heir = world.ball([90.0, 0.0, 0.0], 0.5);
    assert_eq!([id, heir].map(|id| x_at(&world, id, 10.0)), [Err(StaleId), Err(NotThere)]);

    let (mut world, id) = runner();
    world.set_layer_config(1, &keeping(1.0)).and(world.set_object_options(id, &in_layer(1))).unwrap();
    assert_eq!(x_at(&world, id, 10.0), Err(NotThere));
}

#[test]
fn a_pause_replaces_the_latest_sample_and_keeps_the_rest() {
    let (mut world, id) = runner();
    world.move_object(id, [104.0, 0.0, 0.0]).unwrap();
    (0..500).for_each(|_| world.step(0.0).unwrap());
    assert_eq!([0.0, 2.0, 4.0, 64.0].map(|ago| x_at(&world, id, ago)), [104.0, 100.0, 96.0, 36.0].map(Ok));
}

#[test]
fn disabling_in_a_pause_leaves_the_past_exact_however_old_the_world_is() {
    for age in [0.0, 2f64.powi(40)] {
        let mut world = server();
        let id = world.ball([0.0; 3], 0.5);
        world.step(age).unwrap();
        walk(&mut world, id, 1000..=1000);
        set_disabled(&mut world, id, true);
        world.step(0.0).unwrap();
        assert_eq!([0.0, 0.5].map(|ago| x_at(&world, id, ago)), [Err(NotThere), Ok(500.0)]);
    }
}

#[test]
fn a_shift_of_the_origin_moves_the_past() {
    let (mut world, id) = runner();
    world.shift_origin([-1000.0, 0.0, 0.0]).unwrap();
    assert_eq!([0.0, 2.5, 64.0].map(|ago| x_at(&world, id, ago)), [-900.0, -902.5, -964.0].map(Ok));
}

#[test]
fn a_time_beyond_the_history_of_any_layer_that_is_asked_is_refused() {
    let (mut world, id) = runner();
    assert_eq!([64.0, 64.001].map(|ago| x_at(&world, id, ago)), [Ok(36.0), Err(BeyondHistory)]);
    world.set_layer_config(5, &keeping(0.25)).unwrap();
    refused(world.query_ray_at(shot_at(68.0), u32::MAX, 0.5), BeyondHistory, "seconds_ago");
    assert_eq!(world.query_ray_at(shot_at(68.0), !(1 << 5), 0.5).unwrap().unwrap().id, id);
}

#[test]
fn a_history_that_is_lengthened_or_switched_on_refuses_what_it_never_kept() {
    let (mut world, id) = runner();
    world.set_layer_config(0, &keeping(2.0)).unwrap();
    assert_eq!([64.0, 80.0].map(|ago| x_at(&world, id, ago)), [Ok(36.0), Err(BeyondHistory)]);
    walk(&mut world, id, 101..=164);
    assert_eq!(x_at(&world, id, 128.0), Ok(36.0));

    world.set_layer_config(0, &keeping(0.0)).unwrap();
    assert_eq!(x_at(&world, id, 30.0), Ok(164.0));
    world.set_layer_config(0, &keeping(1.0)).unwrap();
    assert_eq!(x_at(&world, id, 0.0), Err(BeyondHistory));
    walk(&mut world, id, 165..=170);
    assert_eq!([5.0, 5.5].map(|ago| x_at(&world, id, ago)), [Ok(165.0), Err(BeyondHistory)]);
}

#[test]
fn bad_settings_are_named_and_change_nothing() {
    let (mut world, id) = runner();
    for (value, kind) in [(f32::NAN, NotFinite), (INF, NotFinite), (-1.0, Negative), (2e12, Limit)] {
        refused(world.set_layer_config(0, &keeping(value)), kind, "config.history ");
    }
    for (rate, kind) in
        [(f32::NAN, NotFinite), (-1.0, Negative), (0.0, InvalidArgument), (2e6, InvalidArgument)]
    {
        refused(
            world.set_layer_config(0, &keeping(0.0).with_history_rate(rate)),
            kind,
            "config.history_rate",
        );
    }
    assert_eq!((world.layer_config(0), x_at(&world, id, 64.0)), (Ok(keeping(1.0)), Ok(36.0)));
}

#[test]
fn bad_arguments_are_named_in_layers_with_and_without_history() {
    let (mut world, mover) = runner();
    let (wall, sphere) = (world.add_sphere(Sphere::default(), &in_layer(1)).unwrap(), Sphere::default());
    for (id, layers) in [(mover, 1), (wall, 2)] {
        for (ago, kind) in [(f64::NAN, NotFinite), (f64::INFINITY, NotFinite), (-1e-9, Negative)] {
            refused(world.shape_at(id, ago), kind, "seconds_ago");
            refused(world.query_ray_at(shot_at(0.0), layers, ago), kind, "seconds_ago");
            refused(world.query_ray_all_at(shot_at(0.0), layers, ago, &mut []), kind, "seconds_ago");
            refused(world.query_sphere_at(sphere, layers, ago, &mut []), kind, "seconds_ago");
        }
        refused(world.query_ray_at(Ray::new([0.0; 3], [0.0; 3]), layers, 0.5), ZeroLength, "ray.direction");
        refused(world.query_sphere_at(Sphere::new([0.0; 3], -1.0), layers, 0.5, &mut []), Negative, "radius");
    }
}
