//! Boxes that fuse, meshes and heightfields, in small scenes whose right answers are plain.

use cullis::*;
use glam::{Mat4, Vec3};

use crate::support::rays::samples::{
    AddOccluder, SQUARE, SQUARE_INDICES, add_ridge, add_square, fusing_view, moved,
};
use crate::support::*;

fn fusing_world() -> World {
    let mut world = plain_world();
    world.set_view_config(MAIN_VIEW, &fusing_view()).unwrap();
    world
}

fn add_box_between(world: &mut World, low: [f32; 3], high: [f32; 3]) -> OccluderId {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    world.add_occluder(OrientedBox::at(low.midpoint(high), (high - low) / 2.0)).unwrap()
}

/// Four by four panels, whose front is 20 away. The right half stands `gap` further right.
fn add_wall(world: &mut World, gap: f32) -> Vec<OccluderId> {
    let add = |panel: u8| {
        let [x, y] = [panel % 4, panel / 4].map(|place| f32::from(place) * 5.0 - 10.0);
        let x = if x < 0.0 { x - gap / 2.0 } else { x + gap / 2.0 };
        add_box_between(world, [x, y, -21.0], [x + 5.0, y + 5.0, -20.0])
    };
    (0..16).map(add).collect()
}

fn depths(world: &World) -> Vec<f32> {
    world.depth_buffer(MAIN_VIEW).unwrap().collect()
}

#[test]
fn a_wall_of_panels_hides_as_one_only_with_the_flag() {
    let mut world = plain_world();
    add_wall(&mut world, 0.0);
    let ids =
        [[0.0, 0.0, -50.0], [0.0, 0.0, -10.0], [25.0, 0.0, -50.0]].map(|center| world.ball(center, 6.0));
    assert_eq!(world.see(), ids);
    world.set_view_config(MAIN_VIEW, &fusing_view()).unwrap();
    assert_eq!(world.see(), ids[1..]);
    assert_eq!(world.why_hidden(MAIN_VIEW, ids[0]), Ok(Some(Hidden::FusedOccluders)));
    let unoccluded = with!(fusing_view(), flags = fusing_view().flags & !VIEW_OCCLUSION);
    world.set_view_config(MAIN_VIEW, &unoccluded).unwrap();
    assert_eq!(world.see(), ids);
}

#[test]
fn all_view_flags_are_accepted_and_the_default_leaves_fusing_out() {
    let mut world = plain_world();
    world.set_view_config(MAIN_VIEW, &prompt_view().with_flags(ViewFlags::all())).unwrap();
    add_wall(&mut world, 0.0);
    let ids = [-50.0, -10.0].map(|z| world.ball([0.0, 0.0, z], 1.0));
    assert_eq!(world.see(), ids[1..]);
    assert_eq!(ViewFlags::default(), ViewFlags::all() - ViewFlags::FUSE_OCCLUDERS);
}

#[test]
fn a_gap_far_narrower_than_a_pixel_stays_open() {
    let mut world = fusing_world();
    add_wall(&mut world, 1e-4);
    let ids = [0.0, 12.5].map(|x| world.ball([x, 0.0, -50.0], 1.0));
    assert_eq!(world.see(), ids[..1]);
}

#[test]
fn a_panel_that_moves_or_goes_opens_the_wall_in_the_next_step() {
    let mut world = fusing_world();
    let (panel, id) = (add_wall(&mut world, 0.0)[10], world.ball([6.0, 6.0, -50.0], 1.0));
    let shape = world.occluder_box(panel).unwrap();
    assert_eq!(world.see(), []);
    world.set_occluder_box(panel, with!(shape, center = [90.0; 3])).unwrap();
    assert_eq!(world.see(), [id]);
    world.set_occluder_box(panel, shape).unwrap();
    assert_eq!(world.see(), []);
    world.remove_occluder(panel).unwrap();
    assert_eq!(world.see(), [id]);
}

