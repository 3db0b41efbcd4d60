//! One budget for all layers.

use cullis::*;

use crate::support::workload::{Pulls, Workload, in_layer, percentile, seconds_of};
use crate::support::*;

const BUDGET: f64 = 0.002;
const ALL_PULLS: [Pulls; 3] = [Pulls::MostUrgent, Pulls::MostUrgentLoop, Pulls::ByLayer];

/// Each layer has a count of objects, and the microseconds that each takes.
fn layered(layers: &[(usize, f64)], tick: f64) -> (Workload, Vec<Vec<Id>>) {
    let mut host = Workload::new(BUDGET, tick);
    let ids =
        (0..).zip(layers).map(|(layer, &(count, cost))| host.add(count, cost, in_layer(layer))).collect();
    (host, ids)
}

fn of_layer(updates: &[(u32, Update)], layer: u32) -> impl Iterator<Item = &(u32, Update)> {
    updates.iter().filter(move |(of, _)| *of == layer)
}

#[test]
fn each_step_uses_the_budget_and_keeps_to_it_and_none_starves() {
    let many: Vec<_> = (0..32).map(|layer| (60, [3.0, 15.0, 40.0, 8.0][layer % 4])).collect();
    let mixes: [&[(usize, f64)]; 6] = [
        &[(150, 20.0), (150, 20.0)],
        &[(40, 300.0), (100, 15.0), (200, 3.0)],
        &[(200, 3.0), (100, 15.0), (40, 300.0)],
        &[(3, 10.0), (250, 30.0), (1, 200.0)],
        &[(250, 10.0), (30, 100.0), (30, 100.0), (30, 100.0), (30, 100.0), (30, 100.0), (30, 100.0)],
        &many,
    ];
    for (mix, pulls) in mixes.into_iter().flat_map(|mix| ALL_PULLS.map(|pulls| (mix, pulls))) {
        let (mut host, ids) = layered(mix, 0.0);
        for layer in (1..mix.len() as u32).step_by(2).filter(|_| pulls == Pulls::MostUrgentLoop) {
            host.world
                .set_layer_config(layer, &with!(unbudgeted_layer(), best_rate = 20.0, worst_rate = 5.0))
                .unwrap();
        }
        let spent = host.spend(600, pulls);
        // Pulls by layer cannot know, in the first step, which layers are still to come.
        let spent = &spent[usize::from(pulls == Pulls::ByLayer)..];
        let [least, most] = [0.0, 1.0].map(|share| percentile(spent, share));
        let (dearest, longest) =
            (mix.iter().map(|layer| layer.1).fold(0.0, f64::max), host.longest_wait(&ids.concat()));
        let context = format!("{least} to {most} s, and waits of {longest}, for {pulls:?} of {mix:?}");

        assert!(least >= 0.8 * BUDGET && most <= 1.15 * BUDGET + 2e-6 * dearest, "{context}");

        let rounds = match pulls {
            // A later layer is only sure of one update a step.
            Pulls::ByLayer => mix[1..].iter().map(|layer| layer.0).max().unwrap() as f64,
            _ => mix.iter().map(|&(count, cost)| count as f64 * cost * 1e-6).sum::<f64>() / BUDGET,
        };
        assert!(longest as f64 <= (12.0 + 5.0 * (rounds + 2.0)).min(599.0), "{context}");
    }
}

#[test]
fn objects_get_the_same_rates_in_one_layer_or_in_several() {
    for (counts, importances) in
        [([600, 600], [1.0, 1.0]), ([100, 1500], [1.0, 1.0]), ([300, 900], [3.0, 1.0])]
    {
        let [together, apart] = [0, 5].map(|second| {
            let mut host = Workload::new(BUDGET, 0.0);
            let ids = [(0, 0), (1, second)].map(|(kind, layer)| {
                host.add(counts[kind], 20.0, with!(in_layer(layer), importance = importances[kind]))
            });
            host.spend(300, Pulls::MostUrgent);
            ids.map(|ids| host.mean_rate(&ids))
        });
        let is_alike = |kind: usize| (0.8..1.25).contains(&(apart[kind] / together[kind]));
        assert!(is_alike(0) && is_alike(1), "{together:?} against {apart:?} for {counts:?}");
    }
}

