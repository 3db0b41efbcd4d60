//! What holds when there is not room for all: the worst rate, a hero's rate, and the order after a cut.

use cullis::*;

use crate::support::dice::Dice;
use crate::support::service::{Service, promised_wait};
use crate::support::workload::{Pulls, Workload, in_layer};
use crate::support::*;

fn add_hero(world: &mut World, importance: f32) -> Id {
    let options = with!(ObjectOptions::default(), importance = importance);
    world.add_sphere(Sphere::new([0.0, -1.0, -6.0], 1.0), &options).unwrap()
}

fn rated(room: usize, best_rate: f64, worst_rate: f64) -> LayerConfig {
    with!(room_for(room as u32), best_rate = best_rate as f32, worst_rate = worst_rate as f32)
}

#[test]
fn the_worst_rate_holds_with_a_fifth_more_room_than_it_needs() {
    for frame_rate in [30.0, 50.0, 60.0, 144.0] {
        for (best, worst) in [(60.0, 15.0), (60.0, 4.0), (25.0, 25.0), (144.0, 10.0), (20.0, 7.0)] {
            for (count, heroes) in [(10, 1), (57, 0), (400, 9), (1500, 0)] {
                let room = (1.2 * count as f64 * worst / frame_rate - 1e-9).ceil() as usize;
                let mut world = world_with(rated(room, best, worst));
                let mut ids = add_crowd(&mut world, count - heroes);
                ids.extend((0..heroes).map(|_| add_hero(&mut world, 1e6)));
                let period = (frame_rate / worst).ceil() as usize;
                Service::record(&mut world, 3 * period, 1.0 / frame_rate, |_, _| {});
                let longest = Service::record(&mut world, 40 + 4 * period, 1.0 / frame_rate, |_, _| {})
                    .longest_wait(&ids);
                assert!(
                    longest <= period,
                    "{longest} steps for {count} at {worst} Hz and {frame_rate} frames"
                );
            }
        }
    }
}

#[test]
fn the_worst_rate_holds_under_a_time_budget_too() {
    // Where the leaders grow in number, as many others can be a step late, once.
    let cases = [Pulls::ByLayer, Pulls::MostUrgent].map(|pulls| [(pulls, 2.0, 0), (pulls, 30.0, 40)]);
    for (pulls, importance, most_late) in cases.concat() {
        let mut host = Workload::new(0.003, 0.0);
        let last = u32::from(pulls == Pulls::MostUrgent);
        host.add(300, 10.0, with!(in_layer(0), importance = importance));
        host.add(700, 10.0, in_layer(last));
        host.spend(30, pulls);
        let dts = (0..400).flat_map(|_| host.frame(pulls)).map(|(_, update)| update.dt);
        let late: Vec<_> = dts.filter(|&dt| dt > 4.5 * FRAME).collect();
        assert!(
            late.len() <= most_late && late.iter().all(|&dt| dt < 5.5 * FRAME),
            "{} late with {pulls:?}: {late:?}",
            late.len()
        );
    }
}

#[test]
fn a_hero_keeps_the_best_rate_under_any_overload() {
    let loads =
        [(2000, 200), (2000, 2), (300, 3), (50, 2), (1999, 500), (399, 100), (39, 10), (17_000, 1000)];
    let paces =
        [(60.0, 15.0, 60.0), (15.0, 15.0, 60.0), (60.0, 60.0, 60.0), (60.0, 15.0, 144.0), (30.0, 7.5, 30.0)];
    for ((count, room), (best, worst, frame_rate)) in
        loads.into_iter().flat_map(|load| paces.map(|pace| (load, pace)))
    {
        for flags in [0, LAYER_CAP_RATE].into_iter().take(if count > 2000 { 1 } else { 2 }) {
            let layer = with!(rated(room, best, worst), flags = flags);
            let mut world = world_with(layer);
            let mut ids = add_crowd(&mut world, count);
            let hero = add_hero(&mut world, 1e6);
            let service = Service::record(&mut world, 240, 1.0 / frame_rate, |_, _| {});
            let rate = service.frames(hero).len() as f64 * frame_rate / 240.0;
            assert!(rate >= 0.98 * best, "{rate} Hz among {count} at {frame_rate} frames: {layer:?}");
            ids.push(hero);
            assert!(service.longest_wait(&ids) <= promised_wait(&layer, count + 1, 1.0 / frame_rate));
        }
    }
}

