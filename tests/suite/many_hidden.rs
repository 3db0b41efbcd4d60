//! A large layer with a hidden rate scores only the voxels that have waited longest, and must miss none.

use cullis::*;

use crate::support::dice::Dice;
use crate::support::service::Service;
use crate::support::*;

/// Above the 16,384 from which not all are scored.
const CROWD: usize = 24_000;
const HALF: [f64; 3] = [4000.0, 50.0, 4000.0];

fn hidden_crowd(layer: LayerConfig) -> (World, Vec<Id>) {
    let mut world = world_with(layer);
    let ids = scatter(&mut world, CROWD, HALF);
    (world, ids)
}

fn assert_is_long(world: &World) {
    assert!(world.layer_stats(0).unwrap().queued_hidden >= 16_384, "too few are hidden to show anything");
}

#[test]
fn each_gets_its_rate_at_any_frame_rate() {
    for (frame_rate, hertz) in [(30.0, 4.0), (60.0, 2.3), (144.0, 7.0)] {
        let (mut world, ids) = hidden_crowd(with!(unbudgeted_layer(), hidden_rate = hertz as f32));
        world.look([0.0, 5000.0, 0.0], 0.0);
        let period: f64 = frame_rate / hertz;
        let service = Service::record(&mut world, (32.0 * period) as usize, 1.0 / frame_rate, |_, _| {});
        assert_is_long(&world);
        for &id in &ids {
            let frames = service.frames(id);
            assert!(frames.len() >= 30, "{frames:?} at {frame_rate}");
            // They were all added at once, and take some periods to spread out.
            let span = (frames[29] - frames[9]) as f64;
            assert!((span / 20.0 / period - 1.0).abs() <= 0.01, "{frames:?} at {frame_rate}");
        }
    }
}

#[test]
fn under_overload_they_go_round_in_turn() {
    const ROOM: usize = 200;
    let (mut world, ids) = hidden_crowd(with!(room_for(ROOM as u32), hidden_rate = 10.0));
    world.look([0.0, 5000.0, 0.0], 0.0);
    let service = Service::of(&mut world, 4 * CROWD / ROOM);
    assert_is_long(&world);
    for &id in &ids {
        assert!(service.frames(id).len() >= 3);
        assert!(service.gaps(id).all(|gap| gap.abs_diff(CROWD / ROOM) <= 2), "{:?}", service.frames(id));
    }
}

#[test]
fn none_is_forgotten_while_the_camera_turns_and_objects_move_and_come_and_go() {
    const PERIOD: usize = 30;
    let (mut world, mut ids) = hidden_crowd(with!(unbudgeted_layer(), hidden_rate = 60.0 / PERIOD as f32));
    let (mut dice, mut last_steps) = (Dice::new(5), vec![0; CROWD]);
    let mut places: std::collections::HashMap<_, _> = ids.iter().copied().zip(0..).collect();
    for step in 1..10 * PERIOD {
        world.look([10.0 * step as f32, 0.0, 0.0], step as f32 * 0.07);
        for change in 0..if step / 40 % 2 == 0 { 400 } else { 8 } {
            let place = dice.bits() as usize % CROWD;
            match change % 8 {
                0 => {
                    world.remove_object(ids[place]).unwrap();
                    (ids[place], last_steps[place]) = (world.ball(dice.point(HALF), 0.5), step);
                    places.insert(ids[place], place);
                }
                1 => world.restart_object(ids[place], RestartFlags::SIGHT).unwrap(),
                _ => world.move_object(ids[place], dice.point(HALF)).unwrap(),
            }
        }
        world.frame(FRAME).iter().for_each(|update| last_steps[places[&update.id]] = step);
        assert_is_long(&world);
        let stats = world.layer_stats(0).unwrap();
        assert_eq!((stats.queued + stats.queued_hidden) as usize, CROWD);
        // The first period only begins the waits, and one that has changed places may be noticed 15 steps late.
        let longest = step - last_steps.iter().min().unwrap();
        assert!(
            longest <= if step <= 2 * PERIOD + 16 { step } else { PERIOD + 16 },
            "{longest} in step {step}"
        );
    }
}

#[test]
fn updates_that_are_given_back_keep_their_turn() {
    let (mut world, ids) = hidden_crowd(with!(unbudgeted_layer(), hidden_rate = 10.0));
    world.look([0.0, 5000.0, 0.0], 0.0);
    let mut counts = vec![0; CROWD + 1];
    for step in 0..130 {
        world.step(FRAME).unwrap();
        // The loop ends in the middle of a batch, and now and then long after the first fill.
        let taken = if step % 10 == 9 { 2500 } else { 250 };
        world.updates(0).unwrap().take(taken).for_each(|update| counts[update.id.index()] += 1);
    }
    assert_is_long(&world);
    let counts = ids.iter().map(|id| counts[id.index()]);
    assert_eq!((counts.clone().min(), counts.max()), (Some(2), Some(3)));
}

#[test]
fn waits_that_are_too_long_to_count_still_go_oldest_first() {
    const ROOM: usize = 200;
    let (mut world, ids) = hidden_crowd(with!(room_for(ROOM as u32), hidden_rate = 1.0));
    world.look([0.0, 5000.0, 0.0], 0.0);
    let service = Service::record(&mut world, 3 * CROWD / ROOM, 600.0, |_, _| {});
    assert!(service.longest_wait(&ids) <= CROWD / ROOM + 2, "{}", service.longest_wait(&ids));
}

#[test]
fn objects_that_are_never_due_do_not_block_the_others() {
    const PERIOD: usize = 30;
    let (mut world, ids) = hidden_crowd(with!(unbudgeted_layer(), hidden_rate = 60.0 / PERIOD as f32));
    world.look([0.0, 5000.0, 0.0], 0.0);
    let (restarted, others) = ids.split_at(3000);
    let restart = |world: &mut World, _| {
        restarted.iter().for_each(|&id| world.restart_object(id, RestartFlags::TIME).unwrap());
    };
    let service = Service::record(&mut world, 6 * PERIOD, FRAME, restart);
    assert!(service.mean_count(others) >= 4.5, "{}", service.mean_count(others));
}

#[test]
fn they_keep_their_rate_after_a_time_in_which_they_were_few() {
    const PERIOD: usize = 30;
    let (mut world, _) = hidden_crowd(with!(unbudgeted_layer(), hidden_rate = 60.0 / PERIOD as f32));
    world.look([0.0, 5000.0, 0.0], 0.0);
    Service::of(&mut world, 4 * PERIOD);
    world
        .set_camera_pose(MAIN_VIEW, &CameraPose { far_distance: INF, ..pose([0.0, 0.0, 2000.0], 0.0) })
        .unwrap();
    Service::of(&mut world, 4 * PERIOD);
    assert!(world.layer_stats(0).unwrap().queued_hidden < 16_384);
    let hidden_before = world.layer_stats(0).unwrap().queued_hidden as usize;
    world.look([0.0, 5000.0, 0.0], 0.0);
    for step in 0..PERIOD / 2 {
        let count = world.frame(FRAME).len();
        assert!(count >= hidden_before / PERIOD / 2, "{count} in step {step}");
    }
}
