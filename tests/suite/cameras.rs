//! The helpers that set a camera without matrices.

use cullis::*;
use glam::DQuat;

use crate::support::camera::Camera;
use crate::support::dice::Dice;
use crate::support::oracle::Sight;
use crate::support::solid::{Solid, wide};
use crate::support::*;

/// Aims 40 random cameras with `aim`, which gives the matrix camera that each stands for.
fn assert_sees_as_matrices_do(mut aim: impl FnMut(&mut World, &mut Dice) -> Camera) {
    let (mut world, mut dice, mut seen) = (plain_world(), Dice::new(9), 0);
    let ids = scatter(&mut world, 3000, [100.0; 3]);
    for _ in 0..40 {
        let oracle = Sight::new(&aim(&mut world, &mut dice), None, &[]).oracle(0.0);
        seen += world.see().len();
        for &id in &ids {
            let clearance = oracle.clearance(&Solid::from(world.shape(id).unwrap()), f64::INFINITY);
            assert!(
                clearance.abs() < 0.01 || world.is_visible(MAIN_VIEW, id) == Ok(clearance > 0.0),
                "{clearance}"
            );
        }
    }
    assert!(seen > 3000);
}

#[test]
fn a_pose_sees_what_its_matrices_would() {
    assert_sees_as_matrices_do(|world, dice| {
        let pose = CameraPose {
            position: dice.point([60.0; 3]),
            rotation: dice.rotation().to_array().map(|value| value as f32),
            vertical_fov: dice.between(0.2, 3.0) as f32,
            aspect: dice.between(0.5, 2.5) as f32,
            near_distance: dice.between(1.0, 20.0) as f32,
            far_distance: dice.pick(&[70.0, INF]),
        };
        world.set_camera_pose(MAIN_VIEW, &pose).unwrap();
        let height = f64::from(pose.vertical_fov / 2.0).tan();
        Camera {
            eye: wide(pose.position),
            rotation: DQuat::from_array(pose.rotation.map(f64::from)).normalize(),
            half: [height * f64::from(pose.aspect), height],
            near: pose.near_distance.into(),
            far: pose.far_distance.into(),
            ..Camera::PLAIN
        }
    });
}

#[test]
fn a_rectangle_sees_what_its_matrices_would() {
    assert_sees_as_matrices_do(|world, dice| {
        let (center @ [x, y, _], [width, height, _]) =
            (dice.point([80.0; 3]), dice.point([70.0; 3]).map(f32::abs));
        world.set_camera_2d(MAIN_VIEW, [x - width, y - height], [x + width, y + height]).unwrap();
        let half = [width, height].map(f64::from);
        Camera { eye: wide(center), orthographic: true, half, near: -1000.0, ..Camera::PLAIN }
    });
}

#[test]
fn a_rectangle_has_unlimited_depth_and_counts_touching() {
    let mut world = plain_world();
    world.set_camera_2d(MAIN_VIEW, [0.0, 0.0], [16.0, 8.0]).unwrap();
    let centers =
        [[8.0, 4.0, MAX_COORDINATE], [8.0, 4.0, -MAX_COORDINATE], [17.0, 4.0, 0.0], [17.01, 4.0, 0.0]];
    let ids = centers.map(|center| world.ball(center, 1.0));
    assert_eq!(world.see(), ids[..3]);
}

#[test]
fn a_turned_rectangle_sees_what_its_matrices_would() {
    assert_sees_as_matrices_do(|world, dice| {
        let ([x, y, _], angle) = (dice.point([60.0; 3]), dice.between(-20.0, 20.0) as f32);
        let half = [dice.between(5.0, 90.0), dice.between(5.0, 40.0)];
        let [width, height] = half.map(|half| half as f32);
        world
            .set_camera_2d_turned(MAIN_VIEW, [x - width, y - height], [x + width, y + height], angle)
            .unwrap();
        let (eye, rotation) = (wide([x, y, 0.0]), DQuat::from_rotation_z(angle.into()));
        Camera { eye, rotation, orthographic: true, half, near: -1000.0, ..Camera::PLAIN }
    });
}

#[test]
fn a_whole_voxel_within_rounding_of_a_plane_gets_the_exact_test() {
    let (mut world, mut dice, mut kept) = (plain_world(), Dice::new(1), 0);
    let point = glam::Vec3::new(4321.0, 5678.0, -9876.0);
    world.set_config(&with!(world.config(), flags = WORLD_NO_PROOF_CACHE)).unwrap();
    world.look((point + 50.0 * glam::Vec3::Z).into(), 0.0);
    world.ball(point.into(), 0.0);
    for _ in 0..500 {
        let (normal, point) = (dice.direction().as_vec3(), point.as_dvec3());
        let plane = normal.extend(-normal.as_dvec3().dot(point) as f32);
        let depth = plane.as_dvec4().dot(point.extend(1.0));
        world.set_clip_planes(MAIN_VIEW, &[plane.into()]).unwrap();
        let seen = world.see().len();
        assert!(seen == usize::from(depth > 0.0) || depth.abs() < 1e-7, "at a depth of {depth}");
        kept += seen;
    }
    assert!((150..350).contains(&kept));
}
