//! Parts of a very long queue sleep, and must wake on time.

use std::collections::VecDeque;

use cullis::*;

use crate::support::dice::Dice;
use crate::support::service::{Service, promised_wait};
use crate::support::*;

/// A queue sleeps from 16 times 1,024 objects.
const CROWD: usize = 20_000;
const ROOM: usize = 100;
/// The steps in which a crowd of equals goes round.
const ROUND: usize = CROWD / ROOM;
const MOST_STEPS_LATE: usize = 15;
/// An importance that puts any object of the crowd off the top of the scale, where all weigh the same.
const VITAL: f32 = 1e12;

fn of_importance(importance: f32) -> ObjectOptions {
    with!(ObjectOptions::default(), importance = importance)
}

fn any_sphere(dice: &mut Dice) -> Sphere {
    let [x, y, z] = dice.point([100.0; 3]);
    Sphere::new([x, y, z - 800.0], 1.0)
}

/// The crowd takes the importances in turn. It stands still, since moving objects never sleep.
fn crowded_world(layer: LayerConfig, importances: &[f32]) -> (World, Vec<Id>) {
    let (mut world, mut dice) = (world_with(layer), Dice::new(1));
    let add = |&importance| world.add_sphere(any_sphere(&mut dice), &of_importance(importance)).unwrap();
    let ids = importances.iter().cycle().take(CROWD).map(add).collect();
    (world, ids)
}

#[test]
fn among_equals_the_longest_wait_always_goes_first() {
    // Among equals a wake time has nothing to spare. Uneven steps show whether it is kept in game time.
    for (importances, unevenness) in
        [(&[VITAL][..], 0.0), (&[VITAL], 0.5), (&[0.0], 0.0), (&[VITAL, 0.0], 0.0)]
    {
        let (mut world, ids) = crowded_world(room_for(ROOM as u32), importances);
        let mut places = vec![0; CROWD + 1];
        ids.iter().enumerate().for_each(|(place, id)| places[id.index()] = place);
        // For each importance, the steps in which its objects last went, oldest first.
        let mut queues = vec![VecDeque::from(vec![0; CROWD / importances.len()]); importances.len()];
        let (mut last_steps, mut dice) = (vec![0; CROWD], Dice::new(2));
        for step in 1..6 * ROUND {
            let updates = world.frame(FRAME * (1.0 + dice.between(-unevenness, unevenness)));
            assert_eq!(updates.len(), ROOM);
            // Bands may swap neighbours within a step, so only who goes in it counts.
            let mut chosen: Vec<_> = updates.iter().map(|update| places[update.id.index()]).collect();
            chosen.sort_by_key(|&place| last_steps[place]);
            for place in chosen {
                let queue = &mut queues[place % importances.len()];
                // A speck's weight follows the layer's mean, which comes from a sample. So it can grow in its sleep.
                let slack = if place % importances.len() == 1 { MOST_STEPS_LATE } else { 0 };
                assert!(last_steps[place] <= queue[0] + slack, "in step {step} of {importances:?}");
                queue.remove(queue.partition_point(|&last| last < last_steps[place]));
                queue.push_back(step);
                last_steps[place] = step;
            }
        }
    }
}

#[test]
fn no_wait_in_a_sleeping_queue_passes_the_promised_bound() {
    // With one rate the bound is at its tightest, and with little room at its longest.
    for (room, best_rate) in [(1024, 15.0), (1024, 60.0), (ROOM as u32, 60.0)] {
        let layer = with!(room_for(room), best_rate = best_rate, worst_rate = 15.0);
        let (mut world, ids) = crowded_world(layer, &[VITAL, VITAL, VITAL, 1.0, 0.0]);
        let bound = promised_wait(&layer, CROWD, FRAME);
        let sway = |world: &mut World, step: usize| world.look([(step as f32 * 0.1).sin(), 0.0, 0.0], 0.0);
        let longest = Service::record(&mut world, 3 * bound, FRAME, sway).longest_wait(&ids);
        assert!(longest <= bound, "{longest} steps, above {bound}: {layer:?}");
    }
}

