//! The `dt` of updates, updates given back, and edits between pulls.

use std::collections::BTreeMap;

use cullis::*;

use crate::support::dice::Dice;
use crate::support::*;

fn pull(world: &mut World, capacity: usize) -> Vec<Update> {
    world.next_updates(0, &mut vec![Update::default(); capacity]).unwrap().to_vec()
}

#[track_caller]
fn assert_dt(updates: &[Update], dt: f64) {
    assert!(matches!(updates, [update] if (update.dt - dt).abs() <= 1e-4), "{updates:?}, not {dt}");
}

#[test]
fn the_first_dt_runs_from_when_the_object_was_added() {
    let mut world = plain_world();
    world.set_clock(|| 1.7e9);
    world.step(5000.0).unwrap();
    world.ball([0.0, 0.0, -10.0], 1.0);
    world.step(0.25).unwrap();
    assert_dt(&world.frame(0.5), 0.75);
}

#[test]
fn time_unseen_or_disabled_is_in_the_next_dt() {
    let mut world = plain_world();
    let id = world.ball([0.0, 0.0, -10.0], 1.0);
    world.frame(1.0);
    world.look([0.0; 3], 3.0);
    assert_eq!(world.frame(3.0 * 86_400.0), []);
    world.look([0.0; 3], 0.0);
    assert_dt(&world.frame(0.125), 3.0 * 86_400.0 + 0.125);
    world.set_object_options(id, &with!(ObjectOptions::default(), flags = OBJECT_DISABLED)).unwrap();
    assert_eq!(world.frame(2.0), []);
    world.set_object_options(id, &ObjectOptions::default()).unwrap();
    assert_dt(&world.frame(1.0), 3.0);
}

#[test]
fn dts_add_up_to_age_through_pauses_and_slow_motion() {
    let mut world = world_with(with!(room_for(25), hidden_rate = 3.0));
    let (mut dice, mut now, mut clocks) = (Dice::new(3), 0.0, BTreeMap::new());
    for frame in 0..4000 {
        if frame % 10 == 0 {
            clocks.insert(world.ball(dice.point([50.0; 3]), 1.0), now);
        }
        let dt = [FRAME, 0.0, 1e-6, 1.0 / 144.0, 7.3][frame / 50 % 5];
        now += dt;
        world.look([0.0; 3], frame as f32 * 0.01);
        for update in world.frame(dt) {
            let clock = clocks.get_mut(&update.id).unwrap();
            *clock += update.dt;
            assert!(update.dt >= 0.0 && (*clock - now).abs() <= 1e-4, "{clock} at {now}: {update:?}");
        }
    }
    assert!(clocks.values().all(|&clock| now - clock < 1000.0));
    assert!((world.stats().time - now).abs() < 1e-6);
}

#[test]
fn a_pause_makes_nothing_due() {
    let mut world = world_with(with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, hidden_rate = 10.0));
    scatter(&mut world, 200, [50.0; 3]);
    (0..20).for_each(|_| drop(world.frame(FRAME)));
    world.frame(0.0);
    (0..100).for_each(|_| assert_eq!(world.frame(0.0), []));
    assert_eq!(world.frame(1.0).len(), 200);
}

#[test]
fn a_layer_can_clamp_dt() {
    let mut world = world_with(with!(unbudgeted_layer(), max_dt = 0.25));
    world.ball([0.0, 0.0, -10.0], 1.0);
    assert_dt(&world.frame(10.0), 0.25);
    assert_dt(&world.frame(0.1), 0.1);
}

#[test]
fn returned_updates_keep_their_place_and_their_dt() {
    let [mut steady, mut fickle] = [(); 2].map(|()| world_with(room_for(150)));
    add_crowd(&mut steady, 400);
    add_crowd(&mut fickle, 400);
    let mut dice = Dice::new(4);
    for _ in 0..30 {
        fickle.step(FRAME).unwrap();
        let mut kept = Vec::new();
        while let batch @ [_, ..] = &pull(&mut fickle, 16)[..] {
            let returned = dice.below(batch.len() + 1);
            fickle.return_updates(0, returned).unwrap();
            kept.extend_from_slice(&batch[..batch.len() - returned]);
        }
        assert_eq!(kept, steady.frame(FRAME));
        assert_eq!(fickle.layer_stats(0).unwrap().handed_out, 150);
    }
}

#[test]
fn a_loop_that_ends_early_is_like_one_with_less_room() {
    let (mut limited, mut interrupted) = (world_with(room_for(10)), plain_world());
    add_crowd(&mut limited, 100);
    add_crowd(&mut interrupted, 100);
    for _ in 0..60 {
        interrupted.step(FRAME).unwrap();
        let batch = pull(&mut interrupted, 64);
        interrupted.return_updates(0, batch.len() - 10).unwrap();
        assert_eq!(batch[..10], limited.frame(FRAME));
    }
}