#[test]
fn a_small_box_beside_a_long_one_hides_nothing_once_it_is_removed() {
    let mut world = fusing_world();
    world.look([0.0, 0.0, 5.0], 0.0);
    // The long one's rounding explains the gap, and the small one's does not.
    add_box_between(&mut world, [-4096.0, -1.0, -1.0], [0.0, 1.0, 1.0]);
    let small = add_box_between(&mut world, [7e-4, -1.0, -1.0], [2.0, 1.0, 1.0]);
    let ids = [0.0, 3.0].map(|x| world.ball([x, 0.0, -10.0], 0.5));
    assert_eq!(world.see(), ids[..1]);
    world.remove_occluder(small).unwrap();
    assert_eq!(world.see(), ids);
}

#[test]
fn a_short_panel_leaves_its_gap_open_far_from_the_origin() {
    let (mut world, height, gap) = (fusing_world(), 4096.0, 1.0 / 1024.0);
    world.look([0.0, height + gap / 2.0, 0.0], 0.0);
    add_box_between(&mut world, [-5.0, height - 5.0, -20.0], [0.0, height + gap, -20.0]);
    add_box_between(&mut world, [0.0, height - 5.0, -20.0], [5.0, height, -20.0]);
    add_box_between(&mut world, [-5.0, height + gap, -20.0], [5.0, height + 5.0, -20.0]);
    let ids = [6.0, -6.0].map(|x| world.ball([x, height, -50.0], 1.0));
    assert_eq!(world.see(), ids[..1]);
}

#[test]
fn a_mesh_hides_from_both_sides_without_the_flag() {
    let (matrix, soup) = (moved([0.0, 0.0, -20.0]), SQUARE_INDICES.map(|index| SQUARE[index as usize]));
    let adds: [&AddOccluder; 4] = [
        &|world| world.add_occluder_mesh(&SQUARE, &SQUARE_INDICES, Some(&matrix)),
        &|world| world.add_occluder_mesh_u16(&SQUARE, &[0, 1, 2, 3, 2, 0], Some(&matrix)),
        &|world| world.add_occluder_mesh(&soup, &[0, 1, 2, 3, 4, 5], Some(&matrix)),
        &|world| world.add_occluder_mesh(&SQUARE.map(|[x, y, _]| [x, y, -20.0]), &SQUARE_INDICES, None),
    ];
    for add in adds {
        let mut world = plain_world();
        add(&mut world).unwrap();
        let ids =
            [-30.0, -20.0, -10.0].map(|z| world.ball([0.0, 0.0, z], if z == -20.0 { 0.0 } else { 3.0 }));
        assert_eq!(world.see(), ids[1..]);
        assert_eq!(world.why_hidden(MAIN_VIEW, ids[0]), Ok(Some(Hidden::FusedOccluders)));
        world.look([0.0, 0.0, -40.0], std::f32::consts::PI);
        assert_eq!(world.see(), ids[..2]);
    }
}

#[test]
fn triangles_of_no_area_are_skipped() {
    let drawn = |indices: &[u32]| {
        let (mut world, vertices) = (plain_world(), [&SQUARE[..], &[[0.0; 3]]].concat());
        world.add_occluder_mesh(&vertices, indices, Some(&moved([0.0, 0.0, -20.0]))).unwrap();
        let id = world.ball([0.0, 0.0, -50.0], 3.0);
        (world.see() == [id], depths(&world))
    };
    // A point, a line, and three points of the diagonal.
    let flat = [1, 1, 1, 0, 0, 2, 0, 4, 2];
    assert!(drawn(&flat) == drawn(&[]) && drawn(&[]).0);
    assert!(
        drawn(&[&flat[..], &SQUARE_INDICES].concat()) == drawn(&SQUARE_INDICES) && !drawn(&SQUARE_INDICES).0
    );
}

#[test]
fn what_the_near_plane_or_a_clip_plane_cuts_from_a_mesh_hides_nothing() {
    let mut world = plain_world();
    add_square(&mut world, -20.0);
    let ids = [-12.0, 12.0].map(|x| world.ball([x, 0.0, -50.0], 1.0));
    assert_eq!(world.see(), []);
    world.set_clip_planes(MAIN_VIEW, &[[1.0, 0.0, -1.0, -20.0]]).unwrap();
    assert_eq!(world.see(), ids[..1]);
    world.set_camera_pose(MAIN_VIEW, &CameraPose { near_distance: 21.0, ..POSE }).unwrap();
    assert_eq!(world.see(), ids);
}

