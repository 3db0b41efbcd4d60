//! Each stated limit is reached, and one more is refused.

use cullis::*;

use crate::support::*;

#[track_caller]
fn assert_past_limit<T: std::fmt::Debug>(result: Result<T, Error>, limit: u32) {
    let error = result.unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains(&limit.to_string()), "{error}");
}

#[test]
fn a_world_holds_over_four_million_objects() {
    const { assert!(MAX_OBJECTS >= 4_000_000) };
    let (mut world, options) = (plain_world(), ObjectOptions::default());
    let grid = |i: u32| Sphere::new([(i % 2048) as f32 * 4.0, (i / 2048) as f32 * 4.0, -10.0], 0.5);
    let spheres: Vec<_> = (0..MAX_OBJECTS).map(grid).collect();
    let mut ids = vec![Id::default(); spheres.len()];
    world.add_spheres(&spheres[1..], None, &options, &mut ids[1..]).unwrap();
    assert_past_limit(world.add_spheres(&spheres[..2], None, &options, &mut [Id::default(); 2]), MAX_OBJECTS);
    ids[0] = world.add_sphere(spheres[0], &options).unwrap();
    assert_past_limit(world.add_sphere(spheres[0], &options), MAX_OBJECTS);

    // A full world can still replace objects, though freed indices wait before they are reused.
    for _ in 0..10_000 {
        world.remove_object(ids[0]).unwrap();
        ids[0] = world.add_sphere(spheres[0], &options).unwrap();
        assert!(ids[0].to_bits() < 1 << 31 && ids[0].index() != 0);
    }
    let expected: Vec<_> = [0, 2048, 4096].into_iter().flat_map(|row| &ids[row..row + 3]).copied().collect();
    assert_eq!(world.see(), sorted(&expected));
    assert_eq!(world.stats().objects, MAX_OBJECTS);
}

