//! The calls of every frame: setting the camera, stepping and pulling.

use criterion::Criterion;
use cullis::{DEPTH_MINUS_ONE_TO_ONE, MAIN_VIEW, Update, World};
use glam::camera::rh::proj::opengl::perspective;
use glam::{Mat4, Quat};

use crate::common::cases::{Cases, in_turn, time};
use crate::common::scenes::{Camera, Path};
use crate::common::worlds::{Shorthand, UPDATES_A_FRAME};
use crate::filmed;

const BATCH: usize = 64;

pub fn bench(criterion: &mut Criterion) {
    let mut cases = Cases::new(criterion, "each_frame");
    let poses = || (1..=64).map(|frame| Camera::on(Path::Walk, frame, 1.0).pose);
    cases.whole("set_camera", 1, || {
        let matrices = poses().map(|pose| {
            let eye = Mat4::from_rotation_translation(Quat::from_array(pose.rotation), pose.position.into());
            let lens = perspective(pose.vertical_fov, pose.aspect, pose.near_distance, pose.far_distance);
            [eye.inverse(), lens].map(|matrix| matrix.to_cols_array())
        });
        aiming(matrices, |world, [view, projection]| {
            world.set_camera(MAIN_VIEW, &view, &projection, DEPTH_MINUS_ONE_TO_ONE)
        })
    });
    cases.whole("set_camera_pose", 1, || {
        aiming(poses(), |world, pose| world.set_camera_pose(MAIN_VIEW, &pose))
    });
    cases.whole("set_camera_2d", 1, || {
        aiming((0..64u8).map(f32::from), |world, x| {
            world.set_camera_2d(MAIN_VIEW, [x, 0.0], [x + 160.0, 90.0])
        })
    });
    cases.whole("still_step", 1, || {
        let (mut world, _) = filmed();
        world.advance();
        assert_eq!(world.view_stats(MAIN_VIEW).unwrap().reused, 1);
        move || world.advance()
    });
    // The first pull of a step also scores and orders the queue.
    for (name, pulls_before) in [("first_pull", 0), ("later_pull", 1)] {
        cases.part(name, BATCH, || {
            let (mut world, _) = filmed();
            let mut batch = [Update::default(); BATCH];
            let mut frame = move || {
                world.advance();
                let mut pull = || assert_eq!(world.next_updates(0, &mut batch).unwrap().len(), BATCH);
                (0..pulls_before).for_each(|_| pull());
                let elapsed = time(pull);
                assert_eq!(world.drain(&mut batch), UPDATES_A_FRAME - (pulls_before + 1) * BATCH);
                elapsed
            };
            // The queue learns how much of itself to put in order.
            (0..30).for_each(|_| _ = frame());
            frame
        });
    }
}

fn aiming<C: Copy>(
    cameras: impl Iterator<Item = C>,
    set: impl Fn(&mut World, C) -> Result<(), cullis::Error>,
) -> impl FnMut() {
    let ((mut world, _), mut next) = (filmed(), in_turn(cameras.collect()));
    for _ in 0..2 {
        set(&mut world, next()).unwrap();
        assert!(world.advance() > 0);
        assert_eq!(world.view_stats(MAIN_VIEW).unwrap().reused, 0, "each camera must differ from the last");
    }
    move || set(&mut world, next()).unwrap()
}
