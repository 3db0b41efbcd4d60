//! Time budgets and their fallbacks, under a made-up clock.

use cullis::*;

use crate::support::dice::Dice;
use crate::support::service::{Service, promised_wait};
use crate::support::*;

const BUDGET: f64 = 0.0004;

/// A host whose updates take made-up time.
struct Host {
    world: World,
    clock: MadeUpClock,
    dice: Dice,
}

impl Host {
    fn new(layer: LayerConfig, objects: usize, tick: f64) -> Self {
        let mut world = world_with(layer);
        add_crowd(&mut world, objects);
        Self {
            clock: MadeUpClock::install(&mut world, tick),
            world,
            dice: Dice::new(from_environment("CULLIS_TEST_SEED", 1).into()),
        }
    }

    /// The size of each batch of a frame.
    fn frame(&mut self, cost: f64) -> Vec<usize> {
        self.world.step(FRAME).unwrap();
        let (mut sizes, mut batch) = (Vec::new(), [Update::default(); 256]);
        while let updates @ [_, ..] = self.world.next_updates(0, &mut batch).unwrap() {
            self.clock.advance(cost * updates.len() as f64);
            sizes.push(updates.len());
        }
        sizes
    }

    /// The mean share of the default budget over frames that start anywhere between two ticks.
    fn spend_on_average(&mut self, frames: usize, cost: f64) -> f64 {
        let frame = |_| {
            self.clock.advance(FRAME + self.dice.between(-0.001, 0.001));
            self.spend(cost)
        };
        (0..frames).map(frame).sum::<f64>() / frames as f64
    }

    /// The share of the default budget that a frame's updates took.
    fn spend(&mut self, cost: f64) -> f64 {
        self.frame(cost).iter().sum::<usize>() as f64 * cost / BUDGET
    }
}

/// Nothing that has had an update is overdue again for an hour.
fn patient() -> LayerConfig {
    with!(LayerConfig::default(), worst_rate = 1.0 / 3600.0)
}

#[test]
fn overdue_objects_overrun_the_budget_by_fifteen_percent_at_most() {
    for cost in [4e-7, 2e-6, 2e-5] {
        let mut host = Host::new(LayerConfig::default(), 8000, 0.0);
        for frame in 0..40 {
            let share = host.spend(cost);
            assert!((0.9..=1.151 + cost / BUDGET).contains(&share), "{share} in frame {frame} at {cost}");
            assert!((f64::from(host.world.stats().update_time) / BUDGET - share).abs() < 0.01);
        }
    }
}

#[test]
fn objects_that_are_not_overdue_keep_within_the_budget() {
    let mut host = Host::new(patient(), 1000, 0.0);
    while host.spend(2e-6) > 0.0 && host.world.stats().overdue > 0 {
        assert!(host.world.stats().time < 10.0);
    }
    for _ in 0..40 {
        let share = host.spend(2e-6);
        assert!((0.9..=1.01).contains(&share), "{share}");
    }
}

#[test]
fn strict_mode_hands_out_all_that_is_overdue_and_no_more() {
    let mut host = Host::new(with!(patient(), flags = LAYER_STRICT), 3000, 0.0);
    assert_eq!(host.frame(1e-5).iter().sum::<usize>(), 3000);
    assert!(host.spend(1e-5) <= 1.03);

    host.world.set_layer_config(0, &with!(LayerConfig::default(), flags = LAYER_STRICT)).unwrap();
    for _ in 0..30 {
        host.frame(1e-5);
        let stats = host.world.layer_stats(0).unwrap();
        assert!(stats.handed_out >= stats.overdue, "{stats:?}");
    }
    assert!(f64::from(host.world.stats().longest_wait) < 1.0 / 15.0 + 1.5 * FRAME);
}

#[test]
fn max_updates_binds_even_in_strict_mode() {
    for room in [0, 1, 300] {
        let mut host =
            Host::new(with!(LayerConfig::default(), flags = LAYER_STRICT, max_updates = room), 3000, 0.0);
        (0..3).for_each(|_| assert_eq!(host.frame(1e-5).iter().sum::<usize>(), room as usize));
    }
}

#[test]
fn a_positive_budget_always_yields_one_update_and_zero_yields_none() {
    for (budget, updates) in [(1e-9, 1), (1e-4, 1), (0.0, 0)] {
        let mut host = Host::new(with!(LayerConfig::default(), update_budget = budget), 50, 0.0);
        host.clock.charge_each_reading(0.001);
        assert!(host.frame(0.01).len() == updates);
        (0..20).for_each(|_| assert_eq!(host.frame(0.01).iter().sum::<usize>(), updates));
    }
}

