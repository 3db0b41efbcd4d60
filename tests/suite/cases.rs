//! Inputs that other culling libraries got wrong.

use cullis::*;
use glam::DVec3;

use crate::support::camera::Camera;
use crate::support::director::Rig;
use crate::support::service::Service;
use crate::support::*;

fn set_projection_rows(world: &mut World, rows: [[f32; 4]; 4], depth_range: u32) {
    let projection = std::array::from_fn(|i| rows[i % 4][i / 4]);
    world.set_camera(MAIN_VIEW, &Camera::PLAIN.view_matrix(), &projection, depth_range).unwrap();
}

#[test]
fn an_infinite_far_plane_keeps_the_farthest_objects() {
    for depth_range in [DEPTH_ZERO_TO_ONE, DEPTH_ZERO_TO_ONE | DEPTH_REVERSED] {
        let mut world = plain_world();
        let rows = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.1], [0.0, 0.0, -1.0, 0.0]];
        set_projection_rows(&mut world, rows, depth_range);
        let ids =
            [[0.0, 0.0, -1e6], [0.0, 0.0, 10.0], [30.0, 0.0, -10.0]].map(|center| world.ball(center, 1.0));
        assert_eq!(world.see(), ids[..1]);
    }
}

#[test]
fn an_orthographic_view_with_reversed_depth_sees_behind_its_origin() {
    let mut world = plain_world();
    let rows = [[0.1, 0.0, 0.0, 0.0], [0.0, 0.1, 0.0, 0.0], [0.0, 0.0, 0.005, 0.5], [0.0, 0.0, 0.0, 1.0]];
    set_projection_rows(&mut world, rows, DEPTH_ZERO_TO_ONE | DEPTH_REVERSED);
    let centers = [[9.0, 0.0, -1.0], [9.0, 0.0, 50.0], [12.0, 0.0, -90.0], [0.0, 0.0, -150.0]];
    let ids = centers.map(|center| world.ball(center, 0.5));
    assert_eq!(world.see(), ids[..2]);
    let updates = world.drain(0);
    assert_eq!(updates[0].screen_size, updates[1].screen_size);
    assert!((updates[0].screen_size - 0.05).abs() < 1e-5);
}

#[test]
fn a_plane_that_moves_alone_counts_in_that_step() {
    let mut world = plain_world();
    let id = world.ball([0.0, -3.0, -6.0], 0.1);
    world.set_clip_planes(MAIN_VIEW, &[[0.0, 1.0, -1.0, -5.0]]).unwrap();
    (0..3).for_each(|_| assert_eq!(world.see(), []));
    world.set_clip_planes(MAIN_VIEW, &[[0.0, 1.0, -1.0, -2.0]]).unwrap();
    assert_eq!(world.see(), [id]);
}

#[test]
fn a_negative_radius_is_refused_and_a_negative_extent_mirrors() {
    let mut world = plain_world();
    let error =
        world.add_sphere(Sphere::new([20.0, 0.0, -10.0], -13.0), &ObjectOptions::default()).unwrap_err();
    assert_eq!(error.to_string(), "sphere.radius must not be negative (got -13)");
    let id = world.block([20.0, 0.0, -10.0], [-13.0, 1.0, 1.0]);
    assert_eq!(world.see(), [id]);
    assert_eq!(world.shape(id), Ok(OrientedBox::aligned([20.0, 0.0, -10.0], [13.0, 1.0, 1.0]).into()));
}

#[test]
fn a_sloppy_rotation_is_normalised() {
    for length in [1.01, 0.5, 1e-30, 1e30] {
        let mut world = plain_world();
        // A quarter turn about Z lays each rod along X, where it ends 0.05 inside the view, or outside.
        let rotation = [0.0, 0.0, length * 0.5f32.sqrt(), length * 0.5f32.sqrt()];
        let rod = |x| OrientedBox::new([x, 0.0, -10.0], [0.0, 20.0, 0.0], rotation);
        let ids = [29.95, 30.05].map(|x| world.add_box(rod(x), &ObjectOptions::default()).unwrap());
        assert_eq!(world.see(), ids[..1], "at length {length}");
        world.set_camera_pose(MAIN_VIEW, &CameraPose { rotation, ..POSE }).unwrap();
        assert_eq!(world.see(), ids[..1], "with a camera's of length {length}");
    }
}

#[test]
fn a_box_that_overhangs_its_voxel_is_visible() {
    let mut world = plain_world();
    world.set_config(&with!(unbudgeted(), voxel_size = 100.0)).unwrap();
    world.look([50.0, 50.0, -1.0], 0.0);
    let id = world.block([50.0, 47.0, 1.0], [17.5, 0.5, 17.5]);
    assert_eq!(world.see(), [id]);
}

#[test]
fn distance_limits_test_the_bounds_and_not_the_centre() {
    let limited = with!(prompt_view(), min_render_distance = 1000.0, max_render_distance = 1000.0);
    for (view, max_distance) in [(limited, INF), (prompt_view(), 1000.0)] {
        let mut world = world_with(with!(unbudgeted_layer(), max_distance = max_distance));
        world.set_view_config(MAIN_VIEW, &view).unwrap();
        let id = world.block([0.0, 0.0, -1001.0], [500.0; 3]);
        world.ball([800.0, 0.0, -900.0], 100.0);
        assert_eq!(world.see(), [id]);
    }
}

#[test]
fn removal_is_not_an_exit() {
    let mut world = plain_world();
    let [a, b] = [-1.0, 1.0].map(|x| world.ball([x, 0.0, -10.0], 1.0));
    assert_eq!(world.see(), [a, b]);
    world.remove_object(a).unwrap();
    world.move_object(b, [0.0, 0.0, 10.0]).unwrap();
    world.see();
    assert_eq!(world.event_kinds(), [(b, EVENT_EXITED)]);
}

