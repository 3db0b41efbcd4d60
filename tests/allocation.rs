//! Tests that need their own global allocator: to count the library's allocations, and to fail them.

#[allow(dead_code, reason = "the other test binary uses the rest")]
mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cullis::*;
use support::director::{Act, Edits, Motion};
use support::play::{IN_LIBRARY, Object, Play, Setting, in_library};
use support::rays::samples::{
    AddOccluder, SQUARE, SQUARE_INDICES, add_ridge, add_square, fusing_view, moved,
};
use support::*;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static BYTES: Cell<i64> = const { Cell::new(0) };
    /// The number of the first allocation that fails, and of the first after it that works again.
    static FAILING: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every block comes from the system's allocator, and goes back to it.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if IN_LIBRARY.get() && !std::thread::panicking() {
            let (number, (first, end)) = (ALLOCATIONS.replace(ALLOCATIONS.get() + 1), FAILING.get());
            if (first..end).contains(&number) {
                return std::ptr::null_mut();
            }
            BYTES.set(BYTES.get() + layout.size() as i64);
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if IN_LIBRARY.get() {
            BYTES.set(BYTES.get() - layout.size() as i64);
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

const EVERYTHING: Setting = Setting { objects: 700, views: 2, occluders: 3, zones: 2, ..Setting::PLAIN };

/// Gives the number of allocations, and of calls that were refused.
fn play_with_failures(first: u64, count: u64) -> (u64, u64) {
    ALLOCATIONS.set(0);
    FAILING.set((first, first + count));
    let mut play = Play::new(EVERYTHING, &[0]);
    play.set_rig(camera::Camera { eye: glam::DVec3::Z * 250.0, ..camera::Camera::PLAIN }.into());
    play.set_layer(1, with!(unbudgeted_layer(), hidden_rate = 20.0));
    for edits in [Edits::Many, Edits::Movers, Edits::Scenery, Edits::Upheavals] {
        play.act(Act { steps: if edits == Edits::Upheavals { 12 } else { 3 }, motion: Motion::Cut, edits });
    }
    play.check_contents();
    (ALLOCATIONS.get(), play.tally.refusals)
}

#[test]
fn each_allocation_of_a_play_may_fail() {
    let (allocations, _) = play_with_failures(0, 0);
    let refusals: u64 = (0..allocations).map(|first| play_with_failures(first, 1).1).sum();
    assert!(
        allocations > 100 && refusals > allocations / 4,
        "{refusals} refusals of {allocations} allocations"
    );
}

#[test]
fn the_first_pull_works_after_a_reservation_that_failed_part_of_the_way() {
    let mut refusals = 0;
    for number in 0..40 {
        let mut world = plain_world();
        let id = world.ball([0.0, 0.0, -10.0], 1.0);
        world.see();
        ALLOCATIONS.set(0);
        FAILING.set((number, number + 1));
        let config = with!(world.config(), capacity = 10_000);
        refusals += u32::from(in_library(|| world.set_config(&config)).is_err());
        FAILING.set((0, 0));
        assert_eq!(ids_of(&world.frame(FRAME)), [id]);
    }
    assert!((10..40).contains(&refusals), "{refusals} refusals");
}

/// Gives the number of allocations from the first edit on, and of calls that were refused.
fn throttle_with_failure(number: u64) -> (u64, u64) {
    FAILING.set((0, 0));
    let mut play = Play::new(Setting { objects: 0, views: 2, ..Setting::PLAIN }, &[0]);
    play.set_rig(camera::Camera { eye: glam::DVec3::Z * 250.0, ..camera::Camera::PLAIN }.into());
    play.set_layer(1, with!(room_for(9), flags = LAYER_CAP_RATE, best_rate = 20.0, hidden_rate = 5.0));
    play.each(|world| world.set_config(&with!(world.config(), update_budget = 1e6)));
    ALLOCATIONS.set(0);
    FAILING.set((number, number.saturating_add(1)));
    (0..20).for_each(|_| play.add_objects(20));
    for step in 0..8 {
        for place in (step..400).step_by(9) {
            let Object { id, options, .. } = play.objects[place];
            let options = with!(options, update_cost = place as f32, flags = place as u32 % 8);
            play.each(|world| world.set_object_options(id, &options));
            play.objects[place].options = options;
        }
        play.step(FRAME);
        (0..400).for_each(|place| play.restart(play.objects[place].id));
    }
    (ALLOCATIONS.get(), play.tally.refusals)
}

#[test]
fn each_allocation_for_costs_restarts_and_shared_pulls_may_fail() {
    let (allocations, _) = throttle_with_failure(u64::MAX);
    let refusals: u64 = (0..allocations).map(|number| throttle_with_failure(number).1).sum();
    assert!(
        allocations > 50 && refusals > allocations / 4,
        "{refusals} refusals of {allocations} allocations"
    );
}

/// Makes a call again if it runs out of memory, and counts that.
fn retried<T>(refusals: &mut u64, world: &mut World, call: impl Fn(&mut World) -> Result<T, Error>) -> T {
    in_library(|| call(world)).unwrap_or_else(|error| {
        assert_eq!((error.kind(), world.self_check()), (ErrorKind::OutOfMemory, Ok(())));
        *refusals += 1;
        in_library(|| call(world)).unwrap()
    })
}

/// Gives the number of allocations, the number of calls that were refused, and the ids and depths that came of it.
fn fusing_with_failure(number: u64) -> (u64, u64, impl PartialEq) {
    FAILING.set((0, 0));
    let (mut world, mut dice, mut refusals) = (plain_world(), dice::Dice::new(0), 0);
    world.set_view_config(MAIN_VIEW, &fusing_view()).unwrap();
    add_crowd(&mut world, 300);
    let vertices: Vec<_> = (0..60).map(|_| dice.point([6.0; 3])).collect();
    let indices: Vec<_> = (0..450).map(|_| dice.below(60) as u32).collect();
    let heights: Vec<_> = (0..900).map(|_| dice.between(0.0, 1.0) as f32).collect();
    let [aside, below] = [[15.0, 9.0, -30.0], [-15.0, -3.0, -25.0]].map(moved);
    let panel = |x| OrientedBox::aligned([x, 5.0, -20.0], [2.0, 5.0, 1.0]);
    ALLOCATIONS.set(0);
    FAILING.set((number, number.saturating_add(1)));
    let adds: [&AddOccluder; 4] = [
        &|world| world.add_occluder_mesh(&vertices, &indices, Some(&aside)),
        &|world| world.add_occluder_heightfield(&heights, 30, 30, Some(&below)),
        &|world| world.add_occluder(panel(-8.0)),
        &|world| world.add_occluder(panel(-4.0)),
    ];
    let occluders = adds.map(|add| retried(&mut refusals, &mut world, add));
    retried(&mut refusals, &mut world, |world| world.step(FRAME));
    let visible = sorted(world.visible(MAIN_VIEW).unwrap());
    assert!((50..250).contains(&visible.len()), "{} are visible", visible.len());
    let depths: Vec<_> = world.depth_buffer(MAIN_VIEW).unwrap().collect();
    (ALLOCATIONS.get(), refusals, (occluders, visible, depths))
}

#[test]
fn each_allocation_for_meshes_terrain_and_fused_boxes_may_fail() {
    let (allocations, _, expected) = fusing_with_failure(u64::MAX);
    let mut refusals = 0;
    for number in 0..allocations {
        let (_, refused, outcome) = fusing_with_failure(number);
        assert!(outcome == expected, "the failure of allocation {number} left a mark");
        refusals += refused;
    }
    assert!(
        allocations > 50 && refusals > allocations / 2,
        "{refusals} refusals of {allocations} allocations"
    );
}

/// Gives the number of allocations, and the tally. After each refusal the play checks the present and the past.
fn history_with_failures(first: u64, count: u64) -> (u64, past::play::Tally) {
    use past::play::{Doings::*, Pace, Scene, Script};
    let scene = |(steps, doings)| Scene { seed: 2 + steps as u32, steps, pace: Pace::Thirty, doings };
    let scenes = [(2, Rest), (30, Stampede), (5, Flicker), (3, March), (4, Many), (6, Upheavals)].map(scene);
    ALLOCATIONS.set(0);
    FAILING.set((first, first + count));
    let play = Script { seed: 2, objects: 140, distance_from_origin: 0.0, scenes: scenes.into() }.perform();
    (ALLOCATIONS.get(), play.tally)
}

#[test]
fn each_allocation_of_a_history_may_fail() {
    let (allocations, tally) = history_with_failures(0, 0);
    let refusals: u64 = (0..allocations).map(|first| history_with_failures(first, 1).1.refusals).sum();
    assert!(allocations > 100 && refusals > allocations / 4, "{refusals} refusals of {allocations}");
    assert!(tally.rewound_hits > 100 && tally.shrinkings > 0, "{tally:?}");
}

#[test]
fn a_history_allocates_nothing_for_steady_frames_queries_and_removals() {
    for (least_dt, most_dt) in [(FRAME, FRAME), (1.0 / 144.0, 1.0 / 144.0), (0.002, 0.04), (0.0, 0.2)] {
        let (mut world, mut dice) = (World::new(&unbudgeted()).unwrap(), dice::Dice::new(1));
        let ids = scatter(&mut world, 1000, [50.0; 3]);
        let unwatched = world.stats().bytes_held as i64;
        let (mut centers, mut hits, mut found) =
            (vec![[0.0; 3]; 500], [Hit::default(); 4], [Id::default(); 4]);
        BYTES.set(0);
        in_library(|| world.set_layer_config(0, &unbudgeted_layer().with_history(1.0))).unwrap();
        for frame in 0..1200 {
            if frame == 600 {
                ALLOCATIONS.set(0);
            }
            for (i, center) in centers.iter_mut().enumerate() {
                *center = [i as f32 / 10.0, (frame % 50) as f32 / 100.0, (i % 7) as f32];
            }
            in_library(|| {
                world.move_objects(&ids[..500], &centers).unwrap();
                world.set_box(ids[500], OrientedBox::aligned(centers[0], [1.0; 3])).unwrap();
                world.step(dice.between(least_dt, most_dt)).unwrap();
                if frame >= 600 {
                    let (ago, layers) = (dice.between(0.0, 1.0), u32::MAX);
                    let target = world.shape_at(dice.pick(&ids), ago).unwrap().bounding_sphere();
                    let ray = Ray::new(
                        [0.0, 90.0, 0.0],
                        (glam::Vec3::from(target.center) - glam::Vec3::Y * 90.0).into(),
                    );
                    assert!(world.query_ray_at(ray, layers, ago).unwrap().is_some());
                    assert!(world.query_ray_all_at(ray, layers, ago, &mut hits).unwrap() > 0);
                    assert!(world.query_sphere_at(target, layers, ago, &mut found).unwrap() > 0);
                }
            });
        }
        in_library(|| ids.iter().try_for_each(|&id| world.remove_object(id))).unwrap();
        assert_eq!(ALLOCATIONS.get(), 0, "with a dt from {least_dt} to {most_dt}");
        assert_eq!(world.stats().bytes_held as i64 - unwatched, BYTES.get());
    }
}

#[test]
fn long_runs_of_allocations_may_fail() {
    let (allocations, _) = play_with_failures(0, 0);
    let refusals: u64 = (0..allocations).step_by(7).map(|first| play_with_failures(first, 60).1).sum();
    assert!(refusals > allocations);
}

#[test]
fn moves_and_removals_need_no_memory() {
    let mut play = Play::new(Setting { objects: 5000, ..Setting::PLAIN }, &[0]);
    play.act(Act { steps: 3, motion: Motion::Walk, edits: Edits::None });
    for _ in 0..5 {
        FAILING.set((0, u64::MAX));
        let places: Vec<_> = (0..play.objects.len()).map(|_| solid::narrow(play.any_place())).collect();
        for (object, place) in play.objects.iter().zip(places) {
            in_library(|| play.worlds[0].move_object(object.id, place)).unwrap();
            in_library(|| play.worlds[0].move_object(object.id, solid::narrow(object.solid.center))).unwrap();
        }
        play.advance_movers(1, 300.0);
        play.remove_objects(200);
        FAILING.set((0, 0));
        play.step(FRAME);
        play.check_contents();
    }
}

#[test]
fn transforms_are_set_all_or_none_without_memory_and_boxes_need_none() {
    let mut world = plain_world();
    let ids = scatter(&mut world, 5000, [200.0; 3]);
    let shapes = |world: &World| ids.iter().map(|&id| world.shape(id).unwrap()).collect::<Vec<_>>();
    let (before, bounds) = (shapes(&world), vec![[0.0, 0.0, 0.0, 1.0, 2.0, 3.0]; ids.len()]);
    let place = |shape: &Shape| glam::Mat4::from_translation(shape.bounding_sphere().center.into());
    let mut matrices: Vec<_> = before.iter().map(place).collect();
    // Each try may allocate once more than the last.
    let mut refusals = 0;
    loop {
        ALLOCATIONS.set(0);
        FAILING.set((refusals, u64::MAX));
        let Err(error) = in_library(|| world.set_transforms_from(&ids, &bounds, &matrices)) else { break };
        assert!(error.kind() == ErrorKind::OutOfMemory && shapes(&world) == before && refusals < 100);
        refusals += 1;
    }
    assert!(refusals > 0);
    matrices.reverse();
    FAILING.set((0, u64::MAX));
    in_library(|| world.set_transforms_from(&ids, &bounds, &matrices)).unwrap();
    FAILING.set((0, 0));
    assert_eq!(world.self_check(), Ok(()));
}

#[test]
fn moving_and_removing_scenery_needs_no_memory() {
    let (mut world, mut dice) = (plain_world(), dice::Dice::new(0));
    let mut any_box = || OrientedBox::aligned(dice.point([100.0; 3]), [20.0; 3]);
    let add = |_| (world.add_occluder(any_box()).unwrap(), world.add_zone(any_box(), 0).unwrap());
    let (occluders, zones): (Vec<_>, Vec<_>) = (0..500).map(add).unzip();
    zones.iter().for_each(|&zone| world.set_zone_sees(zone, &zones[100..150]).unwrap());
    world.see();
    ALLOCATIONS.set(0);
    in_library(|| {
        for (&occluder, &zone) in occluders.iter().zip(&zones) {
            world.set_occluder_box(occluder, any_box()).and(world.set_zone_box(zone, any_box())).unwrap();
        }
        world.shift_origin([5.0; 3]).unwrap();
        for (&occluder, &zone) in occluders.iter().zip(&zones) {
            world.remove_occluder(occluder).and(world.remove_zone(zone)).unwrap();
        }
    });
    assert_eq!((ALLOCATIONS.get(), world.self_check()), (0, Ok(())));
}

#[test]
fn surfaces_move_and_go_without_memory_and_bytes_held_counts_them() {
    let mut world = plain_world();
    world.set_view_config(MAIN_VIEW, &fusing_view()).unwrap();
    let unwatched = world.stats().bytes_held as i64;
    BYTES.set(0);
    let surfaces = in_library(|| {
        world.add_occluder(OrientedBox::aligned([0.0, 9.0, -15.0], [3.0; 3])).unwrap();
        let surfaces = [add_square(&mut world, -12.0), add_ridge(&mut world, |_| {})];
        world.step(FRAME).unwrap();
        surfaces
    });
    assert_eq!(world.stats().bytes_held as i64 - unwatched, BYTES.get());
    ALLOCATIONS.set(0);
    in_library(|| {
        assert!(world.depth_buffer(MAIN_VIEW).unwrap().any(f32::is_finite));
        for surface in surfaces {
            world.set_occluder_transform(surface, Some(&moved([1.0; 3]))).unwrap();
            world.shift_origin([5.0; 3]).and(world.remove_occluder(surface)).unwrap();
        }
    });
    assert_eq!((ALLOCATIONS.get(), world.stats().bytes_held as i64 - unwatched), (0, BYTES.get()));
}

/// The allocations of a third lap, in which the camera and the movers do what they did in two before.
fn allocations_in_a_steady_lap(world: &mut World, movers: &[Id]) -> u64 {
    const FRAMES: usize = 240;
    let homes: Vec<_> = movers.iter().map(|&id| world.shape(id).unwrap().bounding_sphere().center).collect();
    let (mut centers, mut batch, mut updates) = (homes.clone(), [Update::default(); 64], 0);
    for frame in 0..3 * FRAMES {
        if frame == 2 * FRAMES {
            ALLOCATIONS.set(0);
        }
        let angle = (frame % FRAMES) as f32 / FRAMES as f32 * std::f32::consts::TAU;
        for (i, (center, [x, y, z])) in centers.iter_mut().zip(&homes).enumerate() {
            *center = [x + 20.0 * (angle + i as f32).cos(), *y, z + 20.0 * (angle + i as f32).sin()];
        }
        in_library(|| {
            world.move_objects(movers, &centers).unwrap();
            world.look([40.0 * angle.cos(), 0.0, 40.0 * angle.sin()], angle);
            world.step(FRAME).unwrap();
            while let pulled @ [_, ..] = world.next_updates(0, &mut batch).unwrap() {
                updates += pulled.len();
            }
            assert!(world.stats().visible > 0);
        });
    }
    assert!(updates > 100_000);
    ALLOCATIONS.get()
}

#[test]
fn a_steady_frame_allocates_nothing() {
    for movers in [0, 1000, 10_000] {
        let mut world = world_with(room_for(500));
        world.set_view_config(MAIN_VIEW, &ViewConfig::default()).unwrap();
        let ids = scatter(&mut world, 10_000, [200.0, 30.0, 200.0]);
        assert_eq!(allocations_in_a_steady_lap(&mut world, &ids[..movers]), 0, "with {movers} movers");
    }
}

#[test]
fn a_steady_frame_with_every_feature_allocates_nothing() {
    let mut play = Play::new(Setting { objects: 6000, ..EVERYTHING }, &[0]);
    play.set_rig(camera::Camera::PLAIN.into());
    play.set_layer(0, with!(room_for(500), hidden_rate = 10.0));
    let movers: Vec<_> = play.objects.iter().step_by(10).map(|object| object.id).collect();
    assert_eq!(allocations_in_a_steady_lap(&mut play.worlds[0], &movers), 0);
}

#[test]
fn a_steady_frame_with_meshes_terrain_and_fused_boxes_allocates_nothing() {
    let mut world = world_with(room_for(500));
    world.set_view_config(MAIN_VIEW, &fusing_view()).unwrap();
    let ids = scatter(&mut world, 10_000, [200.0, 30.0, 200.0]);
    add_ridge(&mut world, |heights| heights[70] = f32::NAN);
    for z in [-60.0, 60.0] {
        world.add_occluder_mesh(&SQUARE, &SQUARE_INDICES, Some(&moved([-25.0, 0.0, z]))).unwrap();
        for x in [0.0, 10.0, 20.0] {
            world.add_occluder(OrientedBox::aligned([x, 0.0, z], [5.0, 20.0, 1.0])).unwrap();
        }
    }
    assert_eq!(allocations_in_a_steady_lap(&mut world, &ids[..1000]), 0);
    assert!(ids.iter().any(|&id| world.why_hidden(MAIN_VIEW, id) == Ok(Some(Hidden::FusedOccluders))));
}

#[test]
fn a_steady_frame_with_a_pool_and_one_budget_for_all_layers_allocates_nothing() {
    let mut world = plain_world();
    world.set_config(&with!(unbudgeted(), update_budget = 0.002, flags = WORLD_COMBINE_VIEWS)).unwrap();
    world.set_view_config(MAIN_VIEW, &ViewConfig::default()).unwrap();
    world.set_layer_config(2, &with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, best_rate = 20.0)).unwrap();
    let (clock, ids) =
        (MadeUpClock::install(&mut world, 0.0), scatter(&mut world, 6000, [200.0, 30.0, 200.0]));
    for (i, &id) in (0..).zip(&ids) {
        let flags = OBJECT_EVERY_STEP * u32::from(i % 100 == 0);
        let options = with!(workload::in_layer(i % 3), update_cost = (1 + i % 7) as f32, flags = flags);
        world.set_object_options(id, &options).unwrap();
    }
    let mut updates = 0;
    for frame in 0..720 {
        if frame == 480 {
            ALLOCATIONS.set(0);
        }
        in_library(|| {
            world.look([0.0; 3], (frame % 240) as f32 / 240.0 * std::f32::consts::TAU);
            for &id in ids.iter().skip(frame % 240).step_by(240) {
                assert!(world.elapsed(id).unwrap() >= 0.0);
                world.restart_object(id, RestartFlags::all()).unwrap();
            }
            world.step(FRAME).unwrap();
            updates += world.most_urgent_updates(u32::MAX).unwrap().inspect(|_| clock.advance(5e-6)).count();
        });
    }
    assert_eq!(ALLOCATIONS.get(), 0);
    assert!(updates > 200_000, "{updates}");
}