#[test]
fn the_largest_and_smallest_numbers_are_culled_correctly() {
    const { assert!(MAX_COORDINATE >= 1e9) };
    let far = MAX_COORDINATE;
    for voxel_size in [0.0, 1e-30, 1.0, far] {
        let mut world = plain_world();
        world.set_config(&with!(unbudgeted(), voxel_size = voxel_size)).unwrap();
        world.set_camera_pose(MAIN_VIEW, &CameraPose { far_distance: INF, ..POSE }).unwrap();
        let mut visible = vec![
            world.ball([0.0, 0.0, -far], 0.0),
            world.ball([far / 2.0, -far / 2.0, -far], 1.0),
            world.ball([0.0, 0.0, far / 2.0], far),
            world.block([far, 0.0, -1.0], [far; 3]),
        ];
        visible.extend((0..500).map(|i| world.ball([i as f32 * 1e-42, 0.0, -1.0], 1e-40)));
        world.ball([far; 3], 1.0);
        world.ball([-far, far, far], far / 2.0);
        assert_eq!(world.see(), visible, "with voxels of {voxel_size}");
        let updates = world.drain(0);
        assert_eq!(updates.len(), visible.len());
        assert!(updates.iter().all(|update| update.distance.is_finite() && !update.screen_size.is_nan()));
        assert_eq!(world.shift_origin([far / 2.0, 0.0, 0.0]).unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(world.see(), visible);
        world.self_check().unwrap();
    }
}

#[test]
fn updates_hold_numbers_under_every_lens() {
    const SIZES: [f32; 6] = [0.0, 1e-44, 1e-20, 1.0, 3.0, MAX_COORDINATE];
    // Bands take updates down the general path, and a focus makes it measure twice.
    for (lens, variant) in SIZES[1..].iter().flat_map(|&lens| (0..8).map(move |variant| (lens, variant))) {
        let [is_flat, has_bands, has_focus] = [1, 2, 4].map(|bit| variant & bit != 0);
        let mut world = plain_world();
        if is_flat {
            world.set_camera_2d(MAIN_VIEW, [-lens; 2], [lens; 2]).unwrap();
        } else {
            world.set_camera_pose(MAIN_VIEW, &CameraPose { vertical_fov: lens.min(3.0), ..POSE }).unwrap();
        }
        world.set_bands(0, &[1.0][..has_bands.into()], 0.0).unwrap();
        if has_focus {
            world.set_focus(MAIN_VIEW, [0.0, 0.0, -1.0]).unwrap();
        }
        for (depth, radius) in SIZES.into_iter().flat_map(|depth| SIZES.map(|radius| (depth, radius))) {
            for importance in [0.0, 1.0, MAX_COORDINATE] {
                let options =
                    with!(ObjectOptions::default(), flags = OBJECT_ALWAYS_ACTIVE, importance = importance);
                world.add_sphere(Sphere::new([0.0, 0.0, -depth], radius), &options).unwrap();
            }
        }
        for _ in 0..3 {
            let updates = world.frame(FRAME);
            assert_eq!(updates.len(), 3 * SIZES.len() * SIZES.len(), "lens {lens}, variant {variant}");
            let is_sound = |update: &&Update| update.distance.is_finite() && update.screen_size >= 0.0;
            assert_eq!(
                updates.iter().find(|update| !is_sound(update)),
                None,
                "lens {lens}, variant {variant}"
            );
        }
    }
}

#[test]
fn views_occluders_and_zones_stop_at_their_limits() {
    let mut world = plain_world();
    let id = world.ball([0.0, 0.0, -10.0], 1.0);
    let shape =
        |i: u32| OrientedBox::aligned([(i % 256) as f32 * 3.0, (i / 256) as f32 * 3.0, -50.0], [1.0; 3]);
    let views: Vec<_> = (1..MAX_VIEWS).map(|_| world.add_view(&prompt_view()).unwrap()).collect();
    let occluders: Vec<_> = (0..MAX_OCCLUDERS).map(|i| world.add_occluder(shape(i)).unwrap()).collect();
    let zones: Vec<_> = (0..MAX_ZONES).map(|i| world.add_zone(shape(i), 0).unwrap()).collect();
    assert_past_limit(world.add_view(&prompt_view()), MAX_VIEWS);
    assert_past_limit(world.add_occluder(shape(0)), MAX_OCCLUDERS);
    assert_past_limit(world.add_zone(shape(0), 0), MAX_ZONES);
    world.set_zone_sees(zones[0], &zones).unwrap();
    assert_past_limit(world.set_zone_sees(zones[0], &[&zones[..], &zones[..1]].concat()), MAX_ZONES);
    assert_eq!(world.see(), [id]);

    world.remove_view(views[3]).unwrap();
    world.remove_occluder(occluders[3]).unwrap();
    world.remove_zone(zones[3]).unwrap();
    assert_ne!(world.add_view(&prompt_view()).unwrap(), views[3]);
    assert_ne!(world.add_occluder(shape(3)).unwrap(), occluders[3]);
    assert_ne!(world.add_zone(shape(3), 0).unwrap(), zones[3]);
}

#[test]
fn lists_and_counts_stop_at_their_limits() {
    let mut world = plain_world();
    let planes = [[0.0, 1.0, 0.0, 5.0]; MAX_CLIP_PLANES as usize + 1];
    world.set_clip_planes(MAIN_VIEW, &planes[1..]).unwrap();
    assert_past_limit(world.set_clip_planes(MAIN_VIEW, &planes), MAX_CLIP_PLANES);
    let edges: Vec<_> = (0..=MAX_BAND_EDGES).map(|edge| edge as f32 + 1.0).collect();
    world.set_bands(0, &edges[1..], 0.0).unwrap();
    assert_past_limit(world.set_bands(0, &edges, 0.0), MAX_BAND_EDGES);
    let too_many = with!(prompt_view(), max_occluders = MAX_VIEW_OCCLUDERS + 1);
    assert_past_limit(world.set_view_config(MAIN_VIEW, &too_many), MAX_VIEW_OCCLUDERS);
    assert_past_limit(World::new(&with!(unbudgeted(), capacity = MAX_OBJECTS + 1)), MAX_OBJECTS);
}