#[test]
fn a_hero_keeps_its_rate_through_hitches() {
    for (room, hitch) in [(20, 30.0), (200, 2.0), (600, 1.0), (200, 1e5)] {
        let mut world = world_with(room_for(room));
        add_crowd(&mut world, 2000);
        let hero = add_hero(&mut world, 1e6);
        for step in 0..100 {
            let updates = world.frame(if step % 30 == 29 { hitch } else { FRAME });
            assert!(ids_of(&updates).contains(&hero), "in step {step}, with room for {room}");
        }
    }
}

#[test]
fn a_hero_keeps_its_rate_under_a_time_budget() {
    for (pulls, layer) in [(Pulls::ByLayer, 0), (Pulls::MostUrgent, 0), (Pulls::MostUrgent, 1)] {
        let mut host = Workload::new(0.001, 0.0);
        host.world.set_layer_config(0, &with!(unbudgeted_layer(), best_rate = 15.0)).unwrap();
        host.add(2000, 20.0, in_layer(0));
        let hero = host.add(1, 20.0, with!(in_layer(layer), importance = 1e6));
        host.spend(300, pulls);
        let period = if layer == 0 { 4 } else { 1 };
        assert!(
            host.mean_rate(&hero) >= 0.98 / f64::from(period),
            "{} in layer {layer}",
            host.mean_rate(&hero)
        );
    }
}

#[test]
fn after_a_cut_the_most_prominent_lead_although_others_have_paused_waits() {
    for (count, room) in [(1000, 50), (1000, 200), (300, 10), (1000, 300)] {
        let mut world = world_with(room_for(room));
        add_crowd(&mut world, count);
        let large: Vec<_> = (0..room / 2).map(|i| world.ball([i as f32 * 0.01, 0.0, -30.0], 20.0)).collect();
        Service::of(&mut world, 150);
        world.look([0.0; 3], 3.1);
        Service::of(&mut world, 600);
        world.look([0.0; 3], 0.0);
        let updates = world.frame(FRAME);
        assert_eq!(sorted(&ids_of(&updates[..large.len()])), large, "among {count} with room for {room}");
        assert!(updates.iter().all(|update| update.flags == UPDATE_ENTERED | UPDATE_OVERDUE));
    }
}

#[test]
fn a_shaking_or_swaying_camera_starves_nobody() {
    // Degrees, hertz, the room and the hidden rate.
    let cases = [
        (1.7, 7.0, 20, 0.0),
        (0.5, 23.0, 5, 0.0),
        (30.0, 0.7, 40, 4.0),
        (60.0, 3.0, 30, 0.0),
        (5.0, 11.0, 60, 30.0),
    ];
    for (degrees, hertz, room, hidden_rate) in cases {
        let layer = with!(room_for(room), hidden_rate = hidden_rate);
        let (mut world, mut dice) = (world_with(layer), Dice::new(1));
        let ids: Vec<_> = (0..1500)
            .map(|_| world.ball(dice.point([500.0, 25.0, 500.0]), dice.between(0.5, 4.0) as f32))
            .collect();
        let (mut waits, mut was_queued, mut longest) = (vec![0; 1501], vec![false; 1501], 0);
        for step in 0..1500 {
            let phase = f64::from(step) * FRAME * hertz * std::f64::consts::TAU;
            world.look([0.0; 3], (degrees * phase.sin()).to_radians() as f32);
            world.step(FRAME).unwrap();
            for id in if hidden_rate > 0.0 { &ids } else { world.visible(MAIN_VIEW).unwrap() } {
                (waits[id.index()], was_queued[id.index()]) = (waits[id.index()] + 1, true);
                longest = longest.max(waits[id.index()]);
            }
            world.drain(0).iter().for_each(|update| waits[update.id.index()] = 0);
        }
        let slowest = with!(layer, worst_rate = if hidden_rate > 0.0 { hidden_rate.min(15.0) } else { 15.0 });
        let bound = promised_wait(&slowest, was_queued.iter().filter(|&&was| was).count(), FRAME);
        assert!(longest <= bound, "{longest} steps, above {bound}, at {degrees} degrees");
    }
}
