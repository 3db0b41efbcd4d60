//! Which objects are updated, in what order and how often.

use cullis::*;

use crate::support::service::{Service, promised_wait};
use crate::support::*;

fn add_with(world: &mut World, center: [f32; 3], radius: f32, options: ObjectOptions) -> Id {
    world.add_sphere(Sphere::new(center, radius), &options).unwrap()
}

fn row(world: &mut World, count: usize, depth: f32, radius: f32) -> Vec<Id> {
    (0..count)
        .map(|i| world.ball([(i as f32 / count as f32 - 0.5) * depth * 0.2, 0.0, -depth], radius))
        .collect()
}

fn add_systems(world: &mut World, count: usize) -> Vec<Id> {
    let options = with!(ObjectOptions::default(), flags = OBJECT_ALWAYS_ACTIVE);
    (0..count).map(|_| add_with(world, [0.0, 0.0, 50.0], 0.0, options)).collect()
}

#[test]
fn an_update_carries_distance_screen_size_and_user_data() {
    let mut world = plain_world();
    world
        .set_camera_pose(MAIN_VIEW, &CameraPose { vertical_fov: 2.0 * 0.5f32.atan(), aspect: 2.0, ..POSE })
        .unwrap();
    let id = add_with(
        &mut world,
        [0.0, 0.0, -40.0],
        2.0,
        with!(ObjectOptions::default(), user_data = u64::MAX - 1),
    );
    let update = world.frame(FRAME)[0];
    assert_eq!((update.id, update.user_data), (id, u64::MAX - 1));
    assert!((update.distance - 40.0).abs() < 0.01 && (update.screen_size - 0.1).abs() < 1e-4, "{update:?}");

    world.set_focus(MAIN_VIEW, [3.0, 4.0, -40.0]).unwrap();
    let update = world.frame(FRAME)[0];
    assert!((update.distance - 5.0).abs() < 0.01, "{update:?}");

    world.reset_focus(MAIN_VIEW).unwrap();
    world.set_camera_2d(MAIN_VIEW, [-10.0, -14.0], [16.0, 6.0]).unwrap();
    let update = world.frame(FRAME)[0];
    assert!((update.distance - 5.0).abs() < 0.01 && (update.screen_size - 0.2).abs() < 1e-4, "{update:?}");
}

#[test]
fn among_equal_waits_the_more_prominent_come_first() {
    let mut world = plain_world();
    let important = with!(ObjectOptions::default(), importance = 50.0);
    let speck = world.ball([0.0, 0.0, -100.0], 0.1);
    let large = world.ball([0.0, 0.0, -100.0], 20.0);
    let middling = world.ball([0.0, 0.0, -100.0], 1.0);
    let important_speck = add_with(&mut world, [0.0, 0.0, -100.0], 0.1, important);
    for _ in 0..3 {
        assert_eq!(ids_of(&world.frame(FRAME)), [large, important_speck, middling, speck]);
    }
}

#[test]
fn nearness_decides_between_equal_screen_sizes() {
    let mut world = plain_world();
    let [far, near, middle] = [800.0, 8.0, 80.0].map(|depth| world.ball([0.0, 0.0, -depth], depth / 100.0));
    assert_eq!(ids_of(&world.frame(FRAME)), [near, middle, far]);
}

#[test]
fn under_overload_prominent_objects_get_twice_the_updates_of_specks() {
    for (prominent, specks, room) in
        [(20, 180, 100), (100, 100, 100), (50, 1950, 100), (500, 500, 20), (1, 1, 1)]
    {
        let mut world = world_with(room_for(room));
        let (specks, prominent) =
            (row(&mut world, specks, 600.0, 0.2), row(&mut world, prominent, 20.0, 6.0));
        let service = Service::of(&mut world, 600);
        let (often, seldom) = (service.mean_count(&prominent), service.mean_count(&specks));
        assert!(seldom > 0.0 && often >= 2.0 * seldom, "{often} against {seldom} with room for {room}");
    }
}