#[test]
fn batches_start_small_and_grow_with_what_is_learnt() {
    let mut host = Host::new(LayerConfig::default(), 5000, 0.0);
    let first = host.frame(2e-7);
    assert!(first[0] <= 16, "{first:?}");
    (0..20).for_each(|_| drop(host.frame(2e-7)));
    let later = host.frame(2e-7);
    assert!(later.iter().sum::<usize>() / later.len() >= 50, "{later:?}");
}

#[test]
fn the_budget_follows_a_change_of_cost() {
    let mut host = Host::new(LayerConfig::default(), 5000, 0.0);
    for cost in [5e-7, 1e-5, 5e-7] {
        (0..30).for_each(|_| drop(host.frame(cost)));
        let share = host.spend(cost);
        assert!((0.9..=1.18).contains(&share), "{share} at {cost}");
    }
}

#[test]
fn a_jump_in_cost_overruns_one_step_only() {
    for cost in [5e-5, 2e-4, 1e-3] {
        let mut host = Host::new(LayerConfig::default(), 2000, 0.0);
        (0..100).for_each(|_| drop(host.frame(1e-6)));
        host.frame(cost);
        for _ in 0..10 {
            let share = host.spend(cost);
            assert!(share <= f64::max(1.151, cost / BUDGET), "{share} at {cost}");
        }
    }
}

#[test]
fn the_budget_runs_from_the_layers_first_pull() {
    let mut host = Host::new(LayerConfig::default(), 100, 0.0);
    for _ in 0..5 {
        host.world.step(FRAME).unwrap();
        host.clock.advance(1.0);
        assert_eq!(host.world.drain(0).len(), 100);
        host.clock.advance(1.0);
    }
}

#[test]
fn a_coarse_clock_holds_the_budget_within_a_quarter_on_average() {
    for (tick, cost) in [(1e-3, 1e-6), (1e-3, 3e-7), (1e-3, 1e-5), (1e-4, 1e-6), (1e-4, 1e-5), (1e-2, 1e-6)] {
        let mut host = Host::new(LayerConfig::default(), 6000, tick);
        // Enough frames for a few hundred ticks to fall in the updates.
        let slowness = f64::max(1.0, tick / 1e-3) as usize;
        host.spend_on_average(100 * slowness, cost);
        let mean = host.spend_on_average(600 * slowness, cost);
        assert!((0.75..=1.25).contains(&mean), "{mean} of the budget at {cost} with ticks of {tick}");
    }
}

#[test]
fn under_a_coarse_clock_one_stall_does_not_starve_the_layer() {
    for (frames_before, stall) in [(0, 0.05), (300, 0.2), (300, 10.0)] {
        let mut host = Host::new(LayerConfig::default(), 2000, 1e-3);
        host.spend_on_average(frames_before, 1e-6);
        host.world.step(FRAME).unwrap();
        host.world.next_updates(0, &mut [Update::default()]).unwrap();
        host.clock.advance(stall);
        host.world.drain(0);
        host.spend_on_average(100, 1e-6);
        let mean = host.spend_on_average(200, 1e-6);
        assert!((0.75..=1.25).contains(&mean), "{mean} after {stall} s in frame {frames_before}");
    }
}

#[test]
fn under_a_coarse_clock_the_budget_follows_a_change_of_cost() {
    let mut host = Host::new(LayerConfig::default(), 2000, 1e-3);
    for (cost, frames_to_learn) in [(1e-6, 200), (5e-5, 100), (1e-6, 300)] {
        host.spend_on_average(frames_to_learn, cost);
        let mean = host.spend_on_average(200, cost);
        assert!((0.75..=1.25).contains(&mean), "{mean} at {cost}");
    }
}

#[test]
fn a_reported_cost_sizes_later_steps() {
    let mut host = Host::new(LayerConfig::default(), 5000, 0.0);
    for cost in [2e-6, 2e-5, 1e-6] {
        let mut frame = |_| {
            let seconds = host.frame(0.0).iter().sum::<usize>() as f64 * cost;
            host.world.report_cost(0, seconds).unwrap();
            assert_eq!(host.world.layer_stats(0).unwrap().update_time, seconds as f32);
            seconds / BUDGET
        };
        let shares: Vec<_> = (0..120).map(&mut frame).collect();
        assert!(shares[100..].iter().all(|share| (0.8..=1.25).contains(share)), "at {cost}: {shares:?}");
    }
}

