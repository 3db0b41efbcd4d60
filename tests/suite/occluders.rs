//! Occluders: what they must hide, and what they must not.

use cullis::*;
use glam::{DQuat, DVec3};

use crate::support::camera::Camera;
use crate::support::director::{Act, Edits, Motion, Rig};
use crate::support::play::{Layout, Play, Setting};
use crate::support::solid::{Solid, narrow};
use crate::support::*;

const WALL: OrientedBox = OrientedBox::aligned([0.0, 0.0, -20.0], [10.0, 10.0, 1.0]);

/// A wall, with an object behind it and one before it.
fn walled_world(orthographic: bool) -> (World, OccluderId, [Id; 2]) {
    let mut world = plain_world();
    let half = if orthographic { [30.0; 2] } else { [1.0; 2] };
    Rig::from(Camera { orthographic, half, ..Camera::PLAIN }).aim(&mut world, MAIN_VIEW);
    let ids = [-50.0, -10.0].map(|z| world.ball([0.0, 0.0, z], 1.0));
    let wall = world.add_occluder(WALL).unwrap();
    (0..3).for_each(|_| assert_eq!(world.see(), ids[1..]));
    (world, wall, ids)
}

fn play_with_walls(setting: Setting, camera: Camera, walls: usize) -> Play {
    let mut play = Play::twins(setting);
    play.setting.occluders = walls;
    let at = |play: &Play, point: DVec3| play.center + point * setting.scale;
    let (near, far) = (camera.near * setting.scale, camera.far * setting.scale);
    let half = camera.half.map(|half| if camera.orthographic { half * setting.scale } else { half });
    play.set_rig(Camera { eye: at(&play, DVec3::Z * 220.0), near, far, half, ..camera }.into());
    for _ in 0..walls {
        let center = DVec3::Z * 130.0 + play.dice.in_cube(45.0);
        let half =
            DVec3::new(play.dice.between(10.0, 35.0), play.dice.between(10.0, 35.0), 1.0) * setting.scale;
        let rotation =
            DQuat::from_axis_angle(play.dice.direction(), 0.7).to_array().map(|value| value as f32);
        let shape = OrientedBox::new(narrow(at(&play, center)), narrow(half), rotation);
        let id = play.each(|world| world.add_occluder(shape));
        play.occluders.push((id, shape));
    }
    play
}

#[test]
fn nine_in_ten_objects_wholly_behind_one_occluder_are_hidden() {
    let orthographic = Camera { orthographic: true, half: [150.0; 2], ..Camera::PLAIN };
    let mirrored = Camera { flip: DVec3::new(-1.0, 1.0, 1.0), ..Camera::PLAIN };
    let reversed = Camera { depth_range: DEPTH_ZERO_TO_ONE | DEPTH_REVERSED, ..orthographic };
    let scenes = [(Camera::PLAIN, 1.0, 3), (mirrored, 0.01, 8), (orthographic, 100.0, 8), (reversed, 1.0, 6)];
    for (camera, scale, walls) in scenes {
        let mut play = play_with_walls(Setting { objects: 6000, scale, ..Setting::PLAIN }, camera, walls);
        let mut checked = 0;
        for (motion, edits) in
            [(Motion::Creep, Edits::None), (Motion::Walk, Edits::None), (Motion::Turn, Edits::Few)]
        {
            play.act(Act { steps: 15, motion, edits });
            let oracle = play.views[0].sight.oracle(0.0);
            let walls: Vec<Solid> = play.occluders.iter().map(|wall| wall.1.into()).collect();
            let is_covered = |solid: &Solid| {
                oracle.clearance(solid, f64::INFINITY) > 0.0
                    && walls.iter().any(|wall| solid.samples().all(|point| oracle.is_behind(wall, point)))
            };
            let enabled = play.objects.iter().filter(|object| object.options.flags & OBJECT_DISABLED == 0);
            let covered: Vec<_> = enabled.filter(|object| is_covered(&object.solid)).collect();
            for world in &play.worlds {
                let shown =
                    covered.iter().filter(|object| world.is_visible(MAIN_VIEW, object.id).unwrap()).count();
                assert!(
                    shown * 10 <= covered.len(),
                    "{shown} of {} show: {motion:?} {camera:?}",
                    covered.len()
                );
            }
            checked += covered.len();
        }
        assert!(checked > 300, "only {checked} were covered: {camera:?}");
    }
}

#[test]
fn an_eye_that_passes_walls_loses_no_sightline() {
    for orthographic in [false, true] {
        let half = if orthographic { [100.0; 2] } else { [1.0; 2] };
        let camera = Camera { orthographic, half, near: 6.0, ..Camera::PLAIN };
        let mut play =
            play_with_walls(Setting { objects: 4000, layout: Layout::Flat, ..Setting::PLAIN }, camera, 8);
        for frame in 0..120 {
            let camera = &mut play.views[0].rig.camera;
            // It turns on the spot every so often, which sweeps the near plane through walls.
            match frame % 20 {
                0..10 => camera.eye += DVec3::new(0.3, 0.0, -2.2),
                phase => camera.rotation = DQuat::from_rotation_y((f64::from(phase - 9) * 0.628).sin() * 0.9),
            }
            play.send_view(0);
            play.step(FRAME);
        }
        assert!(play.tally.occluded > 10_000 && play.tally.proven > 0, "{:?}", play.tally);
    }
}