#[test]
fn points_and_dust_do_not_raise_specks_to_the_rate_of_prominent_objects() {
    for (radii, smallest) in [([0.2, 2.0], 0.0), ([0.2, 60.0], 0.0), ([0.2, 60.0], 0.001)] {
        let mut world = world_with(room_for(60));
        row(&mut world, 200, 300.0, smallest);
        let rows = radii.map(|radius| row(&mut world, 200, 300.0, radius));
        let service = Service::of(&mut world, 400);
        let [seldom, often] = rows.map(|ids| service.mean_count(&ids));
        assert!(often >= 2.0 * seldom, "{often} against {seldom} for {radii:?} beside {smallest}");
    }
}

#[test]
fn periods_spread_where_every_object_is_small() {
    let mut world = world_with(room_for(60));
    let rows = [0.05, 0.25, 1.25].map(|radius| row(&mut world, 200, 300.0, radius));
    let service = Service::of(&mut world, 600);
    let [least, middle, most] = rows.map(|ids| service.mean_count(&ids));
    assert!(least * 1.15 < middle && middle * 1.15 < most && most >= 2.0 * least, "{least} {middle} {most}");
}

#[test]
fn in_an_orthographic_view_nearness_to_the_focus_earns_updates() {
    let mut world = world_with(room_for(40));
    world.set_camera_2d(MAIN_VIEW, [0.0, 0.0], [1280.0, 720.0]).unwrap();
    world.set_focus(MAIN_VIEW, [100.0, 100.0, 0.0]).unwrap();
    let [far, near] = [[1000.0, 600.0], [110.0, 100.0]]
        .map(|[x, y]| (0..200).map(|i| world.ball([x, y + i as f32 * 0.1, 0.0], 16.0)).collect::<Vec<_>>());
    let service = Service::of(&mut world, 400);
    let (often, seldom) = (service.mean_count(&near), service.mean_count(&far));
    assert!(seldom > 0.0 && often >= 1.5 * seldom, "{often} against {seldom}");
}

#[test]
fn objects_that_are_not_yet_due_come_last() {
    let mut world = world_with(with!(unbudgeted_layer(), best_rate = 2.0, worst_rate = 1.0));
    let large = world.ball([0.0, 0.0, -10.0], 5.0);
    world.frame(FRAME);
    let speck = world.ball([0.0, 0.0, -900.0], 0.01);
    let flags: Vec<_> = world.frame(FRAME).iter().map(|update| (update.id, update.flags)).collect();
    assert_eq!(flags, [(speck, UPDATE_ENTERED | UPDATE_OVERDUE), (large, 0)]);
}

#[test]
fn an_object_is_overdue_once_it_has_waited_the_worst_period() {
    let mut world = world_with(with!(unbudgeted_layer(), worst_rate = 5.0));
    world.ball([0.0, 0.0, -10.0], 5.0);
    world.frame(FRAME);
    for (frames, flags) in [(1, 0), (10, 0), (13, UPDATE_OVERDUE), (1, 0), (100, UPDATE_OVERDUE)] {
        (1..frames).for_each(|_| world.step(FRAME).unwrap());
        assert_eq!(world.frame(FRAME)[0].flags, flags, "after {frames} frames");
        let stats = world.layer_stats(0).unwrap();
        assert_eq!((stats.queued, stats.handed_out, stats.overdue), (1, 1, u32::from(flags != 0)));
        for wait in [stats.mean_wait, stats.longest_wait, world.stats().mean_wait] {
            assert!((f64::from(wait) - f64::from(frames) * FRAME).abs() < 2e-3, "{frames} frames: {stats:?}");
        }
    }
}

#[test]
fn a_returning_object_starts_with_exactly_the_worst_period() {
    for (frames_away, rival_wait) in [(1, 3), (1, 5), (1000, 3), (1000, 5)] {
        let mut world = plain_world();
        let [traveller, rival] = [-1.0, 1.0].map(|x| world.ball([x, 0.0, -10.0], 1.0));
        assert_eq!(world.frame(FRAME)[0].flags, UPDATE_ENTERED | UPDATE_OVERDUE);
        world.move_object(traveller, [0.0, 0.0, 10.0]).unwrap();
        (0..frames_away).for_each(|_| assert_eq!(ids_of(&world.frame(FRAME)), [rival]));
        world.move_object(traveller, [-1.0, 0.0, -10.0]).unwrap();
        // The worst period is four frames.
        let update = world.frame(f64::from(rival_wait) * FRAME)[usize::from(rival_wait > 4)];
        assert_eq!((update.id, update.flags), (traveller, UPDATE_ENTERED | UPDATE_OVERDUE));
    }
}

