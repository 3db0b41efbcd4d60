//! Objects that are made new under the same id, as a pool does.

use cullis::*;

use crate::support::*;

const AHEAD: [f32; 3] = [0.0, 0.0, -10.0];
const BEHIND: [f32; 3] = [0.0, 0.0, 10.0];
const ENTERS: u32 = UPDATE_ENTERED | UPDATE_OVERDUE;

/// Two views that look the same way and are combined, with an exit delay of twelve frames, and an object in view.
fn watched() -> (World, Id) {
    let mut world = plain_world();
    world.set_config(&with!(unbudgeted(), flags = WORLD_COMBINE_VIEWS)).unwrap();
    world.set_view_config(MAIN_VIEW, &ViewConfig::default()).unwrap();
    let second = world.add_view(&ViewConfig::default()).unwrap();
    world.set_camera_pose(second, &POSE).unwrap();
    let id = world.ball(AHEAD, 1.0);
    assert_eq!(events_over(&mut world, 20), [(0, EVENT_ENTERED); 3]);
    (world, id)
}

/// The frame and kind of each event of the views and of their combination.
fn events_over(world: &mut World, frames: usize) -> Vec<(usize, u32)> {
    let mut all = Vec::new();
    for frame in 0..frames {
        world.frame(FRAME);
        all.extend(
            world.events().iter().chain(world.combined_events().unwrap()).map(|event| (frame, event.kind)),
        );
    }
    all
}

fn set_flags(world: &mut World, id: Id, flags: u32) {
    world.set_object_options(id, &with!(ObjectOptions::default(), flags = flags)).unwrap();
}

#[test]
fn an_object_from_a_pool_enters_anew_with_a_fresh_dt() {
    for frames_in_pool in [0, 1, 5, 600] {
        let (mut world, id) = watched();
        set_flags(&mut world, id, OBJECT_DISABLED);
        events_over(&mut world, frames_in_pool);
        set_flags(&mut world, id, 0);
        world.restart_object(id, RestartFlags::all()).unwrap();
        assert_eq!((world.elapsed(id), world.is_visible(MAIN_VIEW, id)), (Ok(0.0), Ok(false)));
        let update = world.frame(FRAME)[0];
        assert!(update.flags == ENTERS && (update.dt - FRAME).abs() < 1e-9, "{update:?}");
        assert_eq!(world.event_kinds(), [(id, EVENT_ENTERED); 2]);
        assert_eq!((world.combined_events().unwrap().len(), world.combined_visible()), (1, Ok(&[id][..])));
        assert_eq!(events_over(&mut world, 30), []);
    }
}

#[test]
fn the_exit_of_a_former_life_never_comes_and_that_of_the_next_comes_on_time() {
    for (frames_away, restarts) in [(0, 1), (1, 1), (5, 1), (5, 3), (11, 1)] {
        for returns in [false, true] {
            let (mut world, id) = watched();
            // It has left and come back once already within the delay.
            for (place, frames) in [(BEHIND, 1), (AHEAD, 1), (BEHIND, frames_away)] {
                world.move_object(id, place).unwrap();
                assert_eq!(events_over(&mut world, frames), []);
            }
            (0..restarts).for_each(|_| world.restart_object(id, RestartFlags::SIGHT).unwrap());
            if returns {
                world.move_object(id, AHEAD).unwrap();
                assert_eq!(events_over(&mut world, 1), [(0, EVENT_ENTERED); 3]);
                world.move_object(id, BEHIND).unwrap();
            }
            assert_eq!(events_over(&mut world, 40), [(12, EVENT_EXITED); 3][..3 * usize::from(returns)]);
        }
    }
}

#[test]
fn each_flag_does_its_own_part_only() {
    for flags in (0..8).map(RestartFlags::from_bits_retain) {
        let (mut world, id) = watched();
        world.step(1.0).unwrap();
        world.restart_object(id, flags).unwrap();
        let (update, sight) = (world.frame(FRAME)[0], flags.contains(RestartFlags::SIGHT));
        let dt = if flags.contains(RestartFlags::TIME) { FRAME } else { 1.0 + FRAME };
        assert!((update.dt - dt).abs() < 1e-9 && (update.flags == ENTERS) == sight, "{flags:?}: {update:?}");
        assert_eq!(world.events().len(), 2 * usize::from(sight));
    }
}

