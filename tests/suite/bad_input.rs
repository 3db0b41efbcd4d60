//! Bad input names its cause, and leaves the world like a twin that never got it.

use std::fmt::Debug;

use cullis::ErrorKind::*;
use cullis::*;

use crate::support::camera::Camera;
use crate::support::director::{Act, Edits, Motion};
use crate::support::play::{Play, Setting};
use crate::support::*;

const NAN: f32 = f32::NAN;
const BALL: Sphere = Sphere::new([0.0, 0.0, -10.0], 1.0);
const CUBE: OrientedBox = OrientedBox::aligned([0.0, 0.0, -10.0], [1.0; 3]);
pub const BAD_COORDINATES: [(f32, ErrorKind); 4] =
    [(NAN, NotFinite), (INF, NotFinite), (-INF, NotFinite), (-2e12, Limit)];
const BAD_SIZES: [(f32, ErrorKind); 4] =
    [(NAN, NotFinite), (INF, NotFinite), (-1.0, Negative), (2e12, Limit)];
const BAD_LIMITS: [(f32, ErrorKind); 3] = [(NAN, NotFinite), (-1.0, Negative), (-INF, Negative)];

/// Runs `abuse` on one of two like worlds. The play goes on to compare them with each other and the oracle.
fn on_one_twin(abuse: impl FnOnce(&mut World, Live)) {
    let setting = Setting { objects: 300, views: 2, occluders: 2, zones: 2, ..Setting::PLAIN };
    let mut play = Play::new(setting, &[0, 0]);
    play.set_rig(Camera::PLAIN.into());
    play.act(Act { steps: 3, motion: Motion::Walk, edits: Edits::None });
    let ids = [0, 1, 2].map(|place| play.objects[place].id);
    let live = Live { ids, view: play.views[1].id, occluder: play.occluders[0].0, zone: play.zones[0].id };
    abuse(&mut play.worlds[0], live);

    let settings = |world: &World| {
        let layer =
            (world.layer_config(0), world.bands(1).map(|(edges, hysteresis)| (edges.to_vec(), hysteresis)));
        let zone = (world.zone_box(live.zone), world.zone_sees(live.zone).map(<[_]>::to_vec));
        let view = (world.view_config(MAIN_VIEW), world.events().to_vec());
        (world.config(), world.stats().time, view, layer, zone, world.occluder_box(live.occluder))
    };
    assert_eq!(settings(&play.worlds[0]), settings(&play.worlds[1]));
    play.check_contents();
    play.act(Act { steps: 2, motion: Motion::Still, edits: Edits::None });
    play.act(Act { steps: 5, motion: Motion::Walk, edits: Edits::Many });
    assert!(play.tally.updates > 0);
}

#[derive(Clone, Copy)]
struct Live {
    ids: [Id; 3],
    view: ViewId,
    occluder: OccluderId,
    zone: ZoneId,
}

#[track_caller]
pub fn refused<T: Debug>(result: Result<T, Error>, kind: ErrorKind, subject: &str) -> Error {
    let error = result.unwrap_err();
    assert!(
        error.kind() == kind && error.to_string().contains(subject),
        "{error:?} is not {kind:?} of {subject}"
    );
    error
}

#[track_caller]
pub fn refused_at<T: Debug>(result: Result<T, Error>, kind: ErrorKind, subject: &str, index: usize) {
    let error = refused(result, kind, subject);
    assert!(
        error.batch_index() == Some(index) && error.to_string().ends_with(&format!("index {index}")),
        "{error}"
    );
}

#[test]
fn bad_spheres_and_positions() {
    on_one_twin(|world, Live { ids, view, .. }| {
        let options = ObjectOptions::default();
        let centers = BAD_COORDINATES.map(|(bad, kind)| (Sphere::new([0.0, bad, 0.0], 1.0), kind, "center"));
        let radii = BAD_SIZES.map(|(bad, kind)| (Sphere::new([0.0; 3], bad), kind, "radius"));
        for (sphere, kind, subject) in centers.into_iter().chain(radii) {
            refused(world.add_sphere(sphere, &options), kind, subject);
            refused(world.set_sphere(ids[0], sphere), kind, subject);
            refused_at(world.set_spheres(&ids, &[BALL, BALL, sphere]), kind, subject, 2);
            let mut given = [Id::default(); 3];
            refused_at(
                world.add_spheres(&[BALL, sphere, BALL], None, &options, &mut given),
                kind,
                subject,
                1,
            );
            assert_eq!(given, [Id::default(); 3]);
        }
        for (Sphere { center, .. }, kind, _) in centers {
            refused(world.move_object(ids[0], center), kind, "center");
            refused_at(world.move_objects(&ids, &[BALL.center, BALL.center, center]), kind, "centers", 2);
            refused(world.set_focus(view, center), kind, "focus");
            refused(world.shift_origin(center), kind, "offset");
        }
    });
}

