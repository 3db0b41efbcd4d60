//! Distance bands.

use cullis::*;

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
