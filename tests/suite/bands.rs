//! Distance bands.

use std::collections::{HashMap, HashSet};

use cullis::*;
use glam::DVec3;

use crate::support::*;

fn band_events(world: &World) -> Vec<(u32, u32, u32)> {
    world.events().iter().map(|event| (event.kind, event.previous_band, event.band)).collect()
}

#[test]
fn entries_changes_updates_and_exits_carry_the_band() {
    let mut world = plain_world();
    world.set_bands(0, &[10.0, 20.0, 40.0], 1.0).unwrap();
    assert_eq!(world.bands(0), Ok((&[10.0, 20.0, 40.0][..], 1.0)));
    let id = world.ball([0.0; 3], 0.5);
    let mut go_to = |distance: f32| {
        world.move_object(id, [0.0, 0.0, -distance]).unwrap();
        (world.frame(FRAME).first().map(|update| update.band), band_events(&world))
    };
    assert_eq!(go_to(20.5), (Some(2), vec![(EVENT_ENTERED, 2, 2)]));
    assert_eq!(go_to(19.5), (Some(2), vec![]));
    assert_eq!(go_to(5.0), (Some(0), vec![(EVENT_BAND, 2, 0)]));
    assert_eq!(go_to(500.0), (Some(3), vec![(EVENT_BAND, 0, 3)]));
    assert_eq!(go_to(-5.0), (None, vec![(EVENT_EXITED, 3, 3)]));
    assert_eq!(go_to(39.5), (Some(2), vec![(EVENT_ENTERED, 2, 2)]));
}

#[test]
fn a_creeping_focus_moves_every_object_through_the_bands_on_time() {
    let edges: Vec<_> = (1..=MAX_BAND_EDGES).map(|edge| edge as f32 * 30.0).collect();
    let mut world = plain_world();
    world.set_bands(0, &edges, 2.0).unwrap();
    let (ids, mut changes) = (add_crowd(&mut world, 5000), 0);
    let mut bands = vec![None; ids.len() + 1];
    for frame in 0..120 {
        world.set_focus(MAIN_VIEW, [0.0, 0.0, (frame as f32 * 0.05).sin() * 25.0]).unwrap();
        for update in world.frame(FRAME) {
            let band_at = |distance: f32| edges.iter().filter(|&&edge| distance > edge).count() as u32;
            let allowed = [-0.01, 0.01].map(|rounding| {
                let distance = update.distance + rounding;
                let held = |band: u32| band.clamp(band_at(distance - 2.0), band_at(distance + 2.0));
                bands[update.id.index()].map_or(band_at(distance), held)
            });
            assert!(allowed.contains(&update.band), "{update:?} after {:?}", bands[update.id.index()]);
            changes += usize::from(
                bands[update.id.index()].replace(update.band).is_some_and(|old| old != update.band),
            );
        }
        changes -= world.events().iter().filter(|event| event.kind == EVENT_BAND).count();
        assert_eq!(changes, 0, "each change is one event");
    }
}

#[test]
fn new_edges_count_in_the_next_step_and_for_their_layer_alone() {
    let mut world = plain_world();
    world.ball([0.0, 0.0, -50.0], 1.0);
    world
        .add_sphere(Sphere::new([0.0, 0.0, -50.0], 1.0), &with!(ObjectOptions::default(), layer = 1))
        .unwrap();
    world.see();
    for (edges, from, to) in [(&[10.0, 20.0][..], 0, 2), (&[10.0], 2, 1), (&[], 1, 0)] {
        world.set_bands(0, edges, 0.0).unwrap();
        assert_eq!(world.frame(FRAME)[0].band, to);
        assert_eq!(band_events(&world), [(EVENT_BAND, from, to)]);
    }
}

#[test]
fn each_view_has_its_own_band_and_an_update_takes_the_nearest() {
    let mut world = plain_world();
    world.set_bands(0, &[30.0], 0.0).unwrap();
    let near = world.add_view(&prompt_view()).unwrap();
    world.set_camera_pose(near, &pose([0.0, 0.0, -40.0], 0.0)).unwrap();
    world.ball([0.0, 0.0, -50.0], 1.0);
    assert_eq!(world.frame(FRAME)[0].band, 0);
    let mut bands: Vec<_> = world.events().iter().map(|event| (event.view, event.band)).collect();
    bands.sort();
    assert_eq!(bands, [(MAIN_VIEW, 1), (near, 0)]);
}

#[test]
fn an_object_that_lost_its_bands_out_of_sight_returns_to_band_zero() {
    let mut world = plain_world();
    world.set_view_config(MAIN_VIEW, &ViewConfig::default()).unwrap();
    world.set_bands(0, &[10.0], 0.0).unwrap();
    let id = world.ball([0.0, 0.0, -50.0], 1.0);
    world.see();
    world.look([0.0; 3], 3.0);
    world.set_object_options(id, &with!(ObjectOptions::default(), layer = 1)).unwrap();
    world.see();
    world.look([0.0; 3], 0.0);
    world.see();
    assert_eq!(band_events(&world), [(EVENT_BAND, 1, 0)]);
}

/// The bands that the host has been told, checked against the definition, object by object.
struct Told {
    world: World,
    bands: HashMap<Id, u32>,
    changes: usize,
}