#[test]
fn one_bad_element_anywhere_in_a_long_batch_of_moves() {
    on_one_twin(|world, _| {
        let ids: Vec<_> = world.list_objects(u32::MAX).take(70).collect();
        for bad in 0..ids.len() {
            let (mut stale, mut centers) = (ids.clone(), vec![BALL.center; ids.len()]);
            stale[bad] = Id::default();
            refused_at(world.move_objects(&stale, &centers), StaleId, "id", bad);
            centers[bad][bad % 3] = BAD_COORDINATES[bad % 4].0;
            refused_at(world.move_objects(&ids, &centers), BAD_COORDINATES[bad % 4].1, "centers", bad);
        }
    });
}

#[test]
fn bad_boxes() {
    on_one_twin(|world, Live { ids, occluder, zone, .. }| {
        let options = ObjectOptions::default();
        let centers =
            BAD_COORDINATES.map(|(bad, kind)| (with!(CUBE, center = [bad, 0.0, 0.0]), kind, "center"));
        let extents = BAD_COORDINATES
            .map(|(bad, kind)| (with!(CUBE, half_extents = [1.0, 1.0, bad]), kind, "half_extents"));
        let rotations = [(NAN, NotFinite), (INF, NotFinite), (0.0, ZeroLength)]
            .map(|(bad, kind)| (with!(CUBE, rotation = [0.0, 0.0, 0.0, bad]), kind, "rotation"));
        for (shape, kind, subject) in centers.into_iter().chain(extents).chain(rotations) {
            refused(world.add_box(shape, &options), kind, subject);
            refused(world.set_box(ids[0], shape), kind, subject);
            refused_at(world.set_boxes(&ids, &[CUBE, shape, CUBE]), kind, subject, 1);
            refused_at(
                world.add_boxes(&[CUBE, shape], None, &options, &mut [Id::default(); 2]),
                kind,
                subject,
                1,
            );
            refused(world.add_occluder(shape), kind, subject);
            refused(world.set_occluder_box(occluder, shape), kind, subject);
            refused(world.add_zone(shape, 0), kind, subject);
            refused(world.set_zone_box(zone, shape), kind, subject);
        }
    });
}

#[test]
fn bad_options_and_lengths() {
    on_one_twin(|world, Live { ids, .. }| {
        let good = ObjectOptions::default();
        let mut cases = vec![
            (with!(good, layer = 32), UnknownLayer, "layer"),
            (with!(good, flags = 8), UnknownFlag, "flags"),
        ];
        cases.extend(BAD_SIZES.map(|(bad, kind)| (with!(good, importance = bad), kind, "importance")));
        cases.extend(BAD_SIZES.map(|(bad, kind)| (with!(good, cost = bad), kind, "cost")));
        cases.extend(BAD_SIZES.map(|(bad, kind)| (with!(good, update_cost = bad), kind, "update_cost")));
        for (options, kind, subject) in cases {
            refused(world.add_sphere(BALL, &options), kind, subject);
            refused(world.add_boxes(&[CUBE], None, &options, &mut [Id::default()]), kind, subject);
            refused(world.set_object_options(ids[0], &options), kind, subject);
        }
        refused(world.add_spheres(&[BALL; 2], None, &good, &mut [Id::default()]), InvalidArgument, "ids");
        refused(
            world.add_spheres(&[BALL], Some(&[]), &good, &mut [Id::default()]),
            InvalidArgument,
            "user_data",
        );
        refused(world.move_objects(&ids, &[BALL.center]), InvalidArgument, "centers");
        refused(world.set_boxes(&ids, &[CUBE]), InvalidArgument, "shapes");
        refused(world.next_updates(0, &mut []), InvalidArgument, "capacity");
        refused(world.next_most_urgent(1, &mut []), InvalidArgument, "capacity");
        for bits in [8, 15, u32::MAX] {
            for id in world.list_objects(u32::MAX).collect::<Vec<_>>() {
                refused(world.restart_object(id, RestartFlags::from_bits_retain(bits)), UnknownFlag, "flags");
            }
        }
        for (bad, kind) in BAD_LIMITS {
            refused(world.set_config(&with!(world.config(), update_budget = bad)), kind, "update_budget");
            refused(World::new(&with!(world.config(), update_budget = bad)), kind, "update_budget");
        }
    });
}

