//! Many views over one world.

use cullis::*;

use crate::support::director::{Act, Edits, Motion};
use crate::support::play::{Play, Setting};
use crate::support::*;

#[test]
fn each_of_the_most_views_answers_as_it_would_alone() {
    let setting = Setting { objects: 1500, occluders: 4, zones: 3, ..Setting::PLAIN };
    let mut shared = Play::new(Setting { views: MAX_VIEWS as usize, ..setting }, &[0]);
    let mut alone: Vec<_> = (0..MAX_VIEWS).map(|_| plain_world()).collect();
    for world in &mut alone {
        for object in &shared.objects {
            let id = match object.shape {
                Shape::Box(shape) => world.add_box(shape, &object.options),
                shape => world.add_sphere(shape.bounding_sphere(), &object.options),
            };
            assert_eq!(id, Ok(object.id));
        }
        shared.occluders.iter().for_each(|&(id, shape)| assert_eq!(world.add_occluder(shape), Ok(id)));
        shared.zones.iter().for_each(|zone| assert_eq!(world.add_zone(zone.shape, 0), Ok(zone.id)));
        shared.zones.iter().for_each(|zone| world.set_zone_sees(zone.id, &zone.sees).unwrap());
        let (edges, hysteresis) = shared.worlds[0].bands(1).unwrap();
        world.set_bands(1, edges, hysteresis).unwrap();
    }
    for view in 0..shared.views.len() {
        let config = &mut shared.views[view].config;
        config.min_render_distance = config.max_render_distance;
        shared.send_view(view);
    }
    for motion in
        [Motion::Walk, Motion::Cut, Motion::Drift, Motion::Still].into_iter().flat_map(|motion| [motion; 8])
    {
        let before = shared.time;
        shared.act(Act { steps: 1, motion, edits: Edits::None });
        for (view, world) in shared.views.iter().zip(&mut alone) {
            world.set_view_config(MAIN_VIEW, &view.config).unwrap();
            view.rig.aim(world, MAIN_VIEW);
            world.step(shared.time - before).unwrap();
            assert!(
                sorted(world.visible(MAIN_VIEW).unwrap())
                    == sorted(shared.worlds[0].visible(view.id).unwrap())
            );
            let events = |world: &World, view: ViewId| {
                let events = world.events().iter().filter(|event| event.view == view);
                events
                    .map(|event| (event.id, event.kind, event.band))
                    .collect::<std::collections::BTreeSet<_>>()
            };
            assert_eq!(events(world, MAIN_VIEW), events(&shared.worlds[0], view.id));
        }
    }
    assert!(shared.tally.visible > 50_000);
}

/// The main view and a second one that stands 90 units down -Z, both looking at one object.
fn two_views(flags: u32) -> (World, ViewId, Id) {
    let mut world = plain_world();
    world.set_config(&with!(unbudgeted(), flags = WORLD_COMBINE_VIEWS)).unwrap();
    let second = world.add_view(&with!(prompt_view(), flags = flags)).unwrap();
    world.set_camera_pose(second, &pose([0.0, 0.0, -90.0], 0.0)).unwrap();
    let id = world.ball([0.0, 0.0, -100.0], 1.0);
    (world, second, id)
}

fn combined_events(world: &mut World) -> Vec<(Id, u32)> {
    world.see();
    world.combined_events().unwrap().iter().map(|event| (event.id, event.kind)).collect()
}

#[test]
fn an_object_in_two_views_is_scheduled_once_at_its_best() {
    let (mut world, _, id) = two_views(prompt_view().flags);
    let rival = world.ball([0.0, 0.0, -30.0], 1.0);
    let updates = world.frame(FRAME);
    assert_eq!(ids_of(&updates), [id, rival]);
    assert!((updates[0].distance - 10.0).abs() < 0.01 && (updates[0].screen_size - 0.1).abs() < 1e-4);
}

#[test]
fn a_shadow_view_drives_no_updates_and_is_not_combined() {
    let (mut world, shadow, id) = two_views(VIEW_EVENTS);
    assert!((world.frame(FRAME)[0].distance - 100.0).abs() < 0.1);
    world.look([0.0; 3], 3.0);
    assert_eq!(world.frame(FRAME), []);
    assert_eq!((world.visible(shadow), world.combined_visible()), (Ok(&[id][..]), Ok(&[][..])));
}