/// A world with a least size, bands by size and from the surface, and a shadow view, which it returns too.
fn world_for_a_renderer() -> (World, Vec<Id>, ViewId) {
    let mut world = world_with(room_for(500).with_min_screen_size(0.005));
    let ids = scatter(&mut world, 10_000, [200.0, 30.0, 200.0]);
    world.set_size_bands(0, &[0.05, 0.02], 0.1).unwrap();
    world.set_layer_config(1, &room_for(500).with_flags(LayerFlags::BANDS_FROM_SURFACE)).unwrap();
    world.set_bands(1, &[40.0, 110.0], 2.0).unwrap();
    for &id in ids.iter().step_by(4) {
        world.set_object_options(id, &workload::in_layer(1)).unwrap();
    }
    let sun = world.add_view(&ViewConfig::new().with_detail_scale(0.5)).unwrap();
    let down = CameraPose { rotation: [-1.0, 0.0, 0.0, 1.0], ..pose([0.0, 600.0, 0.0], 0.0) };
    world.set_camera_pose(sun, &down).unwrap();
    world.set_receiver(sun, MAIN_VIEW, 0.0, 120.0).unwrap();
    (world, ids, sun)
}

#[test]
fn a_steady_frame_with_levels_of_detail_and_a_shadow_view_allocates_nothing() {
    let (mut world, ids, sun) = world_for_a_renderer();
    assert_eq!(allocations_in_a_steady_lap(&mut world, &ids[..1000]), 0);
    for (view, reason) in [(MAIN_VIEW, Hidden::Size), (sun, Hidden::Receiver)] {
        assert!(ids.iter().any(|&id| world.why_hidden(view, id) == Ok(Some(reason))), "{reason:?}");
    }
}