#[test]
fn only_the_latest_pull_can_be_returned() {
    let mut world = plain_world();
    add_crowd(&mut world, 20);
    let refusal = |world: &mut World, count| world.return_updates(0, count).unwrap_err().to_string();
    assert!(refusal(&mut world, 1).contains("count"));
    world.step(FRAME).unwrap();
    pull(&mut world, 8);
    let latest = pull(&mut world, 4);
    assert!(refusal(&mut world, 5).contains("count"));
    world.return_updates(0, 3).unwrap();
    assert!(refusal(&mut world, 2).contains("count"));
    assert_eq!(pull(&mut world, 3), latest[1..]);
    world.step(FRAME).unwrap();
    assert!(refusal(&mut world, 1).contains("count"));
}

#[test]
fn returning_the_update_of_a_removed_object_is_harmless() {
    let mut world = plain_world();
    add_crowd(&mut world, 20);
    world.step(FRAME).unwrap();
    let batch = pull(&mut world, 8);
    world.remove_object(batch[6].id).unwrap();
    world.move_object(batch[7].id, [0.0, 0.0, -900.0]).unwrap();
    world.return_updates(0, 3).unwrap();
    let rest = world.drain(0);
    assert_eq!((rest.len(), rest[0].id, rest[1].id), (14, batch[5].id, batch[7].id));
    assert_dt(&rest[1..2], FRAME);
    world.self_check().unwrap();
}

#[test]
fn edits_between_pulls_lose_and_repeat_nothing() {
    let mut world = plain_world();
    let (mut dice, mut ids) = (Dice::new(5), add_crowd(&mut world, 3000));
    for round in 0..24 {
        // After steps that used little of the queue, only its front is ordered, and the rest comes later.
        for _ in 0..round % 3 * 4 {
            world.step(FRAME).unwrap();
            pull(&mut world, 40);
        }
        let mut owed: std::collections::BTreeSet<_> = world.see().into_iter().collect();
        let mut is_first_pull = true;
        loop {
            for _ in 0..if is_first_pull { 200 } else { 6 } {
                let (place, ahead) = (dice.below(ids.len()), dice.point([50.0, 50.0, 0.0]));
                let (id, ahead) = (ids[place], [ahead[0], ahead[1], -dice.between(60.0, 400.0) as f32]);
                match dice.below(5) {
                    0 => {
                        world.remove_object(id).unwrap();
                        owed.remove(&id);
                        ids[place] = world.ball(ahead, 1.0);
                    }
                    1 => world.set_box(id, OrientedBox::aligned(ahead, [40.0, 1.0, 1.0])).unwrap(),
                    2 if dice.chance(0.2) => {
                        world
                            .set_object_options(id, &with!(ObjectOptions::default(), flags = OBJECT_DISABLED))
                            .unwrap();
                        owed.remove(&id);
                    }
                    _ => world.move_object(id, ahead).unwrap(),
                }
            }
            is_first_pull = false;
            match dice.below(40) {
                0 => world.shift_origin(dice.point([1.0; 3])).unwrap(),
                1 => world.set_config(&with!(unbudgeted(), voxel_size = dice.pick(&[0.0, 30.0]))).unwrap(),
                2 => world
                    .set_layer_config(0, &with!(unbudgeted_layer(), best_rate = dice.pick(&[20.0, 90.0])))
                    .unwrap(),
                _ => {}
            }
            let mut batch = pull(&mut world, 32);
            if batch.is_empty() {
                break;
            } else if dice.chance(0.3) {
                world.return_updates(0, batch.split_off(batch.len() / 2).len()).unwrap();
            }
            batch.iter().for_each(|update| assert!(owed.remove(&update.id), "not owed: {update:?}"));
        }
        assert!(owed.is_empty(), "{} updates were lost", owed.len());
        world.self_check().unwrap();
    }
}

#[test]
fn changing_layer_gives_no_second_update_in_a_step() {
    let mut world = plain_world();
    let id = world.ball([0.0, 0.0, -10.0], 1.0);
    assert_dt(&world.frame(0.5), 0.5);
    world.set_object_options(id, &with!(ObjectOptions::default(), layer = 3)).unwrap();
    assert_eq!(world.drain(3), []);
    assert_eq!(world.frame(0.25), []);
    assert_dt(&world.drain(3), 0.25);
}

#[test]
fn elapsed_is_the_dt_that_an_update_would_carry_now() {
    for max_dt in [INF, 0.05] {
        let mut world = world_with(with!(room_for(10), max_dt = max_dt, hidden_rate = 3.0));
        let (ids, mut dice) = (scatter(&mut world, 100, [50.0; 3]), dice::Dice::new(1));
        assert_eq!(world.elapsed(ids[0]), Ok(0.0));
        for _ in 0..100 {
            world.step(dice.pick(&[FRAME, FRAME, 0.0, 0.4])).unwrap();
            let before: Vec<_> = ids.iter().map(|&id| world.elapsed(id).unwrap()).collect();
            let updates = pull(&mut world, 10);
            world.return_updates(0, updates.len() / 2).unwrap();
            for (&id, elapsed) in ids.iter().zip(before) {
                let place = updates.iter().position(|update| update.id == id);
                assert!(place.is_none_or(|place| updates[place].dt == elapsed));
                let has_gone = place.is_some_and(|place| place < updates.len().div_ceil(2));
                assert_eq!(world.elapsed(id), Ok(if has_gone { 0.0 } else { elapsed }));
            }
        }
    }
}