#[test]
fn ids_that_name_nothing() {
    on_one_twin(|world, Live { ids, zone, .. }| {
        let next_generation = ids[0].to_bits() + ID_INDEX_MASK + 1;
        for bits in [0, 5000, next_generation, ids[0].to_bits() | 1 << 31, ID_INDEX_MASK, u32::MAX] {
            let id = Id::from_bits(bits);
            assert!(!world.is_tracked(id));
            refused(world.move_object(id, [0.0; 3]), StaleId, &bits.to_string());
            refused(world.set_sphere(id, BALL), StaleId, "id");
            refused(world.set_box(id, CUBE), StaleId, "id");
            refused(world.shape(id), StaleId, "id");
            refused(world.elapsed(id), StaleId, "id");
            refused(world.restart_object(id, RestartFlags::all()), StaleId, "id");
            refused(world.object_options(id), StaleId, "id");
            refused(world.set_object_options(id, &ObjectOptions::default()), StaleId, "id");
            refused(world.is_visible(MAIN_VIEW, id), StaleId, "id");
            refused(world.remove_object(id), StaleId, "id");
            refused_at(world.remove_objects(&[ids[0], id]), StaleId, "id", 1);
            refused_at(world.set_spheres(&[ids[0], id], &[BALL; 2]), StaleId, "id", 1);
            assert_view_is_stale(world, ViewId::from_bits(bits));
            assert_scenery_is_stale(world, OccluderId::from_bits(bits), ZoneId::from_bits(bits));
            refused_at(world.set_zone_sees(zone, &[zone, ZoneId::from_bits(bits)]), StaleId, "zone", 1);
        }
        refused_at(world.remove_objects(&[ids[0], ids[1], ids[0]]), StaleId, "twice", 2);
        refused(world.remove_view(MAIN_VIEW), InvalidArgument, "main view");
    });
}

#[test]
fn ids_of_removed_things() {
    let mut world = plain_world();
    let (id, view) = (world.ball([0.0; 3], 1.0), world.add_view(&prompt_view()).unwrap());
    let (occluder, zone) = (world.add_occluder(CUBE).unwrap(), world.add_zone(CUBE, 0).unwrap());
    world.remove_object(id).and(world.remove_view(view)).unwrap();
    world.remove_occluder(occluder).and(world.remove_zone(zone)).unwrap();
    refused(world.remove_object(id), StaleId, "id");
    assert_view_is_stale(&mut world, view);
    assert_scenery_is_stale(&mut world, occluder, zone);
    refused(world.combined_visible(), NotEnabled, "WORLD_COMBINE_VIEWS");
    refused(world.combined_events(), NotEnabled, "WORLD_COMBINE_VIEWS");
}

fn assert_view_is_stale(world: &mut World, view: ViewId) {
    let camera = Camera::PLAIN;
    refused(world.set_camera(view, &camera.view_matrix(), &camera.projection(), 1), StaleId, "view");
    refused(world.set_camera_pose(view, &POSE), StaleId, "view");
    refused(world.set_camera_2d(view, [0.0; 2], [1.0; 2]), StaleId, "view");
    refused(world.reset_focus(view), StaleId, "view");
    refused(world.set_clip_planes(view, &[]), StaleId, "view");
    refused(world.set_view_config(view, &prompt_view()), StaleId, "view");
    refused(world.view_config(view), StaleId, "view");
    refused(world.view_stats(view), StaleId, "view");
    refused(world.visible(view), StaleId, "view");
    refused(world.remove_view(view), StaleId, "view");
}

fn assert_scenery_is_stale(world: &mut World, occluder: OccluderId, zone: ZoneId) {
    refused(world.set_occluder_box(occluder, CUBE), StaleId, "occluder");
    refused(world.occluder_box(occluder), StaleId, "occluder");
    refused(world.remove_occluder(occluder), StaleId, "occluder");
    refused(world.set_zone_box(zone, CUBE), StaleId, "zone");
    refused(world.set_zone_sees(zone, &[]), StaleId, "zone");
    refused(world.is_zone_shown(MAIN_VIEW, zone), StaleId, "zone");
    refused(world.remove_zone(zone), StaleId, "zone");
}