/// `set_prominent` takes one object from a speck to many times the size of the crowd, or back.
fn assert_growth_is_noticed(mut set_prominent: impl FnMut(&mut World, Id, bool)) {
    let (mut world, _) = crowded_world(room_for(ROOM as u32), &[1.0]);
    let subject = world.ball([0.0, 0.0, -400.0], 0.4);
    let steps_before_its_turn = |world: &mut World, most: usize| {
        (0..most).take_while(|_| !ids_of(&world.frame(FRAME)).contains(&subject)).count()
    };
    set_prominent(&mut world, subject, false);
    Service::of(&mut world, 2 * ROUND);
    // After a third of a round, its new size makes it the most urgent of all.
    let lateness = (ROUND / 3..ROUND / 3 + 32).map(|wait| {
        set_prominent(&mut world, subject, false);
        assert!(steps_before_its_turn(&mut world, 3 * ROUND) < 3 * ROUND, "it starves");
        assert_eq!(steps_before_its_turn(&mut world, wait), wait, "it is prominent already");
        set_prominent(&mut world, subject, true);
        steps_before_its_turn(&mut world, ROUND)
    });
    let lateness: Vec<_> = lateness.collect();
    assert!(lateness.iter().all(|&steps| steps <= MOST_STEPS_LATE), "{lateness:?}");
    assert!(lateness.iter().any(|&steps| steps > 0), "it never slept, so these tests show nothing");
}

#[test]
fn a_sleeper_that_grows_important_is_at_most_fifteen_steps_late() {
    assert_growth_is_noticed(|world, id, is_prominent| {
        world.set_object_options(id, &of_importance(if is_prominent { VITAL } else { 0.0 })).unwrap();
    });
}

#[test]
fn a_sleeper_that_the_camera_comes_near_is_at_most_fifteen_steps_late() {
    assert_growth_is_noticed(|world, _, is_near| {
        world.look([0.0, 0.0, if is_near { -398.0 } else { 0.0 }], 0.0)
    });
}

#[test]
fn an_arrival_among_sleepers_goes_at_once() {
    // An arrival starts with a wait of three rounds, and so is the most urgent.
    let worst_rate = (1.0 / (3.0 * ROUND as f64 * FRAME)) as f32;
    let layer = with!(room_for(ROOM as u32), worst_rate = worst_rate, best_rate = worst_rate);
    let (mut world, ids) = crowded_world(layer, &[1.0]);
    let clip = |world: &mut World, x: f32| world.set_clip_planes(MAIN_VIEW, &[[1.0, 0.0, 0.0, x]]).unwrap();
    let disabled = with!(ObjectOptions::default(), flags = OBJECT_DISABLED);
    ids[..ROUND].iter().for_each(|&id| world.set_object_options(id, &disabled).unwrap());
    clip(&mut world, 80.0);
    Service::of(&mut world, 2 * ROUND);

    let (mut dice, mut arrivals) = (Dice::new(3), [0; 3]);
    for (step, &id) in ids[..ROUND].iter().enumerate() {
        match step % 3 {
            0 => clip(&mut world, 80.0 + step as f32 * 0.05),
            1 => world.set_object_options(id, &ObjectOptions::default()).unwrap(),
            _ => _ = world.add_sphere(any_sphere(&mut dice), &ObjectOptions::default()).unwrap(),
        }
        let updates = world.frame(FRAME);
        let entered: Vec<_> = world.events().iter().map(|event| event.id).collect();
        assert_eq!(sorted(&ids_of(&updates[..entered.len()])), sorted(&entered), "in step {step}");
        assert!(world.layer_stats(0).unwrap().queued >= 16 * 1024, "the queue is too short to sleep");
        arrivals[step % 3] += entered.len();
    }
    assert!(arrivals.iter().all(|&count| count > 40), "{arrivals:?}");
}