#[test]
fn draw_lists_allocate_nothing() {
    let (mut world, ids, sun) = world_for_a_renderer();
    world.see();
    let mut items = vec![DrawItem::default(); ids.len()];
    ALLOCATIONS.set(0);
    for order in (ORDER_ANY..=ORDER_FAR_THEN_USER_DATA).map(|order| DrawOrder::try_from(order).unwrap()) {
        for (view, room) in [(MAIN_VIEW, ids.len()), (MAIN_VIEW, 100), (sun, ids.len())] {
            let count = in_library(|| world.draw_list(view, u32::MAX, order, &mut items[..room])).unwrap();
            assert!(count > 100 && count == world.visible(view).unwrap().len(), "{count}");
        }
    }
    assert_eq!(ALLOCATIONS.get(), 0);
}

#[test]
fn bytes_held_is_what_the_allocator_gave_and_all_of_it_is_freed() {
    BYTES.set(0);
    let mut play = Play::new(Setting { objects: 5000, ..EVERYTHING }, &[0]);
    play.act(Act { steps: 30, motion: Motion::Cut, edits: Edits::Upheavals });
    let mut world = play.worlds.remove(0);
    world.reset_clock();
    assert_eq!(world.stats().bytes_held as i64, BYTES.get() + size_of::<World>() as i64);
    in_library(|| drop(world));
    assert_eq!(BYTES.get(), 0);
}

