//! Waits of many hours, in one step or in many.

use cullis::*;

use crate::support::service::Service;
use crate::support::*;

const HOUR: f64 = 3600.0;
/// Counts of steps and their lengths. Stamps wrap after 16,384 s, or four steps of more than 4,096 s.
const STRETCHES: [(usize, f64); 9] = [
    (1, 9.2 * HOUR),
    (1, 32_768.0),
    (1, 1e9),
    (4, 3.0 * HOUR),
    (8, 4096.0),
    (32, 1024.0),
    (16_384, 1.0),
    (547, 60.0),
    (1100, 60.0),
];

#[test]
fn flags_dts_and_stats_hold_after_any_wait() {
    for (steps, dt) in STRETCHES {
        let mut world = world_with(room_for(1));
        world.ball([0.0, 0.0, -10.0], 1.0);
        world.frame(0.25);
        for pulls in [false, true] {
            world.set_layer_config(0, &room_for(0)).unwrap();
            for _ in 1..steps {
                world.step(dt).unwrap();
                assert!(!pulls || world.drain(0).is_empty());
            }
            world.set_layer_config(0, &room_for(1)).unwrap();
            let (updates, wait) = (world.frame(dt), steps as f64 * dt);
            assert!(
                matches!(updates[..], [Update { flags: UPDATE_OVERDUE, dt, .. }] if dt == wait),
                "{updates:?}"
            );
            let stats = world.layer_stats(0).unwrap();
            assert_eq!((stats.overdue, stats.mean_wait, stats.longest_wait), (1, wait as f32, wait as f32));
        }
    }
}

#[test]
fn a_new_object_goes_at_the_first_pull_however_late_that_is() {
    for (steps, dt) in STRETCHES {
        for (z, flags) in [(-10.0, UPDATE_ENTERED | UPDATE_OVERDUE), (10.0, UPDATE_HIDDEN)] {
            let mut world = world_with(with!(unbudgeted_layer(), hidden_rate = 1.0));
            world.ball([0.0, 0.0, z], 1.0);
            (0..steps).for_each(|_| world.step(dt).unwrap());
            let found: Vec<_> = world.drain(0).iter().map(|update| update.flags).collect();
            assert_eq!(found, [flags], "after {steps} steps of {dt} s");
        }
    }
}

#[test]
fn the_longest_wait_goes_first_after_hours() {
    for (steps, dt) in STRETCHES {
        let mut world = world_with(room_for(1));
        let ids = add_crowd(&mut world, 12);
        let mut order = Vec::new();
        while order.len() < ids.len() {
            let id = world.frame(0.25)[0].id;
            order.retain(|&other| other != id);
            order.push(id);
        }
        (0..steps).for_each(|_| world.step(dt).unwrap());
        let after: Vec<_> = (0..ids.len()).map(|_| world.frame(0.25)[0].id).collect();
        assert_eq!(after, order, "after {steps} steps of {dt} s");
    }
}

#[test]
fn huge_steps_starve_nobody() {
    for dt in [600.0, HOUR, 4096.0, 16_384.0, 10.0 * HOUR, 1e9] {
        for (room, hidden_rate, rate) in [(1, 0.0, 15.0), (7, 1.0, 15.0), (20, 0.0, 1.0 / 3600.0)] {
            let mut world = world_with(with!(
                room_for(room),
                hidden_rate = hidden_rate,
                best_rate = rate,
                worst_rate = rate
            ));
            let mut ids = add_crowd(&mut world, 200);
            ids.extend((0..20).filter(|_| hidden_rate > 0.0).map(|_| world.ball([0.0, 0.0, 50.0], 1.0)));
            let bound = service::promised_wait(&world.layer_config(0).unwrap(), ids.len(), dt);
            let longest = Service::record(&mut world, 2 * bound, dt, |_, _| {}).longest_wait(&ids);
            assert!(longest <= bound, "{longest} steps of {dt} s, above {bound}, with room for {room}");
        }
    }
}