#[test]
fn bad_cameras() {
    on_one_twin(|world, _| {
        let (view, projection) = (Camera::PLAIN.view_matrix(), Camera::PLAIN.projection());
        let spoilt = |mut matrix: [f32; 16], cell: usize, value| {
            matrix[cell] = value;
            matrix
        };
        for (cell, bad) in (0..16).zip([NAN, INF].into_iter().cycle()) {
            refused(
                world.set_camera(MAIN_VIEW, &spoilt(view, cell, bad), &projection, 1),
                NotFinite,
                "view_matrix",
            );
            refused(
                world.set_camera(MAIN_VIEW, &view, &spoilt(projection, cell, bad), 1),
                NotFinite,
                "projection",
            );
        }
        for singular in [[0.0; 16], [1.0; 16], spoilt(view, 5, 0.0)] {
            refused(world.set_camera(MAIN_VIEW, &singular, &projection, 1), InvalidArgument, "view_matrix");
            refused(world.set_camera(MAIN_VIEW, &view, &singular, 1), InvalidArgument, "projection");
        }
        refused(world.set_camera(MAIN_VIEW, &view, &projection, 4), UnknownFlag, "depth_range");

        let mut poses = vec![
            (with!(POSE, position = [NAN; 3]), "position"),
            (with!(POSE, rotation = [0.0; 4]), "rotation"),
        ];
        poses.extend([0.0, -1.0, 3.2, NAN].map(|bad| (with!(POSE, vertical_fov = bad), "vertical_fov")));
        poses.extend([0.0, -1.0, INF, NAN].map(|bad| (with!(POSE, aspect = bad), "aspect")));
        poses.extend([0.0, -1.0, INF, NAN].map(|bad| (with!(POSE, near_distance = bad), "near_distance")));
        poses.extend([0.1, -1.0, NAN].map(|bad| (with!(POSE, far_distance = bad), "far_distance")));
        for (pose, subject) in poses {
            let error = world.set_camera_pose(MAIN_VIEW, &pose).unwrap_err();
            assert!(error.to_string().contains(subject), "{error} for {pose:?}");
        }
        refused(world.set_camera_2d(MAIN_VIEW, [NAN, 0.0], [1.0; 2]), NotFinite, "min");
        refused(world.set_camera_2d(MAIN_VIEW, [0.0; 2], [1.0, INF]), NotFinite, "max");
        refused(world.set_camera_2d(MAIN_VIEW, [0.0; 2], [1.0, 0.0]), InvalidArgument, "max");
        refused_at(
            world.set_clip_planes(MAIN_VIEW, &[[1.0; 4], [1.0, 0.0, 0.0, NAN]]),
            NotFinite,
            "planes",
            1,
        );
        refused_at(
            world.set_clip_planes(MAIN_VIEW, &[[1.0; 4], [0.0, 0.0, 0.0, 1.0]]),
            ZeroLength,
            "planes",
            1,
        );
    });
}

#[test]
fn bad_world_and_view_settings() {
    on_one_twin(|world, _| {
        let good = unbudgeted();
        let mut cases = vec![(with!(good, flags = 1 << 9), UnknownFlag, "flags")];
        cases.extend(BAD_SIZES.map(|(bad, kind)| (with!(good, voxel_size = bad), kind, "voxel_size")));
        cases.extend(BAD_LIMITS.map(|(bad, kind)| (with!(good, search_budget = bad), kind, "search_budget")));
        cases.extend(BAD_LIMITS.map(|(bad, kind)| (with!(good, ingest_budget = bad), kind, "ingest_budget")));
        for (config, kind, subject) in cases {
            refused(World::new(&config), kind, subject);
            refused(world.set_config(&config), kind, subject);
        }

        let good = with!(prompt_view(), min_render_distance = 5.0, max_render_distance = 9.0);
        let mut cases = vec![
            (with!(good, flags = 1 << 9), UnknownFlag, "flags"),
            (with!(good, max_render_distance = INF), InvalidArgument, "both be finite"),
            (with!(good, max_render_distance = 4.0), InvalidArgument, "min_render_distance"),
        ];
        cases.extend(
            BAD_LIMITS.map(|(bad, kind)| (with!(good, min_render_distance = bad), kind, "min_render")),
        );
        cases.extend(
            BAD_LIMITS.map(|(bad, kind)| (with!(good, max_render_distance = bad), kind, "max_render")),
        );
        cases.extend(BAD_LIMITS.map(|(bad, kind)| (with!(good, cost_budget = bad), kind, "cost_budget")));
        cases.extend(BAD_SIZES.map(|(bad, kind)| (with!(good, exit_delay = bad), kind, "exit_delay")));
        cases.extend(BAD_SIZES.map(|(bad, kind)| (with!(good, margin = bad), kind, "margin")));
        for (config, kind, subject) in cases {
            refused(world.add_view(&config), kind, subject);
            refused(world.set_view_config(MAIN_VIEW, &config), kind, subject);
        }
    });
}