impl Told {
    fn step(&mut self, distance: impl Fn(DVec3) -> f64) {
        let visible = self.world.see();
        let before = self.bands.clone();
        let mut entered = HashSet::new();
        for event in self.world.events() {
            if event.kind == EVENT_ENTERED {
                entered.insert(event.id);
            } else {
                assert_eq!(event.previous_band, before[&event.id]);
            }
            self.changes += usize::from(event.kind == EVENT_BAND);
            self.bands.insert(event.id, event.band);
        }
        for id in visible {
            let (edges, hysteresis) = self.world.bands(self.world.object_options(id).unwrap().layer).unwrap();
            let center = self.world.shape(id).unwrap().bounding_sphere().center;
            let distance = distance(center.map(f64::from).into()) as f32;
            let count =
                |is_passed: &dyn Fn(f32) -> bool| edges.iter().filter(|&&e| is_passed(e)).count() as u32;
            let expected = match entered.contains(&id) {
                true => count(&|edge| distance >= edge),
                false => before[&id].clamp(
                    count(&|edge| distance > edge + hysteresis),
                    count(&|edge| distance >= edge - hysteresis),
                ),
            };
            assert_eq!(self.bands[&id], expected, "{id:?} at {distance} in {edges:?}, {hysteresis}");
        }
    }
}

#[test]
fn bands_follow_their_definition_exactly_whatever_is_skipped() {
    for (seed, unit) in [1.0, 1.0, 1.0, 1.0, 1e-24, 1e9].into_iter().enumerate() {
        let (mut dice, mut world, is_flat) = (dice::Dice::new(seed as u64), plain_world(), seed == 3);
        // The margin brings the smallest world past the near plane.
        world.set_view_config(MAIN_VIEW, &with!(ViewConfig::default(), margin = 0.01)).unwrap();
        // Whole numbers put many objects exactly on a threshold.
        let place = |dice: &mut dice::Dice| dice.point([150.0, 2.0, 150.0]).map(|value| value.round() * unit);
        let mut ids: Vec<_> = (0..6000).map(|_| world.ball(place(&mut dice), 0.0)).collect();
        let (mut told, mut focus, mut yaw) =
            (Told { world, bands: HashMap::new(), changes: 0 }, [0.0; 3], 0.0);
        for frame in 0..400 {
            let (world, which) = (&mut told.world, dice.below(ids.len()));
            if frame % 50 == 0 {
                let (count, spacing) = (dice.pick(&[0, 1, 3, 3, 15, 15]), dice.pick(&[7.0, 40.0]));
                let edges: Vec<_> = (1..=count).map(|edge| edge as f32 * spacing * unit).collect();
                world.set_bands(frame / 50 % 3 / 2, &edges, dice.pick(&[0.0, 1.0, 60.0]) * unit).unwrap();
            }
            match dice.below(60) {
                0 => world.move_object(ids[which], place(&mut dice)).unwrap(),
                1 => world.restart_object(ids[which], RestartFlags::all()).unwrap(),
                2 => world.remove_object(ids.swap_remove(which)).unwrap(),
                3 => ids.iter().skip(which % 50).step_by(50).for_each(|&id| {
                    let options = with!(ObjectOptions::default(), layer = dice.below(3) as u32);
                    world.set_object_options(id, &options).unwrap();
                }),
                4 => focus = place(&mut dice),
                5..=12 => yaw += dice.pick(&[0.3, -0.3, 3.0]),
                13..=30 => focus[0] += dice.pick(&[0.25, -0.25, 1.0]) * unit,
                _ => focus[2] += dice.pick(&[0.0, 0.125]) * unit,
            }
            for &id in ids.iter().take(if frame % 100 > 70 { 300 } else { 0 }) {
                let [x, y, z] = world.shape(id).unwrap().bounding_sphere().center;
                world.move_object(id, [x + dice.pick(&[0.25, -0.25]) * unit, y, z]).unwrap();
            }
            let point = DVec3::from(focus.map(f64::from));
            if is_flat {
                let [x, ..] = focus;
                world.set_camera_2d(MAIN_VIEW, [x - 128.0, -8.0], [x + 128.0, 8.0]).unwrap();
                told.step(|center| (center.x - point.x).hypot(center.y));
            } else {
                let pose =
                    with!(pose([0.0; 3], yaw), near_distance = 1e-3, far_distance = 900.0 * unit.max(1.0));
                world.set_camera_pose(MAIN_VIEW, &pose).unwrap();
                world.set_focus(MAIN_VIEW, focus).unwrap();
                told.step(|center| center.distance(point));
            }
        }
        assert!(told.changes > 1000, "{} changes with seed {seed}", told.changes);
    }
}

#[test]
fn travel_while_a_bucket_is_out_of_sight_spends_its_slack() {
    let mut world = plain_world();
    world.set_bands(0, &[100.0], 0.0).unwrap();
    world.ball([0.0, 0.0, -101.0], 1.0);
    world.ball([0.0, 0.0, -400.0], 1.0);
    for (focus, yaw) in [(0.1, 0.0), (0.0, 0.0), (-5.0, 3.0), (-5.0, 0.0), (0.0, 0.0)] {
        world.look([0.0; 3], yaw);
        world.set_focus(MAIN_VIEW, [0.0, 0.0, focus]).unwrap();
        world.see();
    }
    assert_eq!(band_events(&world), [(EVENT_BAND, 0, 1)]);
}

#[test]
fn bands_hold_a_few_bytes_for_each_object() {
    let [without, with] = [&[][..], &[100.0, 250.0]].map(|edges| {
        let mut world = plain_world();
        add_crowd(&mut world, 20_000);
        world.see();
        world.set_bands(0, edges, 1.0).unwrap();
        world.set_focus(MAIN_VIEW, [0.0, 0.0, 1.0]).unwrap();
        world.see();
        world.stats().bytes_held
    });
    assert!(with - without < 4 * 20_000, "{without} and {with}");
}