#[test]
fn the_entered_flag_waits_for_the_first_update() {
    let mut world = world_with(room_for(7));
    let ids = add_crowd(&mut world, 100);
    let mut was_updated = vec![false; ids.len() + 1];
    for update in (0..100).flat_map(|_| world.frame(FRAME)) {
        let is_first = !std::mem::replace(&mut was_updated[update.id.index()], true);
        assert_eq!(update.flags & UPDATE_ENTERED != 0, is_first, "{update:?}");
    }
    assert!(ids.iter().all(|id| was_updated[id.index()]));
}

#[test]
fn after_a_cut_the_most_prominent_come_first_however_long_the_rest_were_away() {
    let mut world = plain_world();
    let specks = row(&mut world, 300, 500.0, 0.3);
    world.frame(FRAME);
    world.look([0.0; 3], 3.0);
    (0..600).for_each(|_| drop(world.frame(FRAME)));
    let large = row(&mut world, 10, 30.0, 5.0);
    world.look([0.0; 3], 0.0);
    let order = ids_of(&world.frame(FRAME));
    assert_eq!((sorted(&order[..10]), sorted(&order[10..])), (large, specks));
}

#[test]
fn no_wait_passes_the_promised_bound() {
    let loads = [(5000, 231), (600, 7), (40, 1), (300, 299)];
    let paces = [(60.0, 15.0, FRAME), (60.0, 15.0, 1.0 / 240.0), (144.0, 10.0, 0.1), (20.0, 20.0, FRAME)];
    for ((queued, room), (best, worst, dt)) in
        loads.into_iter().flat_map(|load| paces.map(|pace| (load, pace)))
    {
        let layer = with!(room_for(room), best_rate = best, worst_rate = worst);
        let mut world = world_with(layer);
        let mut ids = add_crowd(&mut world, queued - queued / 2);
        ids.extend(row(&mut world, queued / 2 - 1, 20.0, 9.0));
        ids.push(add_with(
            &mut world,
            [0.0, 0.0, -900.0],
            0.0,
            with!(ObjectOptions::default(), importance = 0.0),
        ));
        let bound = promised_wait(&layer, queued, dt);
        let sway = |world: &mut World, frame: usize| world.look([(frame as f32 * 0.1).sin(), 0.0, 0.0], 0.0);
        let longest = Service::record(&mut world, 3 * bound, dt, sway).longest_wait(&ids);
        assert!(longest <= bound, "{longest} frames, above {bound}: {queued} objects, dt {dt}, {layer:?}");
    }
}

#[test]
fn an_object_that_waited_for_hours_is_still_overdue() {
    // Up to 8.8 hours. A wait in view is kept in 31 bits, and starts over after 9.1.
    let mut world = plain_world();
    world.ball([0.0, 0.0, -10.0], 1.0);
    for steps in 1..=31 {
        (0..steps).for_each(|_| world.step(1024.0).unwrap());
        let updates = world.frame(FRAME);
        assert!(
            matches!(updates[..], [update] if update.flags & UPDATE_OVERDUE != 0),
            "after {steps}: {updates:?}"
        );
    }
}

#[test]
fn a_stream_of_newcomers_starves_nobody() {
    let mut world = world_with(room_for(10));
    let specks = row(&mut world, 100, 800.0, 0.1);
    let mut newcomers = Vec::new();
    let service = Service::record(&mut world, 400, FRAME, |world, _| {
        world.remove_objects(&newcomers).unwrap();
        newcomers = row(world, 20, 20.0, 8.0);
    });
    assert!(service.longest_wait(&specks) <= promised_wait(&room_for(10), 120, FRAME));
}

#[test]
fn sixty_hertz_at_sixty_uneven_frames_a_second_is_every_frame() {
    let mut world = world_with(with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, worst_rate = 60.0));
    add_crowd(&mut world, 50);
    let mut dice = dice::Dice::new(1);
    for frame in 0..600 {
        assert_eq!(world.frame(FRAME * dice.between(0.9, 1.1)).len(), 50, "in frame {frame}");
    }
}