#[test]
fn a_layer_that_once_had_room_for_all_does_not_keep_it_from_more_urgent_ones() {
    let mut host = Workload::new(BUDGET, 0.0);
    host.world.set_layer_config(0, &with!(unbudgeted_layer(), worst_rate = 60.0)).unwrap();
    host.add(90, 20.0, with!(in_layer(0), importance = 0.01));
    host.spend(10, Pulls::MostUrgent);
    host.add(1000, 20.0, in_layer(1));
    host.spend(100, Pulls::MostUrgent);
    let large: usize = (0..100).map(|_| of_layer(&host.frame(Pulls::MostUrgent), 1).count()).sum();
    assert!(large >= 100 * 60, "{large} of about 11,000 updates");
}

#[test]
fn the_most_urgent_come_first_whatever_their_layer() {
    let mut world = plain_world();
    let mut add = |(layer, radius)| {
        (layer, world.add_sphere(Sphere::new([0.0, 0.0, -100.0], radius), &in_layer(layer)).unwrap())
    };
    let expected = [(31, 16.0), (0, 11.0), (7, 8.0), (31, 6.0), (0, 4.5)].map(&mut add);
    add((3, 50.0));
    let (mask, mut batch) = (1 | 1 << 7 | 1 << 20 | 1 << 31, [Update::default(); 8]);
    world.step(FRAME).unwrap();
    let order: Vec<_> =
        world.most_urgent_updates(mask).unwrap().map(|(layer, update)| (layer, update.id)).collect();
    assert_eq!(order, expected);
    for empty in [mask, 0] {
        assert_eq!(world.next_most_urgent(empty, &mut batch), Ok((0, &[][..])));
    }
    assert_eq!(world.drain(3).len(), 1);
}

#[test]
fn what_one_layer_does_not_need_the_others_get() {
    for pulls in ALL_PULLS {
        let (mut host, ids) = layered(&[(90, 20.0), (500, 20.0)], 0.0);
        host.spend(20, pulls);
        host.world.remove_objects(&ids[0][2..]).unwrap();
        for _ in 0..20 {
            let share = seconds_of(of_layer(&host.frame(pulls), 1)) / BUDGET;
            assert!(share >= 0.95, "{share} with {pulls:?}");
        }
    }
}

#[test]
fn each_layers_own_limits_hold_and_its_budget_counts_its_own_batches_only() {
    for pulls in ALL_PULLS {
        let mut host = Workload::new(BUDGET, 0.0);
        let capped = with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, best_rate = 6.0, worst_rate = 6.0);
        for (layer, config) in (0..).zip([room_for(7), LayerConfig::default(), capped]) {
            host.world.set_layer_config(layer, &config).unwrap();
            host.add(100, 10.0, with!(in_layer(layer), importance = 100.0));
        }
        host.add(1200, 10.0, in_layer(3));
        host.spend(30, pulls);
        let mut sums = [0; 3];
        for _ in 0..60 {
            let updates = host.frame(pulls);
            let counts = [0, 1, 2].map(|layer| of_layer(&updates, layer).count());
            assert!(matches!(counts, [..=7, ..=46, ..=11]), "{counts:?} with {pulls:?}");
            sums = [0, 1, 2].map(|layer| sums[layer] + counts[layer]);
            assert!((0.8..=1.16).contains(&(seconds_of(&updates) / BUDGET)));
            for layer in 0..4 {
                let time = f64::from(host.world.layer_stats(layer).unwrap().update_time);
                assert!((time - seconds_of(of_layer(&updates, layer))).abs() < 1e-6, "layer {layer}");
            }
        }

        assert!(matches!(sums.map(|sum| sum / 60), [7, 39..=46, 9..=10]), "{sums:?} with {pulls:?}");
    }
}

#[test]
fn without_a_world_budget_each_layer_gets_its_own() {
    let mut host = Workload::new(f64::INFINITY, 0.0);
    for layer in 0..3 {
        host.world.set_layer_config(layer, &LayerConfig::default()).unwrap();
        host.add(400, 10.0, in_layer(layer));
    }
    for _ in 0..40 {
        let updates = host.frame(Pulls::MostUrgent);
        assert!((0..3).all(|layer| (39..=46).contains(&of_layer(&updates, layer).count())));
    }
}