#[test]
fn bad_layers_bands_and_times() {
    on_one_twin(|world, _| {
        let good = room_for(1);
        let mut cases = vec![
            (with!(good, flags = 1 << 9), UnknownFlag, "flags"),
            (with!(good, worst_rate = 61.0), InvalidArgument, "worst_rate"),
            (with!(good, worst_rate = 0.0), InvalidArgument, "worst_rate"),
        ];
        let bad_rates = [(NAN, NotFinite), (INF, NotFinite), (-1.0, Negative), (1e-9, InvalidArgument)];
        cases.extend(bad_rates.map(|(bad, kind)| (with!(good, best_rate = bad), kind, "best_rate")));
        cases.extend(bad_rates.map(|(bad, kind)| (with!(good, hidden_rate = bad), kind, "hidden_rate")));
        cases.extend(BAD_LIMITS.map(|(bad, kind)| (with!(good, update_budget = bad), kind, "update_budget")));
        cases.extend(BAD_LIMITS.map(|(bad, kind)| (with!(good, max_distance = bad), kind, "max_distance")));
        cases.extend(BAD_LIMITS.map(|(bad, kind)| (with!(good, max_dt = bad), kind, "max_dt")));
        cases.into_iter().for_each(|(config, kind, subject)| {
            _ = refused(world.set_layer_config(0, &config), kind, subject)
        });

        for layer in [MAX_LAYERS, u32::MAX] {
            refused(world.set_layer_config(layer, &good), UnknownLayer, "layer");
            refused(world.layer_config(layer), UnknownLayer, "layer");
            refused(world.layer_stats(layer), UnknownLayer, "layer");
            refused(world.set_bands(layer, &[], 0.0), UnknownLayer, "layer");
            refused(world.next_updates(layer, &mut [Update::default()]), UnknownLayer, "layer");
            refused(world.return_updates(layer, 0), UnknownLayer, "layer");
            refused(world.report_cost(layer, 0.0), UnknownLayer, "layer");
        }
        for (bad, kind) in BAD_SIZES {
            refused_at(world.set_bands(1, &[bad], 0.0), kind, "edges", 0);
            refused(world.set_bands(1, &[5.0], bad), kind, "hysteresis");
        }
        refused_at(world.set_bands(1, &[5.0, 9.0, 9.0], 0.0), InvalidArgument, "edges", 2);
        for (bad, kind) in [(f64::NAN, NotFinite), (f64::INFINITY, NotFinite), (-1e-300, Negative)] {
            refused(world.step(bad), kind, "dt");
            refused(world.report_cost(0, bad), kind, "seconds");
        }
    });
}

#[test]
fn empty_batches_and_huge_steps_are_not_bad() {
    let mut world = plain_world();
    world
        .add_spheres(&[], None, &ObjectOptions::default(), &mut [])
        .and(world.move_objects(&[], &[]))
        .unwrap();
    world.set_boxes(&[], &[]).and(world.remove_objects(&[])).and(world.return_updates(0, 0)).unwrap();
    let id = world.ball([0.0, 0.0, -10.0], 1.0);
    world.move_objects(&[id, id], &[[0.0, 0.0, 1e6], [0.0, 0.0, -5.0]]).unwrap();
    for dt in [1e-300, 1e9, FRAME] {
        let updates = world.frame(dt);
        assert!(updates[0].distance == 5.0 && (updates[0].dt - dt).abs() <= 1e-4, "{updates:?}");
    }
}