#[test]
fn it_enters_in_the_band_where_it_is_whatever_the_hysteresis() {
    let (mut world, id) = watched();
    world.set_bands(0, &[11.0], 5.0).unwrap();
    world.frame(FRAME);
    world.move_object(id, [0.0, 0.0, -12.0]).unwrap();
    assert_eq!(world.frame(FRAME)[0].band, 0);
    world.restart_object(id, RestartFlags::SIGHT).unwrap();
    assert_eq!(world.frame(FRAME)[0].band, 1);
    let events: Vec<_> =
        world.events().iter().map(|event| (event.kind, event.band, event.previous_band)).collect();
    assert_eq!(events, [(EVENT_ENTERED, 1, 1); 2]);
}

#[test]
fn a_restart_while_events_are_off_counts_when_they_are_on_again() {
    for (place, kinds) in [(AHEAD, &[EVENT_ENTERED][..]), (BEHIND, &[])] {
        let mut world = plain_world();
        let id = world.ball(AHEAD, 1.0);
        world.frame(FRAME);
        world
            .set_view_config(MAIN_VIEW, &with!(prompt_view(), flags = prompt_view().flags & !VIEW_EVENTS))
            .unwrap();
        world.frame(FRAME);
        world.restart_object(id, RestartFlags::SIGHT).unwrap();
        world.move_object(id, place).unwrap();
        assert_eq!((world.frame(FRAME).len(), world.events().len()), (kinds.len(), 0));
        world.set_view_config(MAIN_VIEW, &prompt_view()).unwrap();
        world.frame(FRAME);
        assert_eq!(world.events().iter().map(|event| event.kind).collect::<Vec<_>>(), kinds);
    }
}

#[test]
fn between_pulls_it_leaves_the_steps_queue_and_never_goes_twice() {
    for flags in [0, OBJECT_ALWAYS_ACTIVE, OBJECT_EVERY_STEP] {
        let mut world = plain_world();
        add_crowd(&mut world, 9).into_iter().for_each(|id| set_flags(&mut world, id, flags));
        world.frame(FRAME);
        let order = ids_of(&world.frame(FRAME));
        world.step(FRAME).unwrap();
        world.next_updates(0, &mut [Update::default(); 3]).unwrap();
        [1, 3, 6]
            .into_iter()
            .for_each(|place| world.restart_object(order[place], RestartFlags::all()).unwrap());
        assert_eq!(ids_of(&world.drain(0)), [4, 5, 7, 8].map(|place| order[place]));
        for update in world.frame(FRAME) {
            let was_restarted = [1, 3, 6].iter().any(|&place| order[place] == update.id);
            assert!(
                (update.dt - FRAME).abs() < 1e-9 && (update.flags == ENTERS) == was_restarted,
                "{update:?}"
            );
        }
        assert_eq!(world.stats().handed_out, 9);
    }
}

#[test]
fn giving_its_update_back_does_not_undo_a_restart() {
    for flags in [RestartFlags::SIGHT, RestartFlags::TIME, RestartFlags::all()] {
        let (mut world, id) = watched();
        assert_eq!(world.frame(1.0).len(), 1);
        world.step(1.0).unwrap();
        world.next_updates(0, &mut [Update::default()]).unwrap();
        world.restart_object(id, flags).unwrap();
        world.return_updates(0, 1).unwrap();
        let elapsed = if flags.contains(RestartFlags::TIME) { 0.0 } else { 1.0 };
        assert!((world.elapsed(id).unwrap() - elapsed).abs() < 1e-9, "{flags:?}");
        assert_eq!(world.drain(0).len(), usize::from(!flags.contains(RestartFlags::SIGHT)));
        let update = world.frame(FRAME)[0];
        assert!((update.dt - elapsed - FRAME).abs() < 1e-9, "{flags:?}: {update:?}");
        assert_eq!(update.flags == ENTERS, flags.contains(RestartFlags::SIGHT));
    }
}

#[test]
fn a_loop_may_restart_the_object_that_it_is_updating() {
    let mut world = world_with(room_for(150));
    add_crowd(&mut world, 200);
    let mut was_restarted = [true; 201];
    for step in 0..30 {
        world.step(FRAME).unwrap();
        let (mut updates, mut count) = (world.updates(0).unwrap(), 0);
        while let Some(update) = updates.try_next().unwrap() {
            let (restarts, flag) = ((count + step) % 3 == 0, &mut was_restarted[update.id.index()]);
            assert!(!std::mem::replace(flag, restarts) || update.flags == ENTERS, "{update:?}");
            if restarts {
                updates.world_mut().restart_object(update.id, RestartFlags::all()).unwrap();
            }
            count += 1;
            if count == 100 {
                break;
            }
        }
        drop(updates);
        assert_eq!(world.stats().handed_out, 100);
        world.self_check().unwrap();
    }
}