#[test]
fn a_positive_budget_gives_one_update_and_zero_gives_none() {
    for (budget, pulls, count) in [(1e-9, Pulls::MostUrgent, 1), (1e-9, Pulls::ByLayer, 3)] {
        for (budget, count) in [(budget, count), (0.0, 0)] {
            let mut host = Workload::new(budget, 0.0);
            let ids = [0, 1, 2].map(|layer| host.add(5, 100.0, in_layer(layer))).concat();
            (0..200).for_each(|_| assert_eq!(host.frame(pulls).len(), count, "{budget} s with {pulls:?}"));
            assert!(count == 0 || host.longest_wait(&ids) <= 4 + 5 * (15 + 2), "{}", host.longest_wait(&ids));
        }
    }
}

#[test]
fn a_strict_layer_passes_the_budget_with_its_overdue_objects_only() {
    let (mut host, ids) = layered(&[(100, 20.0), (1000, 20.0)], 0.0);
    host.world.set_layer_config(1, &with!(unbudgeted_layer(), flags = LAYER_STRICT)).unwrap();
    let spent = host.spend(200, Pulls::MostUrgent);
    assert!(host.longest_wait(&ids[1]) <= 4 && host.longest_wait(&ids[0]) <= 4 + 5 * 13);
    assert!(spent.iter().sum::<f64>() / 200.0 <= 0.005 + BUDGET);
}

#[test]
fn the_budget_holds_with_reported_costs_and_on_average_with_a_coarse_clock() {
    for pulls in [Pulls::MostUrgent, Pulls::ByLayer] {
        for (reports, tick) in [(true, 0.0), (false, 1e-4), (false, 1e-3)] {
            let (mut host, _) = layered(&[(300, 3.0), (200, 15.0), (40, 100.0)], tick);
            host.reports = reports;
            let spent = &host.spend(600, pulls)[200..];
            let mean = spent.iter().sum::<f64>() / 400.0 / BUDGET;
            assert!((0.8..=1.15).contains(&mean), "{mean} with {pulls:?} and ticks of {tick}");
            let is_within = |spent| (0.8 * BUDGET..=1.15 * BUDGET + 2e-4).contains(spent);
            assert!(!reports || spent.iter().all(is_within), "{spent:?}");
        }
    }
}

#[test]
fn costs_may_differ_within_the_layers_too() {
    let mut host = Workload::new(BUDGET, 0.0);
    let kinds = [(0, 20, 300.0), (0, 500, 3.0), (1, 200, 15.0), (1, 10, 200.0)];
    let ids = kinds
        .map(|(layer, count, cost)| host.add(count, cost, with!(in_layer(layer), update_cost = cost as f32)));
    let spent = host.spend(300, Pulls::MostUrgent);
    assert!(percentile(&spent, 0.0) >= 0.8 * BUDGET && percentile(&spent, 1.0) <= 1.15 * BUDGET + 6e-4);
    assert!(host.longest_wait(&ids.concat()) <= 4 + 5 * 8);
}

#[test]
fn updates_that_are_given_back_keep_their_place_and_cost_no_budget() {
    let (mut host, _) = layered(&[(300, 20.0), (300, 20.0)], 0.0);
    host.spend(20, Pulls::MostUrgent);
    host.world.step(FRAME).unwrap();
    let (mut batch, mut given_back, mut done) = ([Update::default(); 8], None, 0);
    while let (layer, updates @ [first, ..]) = host.world.next_most_urgent(3, &mut batch).unwrap() {
        if let Some(update) = given_back.take().filter(|&(of, _)| of == layer) {
            assert_eq!((layer, *first), update);
        }
        given_back = updates.get(1).map(|&update| (layer, update));
        host.world.return_updates(layer, updates.len() - 1).unwrap();
        host.clock.advance(20e-6);
        done += 1;
    }
    assert!((99..=115).contains(&done) && host.world.stats().handed_out == done, "{done}");

    host.world.step(FRAME).unwrap();
    let first = host.world.most_urgent_updates(3).unwrap().next().unwrap();
    assert_eq!((host.world.stats().handed_out, host.world.elapsed(first.1.id)), (1, Ok(0.0)));
}