#[test]
fn a_hill_hides_what_is_below_its_skyline() {
    let mut world = plain_world();
    add_ridge(&mut world, |_| {});
    // The ridge is 8 high and 20 away, so its skyline is 24 high at 60.
    let ids =
        [[0.0, 21.5, -60.0], [0.0, 24.0, -60.0], [0.0, -1.0, -5.0]].map(|center| world.ball(center, 1.0));
    assert_eq!(world.see(), ids[1..]);
    assert_eq!(world.why_hidden(MAIN_VIEW, ids[0]), Ok(Some(Hidden::FusedOccluders)));
}

#[test]
fn a_hole_in_a_hill_shows_what_is_behind_it() {
    let mut world = plain_world();
    add_ridge(&mut world, |heights| heights[2 * 9 + 3] = f32::NAN);
    let ids = [-30.0, 30.0].map(|x| world.ball([x, 5.0, -60.0], 1.0));
    assert_eq!(world.see(), ids[..1]);
}

#[test]
fn no_terrain_hides_from_an_eye_under_one_but_a_mesh_does() {
    let mut world = plain_world();
    add_ridge(&mut world, |_| {});
    let id = world.ball([0.0, 0.0, -60.0], 1.0);
    world.look([0.0, -2.1, 0.0], 0.0);
    assert_eq!(world.see(), [id]);
    world.look([0.0; 3], 0.0);
    assert_eq!(world.see(), []);
    world.add_occluder_heightfield(&[1.0; 4], 2, 2, Some(&moved([-0.5, 0.0, -0.5]))).unwrap();
    assert_eq!(world.see(), [id]);
    add_square(&mut world, -30.0);
    assert_eq!(world.see(), []);
}

#[test]
fn a_terrain_that_is_cut_away_hides_nothing_from_an_eye_beyond_its_rim() {
    let mut world = plain_world();
    world.add_occluder_heightfield(&[9.0; 41 * 9], 41, 9, Some(&moved([-20.0, 0.0, -18.0]))).unwrap();
    let id = world.ball([0.0, 0.0, -60.0], 1.0);
    assert_eq!(world.see(), []);
    world.set_clip_planes(MAIN_VIEW, &[[0.0, 0.0, -1.0, -30.0]]).unwrap();
    assert_eq!(world.see(), [id]);
    world.set_clip_planes(MAIN_VIEW, &[]).unwrap();
    world.set_camera_pose(MAIN_VIEW, &CameraPose { near_distance: 30.0, ..POSE }).unwrap();
    assert_eq!(world.see(), [id]);
}

#[test]
fn spikes_narrower_than_a_pixel_take_no_more_work_than_the_screen_has_room_for() {
    let (mut world, mut dice) = (plain_world(), dice::Dice::new(0));
    let heights: Vec<_> = (0..129 * 129).map(|_| dice.between(0.0, 80.0) as f32).collect();
    let matrix = Mat4::from_scale(Vec3::new(0.05, 1.0, 0.05)).to_cols_array();
    world.add_occluder_heightfield(&heights, 129, 129, Some(&matrix)).unwrap();
    world.set_camera_2d(MAIN_VIEW, [-50.0, -20.0], [50.0, 80.0]).unwrap();
    // The clock is read after a set amount of work, so this budget is a count of blocks: about 25,000.
    world.set_config(&with!(unbudgeted(), search_budget = 1000.0)).unwrap();
    MadeUpClock::install(&mut world, 0.0).charge_each_reading(1.0);
    let ids = [79.9, -0.8].map(|y| world.ball([3.0, y, -9.0], 0.0));
    assert_eq!((world.see(), world.view_stats(MAIN_VIEW).unwrap().regions_fallback), (ids[..1].to_vec(), 0));
}

#[test]
fn a_view_narrower_than_the_rounding_of_a_terrain_takes_bounded_work() {
    let mut world = plain_world();
    let heights: Vec<_> = (0..41 * 41).map(|sample| (sample % 2) as f32).collect();
    world.add_occluder_heightfield(&heights, 41, 41, Some(&moved([-20.0, -1.01, -1e6]))).unwrap();
    world.set_camera_2d(MAIN_VIEW, [0.0; 2], [1e-3; 2]).unwrap();
    // About 250,000 blocks.
    world.set_config(&with!(unbudgeted(), search_budget = 10_000.0)).unwrap();
    MadeUpClock::install(&mut world, 0.0).charge_each_reading(1.0);
    let id = world.ball([0.0, 0.0, -2e6], 1.0);
    assert_eq!((world.see(), world.view_stats(MAIN_VIEW).unwrap().regions_fallback), (vec![id], 0));
}

