//! Budgets for updates that differ in cost.

use cullis::*;

use crate::support::service::promised_wait;
use crate::support::workload::{Pulls, Workload, percentile};
use crate::support::*;

const BUDGET: f64 = 0.002;

fn costing(update_cost: f64) -> ObjectOptions {
    with!(ObjectOptions::default(), update_cost = update_cost as f32)
}

/// `mix` has counts and microseconds, and `unit` is the `update_cost` of a microsecond.
fn mixed(mix: &[(usize, f64)], unit: f64, layer: LayerConfig) -> (Workload, Vec<Vec<Id>>) {
    let mut host = Workload::new(f64::INFINITY, 0.0);
    host.world.set_layer_config(0, &with!(layer, update_budget = BUDGET as f32)).unwrap();
    let kinds = mix.iter().map(|&(count, cost)| host.add(count, cost, costing(cost * unit))).collect();
    (host, kinds)
}

#[test]
fn steps_keep_to_the_budget_and_use_it_and_costly_objects_keep_their_rate() {
    let mixes: [&[(usize, f64)]; 6] = [
        &[(40, 300.0), (400, 15.0), (1600, 3.0)],
        &[(300, 300.0), (300, 15.0), (300, 3.0)],
        &[(5, 300.0), (50, 15.0), (1000, 3.0)],
        &[(30, 900.0), (2000, 1.0)],
        &[(40, 100.0), (500, 0.0)],
        &[(60, 700.0)],
    ];
    let patient = with!(LayerConfig::default(), worst_rate = 0.1);
    let settings = [(1.0, LayerConfig::default()), (1e-6, patient), (1e9, LayerConfig::default())];
    for (mix, (unit, layer)) in mixes.into_iter().flat_map(|mix| settings.map(|setting| (mix, setting))) {
        let (mut host, kinds) = mixed(mix, unit, layer);
        let spent = host.spend(400, Pulls::ByLayer);
        let [median, high, most] = [0.5, 0.99, 1.0].map(|share| percentile(&spent, share));
        let context = format!("{median} s, {high} s and {most} s for {mix:?} in units of {unit}");

        assert!(median >= 0.8 * BUDGET && most <= 1.15 * BUDGET + mix[0].1 * 1e-6, "{context}");

        let (objects, rate) = (kinds.concat(), host.mean_rate(&kinds.concat()));
        let room = with!(layer, max_updates = (rate * objects.len() as f64) as u32);
        assert!(
            host.longest_wait(&objects) <= promised_wait(&room, objects.len(), FRAME).min(200),
            "{context}"
        );
        assert!(
            host.mean_rate(&kinds[0]) >= 0.5 * rate,
            "{} of {rate}: {context}",
            host.mean_rate(&kinds[0])
        );
    }
}

#[test]
fn costs_that_are_only_roughly_right_still_keep_the_budget() {
    let mut host = Workload::new(f64::INFINITY, 0.0);
    host.world.set_layer_config(0, &with!(LayerConfig::default(), update_budget = BUDGET as f32)).unwrap();
    for (count, cost) in [(20, 300.0), (200, 15.0), (800, 3.0)] {
        [0.75, 1.25].into_iter().for_each(|error| drop(host.add(count, cost * error, costing(cost))));
    }
    let spent = host.spend(400, Pulls::ByLayer);
    let [median, high] = [0.5, 0.99].map(|share| percentile(&spent, share));
    assert!(median >= 0.8 * BUDGET && high <= 1.15 * BUDGET + 375e-6, "{median} s and {high} s");
}

#[test]
fn an_update_above_the_whole_budget_goes_in_its_turn_and_ends_the_step() {
    let (mut host, kinds) = mixed(&[(3, 5000.0), (1500, 4.0)], 1.0, LayerConfig::default());
    let spent = host.spend(300, Pulls::ByLayer);
    assert!(percentile(&spent, 0.0) >= 0.8 * BUDGET && percentile(&spent, 1.0) <= BUDGET + 0.005);
    assert!(host.longest_wait(&kinds.concat()) <= 30, "{}", host.longest_wait(&kinds.concat()));
}

#[test]
fn updates_that_cost_nothing_all_go() {
    let (mut host, _) = mixed(&[(700, 0.0)], 1.0, LayerConfig::default());
    (0..5).for_each(|_| assert_eq!(host.frame(Pulls::ByLayer).len(), 700));
}

#[test]
fn updates_that_claim_to_cost_nothing_are_still_held_to_the_budget() {
    for cost in [1.0, 5.0, 300.0] {
        let (mut host, _) = mixed(&[(3000, cost)], 0.0, LayerConfig::default());
        let spent = host.spend(50, Pulls::ByLayer);
        let [least, most] = [0.0, 1.0].map(|share| percentile(&spent, share));
        assert!(least >= 0.8 * BUDGET && most <= 1.15 * BUDGET + cost * 1e-6, "{least} to {most} s");
    }
}

#[test]
fn reported_costs_and_a_coarse_clock_go_by_work_too() {
    for (reports, tick) in [(true, 0.0), (false, 1e-3)] {
        let (mut host, _) = mixed(&[(40, 300.0), (400, 15.0), (1600, 3.0)], 1.0, LayerConfig::default());
        (host.reports, host.clock) = (reports, MadeUpClock::install(&mut host.world, tick));
        let spent = &host.spend(400, Pulls::ByLayer)[150..];
        let [median, high] = [0.5, 0.99].map(|share| percentile(spent, share));
        assert!(median >= 0.8 * BUDGET && high <= 1.15 * BUDGET + 300e-6, "{median} s and {high} s, {tick}");
    }
}

#[test]
fn costs_change_neither_the_order_nor_max_updates() {
    let [plain, costly] = [1.0, 77.0].map(|cost| {
        let mut host = Workload::new(f64::INFINITY, 0.0);
        host.world.set_layer_config(0, &room_for(30)).unwrap();
        host.add(100, 0.0, costing(cost));
        host.add(100, 0.0, costing(1.0));
        (0..30).flat_map(|_| host.frame(Pulls::ByLayer)).collect::<Vec<_>>()
    });
    assert!(plain.len() == 900 && plain == costly);
}

#[test]
fn a_new_object_does_not_inherit_the_cost_of_a_removed_one() {
    let mut world = plain_world();
    for round in 0..3000 {
        let options = costing(if round % 7 == 0 { 50.0 } else { 1.0 });
        let id = world.add_sphere(Sphere::default(), &options).unwrap();
        assert_eq!(world.object_options(id), Ok(options));
        world.remove_object(id).unwrap();
    }
}