#[test]
fn best_rate_is_a_cap_only_when_asked() {
    let layer = with!(unbudgeted_layer(), best_rate = 20.0, worst_rate = 10.0);
    let (mut free, mut capped) = (world_with(layer), world_with(with!(layer, flags = LAYER_CAP_RATE)));
    let (ids, _) = (add_crowd(&mut free, 100), add_crowd(&mut capped, 100));
    assert_eq!(Service::of(&mut free, 60).mean_count(&ids), 60.0);
    Service::of(&mut capped, 10);
    let service = Service::of(&mut capped, 300);
    assert!(ids.iter().flat_map(|&id| service.gaps(id)).all(|gap| gap >= 3));
    assert!(service.longest_wait(&ids) <= 6);
}

#[test]
fn two_thirty_hertz_systems_take_alternate_frames() {
    let mut world =
        world_with(with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, best_rate = 30.0, worst_rate = 30.0));
    let systems = add_systems(&mut world, 2);
    Service::of(&mut world, 4);
    let service = Service::of(&mut world, 200);
    assert!(
        systems.iter().all(|&id| service.frames(id).len() == 100 && service.gaps(id).all(|gap| gap == 2))
    );
    assert_ne!(service.frames(systems[0])[0], service.frames(systems[1])[0]);
}

#[test]
fn objects_at_one_rate_are_spread_evenly_over_frames() {
    let capped = with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, best_rate = 6.0, worst_rate = 6.0);
    for (layer, yaw) in [(capped, 0.0), (with!(unbudgeted_layer(), hidden_rate = 6.0), 3.1)] {
        let mut world = world_with(layer);
        add_crowd(&mut world, 2000);
        world.look([0.0; 3], yaw);
        Service::of(&mut world, 30);
        let counts: Vec<_> = (0..100).map(|_| world.frame(FRAME).len()).collect();
        assert!(counts.iter().all(|count| (150..=250).contains(count)), "{layer:?}: {counts:?}");
    }
}

#[test]
fn hidden_objects_run_at_the_hidden_rate_and_never_sooner() {
    let mut world = world_with(with!(unbudgeted_layer(), hidden_rate = 4.0));
    let (hidden, seen) = (row(&mut world, 90, -50.0, 1.0), world.ball([0.0, 0.0, -10.0], 1.0));
    add_with(&mut world, [0.0, 0.0, 50.0], 1.0, with!(ObjectOptions::default(), flags = OBJECT_DISABLED));
    let service = Service::of(&mut world, 600);
    assert!(hidden.iter().flat_map(|&id| service.gaps(id)).all(|gap| gap >= 15));
    assert!((service.mean_count(&hidden) - 40.0).abs() <= 1.0, "{}", service.mean_count(&hidden));
    for update in (0..30).flat_map(|_| world.frame(FRAME)) {
        assert!(update.id == seen || hidden.contains(&update.id));
        assert_eq!(update.flags & UPDATE_HIDDEN != 0, update.id != seen);
    }
    let stats = world.layer_stats(0).unwrap();
    assert_eq!((stats.objects, stats.queued), (92, 1));
}

#[test]
fn overload_in_view_does_not_starve_hidden_objects() {
    let layer = with!(room_for(20), hidden_rate = 2.0);
    let mut world = world_with(layer);
    add_crowd(&mut world, 300);
    let hidden = row(&mut world, 100, -50.0, 1.0);
    let bound = promised_wait(&with!(layer, worst_rate = 2.0), 400, FRAME);
    assert!(Service::of(&mut world, 2 * bound).longest_wait(&hidden) <= bound);
}

#[test]
fn always_active_objects_are_scheduled_but_not_visible() {
    let mut world = World::new(&unbudgeted()).unwrap();
    world.set_layer_config(0, &unbudgeted_layer()).unwrap();
    let system = add_systems(&mut world, 1);
    for yaw in [None, Some(0.0), Some(3.1)] {
        yaw.inspect(|&yaw| world.look([0.0; 3], yaw));
        assert_eq!(ids_of(&world.frame(FRAME)), system);
        assert_eq!(world.is_visible(MAIN_VIEW, system[0]), Ok(yaw == Some(3.1)));
    }
}