#[test]
fn a_broken_clock_loses_no_object_and_no_update() {
    let backwards = std::sync::atomic::AtomicI32::new(0);
    let clocks: [Box<dyn Fn() -> f64 + Send + Sync>; 3] = [
        Box::new(|| f64::NAN),
        Box::new(|| f64::INFINITY),
        Box::new(move || backwards.fetch_sub(1, std::sync::atomic::Ordering::Relaxed).into()),
    ];
    for clock in clocks {
        let mut world = world_with(LayerConfig::default());
        world.set_config(&WorldConfig::default()).unwrap();
        world.set_clock(clock);
        let ids = add_crowd(&mut world, 200);
        assert!(Service::of(&mut world, 100).longest_wait(&ids) < 50);
        assert_eq!(world.see(), ids);
    }
}

/// A world whose every clock reading takes 10 microseconds, beside one without budgets.
fn pressed_and_free(config: WorldConfig) -> [World; 2] {
    let mut worlds = [(); 2].map(|()| plain_world());
    worlds.iter_mut().for_each(|world| drop(scatter(world, 40_000, [300.0; 3])));
    worlds[0].set_config(&config).unwrap();
    MadeUpClock::install(&mut worlds[0], 0.0).charge_each_reading(1e-5);
    worlds
}

#[test]
fn a_spent_search_counts_unresolved_regions_as_visible() {
    let [mut pressed, mut free] = pressed_and_free(with!(unbudgeted(), search_budget = 0.0));
    for frame in 0..8 {
        [&mut pressed, &mut free].into_iter().for_each(|world| world.look([0.0; 3], frame as f32));
        let (reported, visible) = (pressed.see(), free.see());
        assert!(visible.iter().all(|id| reported.binary_search(id).is_ok()));
        assert!(pressed.stats().regions_fallback > 0 && free.stats().regions_fallback == 0);
        assert!(visible.len() < reported.len() && reported.len() < 30_000, "the top level always completes");
    }
    pressed.set_config(&unbudgeted()).unwrap();
    assert_eq!(pressed.see(), free.see(), "a fallback must not be reused");
}

#[test]
fn spent_searches_give_every_region_its_turn() {
    let config = with!(unbudgeted(), search_budget = 3e-5, flags = WORLD_NO_PROOF_CACHE);
    let [mut pressed, mut free] = pressed_and_free(config);
    let (visible, mut always_reported) = (free.see(), pressed.see());
    assert!(always_reported.len() > visible.len());
    for _ in 0..200 {
        let reported = pressed.see();
        assert!(pressed.stats().regions_fallback > 0);
        always_reported.retain(|id| reported.binary_search(id).is_ok());
    }
    assert_eq!(always_reported.len(), visible.len());
}

#[test]
fn a_spent_ingest_queues_everything_and_starves_nobody() {
    for budget in [0.0, 3e-5] {
        let [mut world, _] = pressed_and_free(with!(unbudgeted(), ingest_budget = budget));
        let visible = world.see();
        assert_eq!(sorted(&ids_of(&world.drain(0))), visible);
        let stats = world.layer_stats(0).unwrap();
        assert!(stats.coarse > 0 && stats.queued as usize == visible.len(), "{stats:?}");

        world.set_layer_config(0, &room_for(500)).unwrap();
        let bound = promised_wait(&room_for(500), visible.len(), FRAME);
        assert!(Service::of(&mut world, 3 * bound).longest_wait(&visible) <= bound);
    }
}

#[test]
fn spent_ingests_give_every_object_its_turn_to_be_scored() {
    let [mut world, _] = pressed_and_free(with!(unbudgeted(), ingest_budget = 0.0));
    let mut specks = world.see();
    for &id in &specks {
        let importance = if id.index() % 2 == 0 { 0.0 } else { 1e6 };
        world.set_object_options(id, &with!(ObjectOptions::default(), importance = importance)).unwrap();
    }
    specks.retain(|id| id.index() % 2 == 0);
    for _ in 0..40 {
        // All have waited alike, so a speck that was scored comes after all that is important.
        let order = ids_of(&world.frame(FRAME));
        let scored = sorted(order.rsplit(|id| id.index() % 2 == 1).next().unwrap());
        specks.retain(|id| scored.binary_search(id).is_err());
        assert!(world.layer_stats(0).unwrap().coarse > 0);
    }
    assert_eq!(specks.len(), 0);
}

#[test]
fn a_queue_that_is_not_read_is_not_scored() {
    let [mut world, _] = pressed_and_free(WorldConfig::default());
    world.frame(FRAME);
    assert!(world.stats().ingest_time > 0.0);
    world.step(FRAME).unwrap();
    assert_eq!((world.stats().ingest_time, world.layer_stats(0).unwrap().queued), (0.0, 0));
}