#[test]
fn a_flat_terrain_with_a_huge_unit_of_height_shows_what_stands_out_of_it() {
    let mut world = plain_world();
    world.look([20.0, 5.0, 39.5], 0.0);
    let matrix = Mat4::from_scale(Vec3::new(1.0, 1e30, 1.0)).to_cols_array();
    world.add_occluder_heightfield(&[0.0; 41 * 41], 41, 41, Some(&matrix)).unwrap();
    let ids = [-1.9, -9.0].map(|y| world.ball([20.0, y, 20.0], 2.0));
    assert_eq!(world.see(), ids[..1]);
}

#[test]
fn a_new_matrix_or_a_removal_counts_in_the_next_step() {
    let walls: [fn(&mut World) -> OccluderId; 2] = [
        |world| world.add_occluder_mesh(&SQUARE, &SQUARE_INDICES, None).unwrap(),
        |world| world.add_occluder_heightfield(&[10.0; 81], 9, 9, None).unwrap(),
    ];
    for add in walls {
        let mut world = plain_world();
        world.look([4.0, 8.0, 20.0], 0.0);
        let (wall, id) = (add(&mut world), world.ball([4.0, 8.0, -30.0], 1.0));
        assert_eq!(world.see(), []);
        world.set_occluder_transform(wall, Some(&moved([0.0, -5.0, 0.0]))).unwrap();
        assert_eq!(world.see(), [id]);
        world.set_occluder_transform(wall, None).unwrap();
        assert_eq!(world.see(), []);
        world.shift_origin([500.0, -70.0, 0.0]).unwrap();
        assert_eq!(world.see(), []);
        world.remove_occluder(wall).unwrap();
        assert_eq!(world.see(), [id]);
        assert!(depths(&world).iter().all(|&depth| depth == INF));
    }
}

#[test]
fn surfaces_pass_the_self_check_after_a_shift_of_the_origin() {
    let mut world = plain_world();
    add_square(&mut world, -20.0);
    add_ridge(&mut world, |_| {});
    world.shift_origin([5000.0, 0.0, 0.0]).unwrap();
    assert_eq!(world.self_check(), Ok(()));
}

#[test]
fn the_depth_buffer_has_the_pixels_that_are_wholly_covered_by_row_from_the_top() {
    let adds: [fn(&mut World); 2] = [
        |world| _ = add_box_between(world, [-12.1, -5.1, -20.0], [7.9, 14.9, -20.0]),
        |world| {
            _ = world.add_occluder_mesh(&SQUARE, &SQUARE_INDICES, Some(&moved([-2.1, 4.9, -20.0]))).unwrap()
        },
    ];
    for add in adds {
        let mut world = fusing_world();
        add(&mut world);
        assert!(depths(&world) == [INF; 256 * 144], "it is drawn before a step");
        world.see();
        // Its sides are at 50.56 and 178.56 across, and at 18.36 and 90.36 down.
        for (pixel, depth) in depths(&world).into_iter().enumerate() {
            let is_covered = (51..178).contains(&(pixel % 256)) && (19..90).contains(&(pixel / 256));
            assert!(
                if is_covered { (20.0..20.001).contains(&depth) } else { depth == INF },
                "{pixel}: {depth}"
            );
        }
    }
}

#[test]
fn each_view_has_its_own_depth_buffer() {
    let mut world = plain_world();
    add_square(&mut world, -20.0);
    let ids = [-30.0, -10.0].map(|z| world.ball([0.0, 0.0, z], 1.0));
    let opposite = world.add_view(&prompt_view()).unwrap();
    world.set_camera_pose(opposite, &pose([0.0, 0.0, -60.0], std::f32::consts::PI)).unwrap();
    assert_eq!((&world.see()[..], world.visible(opposite).unwrap()), (&ids[1..], &ids[..1]));
    let nearest = |view| world.depth_buffer(view).unwrap().fold(INF, f32::min).round();
    assert_eq!([MAIN_VIEW, opposite].map(nearest), [20.0, 40.0]);
}