#[test]
fn each_layer_has_a_queue_of_its_own() {
    let mut world = world_with(room_for(3));
    world.set_layer_config(31, &room_for(5)).unwrap();
    let first = add_crowd(&mut world, 20);
    let options = with!(ObjectOptions::default(), layer = 31);
    let last: Vec<_> = (0..20).map(|_| add_with(&mut world, [0.0, 0.0, -9.0], 1.0, options)).collect();
    world.step(FRAME).unwrap();
    let mut one = [Update::default()];
    for round in 0..6 {
        for (layer, members, room) in [(0, &first, 3), (31, &last, 5), (4, &first, 0)] {
            let updates = world.next_updates(layer, &mut one).unwrap();
            assert_eq!(updates.len(), usize::from(round < room));
            assert!(updates.iter().all(|update| members.contains(&update.id)));
        }
    }
    assert_eq!(world.stats().handed_out, 8);
}

#[test]
fn the_order_depends_on_neither_batch_size_nor_clock() {
    let sequence = |capacity: usize, seconds_per_reading: f64| {
        let mut world = world_with(room_for(333));
        MadeUpClock::install(&mut world, 0.0).charge_each_reading(seconds_per_reading);
        add_crowd(&mut world, 3000);
        let (mut all, mut batch) = (Vec::new(), vec![Update::default(); capacity]);
        for frame in 0..40 {
            world.look([0.0; 3], frame as f32 * 0.02);
            world.step(FRAME).unwrap();
            while let updates @ [_, ..] = world.next_updates(0, &mut batch).unwrap() {
                all.extend_from_slice(updates);
            }
        }
        all
    };
    let expected = sequence(64, 0.0);
    assert_eq!(expected.len(), 40 * 333);
    assert!(
        sequence(1, 0.0) == expected && sequence(5000, 0.0) == expected && sequence(64, 10.0) == expected
    );
}

#[test]
fn time_out_of_view_is_no_wait_even_while_the_layer_is_not_pulled() {
    for (pulls_on_return, disables) in [(true, false), (false, false), (true, true)] {
        let mut world = plain_world();
        let [traveller, resident] = [-1.0, 1.0].map(|x| world.ball([x, 0.0, -10.0], 1.0));
        let set_away = |world: &mut World, away: bool| match disables {
            true => {
                let options = with!(ObjectOptions::default(), flags = OBJECT_DISABLED * u32::from(away));
                world.set_object_options(traveller, &options).unwrap();
            }
            false => world.move_object(traveller, [-1.0, 0.0, if away { 10.0 } else { -10.0 }]).unwrap(),
        };
        world.frame(FRAME);
        set_away(&mut world, true);
        (0..30).for_each(|_| world.step(FRAME).unwrap());
        set_away(&mut world, false);
        (0..u32::from(!pulls_on_return)).for_each(|_| world.step(FRAME).unwrap());
        let flags: Vec<_> = world.frame(FRAME).iter().map(|update| (update.id, update.flags)).collect();
        assert_eq!(flags, [(resident, UPDATE_OVERDUE), (traveller, UPDATE_ENTERED | UPDATE_OVERDUE)]);
    }
}

#[test]
fn rates_hold_for_a_layer_that_is_pulled_in_every_fourth_step() {
    let capped = with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, best_rate = 5.0, worst_rate = 5.0);
    for (layer, depth) in [(capped, 50.0), (with!(unbudgeted_layer(), hidden_rate = 5.0), -50.0)] {
        let mut world = world_with(layer);
        let ids = row(&mut world, 90, depth, 1.0);
        let skip = |world: &mut World, _| (0..3).for_each(|_| world.step(FRAME).unwrap());
        let in_ten_seconds = Service::record(&mut world, 150, FRAME, skip).mean_count(&ids);
        assert!((48.0..=51.0).contains(&in_ten_seconds), "{in_ten_seconds}: {layer:?}");
    }
}

#[test]
fn a_cap_also_holds_hidden_objects() {
    let layer = with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, best_rate = 20.0, hidden_rate = 60.0);
    let mut world = world_with(layer);
    let hidden = world.ball([0.0, 0.0, 50.0], 1.0);
    assert_eq!(Service::of(&mut world, 60).frames(hidden).len(), 20);
}

#[test]
fn a_lone_object_gets_its_turn_though_its_period_is_millions_of_steps() {
    let rate = 1.0 / 3600.0;
    let mut world =
        world_with(with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, best_rate = rate, worst_rate = rate));
    let system = add_systems(&mut world, 1);
    assert_eq!(ids_of(&world.frame(1e-3)), system);
}