#[test]
fn moving_or_removing_an_occluder_counts_in_the_same_step() {
    for orthographic in [false, true] {
        let (mut world, wall, ids) = walled_world(orthographic);
        world.set_occluder_box(wall, OrientedBox { center: [9.9, 0.0, -20.0], ..WALL }).unwrap();
        assert_eq!(world.see(), ids);
        world.set_occluder_box(wall, WALL).unwrap();
        assert_eq!((world.see(), world.occluder_box(wall)), (ids[1..].to_vec(), Ok(WALL)));
        world.remove_occluder(wall).unwrap();
        assert_eq!(world.see(), ids);
    }
}

#[test]
fn the_wall_behind_a_mirror_does_not_hide_the_reflection() {
    for orthographic in [false, true] {
        let (mut world, _, ids) = walled_world(orthographic);
        world.set_clip_planes(MAIN_VIEW, &[[0.0, 0.0, -1.0, -25.0]]).unwrap();
        assert_eq!(world.see(), ids[..1]);
    }
}

#[test]
fn an_occluder_around_the_eye_or_before_the_near_plane_hides_nothing() {
    let (mut world, _, ids) = walled_world(false);
    world.look([0.0, 0.0, -19.5], 0.0);
    assert_eq!(world.see(), ids[..1]);
    world.set_camera_pose(MAIN_VIEW, &CameraPose { near_distance: 25.0, ..POSE }).unwrap();
    assert_eq!(world.see(), ids[..1]);
}

#[test]
fn an_occluder_around_an_orthographic_camera_hides_nothing() {
    let (mut world, wall, ids) = walled_world(true);
    world.set_occluder_box(wall, OrientedBox::aligned([0.0; 3], [5.0; 3])).unwrap();
    assert_eq!(world.see(), ids);
    // A 2D camera is at no depth, so no box is around it.
    world.set_camera_2d(MAIN_VIEW, [-30.0; 2], [30.0; 2]).unwrap();
    assert_eq!(world.see(), []);
}

#[test]
fn a_view_can_turn_occlusion_off() {
    let no_flag = with!(prompt_view(), flags = prompt_view().flags & !VIEW_OCCLUSION);
    for config in [no_flag, with!(prompt_view(), max_occluders = 0)] {
        let (mut world, _, ids) = walled_world(false);
        world.set_view_config(MAIN_VIEW, &config).unwrap();
        assert_eq!((world.see(), world.view_stats(MAIN_VIEW).unwrap().occluders), (ids.to_vec(), 0));
    }
}

#[test]
fn the_most_prominent_occluders_in_view_are_chosen() {
    let mut world = plain_world();
    world.add_occluder(OrientedBox::aligned([0.0, 0.0, 100.0], [50.0; 3])).unwrap();
    // Forty panels, each larger than the one before, and each with a speck behind it.
    let specks: Vec<_> = (0..40)
        .map(|i| {
            let (angle, half) = (i as f32 * std::f32::consts::TAU / 40.0, 1.0 + i as f32 * 0.05);
            let center = [70.0 * angle.cos(), 70.0 * angle.sin(), -100.0];
            world.add_occluder(OrientedBox::aligned(center, [half, half, 0.5])).unwrap();
            world.ball(center.map(|value| value * 2.0), 0.1)
        })
        .collect();
    assert_eq!(world.see(), specks[..32]);
    for chosen in [MAX_VIEW_OCCLUDERS, 1] {
        world.set_view_config(MAIN_VIEW, &with!(prompt_view(), max_occluders = chosen)).unwrap();
        assert_eq!(world.see(), specks[..40 - chosen as usize]);
        assert_eq!(world.view_stats(MAIN_VIEW).unwrap().occluders, chosen);
    }
}

#[test]
fn a_margin_draws_shadows_in() {
    let (mut world, _, [_, before]) = walled_world(true);
    let near_the_edge = world.ball([8.0, 0.0, -50.0], 1.0);
    assert_eq!(world.see(), [before]);
    world.set_view_config(MAIN_VIEW, &with!(prompt_view(), margin = 1.5)).unwrap();
    assert_eq!(world.see(), [before, near_the_edge]);
}

#[test]
fn a_sliding_shadow_uncovers_objects_on_time() {
    for orthographic in [false, true] {
        let camera =
            Camera { orthographic, half: [if orthographic { 190.0 } else { 1.0 }; 2], ..Camera::PLAIN };
        let mut play =
            play_with_walls(Setting { objects: 8000, layout: Layout::Flat, ..Setting::PLAIN }, camera, 1);
        let (id, mut wall) =
            (play.occluders[0].0, OrientedBox::aligned([0.0, 0.0, 160.0], [20.0, 20.0, 1.0]));
        for frame in 0..80 {
            match frame < 40 {
                true => wall.center[0] += 0.1,
                false if orthographic => play.views[0].rig.camera.rotation *= DQuat::from_rotation_y(0.001),
                false => play.views[0].rig.camera.eye.x += 0.1,
            }
            play.each(|world| world.set_occluder_box(id, wall));
            play.occluders[0].1 = wall;
            play.send_view(0);
            play.step(FRAME);
        }
        assert!(play.tally.occluded > 10_000 && play.tally.proven > play.tally.tested, "{:?}", play.tally);
    }
}