#[test]
fn passing_from_view_to_view_is_no_combined_event_and_no_new_entry() {
    let (mut world, second, id) = two_views(prompt_view().flags);
    world.look([0.0; 3], 3.0);
    assert_eq!(combined_events(&mut world), [(id, EVENT_ENTERED)]);
    world.drain(0);
    world.look([0.0; 3], 0.0);
    world.set_camera_pose(second, &pose([0.0; 3], 3.0)).unwrap();
    assert_eq!(combined_events(&mut world), []);
    assert_eq!(world.event_kinds(), [(id, EVENT_ENTERED), (id, EVENT_EXITED)]);
    assert_eq!(world.drain(0)[0].flags, 0);
    world.look([0.0; 3], 3.0);
    assert_eq!(combined_events(&mut world), [(id, EVENT_EXITED)]);
}

#[test]
fn a_removed_view_takes_its_objects_out_of_the_combined_set() {
    let (mut world, second, id) = two_views(prompt_view().flags);
    world.look([0.0; 3], 3.0);
    world.see();
    world.remove_view(second).unwrap();
    assert_eq!(combined_events(&mut world), [(id, EVENT_EXITED)]);
    assert!(world.events().is_empty() && world.drain(0).is_empty());

    let third = world.add_view(&prompt_view()).unwrap();
    assert_eq!(world.is_visible(third, id), Ok(false));
    world.set_camera_pose(third, &POSE).unwrap();
    assert_eq!(combined_events(&mut world), [(id, EVENT_ENTERED)]);
    assert_eq!(world.event_kinds(), [(id, EVENT_ENTERED)]);
}

#[test]
fn a_view_can_be_removed_between_pulls() {
    let (mut world, second, _) = two_views(prompt_view().flags);
    world.set_camera_pose(second, &POSE).unwrap();
    world.set_bands(0, &[100.0], 1.0).unwrap();
    add_crowd(&mut world, 2000);
    let mut batch = [Update::default(); 10];
    for _ in 0..10 {
        world.step(FRAME).unwrap();
        world.next_updates(0, &mut batch).unwrap();
    }
    world.remove_view(second).unwrap();
    world.add_view(&prompt_view()).unwrap();
    let all = [&batch[..], &world.drain(0)].concat();
    assert!(sorted(&ids_of(&all)) == sorted(world.visible(MAIN_VIEW).unwrap()));
}

#[test]
fn combining_can_start_and_stop_at_any_time() {
    let (mut world, second, id) = two_views(prompt_view().flags);
    assert_eq!(combined_events(&mut world), [(id, EVENT_ENTERED)]);
    let combining = world.config();
    world.set_config(&unbudgeted()).unwrap();
    world.move_object(id, [0.0, 0.0, 100.0]).unwrap();
    let newcomer = world.ball([0.0, 0.0, -200.0], 1.0);
    (0..3).for_each(|_| assert_eq!(world.see(), world.visible(second).unwrap()));
    world.set_config(&combining).unwrap();
    assert_eq!(combined_events(&mut world), [(newcomer, EVENT_ENTERED), (id, EVENT_EXITED)]);
    assert_eq!(world.combined_visible(), Ok(&[newcomer][..]));
}

#[test]
fn a_long_list_stays_right_while_whole_buckets_come_and_go() {
    let mut worlds = [0, WORLD_NO_PROOF_CACHE].map(|flags| {
        let mut world = plain_world();
        world.set_config(&with!(unbudgeted(), flags = flags)).unwrap();
        let ids = scatter(&mut world, 150_000, [400.0, 40.0, 400.0]);
        (world, ids)
    });
    for step in 0..150 {
        let [with_proofs, without] = worlds.each_mut().map(|(world, ids)| {
            // It backs away, turns, and comes forward again, so that the list grows and shrinks.
            let phase = step as f32 / 24.0;
            world.look([0.0, 0.0, 500.0 - 300.0 * phase.cos()], 0.8 * (phase * 0.7).sin());
            if step % 7 == 0 {
                world.remove_object(ids[step]).unwrap();
            }
            world.see()
        });
        assert!(with_proofs.len() > 20_000);
        assert!(with_proofs == without, "in step {step}");
    }
}
