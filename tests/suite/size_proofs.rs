//! A camera that spins too fast for proofs about its planes still keeps those about sizes. Each test changes one thing
//! that such a proof rests on.

use cullis::*;
use glam::DQuat;

use crate::support::camera::Camera;
use crate::support::dice::Dice;
use crate::support::*;

const LEAST_SIZE: f32 = 0.012;
const OBJECTS: usize = 6000;

/// Compares worlds with proofs and without. Each step's `change` is given the objects, the camera, and the step's number.
fn spin(change: impl Fn(&mut World, &mut [Id], &mut Camera, usize)) {
    let [proving, plain] = [0, WORLD_NO_PROOF_CACHE].map(|flags| {
        let (mut world, mut dice, mut camera) = (world_with(layer(LEAST_SIZE)), Dice::new(1), Camera::PLAIN);
        world.set_config(&with!(world.config(), flags = flags)).unwrap();
        let mut ids: Vec<_> =
            (0..OBJECTS).map(|_| world.ball(dice.point([500.0; 3]), dice.between(1.0, 7.0) as f32)).collect();
        let play = |step| {
            change(&mut world, &mut ids, &mut camera, step);
            camera.rotation = DQuat::from_rotation_y(0.25 * step as f64);
            world
                .set_camera(MAIN_VIEW, &camera.view_matrix(), &camera.projection(), camera.depth_range)
                .unwrap();
            world.see()
        };
        (0..120).map(play).collect::<Vec<_>>()
    });
    for (step, (proving, plain)) in proving.iter().zip(&plain).enumerate() {
        assert!(proving == plain && !plain.is_empty(), "in step {step}");
    }
}

fn layer(least_size: f32) -> LayerConfig {
    unbudgeted_layer().with_min_screen_size(least_size)
}

fn wave(step: usize) -> f32 {
    (step as f32 * 0.2).sin()
}

#[test]
fn sizes_follow_the_eyes_travel() {
    for speed in [0.0, 0.05, 0.5, 3.0] {
        spin(|_, _, camera, _| camera.eye.x += speed);
    }
}

#[test]
fn sizes_follow_a_zoom_the_detail_scale_and_the_layers_setting() {
    spin(|_, _, camera, step| camera.half = [1.0 + 0.05 * f64::from(wave(step)); 2]);
    spin(|world, _, _, step| {
        world.set_view_config(MAIN_VIEW, &prompt_view().with_detail_scale(1.0 + 0.1 * wave(step))).unwrap()
    });
    spin(|world, _, _, step| {
        world.set_layer_config(0, &layer(LEAST_SIZE * [1.0, 1.02, 0.0, 0.8][step / 3 % 4])).unwrap()
    });
}

#[test]
fn sizes_follow_an_orthographic_zoom_and_a_change_of_lens() {
    for steps_a_lens in [1000, 7] {
        spin(|_, _, camera, step| {
            camera.orthographic = step / steps_a_lens % 2 == 0;
            let half = if camera.orthographic { 400.0 } else { 1.0 };
            camera.half = [half * (1.0 + 0.05 * f64::from(wave(step))); 2];
        });
    }
}

#[test]
fn what_comes_out_from_behind_a_mesh_must_be_large_enough_to_appear() {
    spin(|world, ids, camera, step| {
        if step == 0 {
            let corners = [[-60.0, -60.0, -50.0], [60.0, -60.0, -50.0], [0.0, 60.0, -50.0]];
            world.add_occluder_mesh(&corners, &[0, 1, 2, 2, 1, 0], None).unwrap();
        } else if step == 1 {
            assert!(
                ids.iter().any(|&id| world.why_hidden(MAIN_VIEW, id) == Ok(Some(Hidden::FusedOccluders)))
            );
        }
        camera.eye.x = 3.0 * f64::from(wave(step));
    });
}

#[test]
fn sizes_follow_objects_that_come_go_and_grow() {
    spin(|world, ids, _, step| {
        let mut dice = Dice::new(step as u64);
        let (center, radius) = (dice.point([500.0; 3]), dice.between(1.0, 7.0) as f32);
        let id = &mut ids[dice.below(OBJECTS)];
        if step % 2 == 0 {
            world.remove_object(*id).unwrap();
            *id = world.ball(center, radius);
        } else {
            let center = world.shape(*id).unwrap().bounding_sphere().center;
            world.set_sphere(*id, Sphere::new(center, radius)).unwrap();
        }
    });
}

#[test]
fn sizes_follow_objects_that_sway_within_their_voxels() {
    spin(|world, ids, _, step| {
        let sway = |&id: &Id| {
            let center = world.shape(id).unwrap().bounding_sphere().center;
            center.map(|at| at + 2.0 * (wave(5 * step + 5) - wave(5 * step)))
        };
        let centers: Vec<_> = ids.iter().map(sway).collect();
        world.move_objects(&*ids, &centers).unwrap();
    });
}

#[test]
fn sizes_follow_a_shift_of_the_origin_that_leaves_the_camera_behind() {
    spin(|world, _, _, step| {
        if step % 10 == 9 {
            world.shift_origin([16.0, 0.0, -8.0]).unwrap();
        }
    });
}

#[test]
fn a_bucket_that_comes_into_view_gets_no_proof_of_one_that_left() {
    // Two layers with the same history have buckets of the same versions, and the view has one record for both.
    let (mut world, mut dice) = (plain_world(), Dice::new(1));
    let centers: Vec<_> = (0..40).map(|_| dice.point([20.0, 20.0, 0.0])).collect();
    let layers = [(0, -200.0), (1, -900.0)].map(|(number, z)| {
        world.set_layer_config(number, &layer(LEAST_SIZE)).unwrap();
        let options = ObjectOptions::new().with_layer(number);
        let add = |&[x, y, _]: &[f32; 3]| world.add_sphere(Sphere::new([x, y, z], 3.0), &options).unwrap();
        centers.iter().map(add).collect::<Vec<_>>()
    });
    for step in 0..60 {
        let shown = [1, 0, 2, 0][step % 4];
        world.set_view_config(MAIN_VIEW, &with!(prompt_view(), layers = shown)).unwrap();
        world.look([0.0; 3], 0.5 * wave(7 * step));
        assert_eq!(world.see(), if shown == 1 { &layers[0][..] } else { &[] }, "in step {step}");
    }
}