#[test]
fn queries_and_the_debugging_calls_allocate_nothing() {
    let mut play = Play::new(Setting { objects: 5000, ..EVERYTHING }, &[0]);
    play.act(Act { steps: 2, motion: Motion::Walk, edits: Edits::Movers });
    let (world, target) = (&play.worlds[0], play.objects[0]);
    let (mut ids, mut hits) = (vec![Id::default(); 500], [Hit::default(); 50]);
    let (mut pairs, mut lines) = (vec![Pair::default(); 500], vec![Line::default(); 500]);
    let ray = Ray::new([0.0; 3], solid::narrow(target.solid.center));
    ALLOCATIONS.set(0);
    let counts = in_library(|| {
        world.why_hidden(MAIN_VIEW, target.id).unwrap();
        [
            world.query_sphere(Sphere::new([0.0; 3], 150.0), u32::MAX, &mut ids),
            world.query_box([-100.0; 3], [100.0; 3], u32::MAX, &mut ids),
            world.query_planes(&[[1.0, 0.0, 0.0, 50.0], [-1.0, 2.0, 0.0, 50.0]], u32::MAX, &mut ids),
            world.query_nearest([0.0; 3], INF, u32::MAX, &mut hits),
            world.query_ray(ray, u32::MAX).map(|hit| hit.iter().count()),
            world.query_ray_all(ray, u32::MAX, &mut hits),
            world.query_pairs(u32::MAX, u32::MAX, 5.0, &mut pairs),
            Ok(world.query_overlaps(u32::MAX, u32::MAX, &mut pairs)),
            Ok(world.query_overlaps_2d(u32::MAX, u32::MAX, &mut pairs)),
            world.query_circle([0.0; 2], 150.0, u32::MAX, &mut ids),
            world.query_segment_2d([0.0; 2], [ray.direction[0], ray.direction[1]], u32::MAX, &mut hits),
            world.debug_lines(MAIN_VIEW, LINES_ALL, 300.0, &mut lines),
        ]
    });
    assert_eq!(ALLOCATIONS.get(), 0);
    assert!(counts.iter().all(|count| count.unwrap() > 0), "{counts:?}");
}