#[test]
fn the_first_frame_has_entries_only() {
    let mut world = plain_world();
    let [a, _] = [-10.0, 10.0].map(|z| world.ball([0.0, 0.0, z], 1.0));
    world.see();
    assert_eq!(world.event_kinds(), [(a, EVENT_ENTERED)]);
}

#[test]
fn a_small_cube_is_not_starved_by_large_ones() {
    let mut world = world_with(room_for(1));
    for z in 50..55 {
        world.block([0.0, 0.0, -z as f32], [5.0; 3]);
    }
    let small = world.block([0.0, 0.0, -500.0], [0.5; 3]);
    assert!(Service::of(&mut world, 3600).longest_wait(&[small]) <= 44);
}

#[test]
fn hysteresis_stops_a_level_from_flickering() {
    let mut world = plain_world();
    world.set_bands(0, &[10.0], 1.0).unwrap();
    let id = world.ball([0.0; 3], 0.5);
    let bands = [9.0, 10.5, 11.5, 10.5, 9.5, 8.5].map(|distance| {
        world.move_object(id, [0.0, 0.0, -distance]).unwrap();
        world.frame(FRAME)[0].band
    });
    assert_eq!(bands, [0, 0, 1, 1, 1, 0]);
}

#[test]
fn a_falling_object_leaves_no_cells_behind() {
    let mut world = plain_world();
    let id = world.ball([0.0; 3], 1.0);
    let mut fall = |steps: std::ops::Range<u32>| {
        let step = |step| {
            world.move_object(id, [0.0, step as f32 * -10.0, -50.0]).unwrap();
            world.step(FRAME).unwrap();
            if step % 100 == 0 { world.stats().bytes_held } else { 0 }
        };
        steps.map(step).max().unwrap()
    };
    let (early, late) = (fall(0..10_000), fall(10_000..1_000_000));
    assert!(late <= early, "{early} bytes grew to {late}");
}

#[test]
fn zone_membership_follows_an_object() {
    let mut world = plain_world();
    let [p, q, _] = [50.0, 150.0, 250.0]
        .map(|x| world.add_zone(OrientedBox::aligned([x, 0.0, 0.0], [50.0; 3]), 0).unwrap());
    world.set_zone_sees(p, &[q]).unwrap();
    world.look([50.0, 0.0, 0.0], -std::f32::consts::FRAC_PI_2);
    let id = world.ball([250.0, 0.0, 0.0], 5.0);
    assert_eq!(world.see(), []);
    for x in [150.0, 200.0] {
        world.move_object(id, [x, 0.0, 0.0]).unwrap();
        assert_eq!(world.see(), [id]);
    }
}

#[test]
fn stereo_eyes_see_apart_and_update_once() {
    let mut world = plain_world();
    let (left, right) = (MAIN_VIEW, world.add_view(&prompt_view()).unwrap());
    for (view, side) in [(left, -1.0), (right, 1.0)] {
        Rig::from(Camera { eye: DVec3::X * 0.032 * side, skew: [0.2 * side, 0.0], ..Camera::PLAIN })
            .aim(&mut world, view);
    }
    let [a, b, both] = [11.0, -11.0, 0.0].map(|x| world.ball([x, 0.0, -10.0], 0.1));
    assert_eq!(world.see(), [b, both]);
    assert_eq!(sorted(world.visible(right).unwrap()), [a, both]);
    assert_eq!(sorted(&ids_of(&world.drain(0))), [a, b, both]);
}

#[test]
fn an_origin_shift_changes_no_result() {
    let [mut shifted, mut fixed] = [(); 2].map(|()| world_with(room_for(50)));
    for world in [&mut shifted, &mut fixed] {
        // Whole numbers shift without rounding.
        let mut dice = dice::Dice::new(7);
        (0..6000).for_each(|_| _ = world.ball(dice.point([200.0; 3]).map(f32::round), 0.3));
        Service::of(world, 5);
    }
    shifted.shift_origin([-4096.0, 0.0, 0.0]).unwrap();
    for frame in 0..20 {
        if frame == 10 {
            shifted.look([-4096.0, 0.0, 0.0], 0.0);
        }
        assert_eq!(shifted.see(), fixed.see());
        assert_eq!(shifted.events(), []);
        let [after, expected] =
            [&mut shifted, &mut fixed].map(|world| (world.drain(0).len(), world.stats().mean_wait));
        assert!(after.0 == expected.0 && (after.1 / expected.1 - 1.0).abs() < 0.02, "{after:?} {expected:?}");
    }
}

#[test]
fn cost_does_not_depend_on_volume() {
    let mut world = plain_world();
    world.set_config(&with!(unbudgeted(), voxel_size = 1.0)).unwrap();
    let giant = world.block([0.0; 3], [5000.0; 3]);
    world.ball([1e9, -1e9, 1e9], 1.0);
    assert_eq!(world.see(), [giant]);
    let stats = world.stats();
    assert!(stats.voxels <= 2 && stats.regions_tested < 100 && stats.bytes_held < 200_000, "{stats:?}");
}

#[test]
fn a_stray_object_does_not_spoil_the_voxel_size() {
    let sizes = [false, true].map(|has_stray| {
        let mut world = plain_world();
        has_stray.then(|| world.ball([1e6, 0.0, 0.0], 1.0));
        scatter(&mut world, 10_000, [100.0; 3]);
        Service::of(&mut world, 20);
        world.stats().voxel_size
    });
    assert!(sizes[0] > 0.0 && (0.5..=2.0).contains(&(sizes[1] / sizes[0])), "{sizes:?}");
}
