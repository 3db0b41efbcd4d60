//! Objects that go in every step.

use cullis::*;

use crate::support::dice::Dice;
use crate::support::service::Service;
use crate::support::workload::{Pulls, Workload, in_layer, seconds_of};
use crate::support::*;

fn flagged(flags: u32) -> ObjectOptions {
    with!(ObjectOptions::default(), flags = OBJECT_EVERY_STEP | flags, importance = 0.0)
}

fn add_speck(world: &mut World, z: f32, flags: u32) -> Id {
    world.add_sphere(Sphere::new([0.0, 0.0, z], 0.0), &flagged(flags)).unwrap()
}

#[test]
fn they_go_first_in_every_step_whatever_the_rates_and_limits() {
    let slow =
        with!(room_for(20), flags = LAYER_CAP_RATE, best_rate = 2.0, worst_rate = 1.0, hidden_rate = 1.0);
    let no_time = with!(LayerConfig::default(), update_budget = 0.0);
    for (layer, crowd) in
        [(room_for(0), 50), (room_for(1), 50), (slow, 500), (no_time, 50), (room_for(9), 20_000)]
    {
        let (mut world, mut dice) = (world_with(layer), Dice::new(1));
        add_crowd(&mut world, crowd);
        let players = [add_speck(&mut world, -900.0, 0), add_speck(&mut world, 50.0, OBJECT_ALWAYS_ACTIVE)];
        add_speck(&mut world, -10.0, OBJECT_DISABLED);
        for _ in 0..100 {
            let dt = dice.pick(&[FRAME, FRAME, FRAME, 0.0, 1e-7, 3.0]);
            let updates = world.frame(dt);
            assert_eq!(sorted(&ids_of(&updates[..2])), players, "{layer:?}");
            assert!(updates[..2].iter().all(|update| (update.dt - dt).abs() < 1e-9));
            assert!(updates.len() <= (layer.max_updates as usize).max(2), "{layer:?}");
        }
    }
}

#[test]
fn unseen_they_are_like_any_other() {
    for (hidden_rate, count) in [(0.0, 0), (5.0, 10)] {
        let mut world = world_with(with!(unbudgeted_layer(), hidden_rate = hidden_rate));
        let boss = add_speck(&mut world, 50.0, 0);
        assert_eq!(Service::of(&mut world, 120).frames(boss).len(), count);
        world.look([0.0; 3], 3.1);
        assert_eq!(world.frame(FRAME)[0].flags, UPDATE_ENTERED | UPDATE_OVERDUE);
        assert_eq!(Service::of(&mut world, 120).frames(boss).len(), 120);
    }
}

#[test]
fn they_count_towards_the_budgets_and_the_others_still_get_one_update() {
    for pulls in [Pulls::ByLayer, Pulls::MostUrgent] {
        for (own, shared) in [(0.002, f64::INFINITY), (INF, 0.002)] {
            for (cost, others) in [(500.0, 45..=65), (5000.0, 1..=1)] {
                let mut host = Workload::new(shared, 0.0);
                host.world.set_layer_config(0, &with!(LayerConfig::default(), update_budget = own)).unwrap();
                let crowd = host.add(200, 20.0, in_layer(0));
                host.add(2, cost, flagged(0));
                for step in 0..300 {
                    let updates = host.frame(pulls);
                    assert!((seconds_of(&updates[..2]) - 2e-6 * cost).abs() < 1e-9);
                    assert!(others.contains(&(updates.len() - 2)), "{} in step {step}, {own}", updates.len());
                }
                assert!(host.mean_rate(&crowd) > 0.0);
            }
        }
    }
}

#[test]
fn those_of_every_layer_go_before_any_other_object() {
    let mut host = Workload::new(1e-4, 0.0);
    host.add(50, 30.0, with!(in_layer(0), importance = 1e6));
    let bosses = [0, 4, 31].map(|layer| host.add(1, 200.0, with!(flagged(0), layer = layer))[0]);
    for _ in 0..20 {
        let ids: Vec<_> = host.frame(Pulls::MostUrgent).iter().map(|(_, update)| update.id).collect();
        assert_eq!((sorted(&ids[..3]), ids.len()), (bosses.to_vec(), 4));
    }
}

#[test]
fn one_that_is_removed_between_pulls_lets_no_other_pass_max_updates() {
    for (room, count) in [(1, 3), (4, 4), (6, 6)] {
        let mut world = world_with(room_for(room));
        add_crowd(&mut world, 20);
        (0..4).for_each(|_| _ = add_speck(&mut world, -10.0, 0));
        world.frame(FRAME);
        let order = ids_of(&world.frame(FRAME));
        world.step(FRAME).unwrap();
        world.next_updates(0, &mut [Update::default()]).unwrap();
        world.remove_object(order[2]).unwrap();
        assert_eq!(1 + world.drain(0).len(), count, "with room for {room}");
    }
}

#[test]
fn they_can_be_given_back_and_can_lose_the_flag() {
    let mut world = world_with(room_for(1));
    add_crowd(&mut world, 20);
    let players = [(); 3].map(|()| add_speck(&mut world, -10.0, 0));
    world.step(FRAME).unwrap();
    let first = world.next_updates(0, &mut [Update::default(); 8]).unwrap().to_vec();
    world.return_updates(0, 2).unwrap();
    assert_eq!((world.drain(0), sorted(&ids_of(&first))), (first[1..].to_vec(), players.to_vec()));

    players.iter().for_each(|&id| world.set_object_options(id, &with!(flagged(0), flags = 0)).unwrap());
    assert!(Service::of(&mut world, 100).mean_count(&players) < 5.0);
}
